"""GitHub's REST API: its pages and its rate limits."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import httpx

from graph.model.errors import Forbidden, ThroughlineError, Unavailable
from ingest.connector import Context
from ingest.http_client import ServiceClient, paginate
from ingest.payloads import Json
from ingest.sources.github.config import GitHubConfig

PAGE_SIZE = 100  # GitHub's ceiling.
SECONDARY_WAIT_SECONDS = 60  # The least that GitHub asks for when it names no time.


class ServerError(Unavailable):
    """GitHub kept failing on one request, as it does for a diff that is too large. It may still answer others."""


class Blocked(Forbidden):
    """GitHub has taken the repository down."""


class Page(NamedTuple):
    records: list[Json]
    has_more: bool
    next_cursor: str | None  # The next page's URL.


def limited(response: httpx.Response) -> float | None:
    """How long GitHub's rate limit asks us to wait. Any other 403 is a lack of rights, and is not retried."""
    if response.status_code not in (403, 429):
        return None
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    return SECONDARY_WAIT_SECONDS if response.status_code == 429 or "rate limit" in response.text.lower() else None


class Api(ServiceClient):
    def __init__(self, config: GitHubConfig, context: Context, transport: httpx.BaseTransport | None) -> None:
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
        if token := config.token():
            headers["Authorization"] = f"Bearer {token}"
        super().__init__("GitHub", config.url, headers, context.stopped, transport, limited)

    def _classify(self, error: ThroughlineError, last: httpx.Response | None) -> ThroughlineError:
        if last is None or self._stopped.is_set():
            return error
        if last.status_code == 451 or (last.status_code == 403 and "access blocked" in last.text.lower()):
            return Blocked(str(error))
        return ServerError(f"{error} on {last.url.path}") if last.is_server_error else error

    def record(self, response: httpx.Response) -> Json:
        if not isinstance(record := self.json(response), dict):
            raise Unavailable(f"GitHub answered {response.url.path} with something other than an object")
        return record

    def pages(self, path: str, **query: Any) -> Iterator[Page]:
        given = {name: value for name, value in query.items() if value is not None}
        return self.pages_from(str(httpx.URL(path, params={**given, "per_page": PAGE_SIZE})))

    def pages_from(self, url: str) -> Iterator[Page]:
        return paginate("GitHub", lambda cursor: self._page(cursor or url), url)

    def _page(self, url: str) -> Page:
        response = self.request("GET", url)
        records = self.json(response)
        if not isinstance(records, list) or not all(isinstance(one, dict) for one in records):
            raise Unavailable(f"GitHub answered {response.url.path} with something other than a list")
        next_url = response.links.get("next", {}).get("url")
        return Page(records, bool(next_url), next_url)

    def all(self, path: str, **query: Any) -> list[Json]:
        return [record for page in self.pages(path, **query) for record in page.records]
