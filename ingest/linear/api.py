"""A client of Linear's GraphQL API: its errors, its rate limits and its pages."""

import time
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple, Self

import httpx
from pydantic import Field

from graph import times
from graph.errors import Forbidden, InvalidInput, Unavailable
from ingest.connector import Context
from ingest.linear.queries import Kind
from ingest.live.client import ServiceClient
from ingest.live.service import SourceConfig
from ingest.payloads import Json

UNTIMED_WAIT_SECONDS = 60  # When Linear limits us and does not say until when.
_BUDGETS = ("requests", "endpoint-requests", "complexity")


class LinearConfig(SourceConfig):
    url: str = Field(default="https://api.linear.app/graphql", pattern=r"^https?://")


class Page(NamedTuple):
    nodes: list[dict[str, Any]]  # Each inner list is whole, and a plain list.
    next: str | None
    read_at: int  # By Linear's clock, and no later than the page was made.


def _errors(response: httpx.Response) -> list[Json]:
    try:
        errors = response.json()["errors"] if b'"errors"' in response.content else []
        return [one for one in errors if isinstance(one, dict)]
    except (ValueError, LookupError, TypeError):
        return []


def _codes(response: httpx.Response) -> set[str]:
    return {str((error.get("extensions") or {}).get("code")) for error in _errors(response)}


def _limited(response: httpx.Response) -> float | None:
    """Linear tells of a limit in an error's code, under status 400, and of its end in milliseconds since 1970."""
    if "RATELIMITED" not in _codes(response):
        return None
    budgets = []
    for name in _BUDGETS:
        limit, left, reset = (
            response.headers.get(f"x-ratelimit-{name}-{one}", "") for one in ("limit", "remaining", "reset")
        )
        if reset.isdecimal():
            share = int(left) / max(int(limit), 1) if left.isdecimal() and limit.isdecimal() else 0
            budgets.append((-share, int(reset) / 1000))
    return max(max(budgets)[1] - _clock(response), 0) if budgets else UNTIMED_WAIT_SECONDS


def _clock(response: httpx.Response) -> float:
    try:
        return parsedate_to_datetime(response.headers.get("date", "")).timestamp()
    except ValueError:
        return time.time()


class Api:
    def __init__(self, config: LinearConfig, context: Context, transport: httpx.BaseTransport | None) -> None:
        if not (token := config.token()):
            raise InvalidInput("Linear's API needs a key; name its environment variable in token_env")
        bare = token.startswith(
            ("lin_api_", "Bearer ")
        )  # A personal key goes as it is, and an OAuth token as a bearer.
        headers = {"Authorization": token if bare else f"Bearer {token}"}
        self._url = config.url
        self._client = ServiceClient("Linear", config.url, headers, context.stopped, transport, _limited)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.__exit__()

    def pages(self, kind: Kind, after: str | None = None, filter_: Json | None = None) -> Iterator[Page]:
        while True:
            data, read_at = self._ask(kind.listing(), {"after": after} | ({"filter": filter_} if filter_ else {}))
            nodes, after = _split(data.get(f"{kind.name}s"), after)
            for node in nodes:
                node.update({name: self._whole(kind, node, name) for name in kind.lists})
            yield Page(nodes, after, read_at)
            if after is None:
                return

    def _whole(self, kind: Kind, node: Json, name: str) -> list[dict[str, Any]]:
        nodes, after = _split(node.get(name), None)
        while after is not None:
            data, _ = self._ask(kind.rest(name), {"id": node["id"], "after": after})
            more, after = _split((data.get(kind.name) or {}).get(name), after)
            nodes += more
        return nodes

    def _ask(self, query: str, variables: Json) -> tuple[Json, int]:
        """An answer with errors is not used even in part, since what it lacks would seem to have gone."""
        body, began = {"query": query, "variables": variables}, time.monotonic()
        response = self._client.request("POST", self._url, json=body, accept=(400,))
        answer = self._client.json(response)
        if errors := _errors(response):
            said = "; ".join(str(error.get("message"))[:200] for error in errors[:3])
            if _codes(response) & {"AUTHENTICATION_ERROR", "FORBIDDEN"}:
                raise Forbidden(f"Linear refused the key: {said}")
            raise (Unavailable if response.is_success else InvalidInput)(f"Linear refused a query: {said}")
        if not isinstance(answer, dict) or not isinstance(answer.get("data"), dict):
            raise Unavailable(f"Linear answered with status {response.status_code} and no data")
        return answer["data"], int((_clock(response) - (time.monotonic() - began)) * times.SECOND)


def _split(connection: Any, after: str | None) -> tuple[list[dict[str, Any]], str | None]:
    """A page's nodes, and the cursor of the next."""
    try:
        nodes, paging = list(connection["nodes"]), connection["pageInfo"]
        if not paging["hasNextPage"]:
            return nodes, None
        cursor = paging["endCursor"]
    except (LookupError, TypeError) as error:
        raise Unavailable("Linear answered with a list that has no nodes or no pageInfo") from error
    if cursor in (None, after):
        raise Unavailable("Linear says that there is another page, and gives no new cursor")
    return nodes, cursor
