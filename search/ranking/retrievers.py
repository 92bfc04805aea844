"""The text retrievers of a search: Meilisearch, BM25 and embeddings, asked at once."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from graph.state.index_jobs import DENSE, KEYWORD, SPARSE
from search.engines.indexes import Inspectable, Match
from search.engines.meili import KeywordIndex, KeywordQuery
from search.engines.vector_indexes import SparseIndex
from search.filters import Clause
from search.indexing.embeddings import Embeddings, QueryVectors
from search.models.calibration import Scale
from search.query.parser import Query, plan_keywords
from search.ranking.fusion import SCORED_ENTITIES, Rankings
from search.ranking.stages import Stages
from search.text.languages import without_foreign_stop_words
from search.text.spelling import distance, misspelt
from search.text.terms import query_terms


@dataclass(frozen=True, slots=True)
class Retrievers:
    keyword: KeywordIndex | None
    sparse: SparseIndex
    dense: Embeddings
    timeout_seconds: float
    _vectors: QueryVectors | None = field(default=None, repr=False)

    def for_one_search(self) -> Self:
        """These embed a query only once."""
        return replace(self, _vectors={})

    async def word_nearness(self, query: Query, words: Sequence[str]) -> list[float]:
        return await self.dense.word_nearness(without_foreign_stop_words(query.text), words, self._vectors)

    async def rankings(self, query: Query, where: Sequence[Clause], depth: int, stages: Stages) -> Rankings:
        async def run(stage: str, work: Awaitable[Rankings]) -> Rankings:
            nothing: Rankings = {}
            return await stages.run(stage, work, nothing, self.timeout_seconds)

        async def dense() -> Rankings:
            if query.only_identifiers:  # They have no meaning to be near to.
                return {}
            # No more for a later page, since something is always the next nearest.
            found = await self.dense.search(
                without_foreign_stop_words(query.text), where, SCORED_ENTITIES, self._vectors
            )
            scale = await self.dense.scale() if found else Scale()
            return {"dense": [_on_scale(match, scale) for match in found]}

        async def sparse() -> Rankings:
            return {"sparse": await self.sparse.search(query.text, where, depth)}

        async def sparse_then_spelling() -> Rankings:
            found = await run("qdrant_sparse", sparse())
            if self.keyword is None or not query.is_sentence or _has_every_word(query, found.get("sparse", ())):
                return found
            return {**await run("meilisearch", _misspelt_titles(self.keyword, query, where)), **found}

        legs = [sparse_then_spelling(), run("qdrant_dense", dense())]
        if self.keyword is None:
            stages.degraded.add("meilisearch")
        else:
            ask = _planned if query.is_sentence else _planned_and_misspelt
            legs.insert(0, run("meilisearch", ask(self.keyword, query, where, depth)))
        return {name: matches for found in await asyncio.gather(*legs) for name, matches in found.items()}


def _on_scale(match: Match, scale: Scale) -> Match:
    others = tuple(_on_scale(one, scale) for one in match.others)
    return Match(match.entity_id, match.chunk_id, scale.nearness(match.score), others=others)


async def _planned(index: KeywordIndex, query: Query, where: Sequence[Clause], depth: int) -> Rankings:
    plan = plan_keywords(query)
    if "text" not in plan and "names" in plan:  # Few names have so many words, and then no title has them either.
        (names,) = await index.search([plan.pop("names")], where, depth)
        return {"names": names, **await _asked(index, plan if names else {}, where, depth)}
    return await _asked(index, plan, where, depth)


async def _asked(
    index: KeywordIndex, plan: Mapping[str, KeywordQuery], where: Sequence[Clause], depth: int
) -> Rankings:
    return dict(zip(plan, await index.search(list(plan.values()), where, depth), strict=True)) if plan else {}


async def _planned_and_misspelt(index: KeywordIndex, query: Query, where: Sequence[Clause], depth: int) -> Rankings:
    planned, spelling = await asyncio.gather(
        _planned(index, query, where, depth), _misspelt_titles(index, query, where)
    )
    return {**planned, **spelling}


def _has_every_word(query: Query, matches: Sequence[Match]) -> bool:
    """Such a sentence misspells no title, and looking for one is most of Meilisearch's work."""
    found = {term for match in matches for chunk in match.chunks for term in chunk.terms}
    return not any(found.isdisjoint(forms) for forms in query_terms(query.text))


async def _misspelt_titles(index: KeywordIndex, query: Query, where: Sequence[Clause]) -> Rankings:
    """The nearest title that the whole query misspells, and any others just as near."""
    if query.only_identifiers:
        return {}
    titles = await index.titles_like(query.text, where)
    near = {match: wrong for match, title in titles.items() if (wrong := misspelt(query.text, title)) is not None}
    if not near:
        return {}
    distances = {match: distance(query.text, titles[match]) for match in near}
    least = min(distances.values())
    nearest = [match for match in near if distances[match] == least]
    # Words that are in use were meant: "lease terms" is no typo for "Leave terms" where there are leases.
    wrong = near[nearest[0]]
    return {"spelling": nearest} if wrong and not await index.has_every(wrong, where) else {}


async def inspectable_indexes(retrievers: Retrievers) -> dict[str, Inspectable]:
    """The indexes that are in use. Embeddings that another model's are replacing may rightly be behind."""
    indexes: dict[str, Inspectable] = {KEYWORD: retrievers.keyword} if retrievers.keyword else {}
    indexes[SPARSE] = retrievers.sparse
    spaces = await retrievers.dense.read()
    if not spaces.next:
        indexes[DENSE] = retrievers.dense.stored(await retrievers.dense.active())
    return indexes
