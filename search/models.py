"""Embedding models."""

import asyncio
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

from search.downloads import PinnedModel, fetch
from search.tokens import Tokenizer

_WEIGHTS = "onnx/model_quantized.onnx"
_TOKENIZER = "tokenizer.json"
MINILM = PinnedModel(
    "Xenova/all-MiniLM-L6-v2",
    {
        _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        _WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
)

MAX_THREADS = 8  # For each of the two pools. Every running thread holds a few tens of megabytes.


class Embedder(Protocol):
    """Turns text into unit vectors. Vectors are comparable only under the same name and version."""

    @property
    def name(self) -> str: ...
    @property
    def version(self) -> str: ...
    @property
    def dimensions(self) -> int: ...

    async def embed_documents(self, texts: Sequence[str]) -> list[list[float]]: ...
    async def embed_query(self, text: str) -> list[float]: ...


class LocalEmbedder:
    """all-MiniLM-L6-v2 in int8, on the CPU.

    Texts are embedded one at a time. An int8 vector then depends on its text alone, never on the rest of a batch,
    and no time or memory goes on padding. Queries have threads of their own, so none waits behind indexing.
    """

    name = "all-MiniLM-L6-v2"
    version = f"int8-{MINILM.files[_WEIGHTS][:8]}"
    dimensions = 384
    max_tokens = 256  # What it reads of a chunk, title and section label included.

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(folder / _WEIGHTS, options, providers=["CPUExecutionProvider"])
        self.tokenizer = Tokenizer(folder / _TOKENIZER)
        threads = min(os.cpu_count() or 1, MAX_THREADS)
        self._indexing = ThreadPoolExecutor(threads, "embed-documents")
        self._querying = ThreadPoolExecutor(threads, "embed-queries")

    @classmethod
    def load(cls, cache_dir: Path) -> Self:
        """Blocks while it downloads the model, which it does once. Raises Unavailable with the cause."""
        return cls(fetch(MINILM, cache_dir))

    async def embed_documents(self, texts: Sequence[str]) -> list[list[float]]:
        loop = asyncio.get_running_loop()
        return await asyncio.gather(*(loop.run_in_executor(self._indexing, self._embed, text) for text in texts))

    async def embed_query(self, text: str) -> list[float]:
        return await asyncio.get_running_loop().run_in_executor(self._querying, self._embed, text)

    def _embed(self, text: str) -> list[float]:
        ids = np.array([self.tokenizer.ids(text, self.max_tokens)], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector: list[float] = (mean / np.linalg.norm(mean)).tolist()
        return vector
