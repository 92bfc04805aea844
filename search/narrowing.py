"""A search's filter: as conditions for the engines, and as a test of what the graph brings in."""

from collections.abc import Iterable
from dataclasses import dataclass

from graph.records import BeliefRecord, DocumentRecord, EntityRecord, StatementRecord
from search.filters import AnyOf, Between, Clause, term

FIELDS = ("type", "source", "authors", "labels", "state")


@dataclass(frozen=True, slots=True)
class Condition:
    """One of `FIELDS` has one of these values, in any case, or with `negated` none of them."""

    field: str
    values: tuple[str, ...]
    negated: bool = False


@dataclass(frozen=True, slots=True)
class SearchFilter:
    """All of it must hold. The dates bound `occurred_at`: from `after`, and up to but not at `before`."""

    conditions: tuple[Condition, ...] = ()
    after: int | None = None
    before: int | None = None

    def __bool__(self) -> bool:
        return bool(self.conditions) or self.after is not None or self.before is not None

    def __and__(self, other: "SearchFilter") -> "SearchFilter":
        after = max((at for at in (self.after, other.after) if at is not None), default=None)
        before = min((at for at in (self.before, other.before) if at is not None), default=None)
        return SearchFilter(self.conditions + other.conditions, after, before)

    def clauses(self) -> list[Clause]:
        found: list[Clause] = [AnyOf(one.field, tuple(map(term, one.values)), one.negated) for one in self.conditions]
        if self.after is not None or self.before is not None:
            found.append(Between("occurred_at", self.after, None if self.before is None else self.before - 1))
        return found

    def admits(self, entity: EntityRecord) -> bool:
        for one in self.conditions:
            held = {term(value) for value in _values(entity, one.field) if value}
            if held.isdisjoint(map(term, one.values)) != one.negated:
                return False
        if self.after is None and self.before is None:
            return True
        at = getattr(entity, "occurred_at", None)
        return at is not None and (self.after is None or at >= self.after) and (self.before is None or at < self.before)


def _values(entity: EntityRecord, field: str) -> Iterable[str | None]:
    """The same as its index entries hold."""
    own: dict[str, Iterable[str | None]] = {"type": [entity.type], "source": [entity.source]}
    if isinstance(entity, DocumentRecord):
        authors = entity.author_id, entity.author_display_name, entity.author_handle
        own |= {"authors": authors, "labels": entity.labels, "state": [entity.state]}
    elif isinstance(entity, StatementRecord):
        own |= {"labels": [entity.domain], "state": [entity.stance]}
    elif isinstance(entity, BeliefRecord):
        own |= {"labels": [entity.belief_type], "state": [entity.status]}
    return own.get(field, ())
