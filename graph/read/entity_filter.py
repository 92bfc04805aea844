"""Which entities a catalogue lists or counts, and in what order."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from cypher import Direction

TextField = Literal["id", "type", "name", "source", "origin", "state", "label", "author"]
DateField = Literal["occurred_at", "created_at", "updated_at"]
SortField = Literal["type", "name", "occurred_at", "created_at", "updated_at"]
Scalar = str | int | float | bool | None


@dataclass(frozen=True, slots=True)
class TextTest:
    """`among` is exact; `contains` and `starts_with` ignore case. One label must pass all three."""

    field: TextField
    among: tuple[str, ...] | None = None
    contains: str | None = None
    starts_with: str | None = None


@dataclass(frozen=True, slots=True)
class DateTest:
    """From `since`, up to but not at `until`."""

    field: DateField
    since: int | None = None
    until: int | None = None


@dataclass(frozen=True, slots=True)
class MetadataTest:
    """The metadata has this path of keys. With `among`, its value is one of those, or a list that holds one."""

    path: tuple[str, ...]
    among: tuple[Scalar, ...] | None = None


@dataclass(frozen=True, slots=True)
class Related:
    """A relationship of one of these types holds now, to this entity or to one of `far_types`."""

    types: tuple[str, ...] | None = None
    direction: Direction = "both"
    far_id: str | None = None
    far_types: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class OwnedBy:
    """It is among the entity's owners, as `Walker.owners` finds them."""

    owner_id: str


@dataclass(frozen=True, slots=True)
class Either:
    options: tuple["EntityFilter", ...]


@dataclass(frozen=True, slots=True)
class Not:
    """Also passes an entity that lacks the value which `where` tests."""

    where: "EntityFilter"


@dataclass(frozen=True, slots=True)
class EntityFilter:
    """All of it must hold. None tests nothing, and an empty tuple of types or states matches nothing."""

    types: tuple[str, ...] | None = None
    states: tuple[str, ...] | None = None  # In any case.
    since: int | None = None  # It occurred at this instant or later,
    until: int | None = None  # and before this one.
    has_owner: bool | None = None  # Its own, or one inherited along PART_OF.
    tests: tuple["Test", ...] = ()
    placeholders: bool = False  # Also what is linked to but has not arrived. Only the outermost filter's counts.

    def required(self) -> Iterator["Test"]:
        """The tests that every match passes, with the types and dates among them."""
        if self.types is not None:
            yield TextTest("type", self.types)
        if self.since is not None or self.until is not None:
            yield DateTest("occurred_at", self.since, self.until)
        for test in self.tests:
            yield test
            if isinstance(test, EntityFilter):
                yield from test.required()


Test = TextTest | DateTest | MetadataTest | Related | OwnedBy | Either | Not | EntityFilter


@dataclass(frozen=True, slots=True)
class Sort:
    """Entities with no value come last in either direction."""

    field: SortField
    descending: bool = False
