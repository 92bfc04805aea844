"""Search."""

from datetime import datetime
from typing import Annotated

import strawberry

from gateway.schema.beliefs import Belief
from gateway.schema.context import Info
from gateway.schema.documents import Chunk, Document
from gateway.schema.entities import Entity
from gateway.schema.enums import SearchMode
from gateway.schema.explanation import HitExplanation, SearchIntent, StageTiming
from gateway.schema.relationships import Path, Relationship, paths
from gateway.schema.statements import Statement
from graph import times
from graph.records import BeliefRecord, DocumentRecord, StatementRecord
from search.results import Hit, SearchRequest


@strawberry.type(description="One entity that a search found.")
class SearchHit:
    hit: strawberry.Private[Hit]

    @strawberry.field(description="Orders the hits of one search, and means nothing between searches.")
    def score(self) -> float:
        return self.hit.score

    @strawberry.field
    def entity(self) -> Entity:
        return Entity.of(self.hit.entity)

    @strawberry.field(description="Null for an entity that is not a document.")
    def document(self) -> Document | None:
        return Document.of(self.hit.entity) if isinstance(self.hit.entity, DocumentRecord) else None

    @strawberry.field(description="Null unless the hit is a statement, which shows its stance and certainty here.")
    def statement(self) -> Statement | None:
        return Statement.of(self.hit.entity) if isinstance(self.hit.entity, StatementRecord) else None

    @strawberry.field(description="Null unless the hit is a belief.")
    def belief(self) -> Belief | None:
        return Belief.of(self.hit.entity) if isinstance(self.hit.entity, BeliefRecord) else None

    @strawberry.field(description="The passage that matched best. With `asOf`, from the version that held then.")
    def chunk(self) -> Chunk | None:
        return Chunk.of(self.hit.chunk) if self.hit.chunk else None

    @strawberry.field(description="The relationships that brought it in or raised it.")
    def rationale(self) -> list[Relationship]:
        return [Relationship.of(edge) for edge in self.hit.rationale]

    @strawberry.field
    def explanation(self) -> HitExplanation:
        return HitExplanation.of(self.hit)


@strawberry.type
class SearchResult:
    hits: list[SearchHit] = strawberry.field(description="Best first, one for each entity.")
    answers: list[Path] = strawberry.field(description="What answers an ownership, dependency or alignment question.")
    degraded: list[str] = strawberry.field(description="The parts of the search that failed, were late or are absent.")
    intent: SearchIntent
    reranked: bool
    timings: list[StageTiming] = strawberry.field(description="Some stages run at the same time. The last is `total`.")


@strawberry.type
class SearchQuery:
    @strawberry.field(description="Search by words, meaning and relationships at once.")
    async def search(
        self,
        info: Info,
        query: str,
        mode: SearchMode = SearchMode.HYBRID,
        first: int = 10,
        rerank: bool | None = None,
        as_of: Annotated[datetime | None, strawberry.argument(description="Search what held at this time.")] = None,
    ) -> SearchResult:
        context = info.context
        request = SearchRequest(query, mode.value, context.page_size(first), rerank, times.instant(as_of))
        result = await context.services.search.searcher.search(context.scope, request)
        hits = [SearchHit(hit=hit) for hit in result.hits]
        return SearchResult(
            hits=hits,
            answers=paths(result.answers),
            degraded=result.degraded,
            intent=SearchIntent(result.intent),
            reranked=result.reranked,
            timings=[StageTiming(stage=stage, milliseconds=spent) for stage, spent in result.timings.items()],
        )
