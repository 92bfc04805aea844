"""A search's filter: as conditions for the engines, and as a test of what the graph brings in."""

from collections.abc import Iterable
from dataclasses import dataclass

from graph.model.errors import LimitExceeded
from graph.model.records import Scope
from graph.model.times import FOREVER
from graph.read.search_listing import Archived, Condition, Criteria
from search.filters import AnyOf, Between, Clause, term, visible

FIELDS = ("type", "source", "authors", "labels", "state")
LINKED_FIELDS = ("component", "owner")  # No index holds them. `Constraints` turns them into `only` and `without`.
MOST_VALUES = 100
MOST_LINKED_VALUES = 10  # Each costs look-ups of its own.
MOST_ENGINE_IDS = 20_000  # A longer list takes the engines longer to read than to search, so Neo4j alone applies it.
LONGEST_VALUE = 1000

_ARCHIVED: tuple[Archived, ...] = ("exclude", "include", "only")  # Of two filters, the later here has its way.
_NO_ID = "none"  # To an engine, an empty list may be no condition at all.
_TYPES = {"pr": "pull_request", "prs": "pull_request", "pull": "pull_request", "repository": "repo", "people": "person"}


@dataclass(frozen=True, slots=True)
class SearchFilter(Criteria):
    def __bool__(self) -> bool:
        return self != SearchFilter()

    def __and__(self, other: "SearchFilter") -> "SearchFilter":
        after = max((at for at in (self.after, other.after) if at is not None), default=None)
        before = min((at for at in (self.before, other.before) if at is not None), default=None)
        archived = max(self.archived, other.archived, key=_ARCHIVED.index)
        lists = [one.only for one in (self, other) if one.only is not None]
        only = frozenset.intersection(*lists) if lists else None
        without = self.without | other.without
        return SearchFilter(self.conditions + other.conditions, after, before, archived, only, without)

    def check(self) -> None:
        values = [value for one in self.conditions for value in one.values]
        if len(values) > MOST_VALUES:
            raise LimitExceeded(f"the filter has {len(values):,} values; use up to {MOST_VALUES}")
        if (
            linked := sum(len(one.values) for one in self.conditions if one.field in LINKED_FIELDS)
        ) > MOST_LINKED_VALUES:
            raise LimitExceeded(f"the filter names {linked} components and owners; use up to {MOST_LINKED_VALUES}")
        if any(len(value) > LONGEST_VALUE for value in values):
            raise LimitExceeded(f"a filter's value may have up to {LONGEST_VALUE:,} characters")

    def clauses(self, scope: Scope, as_of: int | None) -> list[Clause]:
        """The index entries that pass, of those that the caller may read."""
        found = visible(scope, as_of, archived=self.archived != "exclude")
        found += [AnyOf(one.field, tuple(map(term, one.values)), one.negated) for one in self.conditions]
        if self.only is not None and len(self.only) <= MOST_ENGINE_IDS:
            found.append(AnyOf("entity_id", tuple(self.only) or (_NO_ID,)))
        if 0 < len(self.without) <= MOST_ENGINE_IDS:
            found.append(AnyOf("entity_id", tuple(self.without), negated=True))
        if self.archived == "only":
            found.append(Between("valid_until", highest=FOREVER - 1 if as_of is None else as_of))
        if self.after is not None or self.before is not None:
            found.append(Between("occurred_at", self.after, None if self.before is None else self.before - 1))
        return found


def having(field: str, values: Iterable[str], negated: bool = False) -> SearchFilter:
    """By one of `FIELDS` or `LINKED_FIELDS`, or by "stance". With no values it filters nothing."""
    wanted = tuple(dict.fromkeys(value for value in values if value.strip()))
    if not wanted:
        return SearchFilter()
    if field == "stance":  # It is stored as a statement's state.
        return having("state", wanted, negated) & having("type", [] if negated else ["statement"])
    if field == "type":
        spelt = (value.strip().lower().replace(" ", "_").replace("-", "_") for value in wanted)
        wanted = tuple(dict.fromkeys(name for one in spelt for name in (one, _TYPES.get(one, one))))
    return SearchFilter((Condition(field, wanted, negated),))
