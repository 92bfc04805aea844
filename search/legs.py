"""The text legs of a search: Meilisearch, BM25 and embeddings, asked at once."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from search.filters import Clause
from search.fusion import Rankings
from search.meili import KeywordIndex
from search.query import Query, plan_keywords
from search.stages import Stages
from search.vector_indexes import DenseIndex, SparseIndex


@dataclass(frozen=True, slots=True)
class Legs:
    keyword: KeywordIndex | None
    sparse: SparseIndex
    dense: DenseIndex
    seconds: float  # How long a search waits for any one of them.

    async def rankings(self, query: Query, where: Sequence[Clause], depth: int, stages: Stages) -> Rankings:
        async def keyword() -> Rankings:
            if self.keyword is None:
                stages.degraded.add("meilisearch")
                return {}
            plan = plan_keywords(query)
            return dict(zip(plan, await self.keyword.search(list(plan.values()), where, depth), strict=True))

        async def sparse() -> Rankings:
            return {"sparse": await self.sparse.search(query.text, where, depth)}

        async def dense() -> Rankings:
            # Identifiers have no meaning to be near to.
            return {} if query.only_identifiers else {"dense": await self.dense.search(query.text, where, depth)}

        nothing: Rankings = {}
        legs = {"meilisearch": keyword(), "qdrant_sparse": sparse(), "qdrant_dense": dense()}
        found = await asyncio.gather(*(stages.run(name, leg, nothing, self.seconds) for name, leg in legs.items()))
        return {name: matches for rankings in found for name, matches in rankings.items()}
