"""Which chunks stand for a hit: those that matched, and those beside them. Pure."""

from graph.model.records import ChunkRecord
from search.results import Hit

FOLLOWING = 0.2  # Added to the share of the chunk after the best, which often says what that one leads up to.


def matched(hit: Hit) -> dict[str, float]:
    """The ids of the chunks that matched, best first, each with its share of the best's score."""
    best = {hit.chunk.id: 1.0} if hit.chunk else {}
    return best and {**best, **hit.passages, **best}


def neighbours(chunk: ChunkRecord, reach: int) -> list[str]:
    """The ids on both sides, the nearest first, and of two the one that follows."""
    steps = (step for distance in range(1, reach + 1) for step in (distance, -distance))
    return [chunk.id_beside(step) for step in steps if chunk.chunk_index + step >= 0]


def passage_ids(hit: Hit, first: int) -> list[str]:
    """In order of preference. The first `first` of them that exist are the hit's passages."""
    shares = matched(hit)
    if hit.chunk and (following := hit.chunk.id_beside(1)) in shares:
        shares[following] = min(1, shares[following] + FOLLOWING)
    ids = sorted(shares, key=lambda id_: -shares[id_])[:first]
    if hit.chunk and len(ids) < first:
        ids += neighbours(hit.chunk, first - 1)
    return list(dict.fromkeys(ids))
