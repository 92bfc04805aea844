"""A second look at a doubtful result: does any of the best passages have a counterpart for each part of the query?

It compares single tokens in their contexts, as ColBERT does, so that "quit" can match "resign". That means embedding
the passages again, which is why a clear result is spared it.
"""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from search.models.embedders import Tokens
from search.ranking.state import SearchState
from search.ranking.weights import Features

READ_HITS = 3
HALF_MATCH, STEEPNESS = 0.3, 7  # The cosine at which a token counts as half matched, and how quickly that changes.


async def features(search: SearchState, words: Sequence[str], best: Sequence[str], verdict: float) -> Features:
    """`verdict` is that of the first look. There are none if the embedder gives no vectors for tokens."""
    dense, query = search.retrievers.dense, search.query.text
    if not (asked := await dense.token_vectors([query])):
        return {}
    texts = [search.records.text(id) for id in best[:READ_HITS]]
    for passage in search.matches[best[0]].passages[1:2]:
        texts.append(await search.records.text_with(best[0], passage.chunk_id))
    if not (passages := await dense.token_vectors(texts)):
        return {}
    weights = token_weights(query, words, asked[0])
    least, size = min(unmatched(asked[0], weights, one) for one in passages), search.relevance["about_size"]
    return {
        "look_base": 1.0,
        "look_size": size,
        "look_verdict": verdict,
        "look_length": math.log(1 + len(words)),
        "look_fewness": 1 / len(words),
        "look_unmatched": least,
        "look_unmatched_size": least * size,
    }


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
