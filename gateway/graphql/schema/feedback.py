"""Feedback on hits."""

from datetime import datetime
from typing import Annotated, Self

import strawberry

from gateway.graphql.schema.arguments import After
from gateway.graphql.schema.connections import Feed, decode_cursor, feed
from gateway.graphql.schema.context import Info
from gateway.graphql.schema.conversion import from_record
from gateway.graphql.schema.entities import Entity
from gateway.graphql.schema.entity_links import linked_entity
from gateway.graphql.schema.permissions import root_field
from gateway.graphql.schema.validation import Checked, Ids, check_one
from gateway.runtime.retrieval import give_feedback
from graph.state.feedback import FeedbackFilter, FeedbackRecord

SameQuery = Annotated[str | None, strawberry.argument(description="Only for this query, whatever its case or spacing.")]


@strawberry.type(description="One caller's verdict on one hit of a query.")
class Feedback:
    entity_id: strawberry.Private[str]
    id: strawberry.ID
    actor: str
    query: str
    useful: bool
    search_id: strawberry.ID | None = strawberry.field(description="Feedback outlives the log of its search.")
    created_at: datetime
    updated_at: datetime

    @classmethod
    def of(cls, record: FeedbackRecord) -> Self:
        return from_record(cls, record)

    @strawberry.field
    async def entity(self, info: Info) -> Entity:
        return await linked_entity(info, self.entity_id)


@strawberry.type
class FeedbackTotals:
    useful: int
    not_useful: int


@strawberry.input(description="Give `searchId`, `query` or both.")
class FeedbackInput:
    entity_id: strawberry.ID = strawberry.field(description="The hit's entity or document.")
    useful: bool
    search_id: strawberry.ID | None = strawberry.field(default=None, description="The `id` of a search of your own.")
    query: str | None = strawberry.field(default=None, description="Used where the search is not in the log.")


@strawberry.input
class RemoveFeedbackInput(Checked):
    ids: Ids


@strawberry.type
class FeedbackPayload:
    feedback: Feedback


@strawberry.type
class RemoveFeedbackPayload:
    removed: int


@strawberry.type
class FeedbackQuery:
    @root_field(
        "reader", description="Your own feedback on what you may read, newest first. An admin also sees others'."
    )
    async def feedback(
        self,
        info: Info,
        entity_id: strawberry.ID | None = None,
        query: SameQuery = None,
        actor: str | None = None,
        first: int = 20,
        after: After = None,
    ) -> Feed[Feedback]:
        context, where = info.context, FeedbackFilter(actor, query, entity_id)
        size, position = context.page_size(first), decode_cursor(after, int, str)
        return feed(await context.graph.feedback(context.scope).page(where, size, position), Feedback.of, after)

    @root_field("reader", description="Counts what `feedback` lists.")
    async def feedback_totals(
        self, info: Info, entity_id: strawberry.ID | None = None, query: SameQuery = None, actor: str | None = None
    ) -> FeedbackTotals:
        context, where = info.context, FeedbackFilter(actor, query, entity_id)
        useful, not_useful = await context.graph.feedback(context.scope).totals(where)
        return FeedbackTotals(useful=useful, not_useful=not_useful)


@strawberry.type
class FeedbackMutation:
    @root_field("reader", description="Say whether a hit was useful. It replaces your verdict for the same query.")
    async def give_feedback(self, info: Info, input: FeedbackInput) -> FeedbackPayload:
        context = info.context
        record = await give_feedback(
            context.services, context.scope, input.entity_id, input.useful, input.search_id, input.query
        )
        return FeedbackPayload(feedback=Feedback.of(record))

    @root_field("reader", description="Take back feedback of your own. An admin may also remove others'.")
    async def remove_feedback(self, info: Info, input: RemoveFeedbackInput) -> RemoveFeedbackPayload:
        context = info.context
        return RemoveFeedbackPayload(removed=await context.graph.feedback(context.scope).remove(check_one(input).ids))
