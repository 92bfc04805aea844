"""Imports a source: reads it off the event loop, writes it in bounded transactions, and prunes what has gone."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import aclosing
from dataclasses import dataclass, field
from pathlib import Path

from graph.drafts import Batch, DocumentDraft, EntityDraft, Key, Removal
from graph.errors import Forbidden, InvalidInput, ThroughlineError, Unavailable
from graph.records import Scope
from graph.store import Graph
from ingest.connector import Context, Expected, Item, Listed, Problem, Reading
from ingest.sources import open_source
from ingest.text import clean
from ingest.transactions import Record, batch_of, records_of, transactions

MAX_PROBLEMS = 500  # Listed in a report; the rest are counted.
MAX_FAILURES_IN_A_ROW = 20  # By then the fault lies with the store and not with the records.
ORIGIN_LENGTH = 200

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Progress:
    """`stage` is reading, writing or pruning. The counts are of documents; `total` is None until it is known."""

    stage: str
    done: int
    total: int | None


@dataclass(slots=True)
class ImportReport:
    """The counts are of documents, except that `skipped` includes files that never became one."""

    source: str
    kind: str
    origin: str
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    skipped: int = 0
    problems: list[str] = field(default_factory=list)


async def import_source(
    graph: Graph,
    scope: Scope,
    source: str,
    work_dir: Path,
    origin: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> ImportReport:
    """Returns once the graph holds the source; indexing goes on. Raises InvalidInput if it cannot be read at all."""
    if origin is not None:
        origin = origin.strip()
        if not 0 < len(origin) <= ORIGIN_LENGTH or ":" in origin or not origin.isprintable():
            raise InvalidInput(f"an origin is a name of 1 to {ORIGIN_LENGTH} printable characters, with no colon")
    context = Context(work_dir, origin)
    notify = on_progress or (lambda _: None)
    try:
        notify(Progress("reading", 0, None))
        reading = await asyncio.to_thread(open_source, source, context)
        return await _Import(graph, scope, reading, notify).run()
    finally:
        context.stopped.set()


class _Import:
    def __init__(self, graph: Graph, scope: Scope, reading: Reading, notify: Callable[[Progress], None]) -> None:
        self._graph, self._scope, self._reading, self._notify = graph, scope, reading, notify
        self._report = ImportReport(reading.source, reading.kind, reading.origin)
        self._present: set[Key] = set()
        self._done = self._problems = self._failures = 0
        self._total: int | None = None

    async def run(self) -> ImportReport:
        async with aclosing(_read_ahead(transactions(self._reading.items))) as items:
            async for item in items:
                await self._take(item)
        if self._problems > MAX_PROBLEMS:
            self._report.problems.append(f"and {self._problems - MAX_PROBLEMS:,} more problems")
        self._notify(Progress("writing", self._done, self._done))
        return self._report

    async def _take(self, item: Item) -> None:
        match item:
            case Batch():
                self._present.update(document.key for document in item.documents)
                await self._write(item)
                self._advance(len(item.documents))
            case Problem():
                self._tell(item.message, item.skipped)
                if item.spares:
                    self._present.add(item.spares)
            case Expected():
                self._total = (self._total or 0) + item.documents
                self._advance(0)
            case Listed():
                await self._prune(item)

    async def _write(self, batch: Batch) -> None:
        """A transaction that fails is halved until the record at fault stands alone."""
        try:
            result = await self._graph.write(self._scope, batch)
        except (Unavailable, Forbidden):
            raise
        except Exception as error:
            records = records_of(batch)
            if len(records) == 1:
                self._give_up(records[0], error)
                return
        else:
            self._failures = 0
            self._report.removed += result.removed
            for document, outcome in zip(batch.documents, result.documents, strict=True):
                if outcome.action == "skipped":
                    self._tell(f"{_name(document)}: {outcome.reason}", skipped=1)
                else:
                    setattr(self._report, outcome.action, getattr(self._report, outcome.action) + 1)
            others: list[Record] = [*batch.entities, *batch.assertions]
            for record, outcome in zip(others, [*result.entities, *result.assertions], strict=True):
                if outcome.action == "skipped":
                    self._tell(f"{_name(record)}: {outcome.reason}")
            for note in result.notes:
                self._tell(note)
            return
        middle = len(records) // 2
        await self._write(batch_of(records[:middle], batch.origin))
        await self._write(batch_of(records[middle:], batch.origin))

    def _give_up(self, record: Record, error: Exception) -> None:
        self._failures += 1
        if self._failures == MAX_FAILURES_IN_A_ROW:
            raise error
        cause = str(error)
        if not isinstance(error, ThroughlineError):
            logger.error("Could not write %s", _name(record), exc_info=error)
            cause = f"{type(error).__name__}; the log has the details"
        self._tell(f"{_name(record)}: it could not be written ({cause})", int(isinstance(record, DocumentDraft)))

    async def _prune(self, listed: Listed) -> None:
        stored = await self._graph.origin_documents(self._scope, listed.origin)
        gone = [
            Removal(key)
            for key in sorted(stored)
            if key.source == listed.source and key.type in listed.types and key not in self._present
        ]
        done = 0
        for batch in transactions([Batch(removals=gone, origin=listed.origin)]):
            if isinstance(batch, Batch):
                await self._write(batch)
                done += len(batch.removals)
                self._notify(Progress("pruning", done, len(gone)))

    def _advance(self, documents: int) -> None:
        self._done += documents
        self._notify(Progress("writing", self._done, None if self._total is None else max(self._total, self._done)))

    def _tell(self, message: str, skipped: int = 0) -> None:
        self._report.skipped += skipped
        self._problems += 1
        if self._problems <= MAX_PROBLEMS:
            # A file's name may hold anything, and this line goes to a terminal.
            printable = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in clean(message))
            self._report.problems.append(printable)


async def _read_ahead(items: Generator[Item]) -> AsyncGenerator[Item]:
    """The items, with everything up to the next batch read in a thread while the caller writes the last."""

    def read() -> list[Item]:
        taken = []
        for item in items:
            taken.append(item)
            if isinstance(item, Batch | Expected):
                break
        return taken

    ahead = asyncio.ensure_future(asyncio.to_thread(read))
    try:
        while taken := await ahead:
            ahead = asyncio.ensure_future(asyncio.to_thread(read))
            for item in taken:
                yield item
    finally:
        if not ahead.cancel() and not ahead.cancelled():
            ahead.exception()  # Retrieved, so that a failed read which nobody needs is not logged as lost.


def _name(record: Record) -> str:
    if isinstance(record, DocumentDraft | EntityDraft):
        return record.key.source_id
    return f"the removal of {record.document}" if isinstance(record, Removal) else f"a {record.type} relationship"
