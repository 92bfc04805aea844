"""The workspace's ontology."""

from typing import Annotated, Self

import strawberry
from pydantic import Field

from gateway.graphql.schema.context import Info
from gateway.graphql.schema.conversion import from_record
from gateway.graphql.schema.permissions import root_field
from gateway.graphql.schema.validation import Checked, Line, Several, Word, check_one
from graph.model import ontology
from graph.write.ontology_extension import extend_ontology

ENDS = "Entity types. `*` is any, and `artifact` is any but a person, team, organization, customer or account."
SomeTypes = Annotated[list[Word], Field(min_length=1, max_length=100)]


@strawberry.type
class EntityType:
    name: str
    description: str
    built_in: bool


@strawberry.type(description="What a relationship may join.")
class RelationshipEnds:
    from_: list[str] = strawberry.field(name="from", description=ENDS)
    to: list[str]


@strawberry.type
class RelationshipType:
    name: str
    description: str
    ends: list[RelationshipEnds]
    symmetric: bool
    single_valued: bool = strawberry.field(description="An entity has one at a time: a new one ends the one before.")
    built_in: bool

    @classmethod
    def of(cls, kind: ontology.RelationshipType) -> Self:
        ends = [RelationshipEnds(from_=list(starts), to=list(ends)) for starts, ends in kind.ends]
        return from_record(cls, kind, ends=ends)


@strawberry.type
class Ontology:
    entity_types: list[EntityType]
    relationship_types: list[RelationshipType]


@strawberry.input
class EntityTypeInput(Checked):
    name: Word
    description: Line = ""


@strawberry.input(description="A type that exists gains these ends.")
class RelationshipTypeInput(Checked):
    name: Word
    from_: SomeTypes = strawberry.field(name="from", description=ENDS)
    to: SomeTypes
    description: Line = ""
    symmetric: bool = False
    single_valued: bool = False

    def draft(self) -> ontology.RelationshipType:
        starts, ends = (
            tuple(sorted({name if name == ontology.ANY else ontology.entity_type_name(name) for name in side}))
            for side in (self.from_, self.to)
        )
        name = ontology.relationship_type_name(self.name)
        pairs = {(starts, ends), (ends, starts)} if self.symmetric else {(starts, ends)}
        return ontology.RelationshipType(
            name, self.description, tuple(sorted(pairs)), self.symmetric, self.single_valued
        )


@strawberry.input
class OntologyInput(Checked):
    entity_types: Annotated[list[EntityTypeInput], Several] | None = None
    relationship_types: Annotated[list[RelationshipTypeInput], Several] | None = None


@strawberry.type
class OntologyPayload:
    ontology: Ontology


async def _read(info: Info) -> Ontology:
    own, built_in = await info.context.reader.ontology(), ontology.load_ontology().entity_types
    return Ontology(
        entity_types=[
            EntityType(name=name, description=text, built_in=name in built_in)
            for name, text in sorted(own.entity_types.items())
        ],
        relationship_types=[RelationshipType.of(kind) for _, kind in sorted(own.relationship_types.items())],
    )


@strawberry.type
class OntologyQuery:
    @root_field("reader", description="The types that the workspace allows, by name.")
    async def ontology(self, info: Info) -> Ontology:
        return await _read(info)


@strawberry.type
class OntologyMutation:
    @root_field("admin", description="Add types to this workspace. None is ever taken away.")
    async def extend_ontology(self, info: Info, input: OntologyInput) -> OntologyPayload:
        entities = {ontology.entity_type_name(one.name): one.description for one in check_one(input).entity_types or ()}
        relationships = [one.draft() for one in input.relationship_types or ()]
        await info.context.transact(lambda write: extend_ontology(write, entities, relationships))
        return OntologyPayload(ontology=await _read(info))
