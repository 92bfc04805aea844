"""The paths that answer an ownership, dependency or alignment question."""

from collections.abc import Mapping, Sequence

from graph.records import PathRecord
from graph.traversal import Walker
from search.questions import Ask

ANSWER_HOPS = 2


async def answer(walker: Walker, ask: Ask, subjects: Sequence[str], limit: int) -> list[PathRecord]:
    paths = await _walk(walker, ask, list(subjects), limit)
    by_last_edge: dict[str, PathRecord] = {}  # Namesakes inside one container reach its owners by the same edge.
    for subject in subjects:
        for path in paths.get(subject, ()):
            by_last_edge.setdefault(path.edges[-1].id, path)
    return list(by_last_edge.values())[:limit]


async def _walk(walker: Walker, ask: Ask, ids: list[str], limit: int) -> Mapping[str, Sequence[PathRecord]]:
    match ask:
        case "owners":
            return await walker.owners(ids, limit)
        case "owned":
            hops = await walker.hop(ids, ["OWNED_BY"], "in", limit)
            return {id: [PathRecord(step.end_id, (step.edge,)) for step in hop.steps] for id, hop in hops.items()}
        case "dependents":
            return await walker.dependents(ids, ANSWER_HOPS, limit)
        case "dependencies":
            return await walker.dependencies(ids, ANSWER_HOPS, limit)
        case "blockers":
            return await walker.blockers(ids, ANSWER_HOPS, limit)
        case "alignment":
            return await walker.alignment(ids, limit)
