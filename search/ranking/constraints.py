"""The constraints of a search: its filter and its quoted phrases."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from graph.model.records import Scope
from graph.read.search_listing import Listed, Lister
from graph.store import Graph
from search.engines.indexes import Match
from search.filters import AnyOf, Clause
from search.query.parser import Query
from search.query.search_filter import SearchFilter
from search.ranking.authors import with_every_name
from search.ranking.fusion import Rankings
from search.ranking.quoted_phrases import Phrases
from search.ranking.retrievers import Retrievers
from search.ranking.stages import Stages
from search.results import SearchRequest


@dataclass(frozen=True, slots=True)
class Constraints:
    lister: Lister
    filter: SearchFilter
    as_of: int | None
    holders: Sequence[Match] | None = None  # The entities that contain the quoted phrases, if there are any.
    barred: tuple[str, ...] = ()  # The entities that contain an excluded phrase.
    favoured: Sequence[Match] = ()  # In a whole sentence, a quoted phrase boosts these instead of filtering.

    @classmethod
    async def of(
        cls, graph: Graph, retrievers: Retrievers, scope: Scope, request: SearchRequest, query: Query, stages: Stages
    ) -> "Constraints":
        wanted = request.filter & query.filter
        wanted.check()
        constraints = cls(
            Lister(graph.database, scope), await with_every_name(graph.reader(scope), wanted), request.as_of
        )
        phrases = Phrases(retrievers, constraints.lister, constraints.filter, constraints.as_of, stages)
        barred = await asyncio.gather(*(phrases.holders([phrase]) for phrase in query.barred_phrases))
        holders = await phrases.holders(query.phrases) if query.phrases else None
        return replace(
            constraints,
            holders=None if query.is_sentence else holders,
            barred=tuple({match.entity_id for found in barred for match in found}),
            favoured=(holders or ()) if query.is_sentence else (),
        )

    @property
    def archived(self) -> bool:
        return self.filter.archived != "exclude"

    @property
    def where(self) -> list[Clause]:
        """For the engines: who is asking, the time and the filter."""
        barred = [AnyOf("entity_id", self.barred, negated=True)] if self.barred else []
        return [*self.filter.clauses(self.lister.scope, self.as_of), *barred]

    async def rankings(self, retrievers: Retrievers, query: Query, depth: int, stages: Stages) -> Rankings:
        if self.holders is None:
            quoted = {"quoted": self.favoured[:depth]} if self.favoured else {}
            return {**quoted, **await retrievers.rankings(query, self.where, depth, stages)}
        holders = [match for match in self.holders if match.entity_id not in self.barred]
        if not holders:
            return {}
        among = AnyOf("entity_id", tuple(match.entity_id for match in holders))
        return {"phrases": holders, **await retrievers.rankings(query, [*self.where, among], depth, stages)}

    async def newest(self, limit: int, among: Sequence[str] | None = None) -> list[Listed]:
        found = await self.lister.newest(self.filter, self.as_of, limit + len(self.barred), among)
        barred = set(self.barred)
        return [one for one in found if one.id not in barred][:limit]

    async def admitted(self, ids: Sequence[str]) -> list[str]:
        """The ids that meet the constraints, in the same order."""
        if self.holders is not None:
            holding = {match.entity_id for match in self.holders}
            ids = [id for id in ids if id in holding]
        if not ids or not (self.filter or self.barred):
            return list(ids)
        passing = {one.id for one in await self.newest(len(ids), ids)}
        return [id for id in ids if id in passing]
