"""Copies a workspace to disk at one moment, so that an export can read it without blocking writers."""

import asyncio
import threading
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from graph.backup.snapshot import Node
from graph.backup.snapshot import snapshot as graph_snapshot
from graph.model.errors import ThroughlineError
from graph.model.fold import spans
from graph.model.rows import AccessInputs, ContainerRow, EvidenceRow
from graph.model.times import DAWN, FOREVER
from graph.store import Graph
from graph.write.access.containers import container_audience
from ingest.raw.spool import Json, Spool, open_spool

T = TypeVar("T")

ENTITY, VERSION, CHUNK, ALIAS, EVIDENCE, EDGE = "Entity", "Version", "Chunk", "Alias", "Evidence", "Edge"
TOMBSTONE, SQL_ROW = "Tombstone", "SqlRow"
EVIDENCE_ENDS = ("from_id", "to_id", "edge_from_id", "edge_to_id")  # As it named them, and after merges.
_PARENTS = {
    ENTITY: "canonical_id",
    VERSION: "document_id",
    CHUNK: "version_id",
    ALIAS: "entity_id",
    EVIDENCE: "relationship_id",
    TOMBSTONE: "id",
    SQL_ROW: "subject_id",
    EDGE: "fact_id",
}


@dataclass(slots=True)
class ExportSnapshot:
    """The stored properties of all that is not retracted. Edges and evidence are grouped by their fact."""

    spool: Spool
    workspace: str
    public: bool  # Leaves out what is restricted to groups.
    ontology_json: str | None = None
    stopped: threading.Event = field(default_factory=threading.Event)
    restricted: Counter[str] = field(default_factory=Counter)  # What was left out for its audience, by kind.
    restricted_facts: set[str] = field(default_factory=set)  # Those that lost evidence that way.
    containers: dict[str, ContainerRow] = field(default_factory=lambda: defaultdict(ContainerRow))  # By name.

    def put(self, label: str, records: Iterable[Json]) -> None:
        wanted = (one for one in records if self._admit(label, one))
        self.spool.put(label, ((one["id"], one.get(_PARENTS[label]), one) for one in wanted))

    def _admit(self, label: str, record: Json) -> bool:
        """Whether the record belongs in the snapshot. Counts one that is left out for its audience."""
        if "retracted_at" in record:
            return False
        if not (self.public and "audience" in record):
            return True
        if label == EVIDENCE:
            self.restricted_facts.add(record["relationship_id"])
        elif label == ENTITY and is_listed(record) and not record.get("placeholder"):
            self.restricted["documents" if "version_id" in record else "entities"] += 1
        elif label in (VERSION, EDGE):
            self.restricted["versions" if label == VERSION else "relationships"] += 1
        return False

    def awaits_audience(self, document: Json) -> bool:
        """Whether the document has no audience assigned yet. A copy must then hide it from other readers too."""
        access = AccessInputs(*map(document.get, AccessInputs._fields))
        return bool(access.unassigned) and container_audience(self.containers, access) is None

    def entities(self) -> Iterator[Json]:
        for entity in self.spool.all(ENTITY):
            self.check()
            yield entity

    def entity(self, id_: str | None) -> Json | None:
        return self.spool.get(ENTITY, id_)

    def aliases(self, entity: Json) -> list[Json]:
        """The aliases of the entity and of those merged into it. A merged alias inherits its holder's audience."""
        return [
            alias | {"audience": alias.get("audience") or (holder is not entity and holder.get("audience")) or None}
            for holder in (entity, *self.spool.children(ENTITY, entity["id"]))
            for alias in self.spool.children(ALIAS, holder["id"])
        ]

    def versions(self, document_id: str) -> list[Json]:
        """Oldest first, by the source's clock."""
        return sorted(self.spool.children(VERSION, document_id), key=lambda one: (max(one["seen_at"]), one["version"]))

    def facts(self) -> Iterator[tuple[list[Json], list[Json]]]:
        """For each fact, its edges (earliest first) and its evidence."""
        for id_, evidence in self.spool.families(EVIDENCE):
            self.check()
            if id_ in self.restricted_facts and all("effect" in one for one in evidence):
                continue  # Only rulings are left, and they would reveal the restricted fact.
            yield sorted(self.spool.children(EDGE, id_), key=lambda edge: -edge["recency"]), evidence

    def check(self) -> None:
        if self.stopped.is_set():
            raise ThroughlineError("the export was stopped")


def is_listed(entity: Json) -> bool:
    return "sort_key" in entity


def supporting_evidence(edge: Json, evidence: Sequence[Json]) -> list[Json]:
    """The evidence that makes the fact hold in the edge's interval. Of a public edge, only what is public."""
    shown = [one for one in evidence if "audience" in edge or "audience" not in one]
    start, end = edge.get("since", DAWN), edge.get("until", FOREVER)
    held = spans([EvidenceRow.from_properties(one) for one in shown])
    holding = {span.evidence.id for span in held if span.start < end and span.end > start}
    return [one for one in shown if one["id"] in holding]


async def with_snapshot(
    graph: Graph,
    workspace: str,
    work_dir: Path,
    public: bool,
    work: Callable[[ExportSnapshot], T],
    origins: Collection[str] | None = None,
) -> T:
    """Runs `work` in a thread, on the whole workspace or on what came from `origins`."""
    with open_spool(work_dir) as spool:
        snapshot = ExportSnapshot(spool, workspace, public)
        if origins is None:
            await _load(graph, snapshot)
        else:
            with open_spool(work_dir) as scratch:
                whole = ExportSnapshot(scratch, workspace, public=False)
                await _load(graph, whole)
                await _run_to_completion(whole, asyncio.to_thread(_copy_origins, whole, snapshot, origins))
        return await _run_to_completion(snapshot, asyncio.to_thread(work, snapshot))


async def _load(graph: Graph, snapshot: ExportSnapshot) -> None:
    def put_nodes(nodes: Sequence[Node]) -> None:
        containers = (one.properties for one in nodes if "Container" in one.labels)
        snapshot.containers |= {one["name"]: ContainerRow.from_properties(one) for one in containers}
        for label in _PARENTS:
            snapshot.put(label, (one.properties for one in nodes if label in one.labels))

    async with graph_snapshot(graph.database, snapshot.workspace) as taken:
        snapshot.ontology_json = taken.properties.get("ontology_json")
        async for nodes in taken.nodes():
            await _run_to_completion(snapshot, asyncio.to_thread(put_nodes, nodes))
        async for edges in taken.edges():
            facts = (one.properties for one in edges if "fact_id" in one.properties)
            await _run_to_completion(snapshot, asyncio.to_thread(snapshot.put, EDGE, facts))


def _copy_origins(whole: ExportSnapshot, part: ExportSnapshot, origins: Collection[str]) -> None:
    """Copies the origins' records and facts, and the entities that those facts join, but no other origin's text."""
    part.ontology_json, part.containers = whole.ontology_json, whole.containers
    own = {one["id"] for one in whole.entities() if one.get("origin") in origins and one["basis"] != "implied"}

    def is_own(evidence: Json) -> bool:
        if "origin" in evidence:
            return evidence["origin"] in origins
        if "document_id" in evidence:
            return evidence["document_id"] in own
        return {evidence["from_id"], evidence["to_id"]} <= own  # A caller linked two of the origins' records.

    ends: set[str] = set()
    for edges, evidence in whole.facts():
        if stated := [one for one in evidence if "effect" not in one and is_own(one)]:
            kept = stated + [one for one in evidence if "effect" in one]  # People's rulings go with their fact.
            part.put(EVIDENCE, kept)
            part.put(EDGE, (edge for edge in edges if supporting_evidence(edge, kept)))
            ends |= {one[name] for one in kept for name in EVIDENCE_ENDS if name in one}

    for entity in whole.entities():
        has_text = "version_id" in entity or ("text" in entity and entity["basis"] != "implied")
        if entity["id"] in own or (entity["id"] in ends and not has_text):
            part.put(ENTITY, [entity])
            for label in (VERSION, ALIAS, TOMBSTONE, SQL_ROW):
                part.put(label, whole.spool.children(label, entity["id"]))
            for version in whole.versions(entity["id"]):
                part.put(CHUNK, whole.spool.children(CHUNK, version["id"]))


async def _run_to_completion(snapshot: ExportSnapshot, work: Awaitable[T]) -> T:
    """Waits for the thread even when cancelled, since it must stop using the spool before that is closed."""
    running = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        snapshot.stopped.set()
        with suppress(Exception):
            await running
        raise
