"""Seed and expand: the best candidates pass part of their score along edges, to entities found or not yet found."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from graph.records import EdgeRecord, Hop, PathRecord
from search.questions import Intent

SHARE = 0.6  # Of a score, at each hop.
FULL_SCORE = 1.0  # No seed passes on more than one that is first in both BM25 and embeddings.
HUB_DEGREE = 20  # An entity with more edges than this says less about each of them.
FAN_OUT = 4  # A seed with more edges of one type than this passes less along each.
FAINT = 0.01  # A smaller gain is no reason to show an entity.

# These lead to more on the same subject. Others, such as to an author or a container, lead somewhere broader.
TOPICAL = frozenset(
    {"REFERENCES", "MENTIONS", "RESOLVES", "IMPLEMENTS", "DUPLICATES", "RELATES_TO"}
    | {"SUPERSEDES", "SUPPORTS", "CONTRADICTS", "DERIVED_FROM"}
)
OTHER_EDGE_WEIGHT = 0.3


@dataclass(frozen=True, slots=True)
class Route:
    types: tuple[str, ...] | None  # None is every type.
    hops: int

    def weight(self, edge: EdgeRecord) -> float:
        wanted = self.types is not None or edge.relationship_type in TOPICAL
        return edge.confidence * (1 if wanted else OTHER_EDGE_WEIGHT)


ROUTES: dict[Intent, Route] = {
    "ownership": Route(("OWNED_BY", "MEMBER_OF"), hops=2),
    "dependency": Route(("DEPENDS_ON", "BLOCKED_BY", "RESOLVES"), hops=2),
    "alignment": Route(("ALIGNS_WITH_GOAL",), hops=2),
    "general": Route(None, hops=1),
}


@dataclass(frozen=True, slots=True)
class Gain:
    """What the graph adds to an entity's score, and the walk from a seed that gives it."""

    score: float
    edges: tuple[EdgeRecord, ...] = ()


def spread(sources: Mapping[str, Gain], hops: Mapping[str, Hop], route: Route) -> dict[str, Gain]:
    """What each neighbour gains from one hop."""
    offers = []
    for id, source in sources.items():
        visited = {id}.union(*((edge.from_id, edge.to_id) for edge in source.edges))
        steps = [step for step in hops[id].steps if step.end_id not in visited] if id in hops else []
        siblings = Counter(step.edge.relationship_type for step in steps)
        for step in steps:
            damping = _damping(siblings[step.edge.relationship_type], FAN_OUT) * _damping(step.end_degree, HUB_DEGREE)
            score = SHARE * min(source.score, FULL_SCORE) * route.weight(step.edge) * damping
            if score >= FAINT:
                offers.append((step.end_id, Gain(score, (*source.edges, step.edge))))
    return strongest(offers)


def answered(paths: Iterable[PathRecord]) -> dict[str, Gain]:
    """What the end of each answer gains. It was asked for, so it is not damped, however many edges it has."""
    return strongest(
        (path.end_id, Gain(FULL_SCORE * path.confidence * SHARE ** ((len(path.edges) - 1) / 2), path.edges))
        for path in paths
    )


def strongest(offers: Iterable[tuple[str, Gain]]) -> dict[str, Gain]:
    """Each entity's best gain. Gains are not summed, or a page that links to everything would win every search."""
    gains: dict[str, Gain] = {}
    for id, gain in offers:
        if id not in gains or gain.score > gains[id].score:
            gains[id] = gain
    return gains


def _damping(count: int, ordinary: int) -> float:
    return math.sqrt(ordinary / max(count, ordinary))
