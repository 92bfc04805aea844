"""Opens the indexes, the indexer and the searcher together."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable, Container, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from graph.db.tasks import in_background
from graph.model.errors import InvalidInput, ThroughlineError
from graph.state.index_jobs import DENSE, KEYWORD, MENTIONS, REEMBEDDING, SPARSE
from graph.store import Graph
from search.engines.indexes import Index, Worker
from search.engines.meili import KeywordIndex
from search.engines.qdrant_edge import EdgeStore
from search.engines.remote_edge import EdgeOwner, RemoteEdge
from search.engines.vector_indexes import SparseIndex
from search.engines.vectors import VectorStore
from search.indexing.embeddings import EmbedderStatus, Embeddings
from search.indexing.index_loop import Pacing
from search.indexing.indexer import Indexer
from search.indexing.reembedding import ActiveWorker, NextWorker
from search.mentions.linker import Linker
from search.models.embedders import Choice, Embedder
from search.models.providers.chat import Chat
from search.ranking.retrievers import Retrievers
from search.ranking.tuning import Reranking, Tuning
from search.searcher import Searcher

log = logging.getLogger(__name__)

HEALTH_SECONDS = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchConfig:
    meilisearch_url: str | None = None  # Without one, search runs without Meilisearch and says so.
    meilisearch_key: str | None = field(default=None, repr=False)
    qdrant_url: str | None = None  # Without one, Qdrant Edge runs in `qdrant_path`.
    qdrant_key: str | None = field(default=None, repr=False)
    qdrant_path: Path | None = None
    edge_owner: Callable[[], EdgeOwner | None] | None = None  # In place of a folder, the gateway that has one.
    index_prefix: str = "throughline"
    cache_dir: Path | None = None
    leg_seconds: float = 5.0  # How long a search waits for any one index.
    tuning: Tuning = field(default_factory=Tuning)
    pacing: Pacing = field(default_factory=Pacing)


@dataclass(frozen=True, slots=True)
class SearchStack:
    searcher: Searcher
    indexer: Indexer
    engines: Mapping[str, Index]  # An index in each engine that is in use.
    edge: EdgeStore | None = None  # If this process owns the Edge folder.

    async def health(self) -> dict[str, bool]:
        """Whether "qdrant" and, where there is one, "meilisearch" answer."""
        return dict(zip(self.engines, await asyncio.gather(*map(_answers, self.engines.values())), strict=True))

    async def embedder(self) -> EmbedderStatus:
        return await self.searcher.retrievers.dense.status(
            self.indexer.trouble(REEMBEDDING) or self.indexer.trouble(DENSE)
        )


@asynccontextmanager
async def open_search(
    graph: Graph,
    embedder: Embedder,
    config: SearchConfig,
    everyday: Container[str],
    open_embedder: Callable[[Choice], Embedder],
    reranking: Reranking | None = None,
    chat: Chat | None = None,
    workers: Mapping[str, Worker] | None = None,
) -> AsyncIterator[SearchStack]:
    """The indexer runs until the block ends. An engine that is down delays its index, and nothing else.

    `open_embedder` is for a model other than `embedder` that still has an index, or that another process has chosen.
    `workers` serve further queues, whose work comes before that of the indexes.
    """
    prefix = config.index_prefix
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", prefix):
        raise InvalidInput(f"the index prefix is {prefix!r}; use up to 100 letters, digits, hyphens and underscores")
    async with AsyncExitStack() as opened:
        store = _vector_store(config)
        opened.push_async_callback(store.close)
        sparse = SparseIndex(store, prefix)
        dense = Embeddings(store, prefix, graph.jobs, embedder, open_embedder)
        opened.push_async_callback(dense.close)
        engines: dict[str, Index] = {"qdrant": sparse}
        keyword = None
        if config.meilisearch_url:
            keyword = KeywordIndex(config.meilisearch_url, config.meilisearch_key, f"{prefix}_entries")
            opened.push_async_callback(keyword.close)
            engines["meilisearch"] = keyword

        indexer = Indexer(
            graph.jobs,
            {
                **(workers or {}),
                KEYWORD: keyword,
                SPARSE: sparse,
                MENTIONS: Linker(graph, everyday),
                DENSE: ActiveWorker(dense, graph.jobs),
                REEMBEDDING: NextWorker(dense, graph.jobs),
            },
            config.pacing,
            [DENSE] if embedder.uses_spare_time else [],
        )
        graph.on_write(indexer.wake)
        await opened.enter_async_context(in_background(indexer.run(), "indexer"))
        if reranking and reranking.by_default:
            await opened.enter_async_context(in_background(_warm(reranking)))
        retrievers = Retrievers(keyword, sparse, dense, config.leg_seconds)
        yield SearchStack(
            Searcher(graph, retrievers, everyday, config.tuning, reranking, chat, config.cache_dir),
            indexer,
            engines,
            edge=store if isinstance(store, EdgeStore) else None,
        )


def _vector_store(config: SearchConfig) -> VectorStore:
    if config.qdrant_url:
        from search.engines.qdrant_server import ServerStore  # Its client takes a second and 60 MB to import.

        return ServerStore.at(config.qdrant_url, config.qdrant_key)
    if config.edge_owner:
        return RemoteEdge(config.edge_owner)
    if config.qdrant_path is None:
        raise InvalidInput("search needs Qdrant; give it a URL or a folder")
    return EdgeStore(config.qdrant_path)


async def _answers(index: Index) -> bool:
    try:
        await asyncio.wait_for(index.prepare(), HEALTH_SECONDS)
    except (ThroughlineError, TimeoutError):
        return False
    return True


async def _warm(reranking: Reranking) -> None:
    try:
        await reranking.reranker.ready()
    except ThroughlineError as error:
        log.warning("Searches will not be reranked for now: %s", error)
