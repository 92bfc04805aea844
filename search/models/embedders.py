"""Embedding models: what search asks of one, and those that run on this machine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

from search.filters import digest
from search.models.downloads import PinnedModel, fetch
from search.models.local.card import ONNX_FILES, TOKENIZER
from search.models.local.network import (
    HAS_THREAD_PRIORITY,
    MINILM,
    Network,
    each,
    locate,
    naming_the_cause,
    thread_pool,
)
from search.text.tokens import Tokenizer

CHUNK_TOKENS = 256  # What MiniLM reads of a chunk, title and section label included.
LONGEST_TOKENS = 1024  # No chunk is longer in any model's tokens, and the cost grows with the square.

_POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
}


@dataclass(frozen=True, slots=True)
class Choice:
    """An embedder as the settings name it. Neo4j keeps a copy, so it holds no key and no URL."""

    provider: str = "local"
    model: str = MINILM.repository
    dimensions: int | None = None  # None is all that the model has.
    query_prefix: str | None = None  # None is the model's own.
    document_prefix: str | None = None

    def prefixes(self, own: tuple[str, str]) -> tuple[str, str]:
        query, document = self.query_prefix, self.document_prefix
        return own[0] if query is None else query, own[1] if document is None else document


DEFAULT = Choice()


class Tokens(NamedTuple):
    spans: Sequence[tuple[int, int]]  # In the text, in code points.
    vectors: np.ndarray  # A row for each.


class Embedder(Protocol):
    """Turns text into unit vectors. Vectors are comparable only under the same name and version."""

    name: str
    version: str
    choice: Choice
    batch_chunks: int  # A second or two of work, after which embedding can give way to keyword indexing.
    uses_spare_time: bool = False  # It embeds documents at low priority, and so need not give way.

    async def embed_documents(self, texts: Sequence[str]) -> list[list[float]]: ...
    async def embed_queries(self, texts: Sequence[str]) -> list[list[float]]: ...
    async def close(self) -> None: ...

    async def embed_query(self, text: str) -> list[float]:
        return (await self.embed_queries([text]))[0]

    async def token_vectors(self, texts: Sequence[str]) -> list[Tokens]:
        """For each text, or for none. Only the default model gives them, since their use is fitted to it."""
        return []


def load_tokenizer(cache_dir: Path) -> Tokenizer:
    """MiniLM's tokenizer, whichever embedder is set, so that chunk sizes and the common words never change."""
    only = PinnedModel(MINILM.repository, {TOKENIZER: MINILM.files[TOKENIZER]})
    return Tokenizer(fetch(only, cache_dir) / TOKENIZER)


class LocalEmbedder(Embedder):
    """A sentence-transformers model on the CPU. Queries have threads of their own, so none waits behind indexing."""

    batch_chunks = 96
    uses_spare_time = HAS_THREAD_PRIORITY

    def __init__(self, cache_dir: Path, choice: Choice) -> None:
        self.choice = choice
        self.name = Path(choice.model).name
        card, minilm = locate(choice.model, cache_dir), choice.model == MINILM.repository
        if any(kind.endswith("Classification") for kind in card.config.get("architectures") or ()):
            raise ValueError("it is a classifier or a reranker, not an embedder")
        if card.later_layers:
            raise ValueError(f"it has a {card.later_layers[0]} layer after pooling, which is not supported")
        trained_as = f"{choice.model} {card.config.get('_name_or_path', '')}"
        pooling, self._lower_case = card.pooling(trained_as), card.lower_case
        self._pool = _POOLINGS[pooling]
        self._prefixes = choice.prefixes(card.prefixes(trained_as))
        self.max_tokens = CHUNK_TOKENS + 2 if minilm else min(card.max_tokens, LONGEST_TOKENS)  # With its two marks.
        self._network = Network(card, cache_dir, self.max_tokens, classifier=False)
        outputs = self._network.outputs
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self.dimensions = len(self._embed("", "text", None))
        if choice.dimensions not in (None, self.dimensions):
            raise ValueError(f"it has {self.dimensions} dimensions, not {choice.dimensions}")
        made = self._network.fingerprint, pooling, self._prefixes, self._lower_case, self.max_tokens, self.dimensions
        self.version = f"int8-{MINILM.files[ONNX_FILES[0]][:8]}" if choice == DEFAULT else digest(repr(made))[:12]
        self._indexing = thread_pool("embed-documents", in_background=True)
        self._querying = thread_pool("embed-queries")
        self._reading = thread_pool("embed-tokens")

    @classmethod
    def load(cls, cache_dir: Path, choice: Choice = DEFAULT) -> Self:
        """Blocks while it downloads the model, which it does once. Raises Unavailable with the cause."""
        with naming_the_cause(choice.model):
            return cls(cache_dir, choice)

    async def embed_documents(self, texts: Sequence[str]) -> list[list[float]]:
        return await each(self._indexing, partial(self._embed, self._prefixes[1]), texts)

    async def embed_queries(self, texts: Sequence[str]) -> list[list[float]]:
        return await each(self._querying, partial(self._embed, self._prefixes[0]), texts)

    async def token_vectors(self, texts: Sequence[str]) -> list[Tokens]:
        def read(text: str, options: onnxruntime.RunOptions) -> Tokens:
            return Tokens(self._network.spans(text), self._network.run([text], self._output, options))

        return await each(self._reading, read, texts) if self.choice == DEFAULT else []

    async def close(self) -> None:
        """Its threads end when the last reference to it goes."""

    def _embed(self, prefix: str, text: str, options: onnxruntime.RunOptions | None) -> list[float]:
        found = self._network.run(
            [(prefix + text).lower() if self._lower_case else prefix + text], self._output, options
        )
        pooled = (found if found.ndim == 1 else self._pool(found))[: self.choice.dimensions]
        vector: list[float] = (pooled / (np.linalg.norm(pooled) or 1)).tolist()
        return vector
