"""Turns an entity filter into a Cypher condition on `e`. Its shape becomes text, and its values parameters."""

from typing import Any, assert_never

from cypher import edge_pattern, part
from graph.read.entity_filter import (
    DateTest,
    Either,
    EntityFilter,
    MetadataTest,
    Not,
    OwnedBy,
    Related,
    Test,
    TextTest,
)
from graph.read.metadata_patterns import metadata_needle, metadata_pattern
from graph.read.traversal import CONTAINER_DEPTH

AUTHOR = "coalesce(e.author_display_name, e.author_handle, e.author_id)"
CONTAINER_HOPS = CONTAINER_DEPTH - 1  # The last hop of a walk to an owner is OWNED_BY itself.
CONTAINERS = str(CONTAINER_HOPS)
INHERITS = part("catalog/inherits")


class Conditions:
    """Collects the parameters of one statement."""

    def __init__(self) -> None:
        self.parameters: dict[str, Any] = {}

    def value(self, value: Any) -> str:
        name = f"v{len(self.parameters)}"
        self.parameters[name] = value
        return f"${name}"

    def of(self, test: Test, ranged: bool = False) -> str:
        """With `ranged`, the statement reads only the types that the filter requires, so they need no test."""
        match test:
            case EntityFilter():
                return self._all(test, ranged)
            case TextTest("type", tuple(), None, None) if ranged:
                return "true"
            case TextTest():
                return self._text(test)
            case DateTest(field, since, until):
                bounds = [(">=", since), ("<", until)]
                found = [f"e.{field} {sign} {self.value(at)}" for sign, at in bounds if at is not None]
                return every(found or [f"e.{field} IS NOT NULL"])
            case MetadataTest(among=()):
                return "false"
            case MetadataTest():
                needle, pattern = self.value(metadata_needle(test)), self.value(metadata_pattern(test))
                return f"CASE WHEN e.metadata_json CONTAINS {needle} THEN e.metadata_json =~ {pattern} ELSE false END"
            case Related():
                return part(
                    "catalog/is_related", edge=edge_pattern("r", test.types, test.direction), far=self._far(test)
                )
            case OwnedBy(owner_id):
                return part("catalog/is_owned_by", owner=self.value(owner_id), inherits=INHERITS, depth=CONTAINERS)
            case Either(options):
                return f"({' OR '.join(map(self.of, options)) or 'false'})"
            case Not(where):
                return f"NOT coalesce({self.of(where)}, false)"
            case _:
                assert_never(test)

    def _all(self, where: EntityFilter, ranged: bool) -> str:
        found = []
        if where.types is not None:
            found.append(self.of(TextTest("type", where.types), ranged))
        if where.states is not None:
            found.append(f"toLower(e.state) IN {self.value([state.lower() for state in where.states])}")
        if where.since is not None or where.until is not None:
            found.append(self.of(DateTest("occurred_at", where.since, where.until)))
        found += [self.of(test, ranged) for test in where.tests]
        if where.has_owner is not None:
            found.append(("" if where.has_owner else "NOT ") + part("catalog/has_owner", depth=CONTAINERS))
        return every(found)

    def _text(self, test: TextTest) -> str:
        text = {"label": "label", "author": AUTHOR}.get(test.field, f"e.{test.field}")
        found = [] if test.among is None else [f"{text} IN {self.value(list(test.among))}"]
        for operator, value in (("CONTAINS", test.contains), ("STARTS WITH", test.starts_with)):
            if value is not None:
                found.append(f"toLower({text}) {operator} toLower({self.value(value)})")
        condition = every(found or [f"{text} IS NOT NULL"])
        return f"any(label IN e.labels WHERE {condition})" if test.field == "label" else condition

    def _far(self, test: Related) -> str:
        found = [] if test.far_id is None else [f"far.id = {self.value(test.far_id)}"]
        return every(found if test.far_types is None else [*found, f"far.type IN {self.value(list(test.far_types))}"])


def every(conditions: list[str]) -> str:
    return f"({' AND '.join(conditions) or 'true'})"
