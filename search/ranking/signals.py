"""The ranking signals. A hit's score is the sum of what each adds, in the order of `SIGNALS`."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Literal, NamedTuple

from search.ranking import bridges, expansion, fusion
from search.ranking.expansion import Gain, Route
from search.ranking.reranking import LOADING_SECONDS, rerank
from search.ranking.state import SearchState

TEXT_SEEDS = 5
NAMED_SEEDS = 10

Scores = Mapping[str, float]  # By entity id.


class Signal(NamedTuple):
    part: Literal["text", "name", "rerank", "graph", "feedback"]  # Of a hit's explanation. Several may share one.
    add: Callable[[SearchState], Awaitable[Scores]]


async def _text_match(search: SearchState) -> Scores:
    return fusion.fuse(search.rankings)


async def _named_in_query(search: SearchState) -> Scores:
    return search.named.weights


async def _reranker(search: SearchState) -> Scores:
    reranking, asked = search.reranking, search.request.rerank
    if reranking is None and asked:
        search.stages.degraded.add("rerank")
    if reranking is None or not (reranking.by_default if asked is None else asked):
        return {}
    work = rerank(reranking, search.query.text, fusion.fuse(search.rankings), search.named.weights, search.records)
    moved = await search.stages.run("rerank", work, None, LOADING_SECONDS + reranking.seconds)
    search.reranked = moved is not None
    return moved or {}


async def _graph(search: SearchState) -> Scores:
    """Raises the answers to the query's question, and passes the best hits' scores on to their neighbours."""
    if search.request.mode == "knowledge":
        return {}
    scores, named, stages = search.scores, search.named, search.stages
    # Once a question has its answer, the owners or dependents of other hits would only mislead.
    best = [*fusion.best(named.weights, NAMED_SEEDS), *fusion.best(scores, TEXT_SEEDS)]
    seeds = {id: scores[id] for id in (search.subjects if search.answers else best)}
    route = Route.of(search.intent, search.tuning, asked=bool(search.answers))
    expanding = expansion.expand(search.walker, seeds, route, search.considered)
    offers, bridged = await asyncio.gather(stages.graph("expand", expanding, []), _bridges(search))
    gains = expansion.gathered([*expansion.answered(search.answers), *offers, *bridged])
    search.records.show({id: gain.chunk_id for id, gain in gains.items() if gain.chunk_id})
    weight = search.tuning.graph_weight
    added = {id: score for id, gain in gains.items() if (score := gain.on_top_of(scores.get(id, 0), weight))}
    search.gains = {id: gains[id] for id in added}
    return added


async def _bridges(search: SearchState) -> list[tuple[str, Gain]]:
    unwanted = search.request.mode == "graph" or search.answers or not search.scores or not search.tuning.graph_hops
    if unwanted or "qdrant_sparse" in search.stages.degraded:
        return []
    seeds = {id: search.scores[id] for id in fusion.best(search.scores, bridges.SEEDS)}
    finder = bridges.Bridges(search.retrievers.sparse, search.everyday)
    work = finder.gains(search.query.text, seeds, search.constraints.where, search.records)
    return await search.stages.run("bridges", work, [], search.retrievers.timeout_seconds, "qdrant_sparse")


async def _callers_feedback(search: SearchState) -> Scores:
    return {id: boost for id, boost in search.request.boosts.items() if id in search.scores}


SIGNALS = (
    Signal("text", _text_match),
    Signal("name", _named_in_query),
    Signal("rerank", _reranker),
    Signal("graph", _graph),
    Signal("feedback", _callers_feedback),
)
