"""Regroups a connector's batches, of any size, into batches that suit one transaction each."""

from collections.abc import Generator, Iterable, Sequence

from graph.drafts import Assertion, Batch, DocumentDraft, EntityDraft, Removal
from ingest.connector import Item, Listed, ListedFiles

MAX_RECORDS = 500
MAX_TEXT = 2_000_000  # Code points: about 2,500 chunks.
MAX_CLAIMS = 5000

Record = EntityDraft | DocumentDraft | Assertion | Removal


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
    """Whether it is one of the source's own records: a document, a statement, or a link with an id."""
    if isinstance(record, EntityDraft):
        return record.key.type == "statement"
    return isinstance(record, DocumentDraft) or (isinstance(record, Assertion) and record.source_id is not None)


def _size(record: Record) -> tuple[int, int]:
    """Its code points and its claims."""
    if isinstance(record, DocumentDraft):
        return len(record.text), len(record.claims)
    return len((record.properties or {}).get("text", "")) if isinstance(record, EntityDraft) else 0, 0


def transactions(items: Iterable[Item]) -> Generator[Item]:
    """The same items with the batches regrouped. A listing still comes after all that was yielded before it."""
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
        if held and isinstance(item, Listed | ListedFiles):
            yield batch_of(held, origin)
            held, text, claims = [], 0, 0
        yield item
    if held:
        yield batch_of(held, origin)
