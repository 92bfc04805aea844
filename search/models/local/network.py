"""Finds a model by its name, converts it if it has no ONNX file, and runs it."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from filelock import FileLock
from tokenizers import Encoding

from graph.model.errors import ThroughlineError, Unavailable
from search.filters import digest
from search.models.downloads import PinnedModel, fetch, fetch_chosen, file_digest
from search.models.local.card import CONVERTIBLE, DESCRIPTIONS, ONNX_FILES, SAFETENSORS, TOKENIZER, Card
from search.text.tokens import encodable, open_tokenizer

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_THREADS = 8  # For each pool. Every running thread holds a few tens of megabytes.
HAS_THREAD_PRIORITY = sys.platform == "linux"  # Elsewhere, `nice` is for the whole process.
BACKGROUND_NICENESS = 15
CHARACTERS_PER_TOKEN = 64  # More than any text needs. What lies beyond is cut before it is tokenised.
CONVERSION = 2  # Raise it when `bert.py` changes what it makes.
CONVERSION_SECONDS = 900

MINILM = PinnedModel(
    "Xenova/all-MiniLM-L6-v2",
    {
        TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        ONNX_FILES[0]: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
)
MS_MARCO = PinnedModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    {
        "config.json": "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
        TOKENIZER: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        SAFETENSORS: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    },
)
_PINNED = {model.repository: model for model in (MINILM, MS_MARCO)}


@contextmanager
def naming_the_cause(name: str) -> Iterator[None]:
    try:
        yield
    except ThroughlineError:
        raise
    except Exception as error:  # Neither ONNX Runtime nor `tokenizers` raises anything more precise.
        raise Unavailable(f"cannot run the model {name}: {' '.join(str(error).split())}") from error


def locate(name: str, cache_dir: Path) -> Card:
    """`name` is an absolute path, or a repository on Hugging Face."""
    if Path(name).is_absolute():
        return Card.of(Path(name))
    return Card.of(fetch(_PINNED[name], cache_dir) if name in _PINNED else fetch_chosen(name, _needed, cache_dir))


def _needed(listed: Sequence[str]) -> list[str]:
    weights = next((name for name in (*ONNX_FILES, SAFETENSORS) if name in listed), SAFETENSORS)
    wanted = (*DESCRIPTIONS, TOKENIZER, weights, f"{weights}_data", f"{weights}.data")
    return [name for name in wanted if name in listed]


def thread_pool(name: str, in_background: bool = False) -> ThreadPoolExecutor:
    threads = min(os.cpu_count() or 1, MAX_THREADS)
    return ThreadPoolExecutor(threads, name, _lower_priority if in_background and HAS_THREAD_PRIORITY else None)


def _lower_priority() -> None:
    with suppress(OSError):
        os.nice(BACKGROUND_NICENESS)


class Network:
    """Reads one text, or one pair, at a time.

    An int8 result then depends on its text alone, never on the rest of a batch, and nothing is spent on padding.
    """

    def __init__(self, card: Card, cache_dir: Path, max_tokens: int, *, classifier: bool) -> None:
        path = card.weights
        files = [*sorted(path.parent.glob(f"{path.name}*")), card.folder / TOKENIZER]
        self.fingerprint = digest(" ".join(str(file_digest(file)) for file in files))
        if path.name == SAFETENSORS:
            self.fingerprint = digest(f"{self.fingerprint} {sorted(card.config.items())} {classifier} {CONVERSION}")
            path = _converted(card, classifier, cache_dir / "converted" / f"{self.fingerprint}.onnx")
        self._session = _session(path)
        self._inputs = [one.name for one in self._session.get_inputs()]
        self.outputs: list[str] = [one.name for one in self._session.get_outputs()]
        self._characters = max_tokens * CHARACTERS_PER_TOKEN
        self._tokenizer = open_tokenizer(card.folder / TOKENIZER)
        self._tokenizer.enable_truncation(max_tokens)

    def run(self, texts: Sequence[str], output: str, options: onnxruntime.RunOptions | None = None) -> np.ndarray:
        encoding = self._encode(texts)
        known = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
            "position_ids": range(len(encoding.ids)),
        }
        inputs = {name: np.array([known[name]], np.int64) for name in self._inputs if name in known}
        return np.asarray(self._session.run([output], inputs, options)[0][0], np.float32)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token that `run` reads lies in the text."""
        return list(self._encode([text]).offsets)

    def _encode(self, texts: Sequence[str]) -> Encoding:
        first, *second = (encodable(text[: self._characters]) for text in texts)
        return self._tokenizer.encode(first, second[0] if second else None)


async def each(
    pool: ThreadPoolExecutor, work: Callable[[str, onnxruntime.RunOptions], T], texts: Sequence[str]
) -> list[T]:
    """When it is cancelled, the texts that wait are dropped and those that are running stop at their next step."""
    loop, options = asyncio.get_running_loop(), onnxruntime.RunOptions()
    options.log_severity_level = 4
    futures = [loop.run_in_executor(pool, work, text, options) for text in texts]
    try:
        return await asyncio.gather(*futures)
    finally:
        for future in futures:
            future.cancel()
        options.terminate = True


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def _converted(card: Card, classifier: bool, target: Path) -> Path:
    if (kind := card.config.get("model_type")) not in CONVERTIBLE:
        raise ValueError(
            f"it has no ONNX file, and its type, {kind}, is none of {', '.join(CONVERTIBLE)}. "
            "Export it to onnx/model.onnx in a folder, and name that folder"
        )
    if target.is_file():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.is_file():
            log.info("Converting %s to ONNX", card.folder)
            task = "classifier" if classifier else "encoder"
            done = subprocess.run(
                [sys.executable, "-P", "-m", "search.models.local.bert", card.folder, task, target],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=CONVERSION_SECONDS,
            )
            if done.returncode:
                said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
                raise ValueError(said or f"converting it ended with status {done.returncode}, perhaps out of memory")
    return target
