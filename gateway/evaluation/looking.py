"""Looks for the edges that a suite expects."""

from collections.abc import Sequence
from itertools import product

from gateway.evaluation.naming import Names
from gateway.evaluation.suite import EdgeOutcome, ExpectedEdge
from graph.records import Scope, When
from graph.store import Graph


async def look_for(graph: Graph, scope: Scope, expected: Sequence[ExpectedEdge]) -> list[EdgeOutcome]:
    if not expected:
        return []
    reader = graph.reader(scope)
    names = await Names.look_up(reader, (name for one in expected for name in (one.from_, one.to)))
    symmetric = {name for name, kind in (await reader.ontology()).relationship_types.items() if kind.symmetric}
    outcomes = []
    for one in expected:
        starts, ends = ({entity.id for entity in names.meaning(name, one.as_of)} for name in (one.from_, one.to))
        between = await graph.walker(scope, When(one.as_of)).between(product(starts, ends), None)
        found = [
            edge
            for edge in between
            if one.type in (edge.relationship_type, (edge.relation or "").upper())
            and (edge.from_id in starts or one.type in symmetric)
        ]
        unresolved = [name for name, ids in ((one.from_, starts), (one.to, ends)) if not ids]
        outcomes.append(
            EdgeOutcome(edge=one, detected_by=found[0].detected_by if found else None, unresolved=unresolved)
        )
    return outcomes
