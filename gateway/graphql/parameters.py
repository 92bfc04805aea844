"""The parameters of a GraphQL request, over any transport."""

from dataclasses import dataclass
from typing import Any, Self

from gateway.responses import HttpError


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
