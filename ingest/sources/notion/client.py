"""The requests that are made of Notion's API."""

import threading
from collections.abc import Iterator
from typing import Any

import httpx
from pydantic import Field

from graph.model.errors import InvalidInput
from ingest.http_client import ServiceClient, paginate
from ingest.payloads import Json
from ingest.service import SourceConfig
from ingest.sources.notion.records import Listing, Resource

VERSION = "2025-09-03"  # The first with data sources.
PAGE_SIZE = 100  # The most that Notion gives.


class NotionConfig(SourceConfig):
    url: str = "https://api.notion.com"
    requests_per_second: float = Field(default=3, gt=0)  # Notion's limit for one integration.
    block_comments: bool = False  # Read the comments on each block too, at one more request for each.


class Notion(ServiceClient):
    def __init__(self, config: NotionConfig, stopped: threading.Event, transport: httpx.BaseTransport | None) -> None:
        if not (token := config.token()):
            raise InvalidInput(f"the source {config.name} needs token_env, the variable with its integration's token")
        headers = {"Authorization": f"Bearer {token}", "Notion-Version": VERSION}
        super().__init__("Notion", config.url, headers, stopped, transport, gap_seconds=1 / config.requests_per_second)

    def get(self, path: str, absent: tuple[int, ...] = (404,)) -> Resource:
        """An empty record for what is deleted or not shared. Notion does not tell the two apart."""
        response = self.request("GET", f"/v1/{path}", accept=absent)
        return Resource.parse_response(self.json(response) if response.is_success else {}, "Notion")

    def pages(self, path: str, body: Json | None = None, cursor: str | None = None, **query: str) -> Iterator[Listing]:
        """Each page of a listing. With a body, it is requested by POST."""

        def fetch(cursor: str | None) -> Listing:
            paging: dict[str, Any] = {"page_size": PAGE_SIZE, **({"start_cursor": cursor} if cursor else {})}
            if body is None:
                response = self.request("GET", f"/v1/{path}", params=query | paging)
            else:
                response = self.request("POST", f"/v1/{path}", json={**body, **paging})
            return Listing.parse_response(self.json(response), "Notion")

        return paginate("Notion", fetch, cursor)

    def results(self, path: str, **query: str) -> list[Json]:
        return [one for page in self.pages(path, None, None, **query) for one in page.results]
