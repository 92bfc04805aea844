"""The tables' relationships, roles and belief links as assertions, and our records of facts likewise."""

from collections import Counter
from collections.abc import Iterator

from graph.model.drafts import Assertion, Batch, Citation, Copied, End, Key, Placeholder
from graph.model.errors import InvalidInput
from graph.model.roles import ROLES, edge_type_for, roles_of
from graph.write.evidence import ACCEPT_FROM, REVIEW_FROM, band_of
from ingest.connector import Item, Problem
from ingest.raw.spool import Json, Spool
from ingest.sources.sql import record_drafts, row_drafts, tables
from ingest.sources.sql.copying import marks
from ingest.sources.sql.documents import CLAIM, Documents
from ingest.sources.sql.entity_resolver import EntityResolver, key_named, row_problem
from ingest.sources.sql.records import EvidenceRecord, FactRecord
from ingest.sources.sql.tables import Table

ASSERTION = "assertion"  # The spool's name for recorded evidence that no version itself states.
LINKS = (tables.RELATIONSHIPS, tables.BELIEF_LINKS, tables.ROLES)


class Links:
    def __init__(self, spool: Spool, resolver: EntityResolver, documents: Documents, origin: str) -> None:
        self._spool, self._resolver, self._documents, self._origin = spool, resolver, documents, origin
        self._recorded: set[tuple[str, str]] = set()  # The rows that are read from our records instead.
        self._roles: set[tuple[End, End, str]] = set()  # Those that a relationship gives already.
        self.asserted: set[str] = set()

    def survey(self) -> None:
        """Sets aside the evidence of each fact whose rows are as they were written."""
        for body in self._spool.all("fact"):
            fact = FactRecord(**body)
            unedited = (id_ for id_, then in fact.roles.items() if marks(self._spool, tables.ROLES, id_) == then)
            self._recorded |= {(tables.ROLES.name, id_) for id_ in unedited}  # They go with their relationship.
            if all(marks(self._spool, one, fact.id) == fact.marks[one.name] for one in LINKS if one.name in fact.marks):
                self._recorded |= {(name, fact.id) for name in fact.marks}
                for one in fact.evidence:
                    self._spool.put(CLAIM if one.is_claim else ASSERTION, [(one.id, one.version_id, one.model_dump())])

    def ends(self, table: Table, row: Json) -> tuple[End, str, End]:
        resolver = self._resolver
        if table is tables.RELATIONSHIPS:
            start, end = (resolver.either(row.get(f"{side}_kind"), row.get(f"{side}_id")) for side in ("from", "to"))
            return start, row_drafts.needed(row, "relationship_type"), end
        end = resolver.either("entity", row.get("entity_id"))
        if table is tables.BELIEF_LINKS:
            return resolver.end(tables.BELIEFS, row.get("belief_id")), row_drafts.needed(row, "link_type"), end
        start, role = resolver.end(tables.DOCUMENTS, row.get("document_id")), _role(row)
        return start, edge_type_for(role, _type(start)) if role in ROLES else role, end

    def items(self) -> Iterator[Item]:
        held = Counter[str]()  # Relationships by band of confidence.
        for table in LINKS:
            for row in self._spool.all(table.name):
                try:
                    start, written, end = self.ends(table, row)
                except InvalidInput as error:
                    yield from self._resolver.faults(table, row, error)
                    continue
                pair, type_ = (key_named(start) or start, key_named(end) or end), row_drafts.fact_type(written)[0]
                if table is tables.RELATIONSHIPS:
                    self._roles |= {(*pair, said) for said in (type_, *roles_of(type_, _type(end)))}
                is_given = table is tables.ROLES and bool({(*pair, _role(row)), (*pair, type_)} & self._roles)
                if (table.name, row["id"]) not in self._recorded and not is_given:
                    self.asserted.add(f"{table.name} {row['id']}")  # If it has become unreadable, it stays as it was.
                    try:
                        yield from self._assertion(table, row, (start, written, end), held)
                    except InvalidInput as error:
                        yield row_problem(table, row, error)
        yield from self._derivations()
        yield from self._from_records()
        yield from self._strays()
        if held["proposed"]:
            said = f"{held['proposed']:,} of a model's relationships are below {ACCEPT_FROM}, and wait for review"
            yield Problem(said)
        if held["dropped"]:
            said = f"{held['dropped']:,} of a model's relationships are below {REVIEW_FROM}, and were dropped"
            yield Problem(said, skipped=held["dropped"], harmless=True)

    def _assertion(self, table: Table, row: Json, fact: tuple[End, str, End], held: Counter[str]) -> Iterator[Item]:
        start, written, end = fact
        row_drafts.needed(row, "id")
        citations = [Citation(start, "api_field")] if table is tables.ROLES and isinstance(start, Key) else []
        for one in self._spool.children(tables.EVIDENCE.name, row["id"]) if table is tables.RELATIONSHIPS else ():
            try:
                row_drafts.needed(one, "id")
                citations.append(self._documents.citation(one))
            except InvalidInput as error:
                yield from self._resolver.faults(tables.EVIDENCE, one, error)
        type_, relation = row_drafts.fact_type(written)
        detected_by, confidence = row_drafts.detected_by(row), row_drafts.confidence(row)
        held[band := band_of(detected_by, confidence)] += 1
        if band == "dropped":
            self.asserted.discard(f"{table.name} {row['id']}")
            return
        since, until = row.get("since"), row.get("until")
        assertion = Assertion(
            start,
            type_,
            end,
            confidence,
            detected_by,
            since=since,
            until=until + 1 if until is not None and until == since else until,  # Rounding may make them equal.
            citations=tuple(citations),
            relation=relation,
            source_id=f"{table.name} {row['id']}",
            copied=Copied(row.get("created_at"), asserted_by=f"{self._origin} {table.name}"),
        )
        yield Batch(assertions=[assertion], origin=self._origin)

    def _derivations(self) -> Iterator[Item]:
        for id_ in self._resolver.beliefs:
            row = self._spool.get(tables.BELIEFS.name, id_) or {}
            if "source_document_id" not in row:
                continue
            try:
                document = self._resolver.end(tables.DOCUMENTS, row["source_document_id"])
            except InvalidInput as error:
                yield Problem(f"{tables.BELIEFS.name} {id_!r} is kept with no source document: {error}")
                continue
            self.asserted.add(name := f"{tables.BELIEFS.name} {id_}")
            cited = self._documents.quoting(row["source_document_id"], row["text"])
            belief, copied = self._resolver.end(tables.BELIEFS, id_), Copied(row.get("created_at"))
            made = Assertion(
                belief,
                "DERIVED_FROM",
                document,
                row_drafts.confidence(row),
                "rule",
                citations=(cited,),
                source_id=name,
                copied=copied,
            )
            yield Batch(assertions=[made], origin=self._origin)

    def _from_records(self) -> Iterator[Item]:
        for rulings in (False, True):  # A ruling implies no entity, so it follows what does.
            for body in self._spool.all(ASSERTION):
                one = EvidenceRecord(**body)
                if bool(one.effect) != rulings:
                    continue
                start, end = (self._resolver.recorded_end(id_, one.alias_ids) for id_ in (one.from_id, one.to_id))
                version = self._documents.hashes.get(one.version_id or "")
                cited = (self._resolver.record(one.document_id), version) if version and one.document_id else None
                if start and end and (cited or not one.version_id):
                    made = record_drafts.assertion(one, start, end, cited)
                    self.asserted.add(made.source_id or "")
                    yield Batch(assertions=[made], origin=self._origin)

    def _strays(self) -> Iterator[Problem]:
        for table, parent in ((tables.EVIDENCE, tables.RELATIONSHIPS), (tables.CHUNKS, tables.DOCUMENTS)):
            for id_, rows in self._spool.families(table.name):
                if self._spool.get(parent.name, id_) is None:
                    said = f"{parent.name} has no row {id_!r}, so {table.name} has {len(rows):,} that cannot be placed"
                    yield Problem(said, skipped=len(rows), harmless=True)


def _role(row: Json) -> str:
    return str(row_drafts.needed(row, "role")).strip().lower()


def _type(end: End) -> str:
    key = key_named(end)
    return key.type if key else end.type if isinstance(end, Placeholder) else ""
