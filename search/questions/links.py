"""Answers that follow relationships: ownership, dependencies, blockers and goals."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from graph.model.records import PathRecord, Step
from graph.read import reach as walks
from graph.read.reach import Reach, reach
from graph.read.traversal import FAN_OUT, Direction, Walker, spread
from search.questions.results import Asked, Found, once_each

GOAL_HOPS = 3

_NEEDS = ("DEPENDS_ON", "BLOCKED_BY")  # A ticket depends on what blocks it.


def along(types: Sequence[str], direction: Direction, hops: int | None) -> Callable[[Asked], Awaitable[Found]]:
    async def answer(asked: Asked) -> Found:
        found = await reach(asked.walker, asked.x.ids, types, direction, 1 if asked.question.is_direct else hops)
        paths, note = await _of_wanted_type(asked, found.paths)
        return Found.of(paths, found.complete, note=note)

    return answer


def _whole(walk: Callable[[Walker, Sequence[str]], Awaitable[Reach]]) -> Callable[[Asked], Awaitable[Found]]:
    async def answer(asked: Asked) -> Found:
        found = await walk(asked.walker, asked.x.ids)
        return Found.of(found.paths, found.complete)

    return answer


owners, members, alignment = _whole(walks.owners), _whole(walks.members), _whole(walks.alignment)


async def _of_wanted_type(asked: Asked, paths: list[PathRecord]) -> tuple[list[PathRecord], str]:
    """Of any type where there is none of that one, since one person's service is another's component."""
    if not (wanted := asked.question.wanted) or not paths:
        return paths, ""
    ends = await asked.reader.entities(one.end_id for one in paths)
    kept = [one for one in paths if one.end_id in ends and ends[one.end_id].type in wanted]
    return (kept, f"of the type {' or '.join(wanted)}") if 0 < len(kept) < len(paths) else (paths, "")


async def owns(asked: Asked) -> Found:
    """A member of an owning team counts."""
    assert asked.y is not None
    found = [await walk(asked.walker, asked.y.ids) for walk in (walks.owners, walks.owning_people)]
    paths = once_each(one for each in found for one in each.paths if one.end_id in asked.x.ids)
    return Found.of(paths, holds=bool(paths))


async def _with_parts(asked: Asked, ids: list[str], is_repository: bool) -> list[str]:
    """A repository's dependencies are those of its components."""
    if not is_repository:
        return ids
    parts = await reach(asked.walker, ids, ("PART_OF",), "in", far_types=("component",))
    return [*ids, *(one.end_id for one in parts.paths)]


async def _needs(asked: Asked, direction: Direction) -> tuple[list[PathRecord], bool]:
    ids = await _with_parts(asked, asked.x.ids, asked.x.entities[0].type == "repo")
    found = await reach(asked.walker, ids, _NEEDS, direction, 1 if asked.question.is_direct else None)
    return found.paths, found.complete


def needs(direction: Direction) -> Callable[[Asked], Awaitable[Found]]:
    async def answer(asked: Asked) -> Found:
        paths, complete = await _needs(asked, direction)
        kept, note = await _of_wanted_type(asked, paths)
        return Found.of(kept, complete, note=", ".join(filter(None, [note, "directly" * asked.question.is_direct])))

    return answer


async def impact(asked: Asked) -> Found:
    paths, complete = await _needs(asked, "in")
    return Found.of(paths, complete, affected=[one.end_id for one in paths])


async def removable(asked: Asked) -> Found:
    paths, complete = await _needs(asked, "in")
    return Found.of(paths, complete, holds=not paths, affected=[one.end_id for one in paths])


async def depends(asked: Asked) -> Found:
    assert asked.y is not None
    paths, complete = await _needs(asked, "out")
    targets = await _with_parts(asked, asked.y.ids, asked.y.entities[0].type == "repo")
    reached = [one for one in paths if one.end_id in targets][:1]
    return Found.of(reached, complete or bool(reached), holds=bool(reached))


async def supporters(asked: Asked) -> Found:
    """What is aligned with a goal or with a goal that is part of it. Asked for a type, also the parts of those."""
    ids, wanted = asked.x.ids, [one for one in asked.question.wanted if one != "goal"]

    def choose(steps: list[Step]) -> tuple[list[Step], list[Step]]:
        if wanted:
            return [step for step in steps if step.end_type in wanted], steps
        return steps, [step for step in steps if step.end_type == "goal"]

    async def expand(frontier: list[str]) -> Mapping[str, list[Step]]:
        steps = await asked.walker.along(("ALIGNS_WITH_GOAL", "PART_OF"), "in")(frontier)
        # The parts of a subject that is no goal do not support it.
        return {
            id: [s for s in found if id not in ids or s.end_type == "goal" or s.edge.relationship_type != "PART_OF"]
            for id, found in steps.items()
        }

    paths = once_each(one for each in (await spread(ids, expand, choose, GOAL_HOPS, FAN_OUT)).values() for one in each)
    return Found.of(paths, len(paths) < FAN_OUT)
