"""A direct answer, and what each kind of question is answered from."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from graph.model.records import Count, EntityRecord, Page, PathRecord, Scope
from graph.read.experts import Expert
from graph.read.reader import Reader
from graph.read.traversal import Walker
from graph.store import Graph
from search.questions.dates import Period
from search.questions.parsing import Question
from search.questions.subjects import Subject

T = TypeVar("T")

PAGE = 1000


@dataclass(frozen=True, slots=True)
class Item:
    path: PathRecord  # It ends at the item's entity, and its edges are the reason.
    count: int | None = None


Items = Callable[[int], Awaitable[Sequence[Item]]]  # Gives the first so many.


@dataclass(frozen=True, slots=True)
class Found:
    items: Items
    total: Count
    holds: bool | None = None
    note: str = ""  # It ends the reading.
    affected: Sequence[str] = ()  # The ids of the things whose owners should be told.

    @classmethod
    def of(cls, items: Iterable[Item | PathRecord], complete: bool = True, **more: Any) -> "Found":
        listed = [one if isinstance(one, Item) else Item(one) for one in items]

        async def first(count: int) -> list[Item]:
            return listed[:count]

        return cls(first, Count(len(listed), complete), **more)


@dataclass(frozen=True, slots=True)
class Asked:
    graph: Graph
    scope: Scope
    walker: Walker  # At the moment that the question is about.
    as_of: int | None
    question: Question
    x: Subject
    y: Subject | None
    within: Subject | None
    topic_experts: Callable[[str, int], Awaitable[list[Expert]]]

    @property
    def reader(self) -> Reader:
        return self.graph.reader(self.scope)

    @property
    def period(self) -> Period:
        since, until = self.question.period or (None, None)
        return Period(since, until if self.as_of is None else min(until or self.as_of + 1, self.as_of + 1))


@dataclass(frozen=True, slots=True)
class DirectAnswer:
    reading: str
    found: Found
    asked: Asked = field(repr=False)

    @property
    def alternatives(self) -> list[EntityRecord]:
        return [one for subject in (self.asked.x, self.asked.y) if subject for one in subject.alternatives]


async def first_of(read: Callable[[int, Sequence[Any] | None], Awaitable[Page[T]]], count: int) -> list[T]:
    """The first so many items of a paged list."""
    found: list[T] = []
    after = None
    while len(found) < count:
        page = await read(min(PAGE, count - len(found)), after)
        found += page.items
        if not page.has_more:
            break
        after = page.positions[-1]
    return found


_End = TypeVar("_End", Item, PathRecord)


def once_each(ends: Iterable[_End]) -> list[_End]:
    """The first that leads to each entity."""
    first: dict[str, _End] = {}
    for one in ends:
        first.setdefault((one.path if isinstance(one, Item) else one).end_id, one)
    return list(first.values())
