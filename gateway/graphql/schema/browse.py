"""A search's filter, facets, highlights and suggestions."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Self

import strawberry

from gateway.graphql.schema.context import Info
from gateway.graphql.schema.entities import Entity
from gateway.graphql.schema.enums import Stance
from gateway.graphql.schema.permissions import root_field
from graph.model import times
from graph.read.search_listing import Archived
from search.browse.facets import Facets
from search.browse.highlights import Span
from search.browse.suggestions import suggest
from search.query.search_filter import SearchFilter as ParsedFilter
from search.query.search_filter import having


@strawberry.input(description="Every field must hold, each list by any of its values, in any case. Empty is all.")
class SearchFilter:
    source: list[str] | None = None
    type: list[str] | None = strawberry.field(default=None, description="Entity types.")
    author: list[str] | None = strawberry.field(default=None, description="Any name, handle or email of a person.")
    label: list[str] | None = None
    state: list[str] | None = None
    stance: list[Stance] | None = strawberry.field(default=None, description="Only statements, with such a stance.")
    component: list[str] | None = strawberry.field(
        default=None, description="Names, paths or ids: those entities, their parts and the changes that touch them."
    )
    owner: list[str] | None = strawberry.field(
        default=None, description="Names, handles or ids: what they own or inherit, and the changes that touch it."
    )
    after: datetime | None = strawberry.field(default=None, description="It occurred at this time or later.")
    before: datetime | None = strawberry.field(default=None, description="It occurred earlier than this.")
    include_archived: bool = strawberry.field(default=False, description="Also archived statements and past beliefs.")


Filter = Annotated[SearchFilter | None, strawberry.argument(description="Applied before any limit.")]


def narrowed(given: SearchFilter | None) -> ParsedFilter:
    if given is None:
        return ParsedFilter()
    archived: Archived = "include" if given.include_archived else "exclude"
    found = ParsedFilter((), times.instant(given.after), times.instant(given.before), archived)
    lists = {"source": given.source, "type": given.type, "authors": given.author, "labels": given.label}
    lists |= {"state": given.state, "stance": [stance.value for stance in given.stance or ()]}
    lists |= {"component": given.component, "owner": given.owner}
    for field, values in lists.items():
        found &= having(field, values or ())
    return found


@strawberry.type(description="A stretch of text that matched, in code points: from `start`, up to but not at `end`.")
class Highlight:
    start: int
    end: int

    @classmethod
    def all(cls, spans: Iterable[Span]) -> list[Self]:
        return [cls(start=start, end=end) for start, end in spans]


@strawberry.type
class FacetValue:
    value: str = strawberry.field(description="As it is most often spelt. A filter takes it as it is.")
    count: int


def _facet(name: str) -> Any:
    """The field that lists one facet's values."""

    def values(root: "SearchFacets", info: Info, first: int = 20) -> list[FacetValue]:
        counts = root.facets.counts[name][: info.context.page_size(first)]
        return [FacetValue(value=value, count=count) for value, count in counts]

    return strawberry.field(values)


@strawberry.type(description="Counts of the entities that match by their words and pass the filter, commonest first.")
class SearchFacets:
    facets: strawberry.Private[Facets]
    total: int = strawberry.field(
        description="How many were counted: up to 1,000, or 10,000 for a query of filters alone."
    )
    exact: bool = strawberry.field(description="False where counting stopped at its cap, or an index did not answer.")
    source = _facet("source")
    type = _facet("type")
    author = _facet("authors")
    label = _facet("labels")
    state = _facet("state")


@strawberry.type
class Suggestion:
    text: str = strawberry.field(description="The entity's name.")
    highlights: list[Highlight] = strawberry.field(description="In `text`. Empty where only an alias matched.")
    entity: Entity


@strawberry.type
class SuggestQuery:
    @root_field("reader", description="Type-ahead over names, titles and aliases. Those that start with it come first.")
    async def suggest(self, info: Info, query: str, first: int = 10, filter: Filter = None) -> list[Suggestion]:
        context = info.context
        searcher = context.services.search.searcher
        return [
            Suggestion(text=one.entity.name, highlights=Highlight.all(one.highlights), entity=Entity.of(one.entity))
            for one in await suggest(searcher, context.scope, query, context.page_size(first), narrowed(filter))
        ]
