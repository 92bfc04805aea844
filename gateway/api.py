"""GraphQL over HTTP."""

from dataclasses import dataclass
from typing import Any, Self

import orjson
from graphql import OperationType, get_operation_ast
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Route

from gateway.callers import caller
from gateway.execution import Refused, prepare, run
from gateway.graphiql import graphiql_page
from gateway.schema.context import Context
from gateway.services import Services
from gateway.web import HttpError, json_response, read_json

GRAPHQL_RESPONSE = "application/graphql-response+json"


@dataclass(frozen=True, slots=True)
class Parameters:
    query: str
    variables: dict[str, Any] | None
    operation_name: str | None

    @classmethod
    def of(cls, body: object) -> Self:
        if not isinstance(body, dict):
            raise HttpError(400, 'the body must be a JSON object, such as {"query": "{ status { documents } }"}')
        if not isinstance(body.get("query"), str):
            raise HttpError(400, "query must be a string")
        for name, kind, word in (
            ("variables", dict, "an object"),
            ("extensions", dict, "an object"),
            ("operationName", str, "a string"),
        ):
            if body.get(name) is not None and not isinstance(body[name], kind):
                raise HttpError(400, f"{name} must be {word} or null")
        return cls(body["query"], body.get("variables"), body.get("operationName") or None)


def _from_url(request: Request) -> dict[str, Any]:
    body: dict[str, Any] = dict(request.query_params)
    for name in ("variables", "extensions"):
        try:
            body[name] = orjson.loads(body[name]) if body.get(name) else None
        except orjson.JSONDecodeError as error:
            raise HttpError(400, f"{name} is not valid JSON: {error}") from error
    return body


def graphql_routes(services: Services) -> list[BaseRoute]:
    settings = services.settings

    async def answer(request: Request) -> dict[str, Any]:
        posted = request.method == "POST"
        asked = Parameters.of(await read_json(request, settings.max_body_bytes) if posted else _from_url(request))
        document = prepare(asked.query, settings.max_depth)
        operation = get_operation_ast(document, asked.operation_name)
        if not posted and operation and operation.operation is not OperationType.QUERY:
            raise HttpError(405, "only a query may be sent by GET", headers={"Allow": "POST"})
        context = Context(services, await caller(services, request))
        return await run(document, context, asked.variables, asked.operation_name)

    async def graphql(request: Request) -> Response:
        accept = request.headers.get("accept", "")
        if request.method != "POST" and "query" not in request.query_params and "json" not in accept:
            return HTMLResponse(graphiql_page())
        # Only a client that knows the newer media type expects a status other than 200 for a bad operation.
        media_type = GRAPHQL_RESPONSE if GRAPHQL_RESPONSE in accept else "application/json"
        try:
            return json_response(await answer(request), media_type=media_type)
        except Refused as refused:
            return json_response({"errors": refused.errors}, 400 if media_type == GRAPHQL_RESPONSE else 200, media_type)
        except HttpError as error:
            return error.response(media_type)

    return [Route("/graphql", graphql, methods=["GET", "POST"])]
