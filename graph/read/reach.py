"""Whole walks: they read every edge of a hub, and say so if a bound stopped them."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graph.model.records import PathRecord
from graph.read.traversal import BELIEF_LINKS, TOWARDS_GOALS, Arrival, Direction, Walker

MOST_ENDS = 25_000
MOST_LEVELS = 500  # Each is a statement, and each path holds all its edges.

_MEMBERSHIP = ("MEMBER_OF", "PART_OF")
_MEMBER_TYPES = ("person", "team")


@dataclass(frozen=True, slots=True)
class Reach:
    paths: list[PathRecord]  # In the order of `position`.
    complete: bool  # False only where a safety bound stopped the walk.
    goes_further: bool = False  # More lies beyond the hops that were asked for.


class _Level(NamedTuple):
    answers: list[Arrival]
    onward: list[Arrival]


# Given a frontier, the entities already seen and a limit: what one more hop finds.
_Advance = Callable[[list[PathRecord], Collection[str], int], Awaitable[_Level]]


def position(path: PathRecord) -> tuple[int, float, str]:
    """Nearest first, then surest."""
    return len(path.edges), -path.confidence, path.end_id


async def reach(
    walker: Walker,
    ids: Sequence[str],
    types: Sequence[str],
    direction: Direction,
    max_hops: int | None = None,
    far_types: Sequence[str] | None = None,
) -> Reach:
    """All that can be reached from any of the ids, but for those themselves, each by its shortest, surest path."""

    async def advance(frontier: list[PathRecord], seen: Collection[str], limit: int) -> _Level:
        found = await walker.advance(frontier, types, direction, seen, limit, far_types)
        return _Level(found, found)

    return await _walk(ids, advance, max_hops)


async def owners(walker: Walker, ids: Sequence[str]) -> Reach:
    """Their own owners or, where one has none, those of the nearest containers that have some."""

    async def advance(frontier: list[PathRecord], seen: Collection[str], limit: int) -> _Level:
        owned = await walker.having((path.end_id for path in frontier), ("OWNED_BY",), "out")
        ending, going_on = ([path for path in frontier if (path.end_id in owned) is has] for has in (True, False))
        return _Level(
            await walker.advance(ending, ("OWNED_BY",), "out", seen, limit),
            await walker.advance(going_on, ("PART_OF",), "out", seen, limit),
        )

    return await _walk(ids, advance)


async def members(walker: Walker, ids: Sequence[str]) -> Reach:
    """The people in these teams, and in the teams that are part of them."""

    async def advance(frontier: list[PathRecord], seen: Collection[str], limit: int) -> _Level:
        found = await walker.advance(frontier, _MEMBERSHIP, "in", seen, limit, _MEMBER_TYPES)
        return _Level([one for one in found if one.type == "person"], [one for one in found if one.type == "team"])

    return await _walk(ids, advance)


async def owning_people(walker: Walker, ids: Sequence[str]) -> Reach:
    """The owners, with each team replaced by its members if it has any."""
    found = await owners(walker, ids)
    teams = await walker.having((path.end_id for path in found.paths), _MEMBERSHIP, "in", _MEMBER_TYPES)
    nearest: dict[str, PathRecord] = {}
    complete = found.complete
    for path in found.paths:
        inside = await members(walker, [path.end_id]) if path.end_id in teams else Reach([], True)
        for one in [PathRecord(member.end_id, path.edges + member.edges) for member in inside.paths] or [path]:
            nearest[one.end_id] = min(nearest.get(one.end_id, one), one, key=position)
        complete &= inside.complete and len(nearest) <= MOST_ENDS
        if len(nearest) > MOST_ENDS:
            break
    return Reach(sorted(nearest.values(), key=position)[:MOST_ENDS], complete)


async def alignment(walker: Walker, ids: Sequence[str]) -> Reach:
    """The goals that they serve, themselves or through what they are part of or carry out, and linked beliefs."""

    async def advance(frontier: list[PathRecord], seen: Collection[str], limit: int) -> _Level:
        up = await walker.advance(frontier, TOWARDS_GOALS, "out", seen, limit)
        linked = await walker.advance(frontier, BELIEF_LINKS, "in", seen, limit)
        found = [*up, *(one for one in linked if walker.stands(one.archived_at))]
        return _Level(
            [one for one in found if one.type in ("goal", "belief")], [one for one in found if one.type != "belief"]
        )

    return await _walk(ids, advance)


async def _walk(ids: Sequence[str], advance: _Advance, max_hops: int | None = None) -> Reach:
    seen = set(ids)
    frontier, room = [PathRecord(id_, ()) for id_ in seen], MOST_ENDS
    found: list[PathRecord] = []
    for hops in range(MOST_LEVELS + 1):
        if not frontier:
            break
        if hops in (max_hops, MOST_LEVELS):
            is_more = any(await advance(frontier, seen, 1))
            return Reach(found, True, is_more) if hops == max_hops else Reach(found, not is_more)
        level = await advance(frontier, seen, room + 1)
        reached = {one.path.end_id for one in (*level.answers, *level.onward)}
        found += _once_each(level.answers)[:room]
        if len(reached) > room:
            return Reach(found, False)
        seen |= reached
        frontier, room = _once_each(level.onward), room - len(reached)
    return Reach(found, True)


def _once_each(arrivals: Sequence[Arrival]) -> list[PathRecord]:
    best: dict[str, PathRecord] = {}
    for path in sorted((one.path for one in arrivals), key=position):
        best.setdefault(path.end_id, path)
    return list(best.values())
