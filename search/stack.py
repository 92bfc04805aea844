"""Opens the indexes, the indexer and the searcher together."""

import asyncio
import re
from collections.abc import AsyncIterator, Container, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from graph.errors import InvalidInput, ThroughlineError
from graph.jobs import DENSE, KEYWORD, MENTIONS, SPARSE
from graph.store import Graph
from search.indexer import Indexer, Pacing
from search.indexes import Index
from search.legs import Legs
from search.meili import KeywordIndex
from search.mentions.linker import Linker
from search.models import Embedder
from search.qdrant_edge import EdgeStore
from search.searcher import Searcher
from search.tuning import Tuning
from search.vector_indexes import DenseIndex, SparseIndex
from search.vectors import VectorStore

HEALTH_SECONDS = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class SearchConfig:
    meilisearch_url: str | None = None  # Without one, search runs without Meilisearch and says so.
    meilisearch_key: str | None = field(default=None, repr=False)
    qdrant_url: str | None = None  # Without one, Qdrant Edge runs in `qdrant_path`.
    qdrant_key: str | None = field(default=None, repr=False)
    qdrant_path: Path | None = None
    index_prefix: str = "throughline"
    leg_seconds: float = 5.0  # How long a search waits for any one index.
    tuning: Tuning = field(default_factory=Tuning)
    pacing: Pacing = field(default_factory=Pacing)


@dataclass(frozen=True, slots=True)
class SearchStack:
    searcher: Searcher
    indexer: Indexer
    engines: Mapping[str, Index]  # An index in each engine that is in use.

    async def health(self) -> dict[str, bool]:
        """Whether "qdrant" and, where there is one, "meilisearch" answer."""
        return dict(zip(self.engines, await asyncio.gather(*map(_answers, self.engines.values())), strict=True))


@asynccontextmanager
async def open_search(
    graph: Graph, embedder: Embedder, config: SearchConfig, everyday: Container[str]
) -> AsyncIterator[SearchStack]:
    """The indexer runs until the block ends. An engine that is down delays its index, and nothing else."""
    prefix = config.index_prefix
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", prefix):
        raise InvalidInput(f"the index prefix is {prefix!r}; use up to 100 letters, digits, hyphens and underscores")
    async with AsyncExitStack() as opened:
        store = _vector_store(config)
        opened.push_async_callback(store.close)
        sparse = SparseIndex(store, prefix)
        dense = DenseIndex(store, prefix, embedder, graph.jobs)
        engines: dict[str, Index] = {"qdrant": sparse}
        keyword = None
        if config.meilisearch_url:
            keyword = KeywordIndex(config.meilisearch_url, config.meilisearch_key, f"{prefix}_entries")
            opened.push_async_callback(keyword.close)
            engines["meilisearch"] = keyword

        indexer = Indexer(
            graph.jobs,
            {KEYWORD: keyword, SPARSE: sparse, MENTIONS: Linker(graph, everyday), DENSE: dense},
            config.pacing,
        )
        graph.on_write(indexer.wake)
        opened.push_async_callback(_stop, asyncio.create_task(indexer.run(), name="indexer"))
        yield SearchStack(
            Searcher(graph, Legs(keyword, sparse, dense, config.leg_seconds), everyday, config.tuning), indexer, engines
        )


def _vector_store(config: SearchConfig) -> VectorStore:
    if config.qdrant_url:
        from search.qdrant_server import ServerStore  # Its client takes a second and 60 MB to import.

        return ServerStore.at(config.qdrant_url, config.qdrant_key)
    if config.qdrant_path is None:
        raise InvalidInput("search needs Qdrant; give it a URL or a folder")
    return EdgeStore(config.qdrant_path)


async def _answers(index: Index) -> bool:
    try:
        await asyncio.wait_for(index.prepare(), HEALTH_SECONDS)
    except (ThroughlineError, TimeoutError):
        return False
    return True


async def _stop(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
