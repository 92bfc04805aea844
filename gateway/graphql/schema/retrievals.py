"""The retrieval log. It holds ids, which are read again with the caller's present rights."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Self

import strawberry

from gateway.graphql.schema.arguments import After, period
from gateway.graphql.schema.connections import Feed, decode_cursor, feed
from gateway.graphql.schema.context import Info
from gateway.graphql.schema.conversion import from_record
from gateway.graphql.schema.entities import Entity
from gateway.graphql.schema.enums import SearchMode
from gateway.graphql.schema.explanation import HitExplanation, SearchIntent, StageTiming
from gateway.graphql.schema.permissions import root_field
from gateway.graphql.schema.relationships import Relationship
from graph.model.records import EntityRecord
from graph.state.retrievals import LoggedHit, Retrieval
from search.results import Explanation, Hit


async def _relationships(info: Info, ids: Sequence[str], first: int) -> list[Relationship]:
    context, size = info.context, info.context.page_size(first)
    edges = await asyncio.gather(*(context.load(context.reader.past_edges, id_) for id_ in ids))
    return [Relationship.of(edge) for edge in edges if edge][:size]


@strawberry.type(description="A hit of a logged search, with the score that it had then.")
class RetrievalHit:
    hit: strawberry.Private[LoggedHit]
    record: strawberry.Private[EntityRecord]
    rank: int = strawberry.field(description="From 1, in its page of hits.")
    score: float

    @strawberry.field(description="As it is now.")
    def entity(self) -> Entity:
        return Entity.of(self.record)

    @strawberry.field(description="The boosts that were applied. `bridge` is null, since the log keeps no names.")
    def explanation(self) -> HitExplanation:
        parts = Explanation(self.hit.ranks, **self.hit.parts, bridge=None)
        return HitExplanation.of(Hit(self.score, self.record, explanation=parts))

    @strawberry.field(description="The relationships that brought it in or raised it.")
    async def rationale(self, info: Info, first: int = 20) -> list[Relationship]:
        return await _relationships(info, self.hit.edge_ids, first)


@strawberry.type(description="One search. Entities and relationships that the caller may not read now are left out.")
class RetrievalLog:
    record: strawberry.Private[Retrieval]
    id: strawberry.ID = strawberry.field(description="The `id` of its `SearchResult`.")
    actor: str
    query: str
    mode: SearchMode
    intent: SearchIntent
    reranked: bool
    as_of: datetime | None
    degraded: list[str]
    timings: list[StageTiming]
    created_at: datetime

    @classmethod
    def of(cls, record: Retrieval) -> Self:
        timings = [StageTiming(stage=stage, milliseconds=spent) for stage, spent in record.timings.items()]
        return from_record(cls, record, record=record, timings=timings)

    @strawberry.field(description="Best first.")
    async def hits(self, info: Info, first: int = 20) -> list[RetrievalHit]:
        size, hits = info.context.page_size(first), self.record.hits
        records = await asyncio.gather(*(info.context.entity(hit.entity_id) for hit in hits))
        return [
            RetrievalHit(hit=hit, record=record, rank=rank, score=hit.score)
            for rank, (hit, record) in enumerate(zip(hits, records, strict=True), 1)
            if record
        ][:size]

    @strawberry.field(description="The ends of its answers.")
    async def answers(self, info: Info, first: int = 20) -> list[Entity]:
        size = info.context.page_size(first)
        records = await asyncio.gather(*map(info.context.entity, self.record.answer_ids))
        return [Entity.of(record) for record in records if record][:size]

    @strawberry.field(description="The relationships that it read, whether or not they moved a hit. 1,000 are kept.")
    async def edges_considered(self, info: Info, first: int = 50) -> list[Relationship]:
        return await _relationships(info, self.record.edge_ids, first)


@strawberry.type
class RetrievalQuery:
    @root_field(
        "reader", description="Your own searches, newest first. An admin also sees those made within its groups."
    )
    async def retrieval_logs(
        self,
        info: Info,
        actor: str | None = None,
        since: datetime | None = None,
        until: Annotated[datetime | None, strawberry.argument(description="Up to, but not at, this time.")] = None,
        first: int = 20,
        after: After = None,
    ) -> Feed[RetrievalLog]:
        context = info.context
        size, position = context.page_size(first), decode_cursor(after, int, str)
        page = await context.graph.retrievals.page(context.scope, actor, period(since, until), size, position)
        return feed(page, RetrievalLog.of, after)

    @root_field("reader", description="The search with this id, or null if it is not in the log or not yours to see.")
    async def retrieval_log(self, info: Info, id: strawberry.ID) -> RetrievalLog | None:
        log, scope = info.context.graph.retrievals, info.context.scope
        await log.flush(scope.workspace)  # The write drops searches whose hits have since been erased.
        found = await log.get(scope, id)
        return RetrievalLog.of(found) if found else None
