"""Compares an index with Neo4j, a page at a time and while writes go on."""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from graph.state.index_audit import PAGE, IndexAudit
from graph.state.index_jobs import IndexEntry, IndexQueue
from search.engines.indexes import Fields, Inspectable
from search.filters import AnyOf, in_workspace

MISSING, STALE, ORPHANED = "missing", "stale", "orphaned"
EXAMPLES = 20
_FILTERABLE = re.compile(r"[A-Za-z0-9_-]{1,64}")  # An orphan's entity id comes from the engine, and may be anything.

Entries = Mapping[str, Sequence[IndexEntry]]  # By entity.


class Fault(NamedTuple):
    kind: str
    entity_id: str
    entry_id: str
    fields: tuple[str, ...] = ()  # Those that differ, of a stale entry.


@dataclass(slots=True)
class Findings:
    checked: int = 0
    pending: int = 0  # Entities that differ and are about to be indexed, which is no fault.
    counts: Counter[str] = field(default_factory=Counter)
    examples: list[Fault] = field(default_factory=list)
    error: str | None = None  # Why the comparison is not complete.

    def add(self, faults: Sequence[Fault]) -> None:
        self.counts.update(fault.kind for fault in faults)
        self.examples += faults[: EXAMPLES - len(self.examples)]


class Comparison:
    """With `repair`, each entity at fault gets a job."""

    def __init__(self, audit: IndexAudit, queue: IndexQueue, name: str, index: Inspectable, repair: bool) -> None:
        self._audit, self._queue, self._name, self._index, self._repair = audit, queue, name, index, repair
        self.findings = Findings()

    async def check(self, entries: Entries) -> None:
        """Compare all that the index holds of these entities with what it should."""
        expected = await self._expected(entries)
        self.findings.checked += len(expected)
        suspects = {fault.entity_id for fault in _differences(expected, await self._held(entries))}
        if suspects:
            await self._confirm({id_: entries[id_] for id_ in suspects})

    async def find_orphans(self) -> None:
        """Look for entries of entities that the workspace does not have. Jobs come last, or pages would shift."""
        gone: set[str] = set()
        async for page in self._index.held([in_workspace(self._audit.workspace)], brief=True):
            owners = {id_: str(one.get("entity_id", "")) for id_, one in page.items()}
            named = set(filter(_FILTERABLE.fullmatch, owners.values()))
            self.findings.add([Fault(ORPHANED, owner, id_) for id_, owner in owners.items() if owner not in named])
            gone |= named - await self._audit.present(named)
        ids = sorted(gone)
        for start in range(0, len(ids), PAGE):
            await self._confirm(await self._queue.entries_of(ids[start : start + PAGE]))

    async def _confirm(self, entries: Entries) -> None:
        """A difference is a fault if no job was waiting, and Neo4j says the same before and after the index is read."""
        waiting = await self._audit.pending(self._name, entries)
        settled = entries.keys() - waiting
        faults = []
        if settled:
            held = await self._held(settled)
            again = await self._queue.entries_of(settled)
            waiting |= {id_ for id_ in settled if set(map(repr, again[id_])) != set(map(repr, entries[id_]))}
            waiting |= await self._audit.pending(self._name, settled)
            faults = [one for one in _differences(await self._expected(again), held) if one.entity_id not in waiting]
        self.findings.pending += len(waiting)
        self.findings.add(faults)
        if self._repair:
            await self._queue.add(self._audit.workspace, self._name, {fault.entity_id for fault in faults})

    async def _expected(self, entries: Entries) -> dict[str, Fields]:
        return await asyncio.to_thread(self._index.expected, [one for found in entries.values() for one in found])

    async def _held(self, ids: Collection[str]) -> dict[str, Fields]:
        pages = self._index.held([AnyOf("entity_id", tuple(ids))])
        return {id_: fields async for page in pages for id_, fields in page.items()}


def _differences(expected: Mapping[str, Fields], held: Mapping[str, Fields]) -> list[Fault]:
    faults = [Fault(ORPHANED, str(held[id_]["entity_id"]), id_) for id_ in sorted(held.keys() - expected.keys())]
    for id_, wanted in expected.items():
        if (found := held.get(id_)) is None:
            faults.append(Fault(MISSING, wanted["entity_id"], id_))
        elif differing := sorted(name for name in {*wanted, *found} if wanted.get(name) != found.get(name)):
            faults.append(Fault(STALE, wanted["entity_id"], id_, tuple(differing)))
    return faults
