"""The paged forms of the walks, which have a total and say whether they are whole."""

from bisect import bisect_right
from collections.abc import Awaitable, Callable, Hashable, Iterable
from typing import Annotated

import strawberry

from gateway.graphql.schema.connections import Connection, counted, decode_cursor
from gateway.graphql.schema.context import Info, hops
from gateway.graphql.schema.relationships import Path, paths
from graph.model.records import Count, Page
from graph.read.reach import Reach, position
from graph.read.traversal import Walker

MaxHops = Annotated[int | None, strawberry.argument(description="From 1 to 6. Null goes to the end of the graph.")]
Walk = Callable[..., Awaitable[Reach]]


@strawberry.type(description="The paths of a walk, nearest and then surest first. Each end appears once.")
class PathConnection(Connection[Path]):
    complete: bool = strawberry.field(
        description="False where more lies beyond `maxHops`, or beyond the bound of 25,000 entities or 500 hops. "
        "Only that bound makes `totalCountIsExact` false."
    )

    @strawberry.field(description="Over all pages, within `maxHops`.")
    async def total_count(self) -> int:
        return (await self._total()).value

    async def _total(self) -> Count:
        return await self.count() or Count(0)


def hop_limit(max_hops: int | None) -> int | None:
    return None if max_hops is None else hops(max_hops)


async def walked(
    info: Info, walk: Walk, walker: Walker, id_: str, first: int, after: str | None, *arguments: Hashable
) -> PathConnection:
    """A page of `walk(walker, [id_], *arguments)`. The cursor is a place in the order, so it outlasts writes."""
    size, resumed = info.context.page_size(first), decode_cursor(after, int, float, str)
    found = await info.context.load(_in_turn, id_, walk, walker, *arguments) or Reach([], True)
    start = bisect_right(found.paths, resumed, key=position) if resumed else 0
    shown = found.paths[start : start + size]
    return PathConnection(
        nodes=paths(shown),
        page=Page(shown, [list(position(path)) for path in shown], start + size < len(found.paths)),
        resumed=after is not None,
        count=counted(Count(len(found.paths), found.complete)),
        complete=found.complete and not found.goes_further,
    )


async def _in_turn(ids: Iterable[str], walk: Walk, walker: Walker, *arguments: Hashable) -> dict[str, Reach]:
    """One walk at a time, so that a page of entities does not take every connection to Neo4j."""
    return {id_: await walk(walker, [id_], *arguments) for id_ in ids}
