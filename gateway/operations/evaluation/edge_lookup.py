"""Looks for the edges that a suite expects."""

from collections.abc import Sequence
from itertools import product

from gateway.operations.evaluation.name_lookup import Names
from gateway.operations.evaluation.suite import EdgeOutcome, ExpectedEdge
from graph.model.records import Scope, When
from graph.store import Graph
from ingest.parse.tables import column_key


async def find_edges(graph: Graph, scope: Scope, expected: Sequence[ExpectedEdge]) -> list[EdgeOutcome]:
    if not expected:
        return []
    reader = graph.reader(scope)
    names = await Names.look_up(reader, (name for one in expected for name in (one.from_, one.to)))
    kinds = (await reader.ontology()).relationship_types
    spellings = {column_key(name): name for name in kinds}
    outcomes = []
    for written in expected:
        key = column_key(written.type)
        type_ = written.type if written.type in kinds else spellings.get(key, written.type)
        one = written.model_copy(update={"type": type_})
        kind = kinds.get(one.type)
        starts, ends = ({entity.id for entity in names.meaning(name, one.as_of)} for name in (one.from_, one.to))
        between = await graph.walker(scope, When(one.as_of)).between(product(starts, ends), None)
        found = [
            edge
            for edge in between
            if (one.type == edge.relationship_type or key == column_key(edge.relation or ""))
            and (edge.from_id in starts or (kind and kind.symmetric))
        ]
        unresolved = [name for name, ids in ((one.from_, starts), (one.to, ends)) if not ids]
        outcomes.append(
            EdgeOutcome(
                edge=one,
                detected_by=found[0].detected_by if found else None,
                unresolved=unresolved,
                is_known_type=bool(kind or found),
            )
        )
    return outcomes
