"""Reciprocal rank fusion."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from search.indexes import Match

RANK_OFFSET = 5  # Small, so that scores fall off steeply enough to be added to what the graph gives.

# What first place in each ranking is worth. Their order is also the preference for whose chunk to show.
WEIGHTS = {"phrases": 1.5, "sparse": 0.5, "dense": 0.5, "text": 0.2, "names": 0.4, "titles": 0.6}
BY_NAME = ("names", "titles")

Rankings = Mapping[str, Sequence[Match]]  # Each has one match an entity, best first.


def fuse(rankings: Rankings) -> dict[str, float]:
    """A score for each entity id."""
    scores: dict[str, float] = defaultdict(float)
    for name, matches in rankings.items():
        for rank, match in enumerate(matches):
            scores[match.entity_id] += _worth(name, rank)
    return dict(scores)


def best_chunks(rankings: Rankings) -> dict[str, str]:
    """The chunk with the most support for each entity. A match by name counts only where its text has none."""
    support: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for name in WEIGHTS:
        for rank, match in enumerate(rankings.get(name, ())):
            if match.chunk_id:
                support[match.entity_id][match.chunk_id] += 0 if name in BY_NAME else _worth(name, rank)
    return {entity_id: max(chunks, key=chunks.__getitem__) for entity_id, chunks in support.items()}


def combined(*scores: Mapping[str, float]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for part in scores:
        for id, score in part.items():
            total[id] += score
    return dict(total)


def best(scores: Mapping[str, float], limit: int) -> list[str]:
    """The ids with the highest scores, in an order that does not vary."""
    return sorted(scores, key=lambda id: (-scores[id], id))[:limit]


def _worth(ranking: str, rank: int) -> float:
    return WEIGHTS[ranking] * (RANK_OFFSET + 1) / (RANK_OFFSET + 1 + rank)
