"""The people who work on a thing."""

from datetime import datetime
from typing import Self

import strawberry

from gateway.graphql.schema.connections import Connection, counted, decode_cursor
from gateway.graphql.schema.entity_links import LazyEntity, entity_of
from gateway.graphql.schema.relationships import Relationship
from graph.model import times
from graph.model.records import Count, Page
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


@strawberry.type(description="The people who work on a thing, best first.")
class ExpertConnection(Connection[Expert]):
    complete: bool = strawberry.field(
        description="False where some work was not counted: beyond the latest 10,000 pieces, 200 parts or 6 levels."
    )

    async def _total(self) -> Count:
        return await self.count() or Count(0)


def expert_page(ranking: experts.Ranking, first: int, after: str | None) -> ExpertConnection:
    """The cursor is a rank, since scores move with the clock."""
    start = max(0, *(decode_cursor(after, int) or (0,)))
    shown, total = ranking.people[start : start + first], len(ranking.people)
    return ExpertConnection(
        nodes=[Expert.of(one) for one in shown],
        page=Page(shown, [[start + place + 1] for place in range(len(shown))], start + first < total),
        resumed=after is not None,
        count=counted(Count(total, ranking.complete)),
        complete=ranking.complete,
    )
