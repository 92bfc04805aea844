"""Search."""

import asyncio
from datetime import datetime
from typing import Annotated

import strawberry

from gateway.graphql.schema.arguments import After, AsOf
from gateway.graphql.schema.beliefs import Belief
from gateway.graphql.schema.browse import Filter, Highlight, SearchFacets, narrowed
from gateway.graphql.schema.connections import PageInfo
from gateway.graphql.schema.context import Info, within
from gateway.graphql.schema.conversion import from_record
from gateway.graphql.schema.direct_answers import DirectAnswer
from gateway.graphql.schema.documents import Chunk, Document
from gateway.graphql.schema.entities import Entity
from gateway.graphql.schema.enums import SearchMode
from gateway.graphql.schema.experts import Expert
from gateway.graphql.schema.explanation import HitExplanation, SearchIntent, StageTiming
from gateway.graphql.schema.permissions import root_field
from gateway.graphql.schema.relationships import Path, Relationship, paths
from gateway.graphql.schema.repo_paths import RepositoryPath
from gateway.graphql.schema.search_cursors import page_info, resumed
from gateway.graphql.schema.statements import Statement
from gateway.runtime.retrieval import search_for
from graph.model import times
from graph.model.records import BeliefRecord, DocumentRecord, StatementRecord
from search.browse.excerpts import excerpt, prose_of
from search.browse.facets import facets
from search.browse.highlights import highlights
from search.browse.passages import passage_ids
from search.browse.similar import similar
from search.query.parser import Query, parse
from search.results import Hit, SearchRequest

SHORTEST_EXCERPT, USUAL_EXCERPT, LONGEST_EXCERPT = 40, 260, 4000

Length = Annotated[int, strawberry.argument(description="The most code points, from 40 to 4,000.")]


@strawberry.type(description="A short stretch of readable text, with `…` where it is cut.")
class Excerpt:
    text: str
    highlights: list[Highlight] = strawberry.field(description="Where the query's words stand in `text`.")


@strawberry.type(description="One entity that a search found.")
class SearchHit:
    hit: strawberry.Private[Hit]
    query: strawberry.Private[Query]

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

    @strawberry.field(
        description="The document's best passages for this query, best first. `chunk` is the first. "
        "Where too few matched, the chunks next to it follow."
    )
    async def passages(self, info: Info, first: int = 3) -> list[Chunk]:
        context, best = info.context, self.hit.chunk
        if not (context.page_size(first) and best):
            return []
        ids = passage_ids(self.hit, first + 1) if first > 1 else []  # One more, in case one is blank.
        others = await asyncio.gather(*(context.load(context.reader.chunks, id_) for id_ in ids[1:]))
        shown = [best, *(one for one in others if one and not one.is_blank)]
        return [Chunk.of(one) for one in shown[:first]]

    @strawberry.field(
        description="Around the best match in `chunk`, a statement, a belief or a catalog's description, if any."
    )
    def excerpt(self, length: Length = USUAL_EXCERPT) -> Excerpt | None:
        within("length", length, SHORTEST_EXCERPT, LONGEST_EXCERPT)
        text = excerpt(self.query, prose_of(self.hit), length)
        return Excerpt(text=text, highlights=Highlight.all(highlights(self.query, text))) if text else None

    @strawberry.field(description="It may not be about the query.")
    def weak(self) -> bool:
        return self.hit.weak

    @strawberry.field(description="Pages that say nearly the same, and so are no hits of their own.")
    def copies(self) -> list[Entity]:
        return [Entity.of(one) for one in self.hit.copies]

    @strawberry.field(
        description="Where the query's words stand in `chunk.text`, or in a statement's or belief's text."
    )
    def highlights(self) -> list[Highlight]:
        text = self.hit.chunk.text if self.hit.chunk else getattr(self.hit.entity, "text", "")
        return Highlight.all(highlights(self.query, text))

    @strawberry.field(description="Where they stand in `entity.name`, which is a document's title.")
    def title_highlights(self) -> list[Highlight]:
        return Highlight.all(highlights(self.query, self.hit.entity.name))

    @strawberry.field(description="The relationships that brought it in or raised it.")
    def rationale(self) -> list[Relationship]:
        return [Relationship.of(edge) for edge in self.hit.rationale]

    @strawberry.field
    def explanation(self) -> HitExplanation:
        return HitExplanation.of(self.hit)


@strawberry.type
class SearchResult:
    id: strawberry.ID | None = strawberry.field(description="For `giveFeedback`. Null if the search was not logged.")
    hits: list[SearchHit] = strawberry.field(description="Best first, one for each entity. Empty if nothing was found.")
    weak: bool = strawberry.field(description="There are hits, but even the best may not be about the query.")
    direct_answer: DirectAnswer | None = strawberry.field(
        description="Null when the query is no question that the graph can answer."
    )
    named: list[Entity] = strawberry.field(
        description="Up to three people, teams or systems that the query names, however it is worded or filtered."
    )
    answers: list[Path] = strawberry.field(description="The paths of the first 50 or more items of `directAnswer`.")
    missing_paths: list[RepositoryPath] = strawberry.field(
        description="The question is about this path, which the repository does not have. So it has no answers."
    )
    degraded: list[str] = strawberry.field(description="The parts of the search that failed, were late or are absent.")
    intent: SearchIntent
    reranked: bool
    timings: list[StageTiming] = strawberry.field(description="Some stages run at the same time. The last is `total`.")
    page_info: PageInfo = strawberry.field(description="Pages reach 1,000 hits in all, and never repeat one.")
    request: strawberry.Private[SearchRequest]

    @strawberry.field(description="Over all pages. It costs a search of its own.")
    async def facets(self, info: Info) -> SearchFacets:
        context = info.context
        found = await facets(context.services.search.searcher, context.scope, self.request)
        return SearchFacets(facets=found, total=found.total, exact=found.exact)


@strawberry.type
class SearchQuery:
    @root_field("reader", description="Search by words, meaning and relationships at once.")
    async def search(
        self,
        info: Info,
        query: str,
        mode: SearchMode = SearchMode.HYBRID,
        first: int = 10,
        rerank: bool | None = None,
        as_of: Annotated[datetime | None, strawberry.argument(description="Search what held at this time.")] = None,
        filter: Filter = None,
        after: After = None,
    ) -> SearchResult:
        context = info.context
        request = SearchRequest(
            query, mode.value, context.page_size(first), rerank, times.instant(as_of), narrowed(filter)
        )
        request, parsed = resumed(request, after), parse(query)
        result = await search_for(context.services, context.scope, request)
        return from_record(
            SearchResult,
            result,
            hits=[SearchHit(hit=hit, query=parsed) for hit in result.hits],
            direct_answer=result.direct_answer and DirectAnswer(record=result.direct_answer),
            named=[Entity.of(one) for one in result.named],
            answers=paths(result.answers),
            missing_paths=[RepositoryPath(record=one, as_of=as_of) for one in result.missing_paths],
            timings=[StageTiming(stage=stage, milliseconds=spent) for stage, spent in result.timings.items()],
            page_info=page_info(request, result),
            request=request,
        )

    @root_field("reader", description="What is nearest in meaning to this document or statement. `score` is a cosine.")
    async def similar(self, info: Info, id: strawberry.ID, first: int = 10, filter: Filter = None) -> list[SearchHit]:
        context = info.context
        searcher = context.services.search.searcher
        hits = await similar(searcher, context.scope, id, context.page_size(first), narrowed(filter))
        return [SearchHit(hit=hit, query=parse("")) for hit in hits]

    @root_field(
        "reader",
        description="Who knows about a topic: the authors and reviewers of the documents with its words, best first.",
    )
    async def experts(
        self, info: Info, topic: str, first: int = 10, as_of: AsOf = None, filter: Filter = None
    ) -> list[Expert]:
        context = info.context
        request = SearchRequest(
            topic, first=context.page_size(first), as_of=times.instant(as_of), filter=narrowed(filter)
        )
        return [Expert.of(one) for one in await context.services.search.searcher.experts(context.scope, request)]
