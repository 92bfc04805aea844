"""The queue of index jobs, and what an indexer reads from the system of record."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import MISSING, asdict, dataclass, field, fields, replace

from graph.db.database import Database, Row
from graph.model import times
from graph.model.drafts import EVENT_TYPES
from graph.model.ids import digest
from graph.model.records import Stored
from graph.model.times import DAWN, FOREVER, SECOND

KEYWORD = "keyword"  # Meilisearch.
SPARSE = "sparse"  # Qdrant's BM25 vectors.
DENSE = "dense"  # Qdrant's embeddings.
REEMBEDDING = "reembedding"  # The embeddings of a model that is to take over, while they are built.
MENTIONS = "mentions"  # Kept in Neo4j itself.
READABLE = "readable"  # Not an index: these jobs upgrade the chunks that format 1 stored.
RAW = "raw"  # Not an index: these jobs delete raw payloads.
BULK_GAP_SECONDS = 2.0  # Between two writes of one import.
TEXT_INDEXES = (KEYWORD, SPARSE, DENSE)
NAME_INDEXES = (KEYWORD,)  # An entity with no text is found by its names alone.
REFILL_PAGE = 2000  # Entities.
CLAIM_WINDOW = 2000  # About the most jobs that carry a helper's vectors at a time.
MOST_CLAIMED_CHUNKS = 1000  # Of one job. Its vectors are one property.
PAGE_DELAY, EVENT_DELAY = 600 * SECOND, 7200 * SECOND
AGE_PER_DELAY = 1000


def import_delay(entity_type: str, occurred_at: int | None, now: int) -> int:
    """How much later an imported entity counts as queued. This only orders a backlog, and delays no job by itself.

    So single writes are indexed first, then pages and names, then commits, tickets and messages from the newest.
    """
    if entity_type not in EVENT_TYPES:
        return PAGE_DELAY
    return EVENT_DELAY + max(0, now - (occurred_at or now)) // AGE_PER_DELAY


@dataclass(frozen=True, slots=True)
class IndexJob(Stored):
    """Make one index match Neo4j for one entity, which may since have been merged away or erased."""

    id: str
    workspace_id: str
    entity_id: str
    index: str
    generation: int
    chunks: int
    fresh: bool  # No index has ever been given this entity, so there is nothing to delete or reuse.
    space: str | None = None  # The embedding model of the vectors that a helper has left on it.


@dataclass(frozen=True, slots=True)
class IndexEntry(Stored):
    """A chunk of any version of a document or, with no `chunk_id`, an entity that is not a document."""

    id: str  # 32 hexadecimal digits: the chunk's or entity's id, or a digest for a chunk's earlier window.
    workspace_id: str
    entity_id: str
    type: str
    source: str
    title: str
    text: str  # Readable. Empty for an entity that has only names.
    valid_from: int
    valid_until: int = FOREVER
    chunk_id: str | None = None
    chunk_index: int = 0
    section_label: str | None = None
    parent_labels: list[str] | None = None
    names: list[str] = field(default_factory=list)  # Aliases that everyone who reads the entity may read.
    audience: list[str] | None = None
    authors: list[str] = field(default_factory=list)  # The author's id, name and handle, and other writers' ids.
    labels: list[str] = field(default_factory=list)
    state: str | None = None
    occurred_at: int | None = None


_REQUIRED = [one.name for one in fields(IndexEntry) if one.default is MISSING and one.default_factory is MISSING]


def _is_whole(entry: Row) -> bool:
    return all(entry.get(name) is not None for name in _REQUIRED)


def _in_each_window(entry: Row) -> Iterator[IndexEntry]:
    """An engine filters by one interval, so a chunk that held several times has an entry for each."""
    last, earlier = IndexEntry.of(entry), entry.get("earlier_windows") or []
    yield last
    for start, end in zip(earlier[::2], earlier[1::2], strict=True):
        yield replace(last, id=digest(last.id, start), valid_from=start, valid_until=end)


class IndexQueue:
    """Spans workspaces, since one indexer serves them all."""

    def __init__(self, database: Database, has_callers: Callable[[], bool] = lambda: False) -> None:
        self._database = database
        self.has_callers = has_callers  # Whether people are waiting for their writes in this process.
        self._bulk_writes, self._bulk_ended = 0, -BULK_GAP_SECONDS

    @contextmanager
    def during_bulk_write(self) -> Iterator[None]:
        self._bulk_writes += 1
        try:
            yield
        finally:
            self._bulk_writes, self._bulk_ended = self._bulk_writes - 1, time.monotonic()

    @property
    def is_filling(self) -> bool:
        """Whether this process is in the middle of a large import. Background work should then yield to it."""
        return self._bulk_writes > 0 or time.monotonic() < self._bulk_ended + BULK_GAP_SECONDS

    async def lease(self, index: str, holder: str, seconds: float) -> bool:
        """Take or renew the sole right to work on an index. False while someone else has it."""
        rows = await self._database.write("jobs/lease", index=index, holder=holder, length=int(seconds * SECOND))
        return bool(rows[0]["held"])

    async def lease_state(self, index: str) -> tuple[str | None, int | None]:
        """Who holds a lease and until when, if anyone does."""
        rows = await self._database.read("jobs/lease_state", index=index)
        return (rows[0]["holder"], rows[0]["expires_at"]) if rows else (None, None)

    async def release(self, index: str, holder: str) -> None:
        await self._database.write("jobs/release", index=index, holder=holder)

    async def due(self, indexes: Collection[str]) -> set[str]:
        """Those of the indexes that have a job or a refill."""
        return {row["index"] for row in await self._database.read("jobs/due", indexes=list(indexes))}

    async def pending(self, index: str, limit: int, only_urgent: bool = False) -> list[IndexJob]:
        """The jobs at the head of the queue. They stay queued until `finish`.

        All are urgent but those of commits, tickets and messages that have just been imported.
        """
        before = times.now() + 2 * PAGE_DELAY if only_urgent else FOREVER + 1  # A claimed job is at FOREVER.
        rows = await self._database.read("jobs/pending", index=index, limit=limit, before=before)
        return [IndexJob.of(row["job"]) for row in rows]

    async def claim(self, index: str, holder: str, skip: int, limit: int) -> list[IndexJob]:
        """Jobs that a process without the lease may prepare. `skip` of them are left to the lease's holder."""
        bounds = {"window": CLAIM_WINDOW + skip, "mostChunks": MOST_CLAIMED_CHUNKS, "skip": skip, "limit": limit}
        rows = await self._database.write("jobs/claim", index=index, holder=holder, last=FOREVER, **bounds)
        return [IndexJob.of(row["job"]) for row in rows]

    async def hand_in(self, index: str, space: str, packed: Iterable[tuple[IndexJob, list[str], bytes]]) -> None:
        """Leaves on each job the hashes of its passages, and their vectors."""
        rows = [
            {"id": job.entity_id, "generation": job.generation, "hashes": hashes, "vectors": vectors}
            for job, hashes, vectors in packed
        ]
        await self._database.write("jobs/hand_in", index=index, space=space, rows=rows)

    async def handed_in(self, index: str, space: str, jobs: Sequence[IndexJob]) -> list[tuple[list[str], bytes]]:
        ids = [job.entity_id for job in jobs if job.space == space]
        rows = await self._database.read("jobs/handed_in", index=index, space=space, ids=ids) if ids else []
        return [(row["hashes"], row["vectors"]) for row in rows]

    async def waiting(self, index: str, workspace: str | None) -> list[IndexJob]:
        """Up to 1,000 jobs of one workspace, or of all. They are unordered, and duplicates are not merged."""
        rows = await self._database.read("jobs/waiting", index=index, workspace=workspace, limit=1000)
        return [IndexJob.of(row["job"]) for row in rows]

    async def add(self, workspace: str, index: str, ids: Iterable[str], generation: int = 0) -> None:
        """Queue a job for each of these entities, outside any write."""
        if jobs := [{"id": id_, "indexes": [index], "chunks": 1, "fresh": False} for id_ in ids]:
            await self._database.write("jobs/queue", workspace=workspace, jobs=jobs, seq=generation, now=times.now())

    async def queue_sweep(self, workspace: str, kind: str, name: str = "") -> None:
        """Have the raw payloads of a whole origin, source or workspace deleted."""
        await self.add(workspace, RAW, [f"{workspace} {kind} {name}"], generation=times.now())

    async def forward(self, jobs: Sequence[IndexJob], index: str) -> None:
        """Queue the same work for another index."""
        now = times.now()
        await self._database.write("jobs/forward", jobs=[asdict(job) for job in jobs], index=index, now=now)

    async def refill(self, index: str, workspace: str | None = None) -> None:
        """Have every entity, of one workspace or of all, queued for an index. Its indexer does that, in pages."""
        await self._database.write("jobs/refill", index=index, workspace=workspace)

    async def is_refilling(self, index: str, workspace: str | None = None) -> bool:
        return bool((await self._database.read("jobs/refilling", index=index, workspace=workspace))[0]["refilling"])

    async def refill_page(self, index: str, limit: int = REFILL_PAGE) -> None:
        """Call it only while holding the lease, between batches: a running batch would clear the new jobs."""
        textless = index in (*NAME_INDEXES, MENTIONS)
        await self._database.write("jobs/refill_page", index=index, limit=limit, textless=textless, now=times.now())

    async def mark(self, place: str) -> str | None:
        """The marker written to an index when it was last filled. An index without it is new, wiped or stale."""
        return next((row["mark"] for row in await self._database.read("jobs/mark", place=place)), None)

    async def set_mark(self, place: str, mark: str | None) -> None:
        await self._database.write("jobs/set_mark", place=place, mark=mark)

    async def embeddings(self) -> tuple[int, str | None]:
        """The stored record of which embedding models have an index, as (revision, text)."""
        rows = await self._database.read("jobs/embeddings", record=DENSE)
        return next(((row["revision"] or 0, row["state"]) for row in rows), (0, None))

    async def save_embeddings(self, revision: int, state: str, refill: Sequence[str] = ()) -> bool:
        """False, with nothing changed, if the record is no longer at that revision."""
        return bool(
            await self._database.write(
                "jobs/save_embeddings", record=DENSE, revision=revision, state=state, refill=list(refill)
            )
        )

    async def entries(self, jobs: Sequence[IndexJob]) -> dict[str, list[IndexEntry]]:
        """All that the index should hold for each job's entity, by entity id. Empty where it should hold nothing."""
        return await self.entries_of([job.entity_id for job in jobs])

    async def entries_of(self, entity_ids: Iterable[str]) -> dict[str, list[IndexEntry]]:
        found: dict[str, list[IndexEntry]] = {id_: [] for id_ in entity_ids}
        for row in await self._database.read("jobs/entries", ids=list(found), dawn=DAWN):
            # A read may see part of an erasure. That erasure queues the entity again.
            entries = (row["entity"] | entry for entry in row["entries"])
            found[row["id"]] = [one for entry in entries if _is_whole(entry) for one in _in_each_window(entry)]
        return found

    async def finish(self, jobs: Sequence[IndexJob]) -> None:
        """Clear the jobs that no write has queued again meanwhile."""
        await self._database.write("jobs/finish", jobs=[[job.entity_id, job.index, job.generation] for job in jobs])

    async def postpone(self, jobs: Sequence[IndexJob]) -> None:
        """Send jobs to the back of the queue, so that one that keeps failing holds up no other."""
        await self._database.write("jobs/postpone", jobs=[[job.entity_id, job.index] for job in jobs])

    async def mark_embedded(self, chunk_ids: Sequence[str], model: str, version: str) -> None:
        await self._database.write("jobs/mark_embedded", ids=list(chunk_ids), model=model, version=version)

    async def backlog(self, workspace: str, indexes: Collection[str] | None = None) -> dict[str, int]:
        """How many chunks wait, by index. An index with none is left out."""
        if indexes is None:
            rows = await self._database.read("jobs/backlog", workspace=workspace, groups=None)
        else:
            rows = await self._database.read("jobs/backlog_of", workspace=workspace, indexes=list(indexes))
        return {row["index"]: row["chunks"] for row in rows}
