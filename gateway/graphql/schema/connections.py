"""Relay connections, and their cursors."""

import base64
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

import orjson
import strawberry

from graph.model.errors import InvalidInput
from graph.model.records import Count, Page

Node = TypeVar("Node")
Record = TypeVar("Record")


def encode_cursor(position: Sequence[Any]) -> str:
    return base64.urlsafe_b64encode(orjson.dumps(position)).decode()


def decode_cursor(cursor: str | None, *shape: type) -> tuple[Any, ...] | None:
    """The position in a cursor, which must hold values of these types."""
    if cursor is None:
        return None
    try:
        position = orjson.loads(base64.urlsafe_b64decode(cursor))
    except ValueError:
        position = None
    fits = isinstance(position, list) and tuple(map(type, position)) == shape
    if not fits or any(isinstance(value, int) and abs(value) >= 2**62 for value in position):
        raise InvalidInput("after is not a cursor of this list; pass the endCursor of the page before")
    return tuple(position)


@strawberry.federation.type(shareable=True, description="Pages run forwards only.")
class PageInfo:
    has_next_page: bool
    has_previous_page: bool
    start_cursor: str | None
    end_cursor: str | None


@strawberry.type
class Edge(Generic[Node]):
    cursor: str
    node: Node


@strawberry.type
class Feed(Generic[Node]):
    """A connection with no count."""

    nodes: list[Node]
    page: strawberry.Private[Page[Any]]
    resumed: strawberry.Private[bool]

    @strawberry.field
    def edges(self) -> list[Edge[Node]]:
        pairs = zip(self.page.positions, self.nodes, strict=True)
        return [Edge(cursor=encode_cursor(position), node=node) for position, node in pairs]

    @strawberry.field
    def page_info(self) -> PageInfo:
        positions = self.page.positions
        return PageInfo(
            has_next_page=self.page.has_more,
            has_previous_page=self.resumed,
            start_cursor=encode_cursor(positions[0]) if positions else None,
            end_cursor=encode_cursor(positions[-1]) if positions else None,
        )


@strawberry.type
class Connection(Feed[Node], Generic[Node]):
    count: strawberry.Private[Callable[[], Awaitable[Count | None]]]

    @strawberry.field(description="Over all pages. It stops at 100,000 for a workspace and 10,000 for one entity.")
    async def total_count(self) -> int:
        return (await self._total()).value

    @strawberry.field(description="False where `totalCount` stopped at its cap.")
    async def total_count_is_exact(self) -> bool:
        return (await self._total()).exact

    async def _total(self) -> Count:
        if not self.resumed and not self.page.has_more:
            return Count(len(self.nodes))
        return await self.count() or Count(0)


def connection(
    page: Page[Record] | None,
    node: Callable[[Record], Node],
    after: str | None,
    count: Callable[[], Awaitable[Count | None]],
) -> Connection[Node]:
    page = page or Page([], [], False)
    return Connection(nodes=[node(item) for item in page.items], page=page, resumed=after is not None, count=count)


def counted(total: Count) -> Callable[[], Awaitable[Count]]:
    """A connection's `count`, where the total is already known."""

    async def count() -> Count:
        return total

    return count


def feed(page: Page[Record] | None, node: Callable[[Record], Node], after: str | None) -> Feed[Node]:
    page = page or Page([], [], False)
    return Feed(nodes=[node(item) for item in page.items], page=page, resumed=after is not None)
