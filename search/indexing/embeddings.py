"""The embeddings as this process sees them: the active model's index, and the one that is built to replace it."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from cachetools import LRUCache

from graph.model.errors import InvalidInput, Unavailable
from graph.state.index_jobs import DENSE, IndexQueue
from search.engines.indexes import Match
from search.engines.vector_indexes import DenseIndex, VectorIndex
from search.engines.vectors import Collection, VectorStore
from search.filters import Clause
from search.indexing.embedding_versions import EmbeddingSpace, EmbeddingSpaces
from search.models.calibration import Scale
from search.models.embedders import Choice, Embedder, Tokens
from search.models.local.loading import Loading

log = logging.getLogger(__name__)

FRESH_SECONDS = 1.0  # How long a query trusts the record that was last read.
REMEMBERED_WORDS = 5000  # Their vectors.

QueryVectors = dict[tuple[EmbeddingSpace, str], list[float]]  # Those that one search has made.


@dataclass(frozen=True, slots=True)
class EmbedderStatus:
    active: str | None
    next: str | None
    error: str | None  # Why the embedder that the settings name, or its new index, is held up.


class Embeddings:
    """The process that started last says which model is wanted. The others follow the record."""

    def __init__(
        self, store: VectorStore, prefix: str, queue: IndexQueue, wanted: Embedder, open: Callable[[Choice], Embedder]
    ) -> None:
        self._store, self._prefix, self._queue = store, prefix, queue
        self._wanted, self._open = wanted, open
        self._others: dict[EmbeddingSpace, Loading[Embedder]] = {}
        self._scales: dict[EmbeddingSpace, Scale] = {}
        self._words = LRUCache[tuple[EmbeddingSpace, str], np.ndarray](REMEMBERED_WORDS)
        self._declared = False
        self._declaring = asyncio.Lock()
        self._read_at = -FRESH_SECONDS
        self.spaces = EmbeddingSpaces()

    async def close(self) -> None:
        await self._close_others(keep=())

    async def search(
        self, text: str, where: Sequence[Clause], limit: int, made: QueryVectors | None = None
    ) -> list[Match]:
        async def search_in(space: EmbeddingSpace) -> list[Match]:
            return await (await self.index(space)).nearest(await self._query_vector(space, text, made), where, limit)

        if time.monotonic() - self._read_at > FRESH_SECONDS:
            with suppress(Unavailable):  # That is Neo4j's outage, and should not be reported as Qdrant's.
                await self.read()
        space = await self.active()
        try:
            if found := await search_in(space):
                return found
        except Unavailable:
            if (await self.read()).active == space:
                raise
        # Another process may just have switched, and dropped the collection.
        now = (await self.read()).active
        return await search_in(now) if now and now != space else []

    async def scale(self) -> Scale:
        """That of the active model, which is measured once."""
        space = await self.active()
        if space not in self._scales:
            self._scales[space] = await Scale.of(await self._embedder(space))
        return self._scales[space]

    async def word_nearness(self, query: str, words: Sequence[str], made: QueryVectors | None = None) -> list[float]:
        """How near each word alone is to the whole query."""
        scale, space = await self.scale(), await self.active()
        known = {word: self._words[space, word] for word in words if (space, word) in self._words}
        new = [word for word in words if word not in known]
        whole = np.array(await self._query_vector(space, query, made), np.float32)
        vectors = await (await self._embedder(space)).embed_queries(new) if new else []
        for word, vector in zip(new, vectors, strict=True):
            known[word] = self._words[space, word] = np.array(vector, np.float32)
        return [scale.nearness(float(known[word] @ whole)) for word in words]

    async def token_vectors(self, texts: Sequence[str]) -> list[Tokens]:
        return await (await self._embedder(await self.active())).token_vectors(texts)

    async def near(self, own: Sequence[Clause], where: Sequence[Clause], limit: int) -> list[Match] | None:
        await self.read()
        return await (await self.index(await self.active())).near(own, where, limit)

    async def status(self, error: str | None) -> EmbedderStatus:
        spaces = await self.read()
        next = spaces.next.name if spaces.next else None
        if not self._declared and not (spaces.active and spaces.active.is_of(self._wanted)):
            next = self._wanted.name
        return EmbedderStatus(spaces.active.name if spaces.active else None, next, error)

    async def read(self) -> EmbeddingSpaces:
        self.spaces, self._read_at = EmbeddingSpaces.read(*await self._queue.embeddings()), time.monotonic()
        await self._close_others(keep=(self.spaces.active, self.spaces.next))
        return self.spaces

    async def save(self, spaces: EmbeddingSpaces, refill: Sequence[str] = ()) -> bool:
        """False if another process changed the record after this was derived from it."""
        saved = await self._queue.save_embeddings(spaces.revision, spaces.text(), refill)
        await self.read()
        return saved

    async def active(self) -> EmbeddingSpace:
        while (space := self.spaces.active) is None:
            self._declared = False
            await self.declare()
        return space

    async def declare(self) -> None:
        """Saves the wanted model in the shared record, once. Nothing is saved until the model answers."""
        async with self._declaring:
            while not self._declared:
                before = await self.read()
                after = before.with_wanted(self._wanted, time.time())
                if after is None:
                    after = before.with_new(self._wanted, await self._dimensions(), time.time())
                # The active index may have missed writes during a change that is now called off.
                refill = [DENSE] if before.next and not after.next else []
                self._declared = after == before or await self.save(after, refill)
                if self._declared and after.active and after.next:
                    log.info("Building the index of %s, to take over from %s", after.next.name, after.active.name)

    def stored(self, space: EmbeddingSpace) -> VectorIndex:
        return VectorIndex(self._store, self._collection(space))

    async def index(self, space: EmbeddingSpace) -> DenseIndex:
        """Raises Unavailable if this process cannot run the model."""
        return DenseIndex(self._store, self._collection(space), await self._embedder(space), self._queue)

    def batch_chunks(self, space: EmbeddingSpace | None) -> int:
        other = self._others[space].loaded if space in self._others else None
        return (other or self._wanted).batch_chunks

    async def drop(self, label: str) -> None:
        await self._store.drop(f"{self._prefix}_{label}")
        await self._queue.set_mark(label, None)

    async def _query_vector(self, space: EmbeddingSpace, text: str, made: QueryVectors | None) -> list[float]:
        made = {} if made is None else made
        if (space, text) not in made:
            made[space, text] = await (await self._embedder(space)).embed_query(text)
        return made[space, text]

    def _collection(self, space: EmbeddingSpace) -> Collection:
        return Collection(f"{self._prefix}_{space.label}", space.dimensions)

    async def _dimensions(self) -> int:
        try:
            return len(await self._wanted.embed_query("text"))
        except InvalidInput as error:
            raise Unavailable(str(error)) from error

    async def _embedder(self, space: EmbeddingSpace) -> Embedder:
        if space.is_of(self._wanted):
            return self._wanted
        try:
            embedder = await self._others.setdefault(space, Loading(partial(self._open, space.choice))).get()
        except Unavailable as error:
            raise Unavailable(f"the index is of {space.name}, which cannot be run: {error}") from error
        if not space.is_of(embedder):
            raise Unavailable(f"the index is of {space.name}, whose files or URL have changed since it was built")
        return embedder

    async def _close_others(self, keep: Sequence[EmbeddingSpace | None]) -> None:
        for loading in [self._others.pop(space) for space in list(self._others) if space not in keep]:
            if embedder := loading.loaded:
                await embedder.close()

    async def forget(self, labels: Sequence[str]) -> None:
        retired = {label: at for label, at in self.spaces.retired.items() if label not in labels}
        await self.save(replace(self.spaces, retired=retired))
