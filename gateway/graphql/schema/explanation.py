"""Why a search ranked as it did."""

from enum import Enum

import strawberry

from gateway.graphql.schema.context import Info
from gateway.graphql.schema.conversion import from_record
from gateway.graphql.schema.entity_links import LazyEntity, linked_entity
from search import results


@strawberry.enum(description="What a query is after, which decides the edges that a search follows.")
class SearchIntent(Enum):
    OWNERSHIP = "ownership"
    DEPENDENCY = "dependency"
    ALIGNMENT = "alignment"
    GENERAL = "general"


@strawberry.type
class LegRank:
    leg: str = strawberry.field(description="sparse (BM25), dense, phrases, quoted, text, names, titles or spelling.")
    rank: int = strawberry.field(description="From 1.")


@strawberry.type
class StageTiming:
    stage: str
    milliseconds: float


@strawberry.type(description="A name that a hit shares with a better one: a hint for ranking, and no relationship.")
class SearchBridge:
    entity_id: strawberry.Private[str]
    name: str

    @strawberry.field(name="from", description="The better hit.")
    async def from_(self, info: Info) -> LazyEntity:
        return await linked_entity(info, self.entity_id)


@strawberry.type(description="The five parts add up to the hit's score.")
class HitExplanation:
    ranks: list[LegRank] = strawberry.field(description="Its place in each leg that found it.")
    text: float = strawberry.field(description="From those legs.")
    name: float = strawberry.field(description="For being named in the query.")
    graph: float = strawberry.field(description="From the edges in `rationale`, and from the bridge.")
    rerank: float = strawberry.field(description="Negative where the reranker lowered it.")
    feedback: float = strawberry.field(description="For having been useful to the caller before.")
    graph_share: float = strawberry.field(description="`graph` as a share of the score, from 0 to 1.")
    bridge: SearchBridge | None

    @classmethod
    def of(cls, hit: results.Hit) -> "HitExplanation":
        parts = hit.explanation
        ranks = [LegRank(leg=leg, rank=rank) for leg, rank in sorted(parts.ranks.items())]
        share = min(1, parts.graph / hit.score) if hit.score > 0 else 0
        bridge = from_record(SearchBridge, parts.bridge) if parts.bridge else None
        return from_record(cls, parts, ranks=ranks, graph_share=share, bridge=bridge)
