"""The `where` and `orderBy` arguments of entities."""

import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from enum import Enum
from typing import Annotated, Any, get_args

import strawberry
from strawberry.scalars import JSON

from gateway.graphql.schema.arguments import relationship_types
from gateway.graphql.schema.context import Context
from gateway.graphql.schema.enums import Direction
from graph.model.errors import InvalidInput, LimitExceeded
from graph.model.ontology import entity_type_name
from graph.model.times import instant
from graph.read.entity_filter import (
    DateField,
    DateTest,
    Either,
    EntityFilter,
    MetadataTest,
    Not,
    OwnedBy,
    Related,
    Scalar,
    Sort,
    SortField,
    Test,
    TextField,
    TextTest,
)

MOST_CONDITIONS = 40  # Neo4j plans each new shape of filter, and takes the longer the more it has.
MOST_WALKS = 6  # The conditions on relationships and owners, which take the longest to plan and to run.
MOST_VALUES = 100
LONGEST_VALUE = 1000
MOST_KEYS = 8
MOST_SORTS = 3


@strawberry.input(description="Every field must hold. `eq` and `in` are exact, and the other two ignore case.")
class StringWhere:
    eq: str | None = None
    in_: list[str] | None = strawberry.field(name="in", default=None)
    contains: str | None = None
    starts_with: str | None = None


@strawberry.input(description="Every field must hold. An id from before a merge still finds the entity.")
class IdWhere:
    eq: strawberry.ID | None = None
    in_: list[strawberry.ID] | None = strawberry.field(name="in", default=None)


@strawberry.input(description="Every field must hold.")
class DateTimeWhere:
    gt: datetime | None = None
    gte: datetime | None = None
    lt: datetime | None = None
    lte: datetime | None = None


@strawberry.input(description="The metadata has this key. With `eq` or `in`, it has such a value, or a list with one.")
class MetadataWhere:
    path: list[str] = strawberry.field(
        description='The key, as `"tier"`, or the keys down to it, as `["spec", "tier"]`.'
    )
    eq: JSON | None = strawberry.field(default=None, description="A string, a number or a boolean.")
    in_: list[JSON] | None = strawberry.field(name="in", default=None)


@strawberry.input(description="A relationship that holds now. Every field must hold.")
class RelationshipWhere:
    types: list[str] | None = strawberry.field(default=None, description="Null or empty is all.")
    direction: Direction = Direction.BOTH
    entity: strawberry.ID | None = strawberry.field(default=None, description="The entity at its other end.")
    entity_types: list[str] | None = strawberry.field(
        default=None, description="The types that its other end may have."
    )


@strawberry.input
class RelationshipsWhere:
    some: RelationshipWhere | None = strawberry.field(default=None, description="The entity has such a relationship.")
    none: RelationshipWhere | None = strawberry.field(default=None, description="It has no such relationship.")


@strawberry.input(description="Every field must hold, and one that is null tests nothing.")
class EntityWhere:
    id: IdWhere | None = None
    type: StringWhere | None = None
    name: StringWhere | None = None
    source: StringWhere | None = None
    origin: StringWhere | None = None
    state: StringWhere | None = strawberry.field(default=None, description="A document's state.")
    label: StringWhere | None = strawberry.field(default=None, description="Any one of a document's labels.")
    author: StringWhere | None = strawberry.field(
        default=None, description="The name of a document's author or, failing that, their handle or id."
    )
    occurred_at: DateTimeWhere | None = None
    created_at: DateTimeWhere | None = None
    updated_at: DateTimeWhere | None = None
    metadata: list[MetadataWhere] | None = None
    relationships: RelationshipsWhere | None = None
    has_owner: bool | None = strawberry.field(default=None, description="Whether `owners` lists any, inherited or not.")
    owner: strawberry.ID | None = strawberry.field(default=None, description="This entity is among its `owners`.")
    and_: list["EntityWhere"] | None = strawberry.field(name="AND", default=None)
    or_: list["EntityWhere"] | None = strawberry.field(name="OR", default=None)
    not_: "EntityWhere | None" = strawberry.field(
        name="NOT", default=None, description="Also matches an entity that lacks the value which is tested."
    )


@strawberry.enum
class SortDirection(Enum):
    ASC = "asc"
    DESC = "desc"


@strawberry.input(
    description="Set one field. Names ignore case, and entities with no `occurredAt` come last either way."
)
class EntityOrder:
    type: SortDirection | None = None
    name: SortDirection | None = None
    occurred_at: SortDirection | None = None
    created_at: SortDirection | None = None
    updated_at: SortDirection | None = None


Where = Annotated[EntityWhere | None, strawberry.argument(description="Applied before any limit.")]
OrderBy = Annotated[
    list[EntityOrder] | None, strawberry.argument(description="Up to three fields, the first foremost.")
]
Placeholders = Annotated[
    bool, strawberry.argument(description="Also list what is linked to but has not been imported.")
]


def sorts(order_by: Sequence[EntityOrder] | None) -> list[Sort]:
    if len(order_by or ()) > MOST_SORTS:
        raise LimitExceeded(f"orderBy has {len(order_by or ())} items; use up to {MOST_SORTS}")
    found = []
    for one in order_by or ():
        given = [Sort(name, way is SortDirection.DESC) for name in get_args(SortField) if (way := getattr(one, name))]
        if len(given) != 1:
            raise InvalidInput("each item of orderBy takes one field; write [{type: ASC}, {name: DESC}]")
        found += given
    return found


async def entity_filter(
    context: Context, where: EntityWhere | None, placeholders: bool, type_: str | None = None
) -> EntityFilter:
    where = where or EntityWhere()
    # A first reading checks the filter and finds its ids, before anything is asked of Neo4j.
    checked = _Reading({})
    found = checked.filter(where)
    if checked.ids:
        entities = await context.reader.entities(checked.ids)
        found = _Reading({id_: entity.id for id_, entity in entities.items()}).filter(where)
    return EntityFilter(types=None if type_ is None else (type_,), tests=(found,), placeholders=placeholders)


class _Reading:
    """Translates one `where`, and refuses it as soon as it proves too large."""

    def __init__(self, canonical: Mapping[str, str]) -> None:
        self.ids: set[str] = set()
        self._canonical = canonical
        self._conditions = self._walks = 0

    def filter(self, where: EntityWhere) -> EntityFilter:
        self._count()
        if where.has_owner is not None:
            self._count(walks=True)
        return EntityFilter(has_owner=where.has_owner, tests=tuple(self._tests(where)))

    def _tests(self, where: EntityWhere) -> Iterator[Test]:
        if where.id and (ids := _among("id", where.id.eq, where.id.in_)) is not None:
            self._count()
            yield TextTest("id", tuple(map(self._id, ids)))
        for name in get_args(TextField):
            if name != "id" and (text := getattr(where, name)) and _is_set(text):
                yield self._text(name, text)
        for name in get_args(DateField):
            if (dates := getattr(where, name)) and _is_set(dates):
                yield self._dates(name, dates)
        yield from map(self._metadata, where.metadata or ())
        if where.relationships and where.relationships.some:
            yield self._related(where.relationships.some)
        if where.relationships and where.relationships.none:
            yield Not(EntityFilter(tests=(self._related(where.relationships.none),)))
        if where.owner is not None:
            self._count(walks=True)
            yield OwnedBy(self._id(where.owner))
        yield from map(self.filter, where.and_ or ())
        if where.or_ is not None:
            yield Either(tuple(map(self.filter, where.or_)))
        if where.not_:
            yield Not(self.filter(where.not_))

    def _text(self, name: TextField, text: StringWhere) -> TextTest:
        self._count()
        among = _among(name, text.eq, text.in_)
        _check_values(name, [text.contains, text.starts_with])
        if name == "type" and among:
            among = tuple(map(entity_type_name, among))
        return TextTest(name, among, text.contains, text.starts_with)

    def _dates(self, name: DateField, dates: DateTimeWhere) -> DateTest:
        self._count()
        since = [instant(at) + step for at, step in ((dates.gte, 0), (dates.gt, 1)) if at]
        until = [instant(at) + step for at, step in ((dates.lt, 0), (dates.lte, 1)) if at]
        return DateTest(name, max(since, default=None), min(until, default=None))

    def _metadata(self, given: MetadataWhere) -> MetadataTest:
        self._count()
        if not 1 <= len(given.path) <= MOST_KEYS:
            kind = LimitExceeded if given.path else InvalidInput
            raise kind(f"a metadata path has {len(given.path)} keys; give it 1 to {MOST_KEYS}")
        _check_values("a metadata path", given.path)
        values: list[Any] = [given.eq, *(given.in_ or ())]
        if not all(isinstance(one, Scalar) and (not isinstance(one, float) or math.isfinite(one)) for one in values):
            raise InvalidInput("metadata is compared with a string, a number or a boolean; reach inner keys with path")
        return MetadataTest(tuple(given.path), _among("metadata", given.eq, given.in_))

    def _related(self, given: RelationshipWhere) -> Related:
        self._count(walks=True)
        far_types = _among("entityTypes", None, given.entity_types)
        return Related(
            relationship_types(given.types),
            given.direction.value,
            None if given.entity is None else self._id(given.entity),
            tuple(map(entity_type_name, far_types)) if far_types else None,
        )

    def _id(self, id_: str) -> str:
        _check_values("an id", [id_])
        self.ids.add(id_)
        return self._canonical.get(id_, id_)

    def _count(self, walks: bool = False) -> None:
        self._conditions, self._walks = self._conditions + 1, self._walks + walks
        if self._conditions > MOST_CONDITIONS:
            raise LimitExceeded(
                f"where has more than {MOST_CONDITIONS} conditions and groups; list alternatives with `in`"
            )
        if self._walks > MOST_WALKS:
            raise LimitExceeded(f"where has more than {MOST_WALKS} conditions on relationships and owners; use fewer")


def _is_set(given: object) -> bool:
    return any(value is not None for value in vars(given).values())


def _among(name: str, eq: Any, in_: Sequence[Any] | None) -> tuple[Any, ...] | None:
    """The values that both operators allow, or None if neither is given."""
    _check_values(name, [eq])
    _check_values(name, in_ or ())
    if eq is None:
        return None if in_ is None else tuple(in_)
    return (eq,) if in_ is None or eq in in_ else ()


def _check_values(name: str, values: Sequence[Any]) -> None:
    if len(values) > MOST_VALUES:
        raise LimitExceeded(f"{name} is compared with {len(values):,} values; use up to {MOST_VALUES}")
    if any(len(str(value)) > LONGEST_VALUE for value in values):
        raise LimitExceeded(f"a value for {name} may have up to {LONGEST_VALUE:,} characters")
