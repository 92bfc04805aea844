"""A workspace as rows of the nine tables: what is public and accepted, and of each fact its latest interval."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from graph.model import times
from graph.model.ids import derived_id
from graph.model.roles import roles_of
from graph.read.traversal import BELIEF_LINKS
from ingest.export.snapshot import CHUNK, SQL_ROW, ExportSnapshot, is_listed, supporting_evidence
from ingest.export.sql.row_buffer import RowBuffer
from ingest.raw.spool import Json
from ingest.sources.sql import tables
from ingest.sources.sql.tables import Table

LIMITED = "limited to groups"


class RowIds(NamedTuple):
    """The ids of an entity's rows."""

    type: str
    entity: str | None
    document: str | None = None
    belief: str | None = None


class RowWriter:
    def __init__(self, snapshot: ExportSnapshot, buffer: RowBuffer, origin: str) -> None:
        """`origin` is that of an import from the same place, whose rows are there already."""
        self._snapshot, self._buffer, self._origin, self._now = snapshot, buffer, origin, times.now()
        self._placed: dict[str, RowIds] = {}
        self.theirs: set[str] = set()  # The entities whose rows another program wrote.
        self.roles: dict[str, list[str]] = {}  # By fact, the ids that its rows in document_entities have if written.

    def write(self) -> None:
        for beliefs in (False, True):  # A belief refers to its document.
            for entity in self._snapshot.entities():
                if ("belief_type" in entity) == beliefs and not entity.get("latent"):
                    self._entity(entity)
        for edges, evidence in self._snapshot.facts():
            self._fact(edges, [one for one in evidence if not self.came_from_there(one)])

    def came_from_there(self, evidence: Json) -> bool:
        return evidence.get("origin") == self._origin and not self._buffer.is_ours(evidence.get("source_id", "")[-32:])

    def _leave_out(self, reason: str, count: int = 1) -> None:
        self._buffer.left_out.update([reason] * count)

    def _entity(self, entity: Json) -> None:
        theirs = {
            row["table"]: row["sql_id"]
            for row in self._snapshot.spool.children(SQL_ROW, entity["id"])
            if row["origin"] == self._origin and not self._buffer.is_ours(row["sql_id"])
        }
        own = [theirs.get(table.name) for table in (tables.ENTITIES, tables.DOCUMENTS, tables.BELIEFS)]
        if any(own):
            placed: RowIds | None = RowIds(entity["type"], *own)
        elif "audience" in entity:
            self._leave_out(f"entities {LIMITED}")
            return
        elif not is_listed(entity):
            self._leave_out("entities that were merged or removed", not entity.get("placeholder"))
            return
        else:
            placed = self._belief(entity) if "belief_type" in entity else self._thing(entity)
        if placed:
            self._placed[entity["id"]] = placed
            if not all(self._buffer.is_ours(id_) for id_ in placed[1:] if id_):
                self.theirs.add(entity["id"])
            if placed.entity and self._buffer.is_ours(placed.entity):
                self._aliases(entity, placed.entity)

    def _add(self, table: Table, stored: Json, **columns: object) -> str | None:
        row = {name: stored[name] for name in table.columns if name in stored}
        return self._buffer.add(table, row | {"id": self._buffer.id(stored["id"])} | columns)

    def _thing(self, entity: Json) -> RowIds:
        metadata = json.loads(entity["metadata_json"])
        if "stance" in entity:
            said = {name: entity[name] for name in ("stance", "certainty", "perspective", "domain") if name in entity}
            metadata |= said | {"content": entity["text"]}
        document = self._document(entity, metadata) if "version_id" in entity else None
        if document and not self._buffer.is_ours(document):
            return RowIds(entity["type"], None, document)
        row_id = self._add(tables.ENTITIES, entity, metadata_json={} if document else metadata)
        return RowIds(entity["type"], row_id, document)

    def _document(self, entity: Json, metadata: Json) -> str | None:
        type_ = "doc_page" if entity["document_type"] in ("doc", "page", "spec") else entity["document_type"]
        id_ = self._add(
            tables.DOCUMENTS,
            entity,
            source=entity["source"] if entity["source"] in tables.SOURCES else "manual",
            type=type_ if type_ in tables.DOCUMENT_TYPES else "custom",
            metadata_json={name: entity[name] for name in ("url", "labels") if name in entity} | metadata,
            occurred_at=entity.get("occurred_at", entity["updated_at"]),
            previous_version_id=None,  # A document has one row, and its past is in its chunks.
        )
        for version in self._snapshot.versions(entity["id"]) if id_ and self._buffer.is_ours(id_) else ():
            for chunk in self._snapshot.spool.children(CHUNK, version["id"]):
                self._add(tables.CHUNKS, chunk, document_id=id_)
        return id_

    def _belief(self, belief: Json) -> RowIds | None:
        if belief.get("status") not in tables.BELIEF_STATUSES:
            self._leave_out("beliefs that are neither active nor superseded")
            return None
        source = self._placed.get(belief.get("source_document_id", ""))
        row_id = self._add(tables.BELIEFS, belief, source_document_id=source and source.document)
        return RowIds("belief", None, belief=row_id)

    def _aliases(self, entity: Json, id_: str) -> None:
        seen = set()
        for alias in self._snapshot.aliases(entity):
            if alias["audience"]:
                self._leave_out(f"aliases {LIMITED}")
            elif alias["alias_type"] not in tables.ALIAS_TYPES:
                self._leave_out("aliases of other types")
            elif (same := (alias["alias_type"], alias["key"])) not in seen:
                seen.add(same)
                added = self._add(tables.ALIASES, alias, entity_id=id_)
                self._leave_out("aliases that a namesake has", added != self._buffer.id(alias["id"]))

    def _fact(self, edges: Sequence[Json], evidence: Sequence[Json]) -> None:
        public = [edge for edge in edges if "audience" not in edge]
        if all("effect" in one for one in evidence):
            return
        if not edges:
            self._leave_out("relationships that are proposed or rejected", any(one.get("proposed") for one in evidence))
            return
        self._leave_out(f"relationships {LIMITED}", len(edges) - len(public))
        if not public:
            return
        self._leave_out("earlier intervals of relationships", len(public) - 1)
        edge = public[-1] | {"id": public[-1]["fact_id"]}
        start, end = self._placed.get(edge["from_id"]), self._placed.get(edge["to_id"])
        type_, holds = edge.get("relation") or edge["relationship_type"], edge.get("until", self._now + 1) > self._now
        if start and end and start.belief and end.entity and type_ in BELIEF_LINKS and holds:
            self._add(tables.BELIEF_LINKS, edge, belief_id=start.belief, entity_id=end.entity, link_type=type_)
        elif start and end and (start.document or start.entity) and (end.document or end.entity):
            self._relationship(edge, type_, start, end, supporting_evidence(edge, evidence))
            if start.document and end.entity and holds:
                self._roles(edge, start.document, end)
        else:
            self._leave_out("relationships with an end that these tables cannot name")

    def _relationship(self, edge: Json, type_: str, start: RowIds, end: RowIds, evidence: Sequence[Json]) -> None:
        ends: Json = {}
        for side, placed in (("from", start), ("to", end)):
            ends[f"{side}_kind"] = "document" if placed.document else "entity"
            ends[f"{side}_id"] = placed.document or placed.entity
        if (id_ := self._add(tables.RELATIONSHIPS, edge, relationship_type=type_, **ends)) is None:
            self._leave_out("relationships whose key another has")
            return
        for one in evidence:
            if (cited := self._placed.get(one.get("document_id", ""))) and cited.document:
                self._add(tables.EVIDENCE, one, relationship_id=id_, **self._place_of(one, cited.document))
            else:
                self._leave_out("evidence that cites no document of these tables")

    def _place_of(self, evidence: Json, document: str) -> Json:
        """The tables hold no whole text, so offsets count from the start of a chunk."""
        chunk = self._snapshot.spool.get(CHUNK, evidence.get("chunk_id")) if self._buffer.is_ours(document) else None
        if chunk is None:
            return {"document_id": document, "chunk_id": None}
        start, end = (evidence[name] - chunk["offset_start"] for name in ("offset_start", "offset_end"))
        self._buffer.shortened.update([f"{tables.EVIDENCE.name}.offset_start"] * (start < 0))
        span = {"offset_start": max(start, 0), "offset_end": max(end, 1)}
        return {"document_id": document, "chunk_id": self._buffer.id(chunk["id"]), **span}

    def _roles(self, edge: Json, document: str, end: RowIds) -> None:
        for name in roles_of(edge["relationship_type"], end.type):
            role = {"id": derived_id(edge["id"], name), "created_at": edge["created_at"]}
            self.roles.setdefault(edge["id"], []).append(self._buffer.id(role["id"]))
            self._add(tables.ROLES, role, document_id=document, entity_id=end.entity, role=name)
