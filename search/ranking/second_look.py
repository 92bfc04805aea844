"""A second look at a doubtful result: does any of the best passages have a counterpart for each part of the query?

It compares single tokens in their contexts, as ColBERT does, so that "quit" can match "resign". That means embedding
the passages again, which is why a clear result is spared it.
"""

import asyncio
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from graph.model.errors import Unavailable
from search.models.embedders import Tokens
from search.ranking.state import SearchState
from search.ranking.weights import Features
from search.text.terms import query_words

READ_HITS = 3
SECONDS = 2.0
HALF_MATCH, STEEPNESS = 0.3, 7  # The cosine at which a token counts as half matched, and how quickly that changes.


async def features(search: SearchState, best: Sequence[str], verdict: float) -> Features:
    """`verdict` is that of the first look, which stands where there are no features."""
    least = None
    with suppress(TimeoutError, Unavailable):
        async with asyncio.timeout(SECONDS):
            least = await _least_unmatched(search, best)
    if least is None:
        return {}
    first = search.relevance
    return {
        **{f"look_{name}": first[f"about_{name}"] for name in ("base", "size", "length", "fewness")},
        "look_verdict": verdict,
        "look_unmatched": least,
        "look_unmatched_size": least * first["about_size"],
    }


async def _least_unmatched(search: SearchState, best: Sequence[str]) -> float | None:
    """Of the best passages. None if the embedder gives no vectors for tokens."""
    dense, query = search.retrievers.dense, unicodedata.normalize("NFKC", search.query.text)  # As its words are.
    asked = await dense.token_vectors([query])
    if not (asked and (weights := token_weights(query, query_words(query), asked[0])).any()):
        return None
    texts = [search.records.text(id) for id in best[:READ_HITS]]
    for passage in search.matches[best[0]].passages[1:2]:
        texts.append(await search.records.text_with(best[0], passage.chunk_id))
    return min((unmatched(asked[0], weights, one) for one in await dense.token_vectors(texts)), default=None)


def token_weights(query: str, words: Iterable[str], tokens: Tokens) -> np.ndarray:
    """Each token's share of the query's vector. It is 0 outside these words."""
    spans = [found.span() for word in words for found in re.finditer(re.escape(word), query, re.IGNORECASE)]
    counts = [any(first <= start < end <= last for first, last in spans) for start, end in tokens.spans]
    along = tokens.vectors @ tokens.vectors.mean(axis=0)
    return np.where(counts, along.clip(0) / along.sum(), 0)


def unmatched(query: Tokens, weights: np.ndarray, passage: Tokens) -> float:
    """The weight of the query's tokens that have no counterpart in the passage."""
    has_text = [start < end for start, end in passage.spans]  # The model's start and end marks have none.
    nearest = (_units(query.vectors) @ _units(passage.vectors[has_text]).T).max(axis=1, initial=0)
    return float(weights @ (1 / (1 + np.exp(STEEPNESS * (nearest - HALF_MATCH)))))


def _units(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
