"""The people who work on a thing."""

from datetime import datetime
from typing import Self

import strawberry

from gateway.graphql.schema.entity_links import LazyEntity, entity_of
from gateway.graphql.schema.relationships import Relationship
from graph.model import times
from graph.read import experts


@strawberry.type(description="Someone who works on a thing.")
class Expert:
    person: LazyEntity
    score: float = strawberry.field(
        description="Their share of the work, 0 to 1. Work counts half as much with each year, down to a fifth."
    )
    authored: int
    reviewed: int = strawberry.field(description="A review counts a quarter as much as authorship.")
    last_active_at: datetime
    relationships: list[Relationship] = strawberry.field(description="Their five latest authorships or reviews.")

    @classmethod
    def of(cls, expert: experts.Expert) -> Self:
        return cls(
            person=entity_of(expert.person),
            score=expert.score,
            authored=expert.authored,
            reviewed=expert.reviewed,
            last_active_at=times.moment(expert.last_active_at),
            relationships=[Relationship.of(edge) for edge in expert.examples],
        )
