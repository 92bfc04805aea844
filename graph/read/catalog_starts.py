"""Chooses where a catalogue's statement starts, so that it reads as few entities as its filter allows.

A start may give too many entities, never too few. Neo4j cannot choose for itself: it plans before it sees the values.
"""

from dataclasses import dataclass, field
from typing import Any

from cypher import edge_pattern, part
from graph.model.times import DAWN, FOREVER
from graph.read.entity_filter import DateField, DateTest, EntityFilter, OwnedBy, Related, TextTest
from graph.read.filter_cypher import CONTAINERS

INDEXED_DATES: tuple[DateField, ...] = ("occurred_at", "updated_at")


@dataclass(frozen=True, slots=True)
class Start:
    text: str  # Cypher that gives each candidate once, as `e`.
    parameters: dict[str, Any] = field(default_factory=dict)


def anchored(where: EntityFilter) -> Start | None:
    """From the entities that the filter names, if it names any."""
    for test in where.required():
        match test:
            case TextTest("id", tuple(ids)):
                return Start(part("catalog/from_ids"), {"ids": sorted(set(ids))})
            case Related(types, direction, str(far_id)):
                edge = edge_pattern("", types, direction)
                return Start(part("catalog/from_neighbour", edge=edge), {"anchor": far_id})
            case OwnedBy(owner_id):
                return Start(part("catalog/from_owner", depth=CONTAINERS), {"anchor": owner_id})
    return None


def start(where: EntityFilter) -> Start:
    if found := anchored(where):
        return found
    for date in INDEXED_DATES:
        if (bounds := period(where, date)) is not None:
            parameters = {"ranges": key_ranges(where), "since": bounds[0], "until": bounds[1]}
            return Start(part("catalog/from_period", date=date), parameters)
    return Start(part("catalog/from_types"), {"ranges": key_ranges(where)})


def key_ranges(where: EntityFilter, after: str = "") -> list[tuple[str, str]]:
    """The sort keys of the types that can match, in order. A key is a type, a space, a name and an id."""
    lists = [
        set(test.among)
        for test in where.required()
        if isinstance(test, TextTest) and test.field == "type" and test.among is not None
    ]
    ranges = [(f"{type_} ", f"{type_}!") for type_ in set.intersection(*lists)] if lists else [("", "\uffff")]
    return [(max(low, after), high) for low, high in sorted(ranges) if after < high]


def period(where: EntityFilter, date: str) -> tuple[int, int] | None:
    """The bounds that the filter puts on a date. None where an entity can match without having that date."""
    tests = [test for test in where.required() if isinstance(test, DateTest) and test.field == date]
    if not tests:
        return None
    since = max(DAWN if test.since is None else test.since for test in tests)
    return since, min(FOREVER if test.until is None else test.until for test in tests)
