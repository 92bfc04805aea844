"""Counts of entities in groups, for dashboards."""

from enum import Enum

import strawberry

from gateway.graphql.schema.arguments import After
from gateway.graphql.schema.connections import Connection, connection, decode_cursor
from gateway.graphql.schema.context import Info
from gateway.graphql.schema.entities import Entity
from gateway.graphql.schema.entity_where import Placeholders, Where, entity_filter
from gateway.graphql.schema.permissions import root_field
from graph.model.records import Count
from graph.read.catalog import Group


@strawberry.enum(description="OWNER is each of an entity's `owners`, and MONTH that of `occurredAt`, in UTC.")
class EntityGrouping(Enum):
    TYPE = "type"
    OWNER = "owner"
    LABEL = "label"
    STATE = "state"
    AUTHOR = "author"
    MONTH = "month"


@strawberry.type
class EntityGroup:
    key: str | None = strawberry.field(
        description="The value as `where` takes it, an owner's id, or a month such as `2024-03`. "
        "Null for the entities that have none."
    )
    count: int
    grouping: strawberry.Private[EntityGrouping]

    @strawberry.field(description="Null unless the groups are by owner.")
    async def owner(self, info: Info) -> Entity | None:
        if self.key is None or self.grouping is not EntityGrouping.OWNER:
            return None
        return await Entity.resolve_reference(info, strawberry.ID(self.key))


@strawberry.type
class EntityCountQuery:
    @root_field(
        "reader",
        description="The largest group first, or the latest month. An entity counts under each of its labels and "
        "owners. `totalCount` is the number of groups.",
    )
    async def entity_counts(
        self,
        info: Info,
        group_by: EntityGrouping,
        where: Where = None,
        first: int = 20,
        after: After = None,
        include_placeholders: Placeholders = False,
    ) -> Connection[EntityGroup]:
        context, (offset,) = info.context, decode_cursor(after, int) or (0,)
        size, wanted = context.page_size(first), await entity_filter(context, where, include_placeholders)
        page, total = await context.graph.catalog(context.scope).groups(wanted, group_by.value, size, max(offset, 0))

        def node(group: Group) -> EntityGroup:
            return EntityGroup(key=group.key, count=group.count, grouping=group_by)

        async def count() -> Count:
            return Count(total)

        return connection(page, node, after, count)
