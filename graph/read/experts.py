"""Ranks the authors and reviewers of the work on an entity and its parts. Recent work counts for more."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from graph.model import times
from graph.model.records import Credits, EdgeRecord, EntityRecord, entity_record
from graph.read.repo_paths import MAX_CHANGES, PathChange
from graph.read.traversal import Walker, everything, spread

HALF_LIFE = 365 * times.DAY
FLOOR = 0.2  # What old work keeps, so that one recent fix does not outrank whoever wrote a quiet folder.
WEIGHTS = {"AUTHORED_BY": 1.0, "REVIEWED_BY": 0.25}
PART_TYPES = ("component", "service", "repo", "project", "ticket")
PART_DEPTH = 6
MOST_PARTS = 200
EDGES_SCANNED = 200_000  # In search of the most recent work.
WORKS_COUNTED = 10_000
EXAMPLES = 5

_BOT = re.compile(r"\[bot\]|(?:^|[-_ ])(?:ro)?bot$|^@?(?:dependabot|renovate(?:bot)?|github-actions)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Expert:
    person: EntityRecord
    score: float  # Their share of all the work, from 0 to 1.
    authored: int
    reviewed: int
    last_active_at: int
    examples: list[EdgeRecord]


@dataclass(frozen=True, slots=True)
class Ranking:
    people: list[Expert]
    complete: bool  # False where a bound left some work uncounted.


def is_bot(person: EntityRecord) -> bool:
    return bool(_BOT.search(person.name) or json.loads(person.metadata_json).get("bot") is True)


async def experts(ids: Iterable[str], walker: Walker, first: int) -> dict[str, list[Expert]]:
    return {id_: ranking.people[:first] for id_, ranking in (await rankings(ids, walker)).items()}


async def rankings(ids: Iterable[str], walker: Walker) -> dict[str, Ranking]:
    """Everyone who works on each entity. It looks one step past each bound, to tell whether that was met."""
    inside = walker.along(("PART_OF",), "in", PART_TYPES)
    parts = await spread(ids, inside, everything, PART_DEPTH + 1, MOST_PARTS + 1)
    kept = {
        id_: [path.end_id for path in paths[:MOST_PARTS] if len(path.edges) <= PART_DEPTH]
        for id_, paths in parts.items()
    }
    work = await walker.work_on({id_: [id_, *ends] for id_, ends in kept.items()}, EDGES_SCANNED, WORKS_COUNTED)
    people = await ranked({id_: one.credits for id_, one in work.items()}, walker, None)
    return {id_: Ranking(people[id_], work[id_].complete and len(kept[id_]) == len(parts[id_])) for id_ in people}


async def ranking_of(changes: Sequence[PathChange], walker: Walker) -> Ranking:
    """Everyone behind the changes to a file or folder."""
    complete = len(changes) < MAX_CHANGES and sum(1 for one in changes if one.credit) <= WORKS_COUNTED
    return Ranking((await ranked({"": credits_of(changes)}, walker, None))[""], complete)


def credits_of(changes: Iterable[PathChange]) -> Credits:
    return dict(islice(((one.commit_id, one.credit) for one in changes if one.credit), WORKS_COUNTED))


async def ranked(work: Mapping[str, Credits], walker: Walker, first: int | None) -> dict[str, list[Expert]]:
    """The people behind each group of work, best first."""
    now, found = min(walker.as_of, times.now()), {}
    scored = await walker.workers(work, weights=WEIGHTS, halfLife=HALF_LIFE, floor=FLOOR, now=now, examples=EXAMPLES)
    for id_, rows in scored.items():
        everyone = (
            Expert(entity_record(person), score, count - reviewed, reviewed, last, list(map(EdgeRecord.of, edges)))
            for person, score, count, reviewed, last, edges in rows
        )
        people = sorted(
            (one for one in everyone if not is_bot(one.person)), key=lambda one: (-one.score, one.person.id)
        )
        total = sum(one.score for one in people) or 1.0
        found[id_] = [replace(one, score=one.score / total) for one in people[:first]]
    return found
