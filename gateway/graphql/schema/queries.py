"""The root fields that look things up."""

from datetime import datetime
from typing import Annotated

import strawberry

from gateway.graphql.schema.arguments import After
from gateway.graphql.schema.connections import Connection, connection, decode_cursor
from gateway.graphql.schema.context import Info
from gateway.graphql.schema.documents import Document, DocumentVersion
from gateway.graphql.schema.entities import Entity
from gateway.graphql.schema.entity_where import OrderBy, Placeholders, Where, entity_filter, sorts
from gateway.graphql.schema.permissions import root_field
from gateway.graphql.schema.relationships import Relationship
from gateway.graphql.schema.sql_rows import own_id
from gateway.graphql.schema.status import Status
from graph.model import times
from graph.model.ontology import entity_type_name
from graph.read.catalog import position_shape
from graph.read.sql_rows import OF_EDGES

EntityType = Annotated[str | None, strawberry.argument(description="An entity type. Null is all.")]


def _type(name: str | None) -> str | None:
    return None if name is None else entity_type_name(name)


@strawberry.type
class CoreQuery:
    @root_field("reader", description="What the workspace holds, as far as the caller may read it.")
    def status(self) -> Status:
        return Status()

    @root_field("reader", description="The entity with this id, or null if there is none.")
    async def entity(self, info: Info, id: strawberry.ID) -> Entity | None:
        return await Entity.resolve_reference(info, id) or await Entity.resolve_reference(info, await own_id(info, id))

    @root_field("reader", description="The document with this id, or null if there is none.")
    async def document(self, info: Info, id: strawberry.ID) -> Document | None:
        found = await Document.resolve_reference(info, id)
        return found or await Document.resolve_reference(
            info, await own_id(info, id, ("knowledge_documents", "entities"))
        )

    @root_field("reader", description="The version of a document with this id, or null if there is none.")
    async def document_version(self, info: Info, id: strawberry.ID) -> DocumentVersion | None:
        version = await info.context.version(id)
        return DocumentVersion.of(version) if version else None

    @root_field("reader", description="The relationship with this id, or null if there is none on the record.")
    async def relationship(self, info: Info, id: strawberry.ID) -> Relationship | None:
        if found := await Relationship.resolve_reference(info, id):
            return found
        row = await info.context.load(info.context.reader.first_of, id, OF_EDGES)
        return Relationship.of(row.edge) if row and row.edge else None

    @root_field(
        "reader",
        description='By any alias, in any case: a name, handle, email, path, URL, ticket key, short hash or "#123". '
        "Best match first. A path that is nobody's alias gives the component that holds it, even if the "
        "repository has no such path; `repositoryPaths` tells.",
    )
    async def resolve(
        self,
        info: Info,
        name: str,
        type: EntityType = None,
        first: int = 10,
        as_of: Annotated[datetime | None, strawberry.argument(description="Also find what was removed since.")] = None,
    ) -> list[Entity]:
        found = await info.context.reader.resolve(
            name, _type(type), info.context.page_size(first), times.instant(as_of)
        )
        return [Entity.of(record) for record in found]

    @root_field("reader", description="By type, then name, unless `orderBy` says otherwise.")
    async def entities(
        self,
        info: Info,
        type: EntityType = None,
        first: int = 20,
        after: After = None,
        include_placeholders: Placeholders = False,
        where: Where = None,
        order_by: OrderBy = None,
    ) -> Connection[Entity]:
        context, order = info.context, sorts(order_by)
        reader, position, size = context.reader, decode_cursor(after, *position_shape(order)), context.page_size(first)
        if where is not None or order:
            catalog = context.graph.catalog(context.scope)
            wanted = await entity_filter(context, where, include_placeholders, _type(type))
            found = await catalog.page(wanted, size, position, order)
            return connection(found, Entity.of, after, lambda: catalog.count(wanted))
        page = await reader.entity_page(_type(type), size, position[0] if position else None, include_placeholders)
        return connection(page, Entity.of, after, lambda: reader.entity_count(_type(type), include_placeholders))
