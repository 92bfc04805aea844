"""Seed and expand: the best candidates pass part of their score along edges, to entities found or not yet found."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from graph.model.records import EdgeRecord, Hop, PathRecord, Step
from graph.read.traversal import Walker
from search.query.intents import Intent
from search.ranking.fusion import best
from search.ranking.tuning import Tuning
from search.results import Bridge

SHARE = 0.8  # Of a score, at each hop.
FULL_SCORE = 2.0  # No seed passes on more than one that is named, and first in both BM25 and embeddings.
HUB_DEGREE = 20  # An entity with more edges than this says less about each of them.
FAN_OUT = 4  # A seed with more edges of one kind than this passes less along each.
FAINT = 0.01  # A smaller gain is no reason to show an entity.
SECOND_GAIN = 0.5  # What counts of an entity's second best gain. The rest count for nothing.
MARGIN = 0.05
EDGES_PER_SEED = 100
ONWARD_SEEDS = 10

# What an edge passes on in a general search: the way it points, and against it.
_SAME_MATTER, _CITATION = (1.0, 1.0), (0.6, 0.4)
WEIGHTS = {
    **dict.fromkeys(("RESOLVES", "IMPLEMENTS", "DUPLICATES", "SUPERSEDES"), _SAME_MATTER),
    **dict.fromkeys(("RELATES_TO", "SUPPORTS", "CONTRADICTS", "DERIVED_FROM", "BLOCKED_BY"), (0.6, 0.6)),
    "REFERENCES": _CITATION,
    "MENTIONS": (1.25, 0.4),  # A sure mention has a confidence of 0.8.
}
OTHER_WEIGHTS = (0.2, 0.2)  # These lead somewhere broader, such as to an author or a container.
BROAD_TYPES = ("person", "team", "organization", "repo")  # So does any edge to one of these.


@dataclass(frozen=True, slots=True)
class Route:
    types: tuple[str, ...] | None  # None is every type.
    hops: int
    favoured: tuple[str, ...] = ()  # These pass on in full, both ways.

    @classmethod
    def of(cls, intent: Intent, tuning: Tuning, asked: bool = False) -> "Route":
        """A question about something known keeps to its intent's edges. A word such as "owner" only favours them."""
        edges = () if intent == "general" else tuning.edges[intent]
        if asked and edges:
            return cls(edges, tuning.graph_hops, edges)
        general = tuning.edges["general"]
        return cls((*general, *edges) if general else None, min(tuning.graph_hops, 1), edges)

    def weight(self, step: Step) -> float:
        type_ = step.edge.relationship_type
        usual = OTHER_WEIGHTS if step.end_type in BROAD_TYPES else WEIGHTS.get(type_, OTHER_WEIGHTS)
        along, against = _SAME_MATTER if type_ in self.favoured else usual
        weight = min(1, step.edge.confidence * (along if step.end_id == step.edge.to_id else against))
        return weight if WEIGHTS.get(type_) == _SAME_MATTER else weight * _damping(step.end_degree, HUB_DEGREE)


@dataclass(frozen=True, slots=True)
class Gain:
    """What the graph adds to an entity's score, and the walk or the bridge from a seed that gives it."""

    score: float
    seed_score: float = math.inf
    edges: tuple[EdgeRecord, ...] = ()
    bridge: Bridge | None = None
    chunk_id: str | None = None

    def on_top_of(self, own: float, weight: float) -> float:
        """What to add to an entity's own score. It stays below its seed, so the best text match stays first."""
        # Those that would pass it keep their order, just below it.
        wanted = own + self.score * weight
        room = self.seed_score * (1 - MARGIN / (1 + wanted)) - own
        return max(0, min(self.score * weight, room))


async def expand(walker: Walker, seeds: Mapping[str, float], route: Route, read: set[str]) -> list[tuple[str, Gain]]:
    """The gains that the seeds pass to the entities they reach. Adds the id of each edge that it reads to `read`."""
    frontier = {id: Gain(min(score, FULL_SCORE), score) for id, score in seeds.items()}
    offers: list[tuple[str, Gain]] = []
    for _ in range(route.hops):
        if not frontier:
            break
        hops = await walker.hop(list(frontier), route.types, "both", EDGES_PER_SEED)
        read.update(step.edge.id for hop in hops.values() for step in hop.steps)
        made = spread(frontier, hops, route)
        offers += made
        onward = dict(sorted((offer for offer in made if offer[0] not in seeds), key=lambda offer: offer[1].score))
        frontier = {id: onward[id] for id in best({id: gain.score for id, gain in onward.items()}, ONWARD_SEEDS)}
    return offers


def spread(sources: Mapping[str, Gain], hops: Mapping[str, Hop], route: Route) -> list[tuple[str, Gain]]:
    """What each source offers each neighbour in one hop, by the best edge between them."""
    offers: list[tuple[str, Gain]] = []
    for id, source in sources.items():
        visited = {id}.union(*((edge.from_id, edge.to_id) for edge in source.edges))
        steps = [step for step in hops[id].steps if step.end_id not in visited] if id in hops else []
        siblings = Counter(map(_kind, steps))
        own: dict[str, Gain] = {}
        for step in steps:
            score = SHARE * source.score * route.weight(step) * _damping(siblings[_kind(step)], FAN_OUT)
            if score >= FAINT and (step.end_id not in own or score > own[step.end_id].score):
                own[step.end_id] = replace(source, score=score, edges=(*source.edges, step.edge))
        offers += own.items()
    return offers


def answered(paths: Iterable[PathRecord]) -> list[tuple[str, Gain]]:
    """What the end of each answer gains. It was asked for, so it is not damped, however many edges it has."""
    return [
        (path.end_id, Gain(FULL_SCORE * path.confidence * SHARE ** len(path.edges), edges=path.edges)) for path in paths
    ]


def gathered(offers: Iterable[tuple[str, Gain]]) -> dict[str, Gain]:
    """Each entity's best gain and part of its second. Were all summed, a page that links to everything would win."""
    grouped: dict[str, list[Gain]] = defaultdict(list)
    for id, gain in offers:
        if not gain.edges or all(gain.edges != other.edges for other in grouped[id]):
            grouped[id].append(gain)
    gains = {}
    for id, found in grouped.items():
        first, second, *_ = [*sorted(found, key=lambda gain: -gain.score), Gain(0, 0)]
        gains[id] = Gain(
            first.score + SECOND_GAIN * second.score,
            max(first.seed_score, second.seed_score),
            tuple(dict.fromkeys((*first.edges, *second.edges))),
            first.bridge or second.bridge,
            first.chunk_id or second.chunk_id,
        )
    return gains


def _kind(step: Step) -> tuple[str, bool]:
    return step.edge.relationship_type, step.end_id == step.edge.to_id


def _damping(count: int, ordinary: int) -> float:
    return math.sqrt(ordinary / max(count, ordinary))
