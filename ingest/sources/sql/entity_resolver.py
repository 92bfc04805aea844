"""Finds the entity that each id in the tables means, and whether to read it from our record or from its row."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from graph.model.drafts import Alias, End, Key
from graph.model.errors import InvalidInput
from ingest.connector import Problem
from ingest.raw.spool import Json, Spool
from ingest.sources.sql import record_drafts, row_drafts
from ingest.sources.sql.copying import marks
from ingest.sources.sql.records import EntityRecord
from ingest.sources.sql.tables import ALIASES, BELIEFS, DOCUMENTS, ENTITIES, Table

# An entity may have rows in several of these. It is read from the first.
ENTITY_TABLES = (DOCUMENTS, BELIEFS, ENTITIES)


def row_problem(table: Table, row: Json, error: Exception | str, spares: Key | None = None) -> Problem:
    return Problem(f"{table.name} {row.get('id', '')!r}: {error}", skipped=1, spares=spares)


class DanglingReference(InvalidInput):
    """A reference to a row that is not there."""


@dataclass(slots=True)
class Rows:
    """The ids of one entity's rows that have no record of ours."""

    entities: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)


class EntityResolver:
    def __init__(self, spool: Spool, origin: str) -> None:
        self._spool, self._origin = spool, origin
        self._ends: dict[tuple[str, str], End] = {}  # By table and id.
        self.recorded: dict[str, bool] = {}  # By id of each valid record: whether its row has been edited.
        self.rows: dict[Key, Rows] = defaultdict(Rows)
        self.beliefs: list[str] = []  # The ids of belief rows that have no record of ours.
        self.aliases: dict[Key, list[Alias]] = defaultdict(list)  # From alias rows that have no record of ours.
        self.alias_holders: dict[str, End] = {}  # By the id of a row that a record stands for.
        self._orphans: set[str] = set()  # Rows in `entities` that were only there for a document's, which has gone.
        self._dangling: dict[str, list[str]] = defaultdict(list)  # The rows that have each such fault.
        self.record = lru_cache(maxsize=4096)(self._record)

    def survey(self) -> Iterator[Problem]:
        for body in self._spool.all("entity"):
            self._note_record(EntityRecord(**body))
        for table in (ENTITIES, DOCUMENTS, BELIEFS, ALIASES):
            for row in self._spool.all(table.name):
                try:
                    self._note_row(table, row)
                except InvalidInput as error:
                    yield from self.faults(table, row, error, self._key_if_any(table, row))

    def faults(self, table: Table, row: Json, error: InvalidInput, spares: Key | None = None) -> Iterator[Problem]:
        """Reports a bad row. Dangling references are saved for `dangling`, since one deletion may leave hundreds."""
        if isinstance(error, DanglingReference):
            self._dangling[str(error)].append(f"{table.name} {row.get('id', '')!r}")
        else:
            yield row_problem(table, row, error, spares)

    def dangling(self) -> Iterator[Problem]:
        for said, (first, *rest) in self._dangling.items():
            yield Problem(f"{first}: {said}" + (f"; likewise {len(rest):,} more" if rest else ""), 1 + len(rest))

    def end(self, table: Table, id_: str | None) -> End:
        if (found := self._ends.get((table.name, id_ or ""))) is None:
            raise DanglingReference(f"it refers to {(id_ or '')[:60]!r}, which is no readable row of {table.name}")
        return found

    def either(self, kind: str | None, id_: str | None) -> End:
        """Resolves an end of a relationship. Ids seldom collide, so one marked as the wrong kind is still found."""
        order = (DOCUMENTS, ENTITIES) if (kind or "").strip().lower() == "document" else (ENTITIES, DOCUMENTS)
        return self.end(next((one for one in (*order, BELIEFS) if (one.name, id_) in self._ends), order[0]), id_)

    def recorded_end(self, id_: str, alias_ids: list[str]) -> End | None:
        """None if its row has been deleted."""
        if id_ in self.recorded:
            return record_drafts.end(self.record(id_), alias_ids)
        return next(filter(None, (self._ends.get((table.name, id_)) for table in ENTITY_TABLES)), None)

    def edited_twin(self, document: EntityRecord) -> Json | None:
        """Its row in `entities`, if that has been edited."""
        is_same = marks(self._spool, ENTITIES, document.id) == document.marks.get(ENTITIES.name)
        return None if is_same else self._spool.get(ENTITIES.name, document.id)

    def _record(self, id_: str) -> EntityRecord:
        """Our record, without the aliases whose rows have been changed or deleted."""
        record = EntityRecord(**self._spool.get("entity", id_) or {})
        standing = [one for one in record.aliases if one.marks in (None, marks(self._spool, ALIASES, one.id))]
        return record.model_copy(update={"aliases": standing})

    def _note_record(self, record: EntityRecord) -> None:
        home = next((table for table in ENTITY_TABLES if table.name in record.marks), None)
        then, now = (record.marks[home.name], marks(self._spool, home, record.id)) if home else ({}, {})
        if now is None or now.get("key") != then.get("key"):
            if now is None and home is DOCUMENTS:
                self._orphans.add(record.id)
            return
        self.recorded[record.id] = now != then or (home is DOCUMENTS and self.edited_twin(record) is not None)
        key = record_drafts.key_of(record)
        named = key if record_drafts.is_declared(record) and not record.belief else record_drafts.end(record)
        for name in record.marks:
            self._ends[name, record.id] = key if record.basis == "document" else named
        self.alias_holders |= {one.id: named for one in self.record(record.id).aliases if one.marks}

    def _note_row(self, table: Table, row: Json) -> None:
        id_ = row_drafts.needed(row, "id")
        if (table.name, id_) in self._ends or (table is ALIASES and id_ in self.alias_holders):
            return
        if (table is ENTITIES and id_ in self._orphans) or row.get("entity_id") in self._orphans:
            return
        if table is ALIASES:
            alias, holder = row_drafts.alias(row), self.either("entity", row.get("entity_id"))
            if key := key_named(holder):
                self.aliases[key].append(alias)
        elif table is BELIEFS:
            self._ends[table.name, id_] = row_drafts.belief(row, self._origin).key
            self.beliefs.append(id_)
        elif table is ENTITIES and (placeholder := row_drafts.placeholder(row)):
            self._ends[table.name, id_] = placeholder
        elif table is ENTITIES:
            key = self._ends[table.name, id_] = row_drafts.entity(row, row_drafts.key_of(row)).key
            self.rows[key].entities.append(id_)
        else:
            key = self._ends[table.name, id_] = self._document_key(row)
            self.rows[key].documents.append(id_)

    def _document_key(self, row: Json) -> Key:
        """An export gives each document a row in `entities` with the same id, which has room for its exact key."""
        twin = self._spool.get(ENTITIES.name, row["id"]) or {}
        has_same_id = twin.get("source_id", "")[:100] == row.get("source_id", "\0")[:100]
        has_same_name = row.get("title", "").startswith(twin.get("name", "\0")[:100].strip())
        key = row_drafts.key_of(twin if has_same_id and has_same_name else row)
        if key.type in ("statement", "belief"):
            raise InvalidInput(f"a {key.type} is not a document")
        return key

    def _key_if_any(self, table: Table, row: Json) -> Key | None:
        """The key of an unreadable row, if it has one, so that what is stored for it is not removed."""
        try:
            readable = {name: row[name] for name in row.keys() & {"id", "type", "source", "source_id"}}
            return row_drafts.key_of(readable) if table in (ENTITIES, DOCUMENTS) and "id" in row else None
        except InvalidInput:
            return None


def key_named(end: End) -> Key | None:
    return end if isinstance(end, Key) else getattr(end, "key", None)
