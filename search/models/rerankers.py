"""Models that read a query and a passage together, and say how well the passage answers it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import onnxruntime  # type: ignore[import-untyped]

from search.models.local.card import USUAL_TOKENS
from search.models.local.loading import Loading
from search.models.local.network import MS_MARCO, Network, each, locate, naming_the_cause, thread_pool


class Reranker(Protocol):
    """Each method raises Unavailable with the cause."""

    name: str

    async def ready(self) -> None:
        """Returns once `score` has nothing to load. Loading goes on if the caller gives up."""

    async def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """The relevance of each passage, from 0 to 1, in their order."""

    async def close(self) -> None: ...


class LocalReranker:
    """A cross-encoder on the CPU. It is downloaded and loaded when it is first needed."""

    def __init__(self, cache_dir: Path, model: str = MS_MARCO.repository) -> None:
        self.name = model
        self._cache_dir = cache_dir
        self._network = Loading(self._load)
        self._pool = thread_pool("rerank")

    async def ready(self) -> None:
        await self._network.get()

    async def score(self, query: str, passages: Sequence[str]) -> list[float]:
        network = await self._network.get()

        def relevance(passage: str, options: onnxruntime.RunOptions) -> float:
            logits = network.run((query, passage), network.outputs[0], options).ravel().tolist()
            return 1 / (1 + math.exp(min(sum(logits[:-1]) - logits[-1], 700)))  # Of two classes, the last is "yes".

        with naming_the_cause(self.name):
            return await each(self._pool, relevance, passages)

    async def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _load(self) -> Network:
        with naming_the_cause(self.name):
            card = locate(self.name, self._cache_dir)
            network = Network(card, self._cache_dir, min(card.max_tokens, USUAL_TOKENS), classifier=True)
            if (count := network.run(("a", "b"), network.outputs[0]).size) > 2:
                raise ValueError(f"it gives {count} numbers for a pair of texts, so it is not a reranker")
            return network
