"""Seed and expand: the best candidates offer part of their score along edges, to entities found or not yet found."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field

from graph.model.records import EdgeRecord, Hop, PathRecord, Step
from graph.read.traversal import Walker
from search.engines.indexes import Match
from search.query.intents import Intent
from search.ranking.fusion import best
from search.ranking.tuning import Tuning
from search.results import Bridge

SHARE = 0.8  # Of a score, at each hop.
FULL_SCORE = 2.0  # No seed offers more than one that is named, and first in both BM25 and embeddings.
HUB_DEGREE = 20  # An entity with more edges than this says less about each of them.
FAN_OUT = 4  # A seed with more edges of one kind than this offers less along each.
FAINT = 0.01  # A smaller gain is no reason to show an entity.
EDGES_PER_SEED = 100
ONWARD_SEEDS = 10

SAME_MATTER = ("RESOLVES", "IMPLEMENTS", "DUPLICATES", "SUPERSEDES")
LINKS = ("REFERENCES", "MENTIONS", "RELATES_TO", "SUPPORTS", "CONTRADICTS", "DERIVED_FROM", "BLOCKED_BY")
BROAD_TYPES = ("person", "team", "handle", "organization", "repo")  # An edge to one leads somewhere broader.
BROAD_SHARE = 0.2


@dataclass(frozen=True, slots=True)
class Route:
    types: tuple[str, ...] | None  # None is every type.
    hops: int
    favoured: tuple[str, ...] = ()  # These count as the same matter.

    @classmethod
    def of(cls, intent: Intent, tuning: Tuning, asked: bool = False) -> "Route":
        """A question about something known keeps to its intent's edges. A word such as "owner" only favours them."""
        edges = () if intent == "general" else tuning.edges[intent]
        if asked and edges:
            return cls(edges, tuning.graph_hops, edges)
        general = tuning.edges["general"]
        return cls((*general, *edges) if general else None, min(tuning.graph_hops, 1), edges)

    def kind(self, step: Step) -> str:
        type_ = step.edge.relationship_type
        if type_ in self.favoured or (type_ in SAME_MATTER and step.end_type not in BROAD_TYPES):
            return "same_matter"
        return "link" if type_ in LINKS and step.end_type not in BROAD_TYPES else "broader"


@dataclass(frozen=True, slots=True)
class Offer:
    """A reason to raise an entity. `search.ranking.promotion` works out what it is worth."""

    entity_id: str
    kind: str
    strength: float  # The seed's score, less what doubt, hubs and distance take from it.
    seed_id: str | None = None
    edges: tuple[EdgeRecord, ...] = ()
    bridge: Bridge | None = None
    match: Match | None = field(default=None, compare=False)  # The passage by which it was found.
    rarity: float = 0.0  # Of a bridge: 1 over the number of candidates that share its name.


async def expand(
    walker: Walker, seeds: Mapping[str, float], route: Route, passage_links: Container[str], read: set[str]
) -> list[Offer]:
    """What the seeds offer the entities that they reach. Adds the id of each edge that it reads to `read`."""
    frontier = {id: Offer(id, "seed", min(score, FULL_SCORE), id) for id, score in seeds.items()}
    offers: list[Offer] = []
    for _ in range(route.hops):
        if not frontier:
            break
        hops = await walker.hop(list(frontier), route.types, "both", EDGES_PER_SEED)
        read.update(step.edge.id for hop in hops.values() for step in hop.steps)
        made = [offer for id, hop in hops.items() for offer in spread(frontier[id], hop, route, passage_links)]
        offers += made
        onward = {
            one.entity_id: one for one in sorted(made, key=lambda one: one.strength) if one.entity_id not in seeds
        }
        frontier = {id: onward[id] for id in best({id: one.strength for id, one in onward.items()}, ONWARD_SEEDS)}
    return offers


def spread(source: Offer, hop: Hop, route: Route, passage_links: Container[str]) -> list[Offer]:
    """What an entity offers each neighbour. `passage_links` are the facts in the passages that matched."""
    visited = {source.entity_id}.union(*((edge.from_id, edge.to_id) for edge in source.edges))
    steps = []
    for step in hop.steps:
        kind, is_forward = route.kind(step), step.end_id == step.edge.to_id
        if step.end_id not in visited and not (is_forward and step.edge.relationship_type == "SUPERSEDES"):
            in_passage = kind == "link" and is_forward and step.edge.fact_id in passage_links
            steps.append((step, ("passage_link" if in_passage else kind, step.edge.relationship_type, is_forward)))
    siblings = Counter(sort for _, sort in steps)
    offers: dict[tuple[str, str], Offer] = {}
    for step, sort in steps:
        kind, edge = sort[0], step.edge
        strength = SHARE * source.strength * edge.confidence * _damping(siblings[sort], FAN_OUT)
        strength *= 1 if edge.relationship_type in SAME_MATTER else _damping(step.end_degree, HUB_DEGREE)
        strength *= BROAD_SHARE if kind == "broader" else 1
        if strength >= FAINT and strength > offers.get((step.end_id, kind), _NO_OFFER).strength:
            offers[step.end_id, kind] = Offer(step.end_id, kind, strength, source.seed_id, (*source.edges, edge))
    return list(offers.values())


def answered(paths: Iterable[PathRecord]) -> list[Offer]:
    """The end of each answer was asked for, so it is not damped, however many edges it has."""
    return [
        Offer(path.end_id, "asked", FULL_SCORE * path.confidence * SHARE ** len(path.edges), edges=path.edges)
        for path in paths
    ]


def _damping(count: int, ordinary: int) -> float:
    return math.sqrt(ordinary / max(count, ordinary))


_NO_OFFER = Offer("", "", 0)
