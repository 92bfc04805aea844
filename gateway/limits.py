"""Limits on the shape of an operation, checked before it is validated."""

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
)

from graph.errors import LimitExceeded

MOST_TOKENS = 200_000  # Room for 1,000 items written inline.
MOST_FIELDS = 5000  # With fragments spread out. Validation takes time in the square of this.


def check_shape(document: DocumentNode, max_depth: int) -> None:
    fragments = {one.name.value: one for one in document.definitions if isinstance(one, FragmentDefinitionNode)}
    measured: dict[str, tuple[int, int]] = {}

    def fragment(name: str) -> tuple[int, int]:
        if name not in measured and name in fragments:
            measured[name] = (0, 0)  # A cycle counts for nothing here; validation names it.
            measured[name] = measure(fragments[name].selection_set)
        return measured.get(name, (0, 0))

    def measure(selections: SelectionSetNode | None) -> tuple[int, int]:
        """The depth, and the number of fields."""
        depth = fields = 0
        for one in selections.selections if selections else ():
            if isinstance(one, FragmentSpreadNode):
                deep, many = fragment(one.name.value)
            else:
                assert isinstance(one, FieldNode | InlineFragmentNode)
                deep, many = measure(one.selection_set)
                if isinstance(one, FieldNode):
                    deep, many = deep + 1, many + 1
            depth, fields = max(depth, deep), fields + many
        return depth, fields

    shapes = [measure(one.selection_set) for one in document.definitions if isinstance(one, OperationDefinitionNode)]
    shapes += [fragment(name) for name in fragments.keys() - measured.keys() if name not in measured]
    if (depth := max((depth for depth, _ in shapes), default=0)) > max_depth:
        raise LimitExceeded(f"the operation is {depth} fields deep; the limit is {max_depth}")
    if (fields := sum(fields for _, fields in shapes)) > MOST_FIELDS:
        raise LimitExceeded(f"the operation selects {fields:,} fields; the limit is {MOST_FIELDS:,}")
