"""Answers about what happened: changes, people's work, and why something came or went."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from graph.model.records import DocumentRecord, EdgeRecord, EntityRecord, PathRecord
from graph.read.activity import ActivityFilter
from graph.read.reach import members, reach
from graph.read.repo_paths import PathChange, RepoPath
from graph.read.traversal import FAN_OUT, EdgeFilter
from search.questions.dates import day_name
from search.questions.kinds import FINISHED, PEOPLE
from search.questions.results import Asked, Found, Item, first_of

MAX_REASONS = 5  # Changes that added or removed a dependency, each in another place.
OPEN_WORK_SCANNED = 2000

_WORK_TYPES = frozenset({"commit", "pull_request", "ticket", "issue", "doc", "page", "release"})
_BEHIND = ("RESOLVES", "IMPLEMENTS", "REFERENCES", "PART_OF")


def activity_filter(asked: Asked) -> ActivityFilter:
    named = [*asked.x.entities, *(asked.within.entities if asked.within else ())]
    if asked.x.paths:
        named = [one for one in named if one.type in PEOPLE]
    elif asked.x.entities[0].type not in PEOPLE:  # A repository around a thing only says which thing is meant.
        named = [one for one in named if one in asked.x.entities or one.type in PEOPLE]
    return ActivityFilter(
        entity_ids=tuple(one.id for one in named if one.type not in PEOPLE),
        people_ids=tuple(one.id for one in named if one.type in PEOPLE),
        types=tuple(one for one in asked.question.wanted if one in _WORK_TYPES) or None,
        since=asked.period.since,
        until=asked.period.until,
        paths=asked.x.paths,
    )


async def changes(asked: Asked) -> Found:
    """Also answers for a person or a team."""
    feed, where = asked.graph.activity(asked.scope), activity_filter(asked)

    async def items(count: int) -> list[Item]:
        return list(map(Item, await first_of(partial(feed.page, where), count)))

    return Found(items, await feed.count(where), note=f"of the type {' or '.join(where.types)}" if where.types else "")


async def open_work(asked: Asked) -> Found:
    """Unfinished items that are assigned to them, and their open pull requests."""
    ids = [*asked.x.ids, *(one.end_id for one in (await members(asked.walker, asked.x.ids)).paths)]
    assigned = await reach(asked.walker, ids, ("ASSIGNED_TO",), "in", 1)
    where = ActivityFilter(people_ids=tuple(asked.x.ids), types=("pull_request",))
    written = await first_of(partial(asked.graph.activity(asked.scope).page, where), OPEN_WORK_SCANNED)
    paths = {one.end_id: one for one in (*written, *assigned.paths)}
    entities = await asked.reader.entities(paths)
    kept = [one for id_, one in paths.items() if id_ in entities and _is_open(entities[id_])]
    return Found.of(kept, assigned.complete and len(written) < OPEN_WORK_SCANNED)


def _is_open(entity: EntityRecord) -> bool:
    state = entity.state if isinstance(entity, DocumentRecord) else None
    return entity.removed_at is None and (state or "").casefold() not in FINISHED


async def last_change(asked: Asked) -> Found:
    logged = await _file_changes(asked, await _paths_of(asked))
    latest = [one.commit_id for one in logged] or [one.path.end_id for one in await (await changes(asked)).items(1)]
    work = (await asked.reader.entities(ids := (latest or asked.x.ids)[:1])).get(ids[0])
    if not isinstance(work, DocumentRecord):
        return Found.of(())
    authors = (await reach(asked.walker, [work.id], ("AUTHORED_BY",), "out", 1)).paths
    at = logged[0].at if logged else work.occurred_at
    note = f'in "{work.name}"' + (f" of {day_name(at)}" if at else "")
    return Found.of(sorted(authors, key=lambda one: one.edges[0].weight is not None), note=note)


async def why(asked: Asked) -> Found:
    """The commits that did it, each followed by the tickets and pull requests that it names."""
    is_removal = asked.question.kind == "why_removed"
    if asked.y or asked.x.entities[0].type == "package":
        commits = await _dependency_changes(asked, is_removal)
    else:
        logged = await _file_changes(asked, [replace(one, exists=True) for one in await _paths_of(asked)])
        is_gone = asked.x.is_missing or asked.x.entities[0].removed_at is not None
        commits = [PathRecord(one.commit_id, ()) for one in (logged[: int(is_gone)] if is_removal else logged[-1:])]
    behind = await asked.walker.hop([one.end_id for one in commits], _BEHIND, "out", FAN_OUT)
    paths: dict[str, PathRecord] = {}
    for commit in commits:
        paths.setdefault(commit.end_id, commit)
        for step in behind[commit.end_id].steps if commit.end_id in behind else ():
            if step.end_type not in ("repo", "component"):
                paths.setdefault(step.end_id, PathRecord(step.end_id, (step.edge,)))
    ends = await asked.reader.entities(paths)
    return Found.of(one for id_, one in paths.items() if id_ in ends and not ends[id_].placeholder)


async def _dependency_changes(asked: Asked, is_removal: bool) -> list[PathRecord]:
    """Without a named dependent: the first addition anywhere, or the last removal."""
    listing = EdgeFilter(("DEPENDS_ON",), "in", include_ended=True)
    pages = await asked.walker.edge_pages(asked.x.ids, listing, FAN_OUT)
    users = await asked.reader.entities(edge.from_id for page in pages.values() for edge in page.items)
    dated = [
        (at, edge)
        for page in pages.values()
        for edge in page.items
        if (at := edge.until if is_removal else edge.since) is not None and _is_within(asked, at)
        if not asked.y or any(_holds(one, users.get(edge.from_id)) for one in asked.y.entities)
    ]
    dated.sort(key=lambda pair: (-pair[0] if is_removal else pair[0], pair[1].id))
    edges = [edge for at, edge in dated if at == dated[0][0]][:MAX_REASONS]
    found = [await _commit_of(asked, edge, users[edge.from_id], is_removal) for edge in edges if edge.from_id in users]
    return [one for one in found if one]


def _holds(named: EntityRecord, user: EntityRecord | None) -> bool:
    return user is not None and (user.id == named.id or (named.type == "repo" and user.origin == named.origin))


async def _commit_of(asked: Asked, edge: EdgeRecord, user: EntityRecord, is_removal: bool) -> PathRecord | None:
    """An ended dependency cites the commit that ended it. One that began did so with a change to its manifest."""
    (evidence,) = await asked.reader.evidence([edge])
    if is_removal:
        return next((PathRecord(one.document_id, (edge,)) for one in evidence if one.document_id), None)
    places = await asked.walker.repo_paths.of_entities([user])
    manifests = [replace(at, path=f"{at.path}/{one.detector}".lstrip("/")) for at in places for one in evidence[:1]]
    logged = await _file_changes(asked, manifests)
    before = (one for one in sorted(logged, key=lambda one: -one.at) if one.at <= (edge.since or 0))
    return next((PathRecord(one.commit_id, (edge,)) for one in before), None)


async def _paths_of(asked: Asked) -> Sequence[RepoPath]:
    return asked.x.paths or await asked.walker.repo_paths.of_entities(asked.x.entities)


def _is_within(asked: Asked, at: int) -> bool:
    since, until = asked.period
    return (since is None or since <= at) and (until is None or at < until)


async def _file_changes(asked: Asked, paths: Sequence[RepoPath]) -> list[PathChange]:
    return [one for log in (await asked.walker.repo_paths.changes(paths)).values() for one in log]
