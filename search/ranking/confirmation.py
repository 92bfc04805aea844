"""Confirms candidates in Neo4j as they come within reach of the page. Most never do, and so are never read."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from search.engines.indexes import Match
from search.filters import AnyOf
from search.ranking import fusion
from search.ranking.state import SearchState

SHORTLIST = 24  # Entities that are read before the text is scored. The rest are scored by what the indexes say.

Adding = Callable[[SearchState], Mapping[str, float]]


def shortlist(rankings: fusion.Rankings) -> list[str]:
    """By reciprocal rank alone."""
    worth: dict[str, float] = defaultdict(float)
    for matches in rankings.values():
        for rank, match in enumerate(matches):
            worth[match.entity_id] += fusion.rank_worth(rank)
    return fusion.best(worth, SHORTLIST)


async def confirm_best(search: SearchState, count: int, adding: Adding = lambda _: {}) -> None:
    """Until so many of the best are all confirmed, once what depends on their confirmation is added to the scores."""
    while count:
        best = fusion.best(fusion.combined(search.scores, adding(search)), max(count, SHORTLIST))
        if search.confirmed.issuperset(best[:count]):
            return
        with search.stages.timed("hydrate"):
            await confirm(search, best)


async def confirm(search: SearchState, ids: Sequence[str]) -> None:
    """Drops each that a search may not show, or that only a stale passage brought in. Gives the rest a passage."""
    if not (ids := [id for id in ids if id not in search.confirmed]):
        return
    records = search.records
    matched = [
        Match(id, one.chunk_id) for id in ids if id in search.matches for one in search.matches[id].passages
    ] + await _neighbours_passages(search, ids)
    current = (await records.confirm({"matched": matched}, ids))["matched"]
    records.show({one.entity_id: one.chunk_id for one in reversed(current) if one.chunk_id})
    chunk_ids = {one.chunk_id for one in current}
    for id in ids:
        if match := search.matches.get(id):
            had, match.passages = match.passages, [one for one in match.passages if one.chunk_id in chunk_ids]
            if id not in records.standing or (had and not match.passages):
                search.drop_match(id)
        is_kept = id in records.standing and (id in search.matches or id in search.gains)
        if not is_kept and id not in search.named.weights:  # A named placeholder is no hit, but is a seed.
            search.drop(id)
    search.confirmed.update(ids)


async def _neighbours_passages(search: SearchState, ids: Sequence[str]) -> list[Match]:
    """A neighbour that the retrievers did not find is shown by its passage with most of the query's words."""
    records, retrievers, terms = search.records, search.retrievers, search.words.terms
    asked = tuple(id for id in ids if id in search.gains and id not in search.matches and not records.has_passage(id))
    if not (asked and terms):
        return []
    reading = retrievers.sparse.search_terms(terms, search.constraints.where, len(asked), AnyOf("entity_id", asked))
    nothing: list[Match] = []
    return await search.stages.run("neighbours", reading, nothing, retrievers.timeout_seconds, "qdrant_sparse")
