"""How far the graph raises each entity. A link counts where the passage that matched has it."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from search.ranking import expansion, fusion, lookalikes
from search.ranking.bridges import Bridges
from search.ranking.expansion import FAINT, Offer, Route
from search.ranking.gains import Gain
from search.ranking.state import SearchState
from search.ranking.weights import Features, weighed

TEXT_SEEDS = 5
NAMED_SEEDS = 10
BRIDGE_SEEDS = 2  # The second only if the query names it.
CONTENDERS = 3  # The best text matches, which a mere link does not push aside.
SHORT_QUERY = 4  # Words. A longer one may ask about two things, the second of which is a hop away.
SECOND_OFFER = 0.5  # What counts of an entity's second best offer. Were all summed, a page that all link to would win.
SECOND_HOPS = ("link", "passage_link", "bridge")


async def promote(search: SearchState) -> dict[str, Gain]:
    stages = search.stages
    walked, found = await asyncio.gather(stages.graph("expand", _along_edges(search), []), _by_shared_words(search))
    offers = [*expansion.answered(search.answers), *walked, *found]
    unmatched = (one.match for one in sorted(found, key=attrgetter("strength")) if one.entity_id not in search.matches)
    search.records.show({one.entity_id: one.chunk_id for one in unmatched if one and one.chunk_id})
    by_entity: dict[str, list[tuple[Offer, Features]]] = defaultdict(list)
    for offer in offers:
        if not offer.edges or all(offer.edges != other.edges for other, _ in by_entity[offer.entity_id]):
            by_entity[offer.entity_id].append((offer, _features(search, offer)))
    contenders = _last_contender(search)
    gains = {id: _gain(search, own, contenders) for id, own in by_entity.items()}
    return {id: gain for id, gain in gains.items() if gain.score >= FAINT}


async def _along_edges(search: SearchState) -> list[Offer]:
    # Once a question has its answer, the owners or dependents of other hits would only mislead.
    best = [*fusion.best(search.named.weights, NAMED_SEEDS), *fusion.best(search.scores, TEXT_SEEDS)]
    seeds = {id: search.scores[id] for id in (search.subjects if search.answers else best) if id in search.scores}
    chunk_ids = [chunk for id in seeds if (chunk := search.passage(id).chunk_id)]
    route = Route.of(search.intent, search.tuning, asked=bool(search.answers))
    links = await search.graph.reader(search.scope).passage_links(chunk_ids)
    return await expansion.expand(search.walker, seeds, route, links, search.considered)


async def _by_shared_words(search: SearchState) -> list[Offer]:
    unwanted = search.request.mode == "graph" or search.answers or not search.scores or not search.tuning.graph_hops
    if unwanted or "qdrant_sparse" in search.stages.degraded:
        return []
    first, *others = fusion.best(search.scores, BRIDGE_SEEDS)
    seeds = {id: search.scores[id] for id in (first, *(id for id in others if id in search.named.written))}
    if first in search.named.whole and len(search.query.words) >= lookalikes.FEWEST_WORDS:
        work = lookalikes.offers(search, first)
    else:
        bridges = Bridges(search.retrievers.sparse, search.everyday)
        work = bridges.offers(search.query.text, seeds, search.constraints.where, search.records)
    return await search.stages.run("bridges", work, [], search.retrievers.timeout_seconds, "qdrant_sparse")


def _features(search: SearchState, offer: Offer) -> Features:
    kind, strength = offer.kind, offer.strength
    if kind == "alike" and offer.seed_id:
        return {kind: strength, "alike_in_time": lookalikes.closeness_in_time(search, offer.seed_id, offer.entity_id)}
    if kind not in SECOND_HOPS or offer.seed_id is None:
        return {kind: strength}
    if search.request.mode == "graph":  # There are no words to go by.
        return {"asked": strength / 2}
    if kind == "link":
        return {kind: strength}
    is_named = offer.seed_id in search.named.written
    merits = {kind: 1, f"{kind}_new": is_named and _novelty(search, offer.seed_id, offer.entity_id)}
    if kind == "bridge":
        merits["bridge_rarity"] = offer.rarity
    else:
        merits |= {
            "passage_link_of_named": is_named,
            "passage_link_long": min(1, max(0, len(search.words.weights) - SHORT_QUERY) / SHORT_QUERY),
            "passage_mention": any(edge.relationship_type == "MENTIONS" for edge in offer.edges),
        }
    return {name: strength * merit for name, merit in merits.items()}


def _novelty(search: SearchState, seed_id: str, id: str) -> float:
    """From 0 to 1. A neighbour that matches by the same words as its seed is more of the same, not a second hop."""
    had = search.passage(seed_id).terms.keys()
    return 1 - search.words.coverage(had & search.passage(id).terms.keys()) / (search.words.coverage(had) or 1)


def _last_contender(search: SearchState) -> float:
    """The lowest score among the best few text matches that have any of the query's words."""
    scores = (search.scores[id] for id, match in search.matches.items() if match.features.get("page_coverage"))
    return min(sorted(scores, reverse=True)[:CONTENDERS], default=math.inf)


def _ceiling(search: SearchState, offer: Offer, contenders: float) -> float:
    """A neighbour stays below its seed. A link stays below the contenders too, unless the query names the seed."""
    if offer.seed_id is None:
        return math.inf
    is_mere = offer.kind in (*SECOND_HOPS, "broader") and offer.seed_id not in search.named.written
    return min(search.scores[offer.seed_id], contenders if is_mere else math.inf)


def _gain(search: SearchState, offers: Sequence[tuple[Offer, Features]], contenders: float) -> Gain:
    weights = search.tuning.weights
    chosen = sorted(offers, key=lambda pair: -weighed(pair[1], weights))[:2]
    features: dict[str, float] = defaultdict(float)
    for share, (_, own) in zip((1, SECOND_OFFER), chosen, strict=False):
        for name, value in own.items():
            features[name] += share * value
    return Gain(
        weighed(features, weights),
        max(_ceiling(search, offer, contenders) for offer, _ in chosen),
        tuple(dict.fromkeys(edge for offer, _ in chosen for edge in offer.edges)),
        next((offer.bridge for offer, _ in chosen if offer.bridge), None),
        features,
    )
