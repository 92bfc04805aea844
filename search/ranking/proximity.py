"""How close together a passage has the query's words. BM25 counts them wherever they stand."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from search.engines.indexes import Match
from search.ranking.query_words import QueryWords
from search.ranking.weights import Features
from search.text.terms import term_places

READ_CHUNKS = 30  # The best by BM25.
WINDOW = 12  # Words that count, which is about a sentence or two.


def to_read(chunks: Iterable[Match]) -> list[str]:
    best = sorted((one for one in chunks if len(one.terms) > 1), key=lambda one: -one.score)
    return [one.chunk_id for one in best[:READ_CHUNKS] if one.chunk_id]


def features(words: QueryWords, text: str) -> Features:
    """The share of the query's `pairs` of words that the text has, and the most of it that stands `together`."""
    found = term_places(text, words.terms)
    asked = [({at for term in forms for at in found.get(term, ())}, weight) for forms, weight in words.weights]
    if sum(bool(places) for places, _ in asked) < 2:
        return {}
    pairs = [
        (one + other, any(at in after or at + 1 in after for at in before))
        for (before, one), (after, other) in pairwise(asked)
    ]
    starts: dict[int, float] = defaultdict(float)  # What the window that starts at each place holds.
    for places, weight in asked:
        for start in {start for at in places for start in range(at - WINDOW + 1, at + 1)}:
            starts[start] += weight
    return {
        "pairs": sum(weight for weight, is_here in pairs if is_here) / sum(weight for weight, _ in pairs),
        "together": max(starts.values()) / sum(weight for _, weight in asked),
    }
