"""The ranking signals. A hit's score is the sum of what each adds, in the order of `SIGNALS`."""

import math
from collections.abc import Awaitable, Callable, Mapping
from typing import Literal, NamedTuple

from graph.model.records import DocumentRecord
from search.ranking import confirmation, copies, currency, promotion
from search.ranking.gains import Gain
from search.ranking.reranking import CANDIDATES, LOADING_SECONDS, rerank
from search.ranking.state import SearchState
from search.ranking.weights import Features, weighed
from search.text.terms import text_terms

Scores = Mapping[str, float]  # By entity id.


class Signal(NamedTuple):
    part: Literal["text", "name", "rerank", "graph", "feedback"]  # Of a hit's explanation. Several may share one.
    add: Callable[[SearchState], Awaitable[Scores]]
    reads: int = 0  # How many of the best must be confirmed before it runs.


async def _text_match(search: SearchState) -> Scores:
    return {id: weighed(match.features, search.tuning.weights) for id, match in search.matches.items()}


async def _named_in_query(search: SearchState) -> Scores:
    """A name inside a longer query does not overtake the best text match."""
    added = {id: weighed(name_features(search, id), search.tuning.weights) for id in search.named.weights}
    best = max(search.scores.values(), default=math.inf)
    inside = added.keys() - search.named.whole
    return added | {id: Gain(added[id], best).on_top_of(search.scores.get(id, 0), 1) for id in inside}


def name_features(search: SearchState, id: str) -> Features:
    """A page's title inside a longer query is often just its subject's words, which the text has counted already."""
    named = search.named
    entity, weight = named.entities[id], named.weights[id]
    if id in named.whole or search.request.mode == "graph" or not isinstance(entity, DocumentRecord):
        return {"named": weight}
    return {
        "name_inside": weight,
        "name_as_written": weight * (id in named.written),
        "name_share": weight * search.words.coverage(text_terms(entity.name)),
    }


async def _reranker(search: SearchState) -> Scores:
    reranking, asked = search.reranking, search.request.rerank
    if reranking is None and asked:
        search.stages.degraded.add("rerank")
    if reranking is None or not (reranking.by_default if asked is None else asked):
        return {}
    work = rerank(reranking, search.query.text, search.text_scores(), search.records)
    moved = await search.stages.run("rerank", work, None, LOADING_SECONDS + reranking.seconds)
    search.reranked = moved is not None
    return moved or {}


async def _graph(search: SearchState) -> Scores:
    """Raises the answers to the query's question, and the neighbours of the best hits."""
    if search.request.mode == "knowledge":
        return {}
    gains, weight = await promotion.promote(search), search.tuning.graph_weight
    added = {id: score for id, gain in gains.items() if (score := gain.on_top_of(search.scores.get(id, 0), weight))}
    search.gains = {id: gains[id] for id in added}
    return added


async def _outdated(search: SearchState) -> Scores:
    reach = max(copies.COMPARED, len(search.request.seen) + search.first + 1)
    await confirmation.confirm_best(search, reach, currency.demotions)
    return currency.demotions(search)


async def _callers_feedback(search: SearchState) -> Scores:
    return {id: boost for id, boost in search.request.boosts.items() if id in search.scores}


SIGNALS = (
    Signal("text", _text_match),
    Signal("name", _named_in_query, 1),
    Signal("rerank", _reranker, CANDIDATES),
    Signal("graph", _graph, promotion.TEXT_SEEDS),
    Signal("text", _outdated),
    Signal("feedback", _callers_feedback),
    Signal("text", copies.collapse, copies.COMPARED),
)
