"""The two indexes in Qdrant: BM25 and embeddings. They are separate collections, so neither waits for the other."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from graph.model.errors import Unavailable
from graph.state.index_jobs import SPARSE, IndexEntry, IndexQueue
from search.engines.indexes import Fields, Match, passage
from search.engines.vectors import HASH_FIELD, Collection, Point, SparseVector, Vector, VectorStore
from search.filters import AnyOf, Clause, digest, filter_fields, in_workspace
from search.models.embedders import Embedder
from search.text.terms import query_terms, text_vector

T = TypeVar("T")

POINTS_PER_WRITE = 200  # Small enough that a query never waits long behind one.
POINTS_PER_READ = 500
UNRELATED = 0.15  # A nearest neighbour with a lower cosine has nothing to do with the query.
CHUNKS_PER_ENTITY = 3  # Asked of Qdrant for each entity wanted.
MARK_ID = "0" * 31 + "1"  # Its point is in no workspace, so no query finds it and no IDF counts it.
QUERY_ROUNDS = 3  # At most, when a few long documents fill the answer.


class VectorIndex:
    """A Qdrant collection, with the operations that need no model."""

    def __init__(self, store: VectorStore, collection: Collection) -> None:
        self._store = store
        self._collection = collection

    async def prepare(self) -> None:
        await self._store.prepare(self._collection)

    async def prune(self, entries: Sequence[IndexEntry], entity_ids: Sequence[str]) -> None:
        """Delete every other entry of these entities."""
        if entity_ids:
            keep = [chunk.id for chunk in _with_text(entries)]
            await self._store.delete(self._collection, [AnyOf("entity_id", tuple(entity_ids))], keep)

    def expected(self, entries: Sequence[IndexEntry]) -> dict[str, Fields]:
        return {chunk.id: _payload(chunk) for chunk in _with_text(entries)}

    async def held(self, where: Sequence[Clause], brief: bool = False) -> AsyncIterator[dict[str, Fields]]:
        async for points in self.points(where, vectors=False):
            yield {point.id: point.payload for point in points}

    async def points(self, where: Sequence[Clause], vectors: bool = True) -> AsyncIterator[list[Point]]:
        start = None
        while True:
            page, start = await self._store.scan(self._collection, where, start, POINTS_PER_READ, vectors)
            yield page
            if start is None:
                return

    async def adopt(self, entries: Sequence[IndexEntry], vectors: Mapping[str, Vector]) -> int:
        """Store those of the entries whose vector is given, by the hash of its passage. Returns how many."""
        payloads = self.expected(entries).items()
        points = [Point(id, vectors[one[HASH_FIELD]], one) for id, one in payloads if one[HASH_FIELD] in vectors]
        for part in _parts(points, POINTS_PER_WRITE):
            await self._store.upsert(self._collection, part)
        return len(points)

    async def has_mark(self, mark: str) -> bool:
        return await self._store.holds(self._collection, [AnyOf(HASH_FIELD, (mark,))])

    async def set_mark(self, mark: str) -> None:
        size = self._collection.dimensions
        vector = [1.0] * size if size else SparseVector([0], [1.0])
        await self._store.upsert(self._collection, [Point(MARK_ID, vector, {"entity_id": "", HASH_FIELD: mark})])

    async def _best_chunks(
        self,
        vector: Vector,
        where: Sequence[Clause],
        limit: int,
        floor: float,
        corpus: Sequence[Clause] | None = None,
        with_terms: bool = False,
    ) -> list[Match]:
        """The best entities, each with its chunks that score above `floor`."""
        best: dict[str, list[Match]] = defaultdict(list)
        asked = limit * CHUNKS_PER_ENTITY
        for _ in range(QUERY_ROUNDS):
            unseen = [AnyOf("entity_id", tuple(best), negated=True)] if best else []
            nearest = await self._store.nearest(self._collection, vector, [*where, *unseen], asked, corpus, with_terms)
            found = [point for point in nearest if point.score > floor]
            for point in found:
                if len(best) == limit and point.entity_id not in best:
                    continue
                chunk_id = point.chunk_id or (None if point.id == point.entity_id else point.id)
                best[point.entity_id].append(Match(point.entity_id, chunk_id, point.score, dict(point.terms)))
            if len(found) < asked or len(best) * 2 >= limit:
                break
        return [replace(first, others=tuple(others)) if others else first for first, *others in best.values()]


class SparseIndex(VectorIndex):
    """BM25, over the terms of `search.text.terms`."""

    batch_chunks = 1000
    place = SPARSE

    def __init__(self, store: VectorStore, prefix: str) -> None:
        super().__init__(store, Collection(f"{prefix}_bm25"))

    async def replace(self, entries: Sequence[IndexEntry], entity_ids: Sequence[str]) -> None:
        chunks = _with_text(entries)
        for part in _parts(chunks, POINTS_PER_WRITE):
            await self._store.upsert(self._collection, await asyncio.to_thread(self._points, part))
        await self.prune(chunks, entity_ids)

    def terms(self, text: str) -> frozenset[int]:
        return frozenset(term for forms in query_terms(text) for term in forms)

    async def count(self, where: Sequence[Clause]) -> int:
        return await self._store.count(self._collection, where)

    async def search(self, text: str, where: Sequence[Clause], limit: int) -> list[Match]:
        """Each match says which of the terms it has."""
        return await self.search_terms(self.terms(text), where, limit, with_terms=True)

    async def search_terms(
        self, terms: frozenset[int], where: Sequence[Clause], limit: int, *also: Clause, with_terms: bool = False
    ) -> list[Match]:
        """IDF comes from the entries that match `where`, so words that a caller cannot read never move a score."""
        if not terms:
            return []
        vector = SparseVector(sorted(terms), [1.0] * len(terms))
        return await self._best_chunks(vector, [*where, *also], limit, floor=0, corpus=where, with_terms=with_terms)

    def _points(self, chunks: Sequence[IndexEntry]) -> list[Point]:
        vectors = (text_vector(passage(chunk)) for chunk in chunks)
        return [
            Point(chunk.id, SparseVector(list(vector), list(vector.values())), _payload(chunk))
            for chunk, vector in zip(chunks, vectors, strict=True)
        ]


class DenseIndex(VectorIndex):
    """Embeddings, in a collection of the model's own. A passage that the workspace already holds is not embedded."""

    def __init__(self, store: VectorStore, collection: Collection, embedder: Embedder, queue: IndexQueue) -> None:
        super().__init__(store, collection)
        self._embedder = embedder
        self._queue = queue

    async def replace(
        self, entries: Sequence[IndexEntry], entity_ids: Sequence[str], ready: Mapping[str, Vector] | None = None
    ) -> None:
        """`ready` are vectors that another process has made, by the hash of their passage."""
        chunks = _with_text(entries)
        for part in _parts_by_workspace(chunks):
            vectors = await self._vectors(part, ready or {})
            payloads = ((chunk.id, _payload(chunk)) for chunk in part)
            await self._store.upsert(
                self._collection, [Point(id, vectors[one[HASH_FIELD]], one) for id, one in payloads]
            )
            await self._queue.mark_embedded([c.id for c in part], self._embedder.name, self._embedder.version)
        await self.prune(chunks, entity_ids)

    async def embed(self, entries: Sequence[IndexEntry]) -> dict[str, dict[str, Vector]]:
        """Each entity's vectors by the hash of their passage, for another process to store."""
        found: dict[str, dict[str, Vector]] = defaultdict(dict)
        for part in _parts_by_workspace(_with_text(entries)):
            vectors = await self._vectors(part, {})
            for chunk in part:
                hash = digest(passage(chunk))
                found[chunk.entity_id][hash] = vectors[hash]
        return found

    async def nearest(self, vector: list[float], where: Sequence[Clause], limit: int) -> list[Match]:
        return await self._best_chunks(self._checked(vector), where, limit, floor=UNRELATED)

    async def near(self, own: Sequence[Clause], where: Sequence[Clause], limit: int) -> list[Match] | None:
        """What is nearest to the mean of the stored vectors that match `own`. None if there are none."""
        if not (points := await self._store.sample(self._collection, own, POINTS_PER_WRITE)):
            return None
        mean: list[float] = np.array([point.vector for point in points]).mean(axis=0).tolist()
        return await self._best_chunks(mean, where, limit, floor=UNRELATED)

    async def _vectors(self, chunks: Sequence[IndexEntry], ready: Mapping[str, Vector]) -> dict[str, Vector]:
        """Of one workspace's chunks, by the hash of their passage."""
        by_hash = {digest(passage(chunk)): chunk for chunk in chunks}
        vectors = {**ready, **await self._stored(chunks[0].workspace_id, by_hash.keys() - ready.keys())}
        if missing := {hash: _to_embed(chunk) for hash, chunk in by_hash.items() if hash not in vectors}:
            embedded = await self._embedder.embed_documents(list(missing.values()))
            vectors.update(zip(missing, map(self._checked, embedded), strict=True))
        return vectors

    def _checked(self, vector: list[float]) -> list[float]:
        if len(vector) != (size := self._collection.dimensions):
            raise Unavailable(
                f"{self._embedder.name} now gives {len(vector)} dimensions, and its index has {size}. "
                "If the server has another model under that name, set THROUGHLINE_EMBEDDING_MODEL to a name of its own"
            )
        return vector

    async def _stored(self, workspace: str, hashes: set[str]) -> dict[str, Vector]:
        """Many points may share a hash and fill one answer, so it asks again for those that it has not seen."""
        found: dict[str, Vector] = {}
        while wanted := tuple(hashes - found.keys()):
            where = [in_workspace(workspace), AnyOf(HASH_FIELD, wanted)]
            points = await self._store.sample(self._collection, where, POINTS_PER_WRITE)
            found.update((point.payload[HASH_FIELD], point.vector) for point in points)
            if len(points) < POINTS_PER_WRITE:
                break
        return found


def _payload(entry: IndexEntry) -> dict[str, Any]:
    chunk = {} if entry.chunk_id in (None, entry.id) else {"chunk_id": entry.chunk_id}
    return filter_fields(entry) | chunk | {HASH_FIELD: digest(passage(entry))}


def _to_embed(entry: IndexEntry) -> str:
    """A commit's title is the first line of its text, and is read only once."""
    repeats = not entry.section_label and entry.text and entry.text.partition("\n")[0] == entry.title
    return entry.text if repeats else passage(entry)


def _with_text(entries: Sequence[IndexEntry]) -> list[IndexEntry]:
    """A document's first chunk may be empty, and then stands for its title."""
    return [entry for entry in entries if entry.text or (entry.chunk_id and entry.chunk_index == 0)]


def _parts_by_workspace(chunks: Sequence[IndexEntry]) -> Iterator[Sequence[IndexEntry]]:
    for workspace in {chunk.workspace_id for chunk in chunks}:
        yield from _parts([chunk for chunk in chunks if chunk.workspace_id == workspace], POINTS_PER_WRITE)


def _parts(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
