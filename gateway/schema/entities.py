"""Entities, and the walks that start from one."""

import json
from datetime import datetime
from typing import Annotated, Self

import strawberry
from strawberry.scalars import JSON

from gateway.schema.arguments import After, AsOf, KnownAt, Types, relationship_types
from gateway.schema.connections import Connection, connection, decode_cursor
from gateway.schema.context import Info, hops, within
from gateway.schema.documents import Document
from gateway.schema.enums import Direction, Role
from gateway.schema.relationships import Path, Relationship, paths
from graph import roles, times
from graph.records import DocumentRecord, EntityRecord
from graph.traversal import Listing


@strawberry.type(description="Another name by which an entity can be resolved.")
class Alias:
    type: str = strawberry.field(description="Such as canonical_name, email, github, path, url or ticket_key.")
    value: str


@strawberry.federation.type(keys=["id"], description="Anything that can be linked: a person, a service, a document.")
class Entity:
    record: strawberry.Private[EntityRecord]
    id: strawberry.ID = strawberry.field(description="Opaque. An id from before a merge still finds the entity.")
    type: str = strawberry.field(description="A type from the workspace's ontology, such as `pull_request`.")
    name: str
    source: str
    source_id: str
    placeholder: bool = strawberry.field(
        description="Something links to it, but it has not arrived. Its type is a guess."
    )
    origin: str | None = strawberry.field(description="The repository, folder or account that it was imported from.")

    @classmethod
    def of(cls, record: EntityRecord) -> Self:
        return cls(
            record=record,
            id=strawberry.ID(record.id),
            type=record.type,
            name=record.name,
            source=record.source,
            source_id=record.source_id,
            placeholder=record.placeholder,
            origin=record.origin,
        )

    @classmethod
    async def resolve_reference(cls, info: Info, id: strawberry.ID) -> Self | None:
        record = await info.context.entity(str(id))
        return cls.of(record) if record else None

    @strawberry.field
    def metadata(self) -> JSON:
        return JSON(json.loads(self.record.metadata_json))

    @strawberry.field(description="When it was first recorded.")
    def created_at(self) -> datetime:
        return times.moment(self.record.created_at)

    @strawberry.field
    def updated_at(self) -> datetime:
        return times.moment(self.record.updated_at)

    @strawberry.field(description="Its own and those of the entities merged into it, by type and then value.")
    async def aliases(self, info: Info, first: int = 20) -> list[Alias]:
        context = info.context
        found = await context.load(context.reader.aliases, self.id, context.page_size(first))
        return [Alias(type=alias.alias_type, value=alias.value) for alias in found or ()]

    @strawberry.field(description="Null unless the entity is a document.")
    def document(self) -> Document | None:
        return Document.of(self.record) if isinstance(self.record, DocumentRecord) else None

    @strawberry.field(description="The documents in which it plays a role (null is any), the most recent first.")
    async def documents(
        self, info: Info, role: Role | None = None, first: int = 20, after: After = None
    ) -> Connection[Document]:
        context, walker = info.context, info.context.walker()
        part = roles.ROLES[role.value] if role else roles.Role(None, None)
        position = decode_cursor(after, int, str)
        page = await context.load(walker.document_pages, self.id, part, context.page_size(first), position)
        return connection(page, Document.of, after, lambda: context.load(walker.document_counts, self.id, part))

    @strawberry.field(description="Those that hold at `asOf`, the latest to begin first.")
    async def relationships(
        self,
        info: Info,
        types: Types = None,
        direction: Direction = Direction.BOTH,
        as_of: AsOf = None,
        known_at: KnownAt = None,
        include_ended: Annotated[
            bool, strawberry.argument(description="List every interval, whenever it held.")
        ] = False,
        min_confidence: float = 0,
        first: int = 20,
        after: After = None,
    ) -> Connection[Relationship]:
        context, walker = info.context, info.context.walker(as_of, known_at)
        least = within("minConfidence", min_confidence, 0, 1)
        listing = Listing(relationship_types(types), direction.value, include_ended, least)
        position = decode_cursor(after, int, str)
        page = await context.load(walker.edge_pages, self.id, listing, context.page_size(first), position)
        return connection(page, Relationship.of, after, lambda: context.load(walker.edge_counts, self.id, listing))

    @strawberry.field(
        description="Paths to its owners, nearest first. A container's count only where it has none of its own."
    )
    async def owners(self, info: Info, first: int = 20, as_of: AsOf = None, known_at: KnownAt = None) -> list[Path]:
        context = info.context
        return paths(await context.load(context.walker(as_of, known_at).owners, self.id, context.page_size(first)))

    @strawberry.field(description="Paths to what depends on it, nearest first.")
    async def dependents(
        self, info: Info, max_hops: int = 2, first: int = 50, as_of: AsOf = None, known_at: KnownAt = None
    ) -> list[Path]:
        context, walker = info.context, info.context.walker(as_of, known_at)
        return paths(await context.load(walker.dependents, self.id, hops(max_hops), context.page_size(first)))
