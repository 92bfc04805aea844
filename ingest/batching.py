"""Regroups a connector's batches, of any size, into batches that suit one transaction each."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass

from graph.model.drafts import Assertion, Batch, DocumentDraft, EntityDraft, Removal
from ingest.connector import Access, Expected, Item, Problem
from ingest.payloads import Payload

MAX_RECORDS = 500
MAX_TEXT = 2_000_000  # Code points: about 2,500 chunks.
MAX_CLAIMS = 2000  # Neo4j holds a transaction in memory, and a larger one only makes it collect more garbage.
SHORT_WEIGHT = 20  # Records, claims and thousands of code points. Neo4j writes about one in a millisecond.
MAX_PAYLOADS = 250
MAX_PARTS = 5000

Record = EntityDraft | DocumentDraft | Assertion | Removal
_MAY_GO_AHEAD = Problem | Expected | Access  # Of the records that came before them, so they end no group.


def records_of(batch: Batch) -> list[Record]:
    """In an order in which each can rely on those before it."""
    return [*batch.entities, *batch.documents, *batch.assertions, *batch.removals]


def batch_of(records: Sequence[Record], origin: str | None) -> Batch:
    return Batch(
        documents=[record for record in records if isinstance(record, DocumentDraft)],
        entities=[record for record in records if isinstance(record, EntityDraft)],
        assertions=[record for record in records if isinstance(record, Assertion)],
        removals=[record for record in records if isinstance(record, Removal)],
        origin=origin,
    )


def is_counted(record: Record) -> bool:
    """Whether it is one of the source's own records: a document, a statement, an entity or link with an id."""
    if isinstance(record, EntityDraft):
        return record.is_record or record.key.type == "statement"
    return isinstance(record, DocumentDraft) or (isinstance(record, Assertion) and record.source_id is not None)


def _size(record: Record) -> tuple[int, int]:
    """Its code points and its claims."""
    if isinstance(record, DocumentDraft):
        return len(record.text), len(record.claims)
    return len((record.properties or {}).get("text", "")) if isinstance(record, EntityDraft) else 0, 0


def short_transaction(records: Sequence[Record]) -> int:
    """How many of the records, from the first, make a write that others hardly wait for.

    The states of one record stay together, since a write takes only the last of those that have no dates.
    """
    last = {one.key: at for at, one in enumerate(records) if isinstance(one, DocumentDraft | EntityDraft)}
    weight = reach = 0
    for at, record in enumerate(records):
        length, claims = _size(record)
        weight += 1 + claims + length // 1000
        if at > reach and weight > SHORT_WEIGHT:
            return at
        reach = max(reach, last[record.key] if isinstance(record, DocumentDraft | EntityDraft) else at)
    return len(records)


@dataclass(frozen=True, slots=True)
class Payloads:
    """As many payloads of one origin as are assembled at once."""

    origin: str
    payloads: Sequence[Payload]


def transactions(items: Iterable[Item]) -> Generator[Item | Payloads]:
    """The same items in groups. A listing or a checkpoint still comes after all that was yielded before it."""
    return _group_payloads(_group_records(items))


def _group_payloads(items: Iterable[Item]) -> Generator[Item | Payloads]:
    held: list[Payload] = []
    parts = 0
    for item in items:
        if isinstance(item, Payload):
            ends_group = len(held) == MAX_PAYLOADS or parts > MAX_PARTS or bool(held and item.origin != held[0].origin)
        else:
            ends_group = not isinstance(item, _MAY_GO_AHEAD)
        if held and ends_group:
            yield Payloads(held[0].origin, held)
            held, parts = [], 0
        if isinstance(item, Payload):
            held.append(item)
            parts += len(item.parts)
        else:
            yield item
    if held:
        yield Payloads(held[0].origin, held)


def batches(records: Sequence[Record], origin: str) -> list[Batch]:
    return [one for one in _group_records([batch_of(records, origin)]) if isinstance(one, Batch)]


def _group_records(items: Iterable[Item]) -> Generator[Item]:
    held: list[Record] = []
    origin: str | None = None
    text = claims = 0
    for item in items:
        if isinstance(item, Batch):
            for record in records_of(item):
                length, count = _size(record)
                full = len(held) == MAX_RECORDS or text + length > MAX_TEXT or claims + count > MAX_CLAIMS
                if held and (full or item.origin != origin):
                    yield batch_of(held, origin)
                    held, text, claims = [], 0, 0
                held.append(record)
                origin, text, claims = item.origin, text + length, claims + count
            continue
        if held and not isinstance(item, _MAY_GO_AHEAD):
            yield batch_of(held, origin)
            held, text, claims = [], 0, 0
        yield item
    if held:
        yield batch_of(held, origin)
