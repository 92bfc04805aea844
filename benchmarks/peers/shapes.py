"""The four queries, each as Throughline, @neo4j/graphql and plain Cypher would be asked it."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class Hop(NamedTuple):
    type: str
    direction: str
    first: int


@dataclass(frozen=True)
class Shape:
    """Three properties of each entity and of each edge. Each page has the edges that began last."""

    name: str
    start: str  # The type of the entity that it starts from.
    hops: tuple[Hop, ...] = ()

    @property
    def ours(self) -> str:
        inner = ""
        for type_, direction, first in reversed(self.hops):
            far = f"node: {'to' if direction == 'OUT' else 'from'} {{ id type name {inner} }}"
            arguments = f'types: ["{type_}"], direction: {direction}, first: {first}'
            inner = f"page: relationships({arguments}) {{ edges: nodes {{ type confidence detectedBy {far} }} }}"
        return f"query($id: ID!) {{ entity(id: $id) {{ id type name {inner} }} }}"

    @property
    def theirs(self) -> str:
        inner = ""
        for type_, direction, first in reversed(self.hops):
            edges = f"edges {{ properties {{ type confidence detectedBy }} node {{ id type name {inner} }} }}"
            order = "sort: [{edge: {recency: ASC}}, {edge: {id: ASC}}]"
            inner = f"page: {direction.lower()}{type_}Connection(first: {first}, {order}) {{ {edges} }}"
        return f"query($id: ID!) {{ entities(where: {{id: {{eq: $id}}}}) {{ id type name {inner} }} }}"

    @property
    def cypher(self) -> str:
        def entity(depth: int) -> str:
            if depth == len(self.hops):
                return f"n{depth} {{.id, .type, .name}}"
            (type_, direction, first), r, far = self.hops[depth], f"r{depth}", f"n{depth + 1}"
            edge = f"-[{r}:{type_}]->" if direction == "OUT" else f"<-[{r}:{type_}]-"
            own = f"type: {r}.relationship_type, confidence: {r}.confidence, detectedBy: {r}.detected_by"
            page = f"MATCH (n{depth}){edge}({far}) WITH {r}, {far} ORDER BY {r}.recency, {r}.id LIMIT {first}"
            edges = f"COLLECT {{ {page} RETURN {{{own}, node: {entity(depth + 1)}}} }}"
            return f"n{depth} {{.id, .type, .name, page: {{edges: {edges}}}}}"

        return f"MATCH (n0:Entity {{id: $id}}) RETURN {entity(0)}"


SHAPES = (
    Shape("look-up", "component"),
    Shape("two hops", "component", (Hop("TOUCHES_COMPONENT", "IN", 5), Hop("AUTHORED_BY", "OUT", 1))),
    Shape("50 wide, two hops", "team", (Hop("OWNED_BY", "IN", 50), Hop("DEPENDS_ON", "OUT", 1))),
    Shape("three hops", "team", (Hop("OWNED_BY", "IN", 15), Hop("DEPENDS_ON", "OUT", 3), Hop("DEPENDS_ON", "OUT", 2))),
)


def common_form(body: Any) -> list[Any]:
    """An answer from any of the three, without what only their spellings differ in."""

    def entity(one: Any) -> list[Any]:
        return [one["id"], one["type"], one["name"], [edge(each) for each in one.get("page", {}).get("edges", ())]]

    def edge(one: Any) -> list[Any]:
        own = one.get("properties", one)
        return [own["type"], own["confidence"], own["detectedBy"].lower(), entity(one["node"])]

    return entity(body["entity"] if "entity" in body else body["entities"][0])
