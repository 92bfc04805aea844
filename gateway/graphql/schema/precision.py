"""How often people agree with each detector."""

import strawberry

from gateway.graphql.schema.arguments import relationship_types
from gateway.graphql.schema.context import Info, within
from gateway.graphql.schema.conversion import from_record
from gateway.graphql.schema.enums import DetectedBy
from gateway.graphql.schema.permissions import root_field
from gateway.graphql.schema.review import ReviewPayload, review_payload
from graph.model.errors import InvalidInput
from graph.write.review.sampling import TARGETS, draw_sample, precisions

LARGEST_SAMPLE = 500


@strawberry.type(description="People's last verdicts on the relationships of one type that one detector found.")
class Precision:
    relationship_type: str
    detected_by: DetectedBy
    detector: str | None = strawberry.field(description="The rule's name, or the model's.")
    accepted: int
    rejected: int = strawberry.field(description="In review, or by `retractRelationships`.")
    precision: float
    target: float


@strawberry.input
class SampleInput:
    count: int = strawberry.field(default=20, description="Up to 500.")
    types: list[str] | None = strawberry.field(default=None, description="Relationship types. Null or empty is all.")
    detected_by: DetectedBy | None = strawberry.field(default=None, description="RULE or LLM. Null is both.")


@strawberry.type
class PrecisionQuery:
    @root_field("reader", description="From review decisions: rules first, then by type and detector.")
    async def precision(self, info: Info, first: int = 100) -> list[Precision]:
        size = info.context.page_size(first)
        return [
            from_record(
                Precision, one, precision=one.accepted / (one.accepted + one.rejected), target=TARGETS[one.detected_by]
            )
            for one in (await precisions(info.context.graph.database, info.context.scope))[:size]
        ]


@strawberry.type
class PrecisionMutation:
    @root_field("writer", description="Put relationships that hold, drawn at random, in the review queue.")
    async def sample_relationships(self, info: Info, input: SampleInput) -> ReviewPayload:
        context, count = info.context, within("input.count", input.count, 0, LARGEST_SAMPLE)
        types, detected_by = relationship_types(input.types), input.detected_by.value if input.detected_by else None
        if detected_by not in (None, *TARGETS):
            raise InvalidInput("input.detectedBy: what people assert has no precision; use RULE or LLM")
        ids = await context.transact(lambda write: draw_sample(write, count, types, detected_by))
        return await review_payload(info, ids)
