"""Limits on the size and shape of an operation. Each is checked before the slower step that it protects."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any, NamedTuple, Self

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLNonNull,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    type_from_ast,
)

from gateway.graphql.schema.validation import MOST_ITEMS
from gateway.settings import Settings
from graph.model.errors import PastLimit

LONGEST_CACHED = 20_000  # Characters. Longer operations carry their data inline, and rarely repeat.
DEEPEST_INPUT = 64  # An input type may hold itself, as `EntityWhere` does, and coercion is recursive.
CHARACTERS_A_FIELD = 256  # Long values count as several fields, or aliases of one text could fill the memory.

# A string or a comment is one token. An unclosed string runs on, so that no text is read twice.
TOKEN = re.compile(
    r'"""(?:[^"\\]++|\\"""|\\|"(?!""))*+(?:""")?|"(?:[^"\\\n\r]++|\\.)*+"?|#[^\n\r]*+'
    r"|[A-Za-z_][A-Za-z0-9_]*+|[0-9-][0-9A-Za-z.+-]*+|\.\.\.|[^\s,]"
)


@dataclass(frozen=True, slots=True)
class Limits:
    """The settings that decide whether an operation's text is accepted."""

    max_operation_characters: int
    max_tokens: int
    max_depth: int
    max_fields: int
    max_aliases: int
    max_representations: int

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(*(getattr(settings, field.name) for field in fields(cls)))


class _Shape(NamedTuple):
    depth: int = 0
    fields: int = 0
    aliases: int = 0


def check_text(query: str, limits: Limits) -> None:
    """A quick check before parsing, which can take seconds on an oversized text."""
    if len(query) > limits.max_operation_characters:
        most = limits.max_operation_characters
        raise PastLimit("characters", f"the operation has more than {most:,} characters; send its data as variables")
    if len(query) <= min(limits.max_tokens, limits.max_fields):
        return
    tokens = [found[0][0] for found in islice(TOKEN.finditer(query), limits.max_tokens + 1)]
    if len(tokens) > limits.max_tokens:
        raise PastLimit("tokens", f"the operation has more than {limits.max_tokens:,} tokens; send less at a time")
    parentheses = names = aliases = 0
    for token in tokens:
        parentheses += (token == "(") - (token == ")")
        if not parentheses:
            names, aliases = names + token.isidentifier(), aliases + (token == ":")
    _check_aliases(aliases, limits)
    if names > 4 * limits.max_fields:  # A field may come with an alias, a directive or a fragment's heading.
        raise PastLimit("fields", f"the operation selects more than {limits.max_fields:,} fields")
    _check_list("a list", _longest_list(tokens), limits.max_representations)


def _longest_list(tokens: list[str]) -> int:
    longest = 0
    opened: list[list[Any]] = [["{", 0]]  # Each bracket that is open, and the values in it so far.
    for token in tokens:
        if token in "]}" and len(opened) > 1:
            bracket, items = opened.pop()
            longest = max(longest, items) if bracket == "[" else longest
        elif token not in "$#":
            opened[-1][1] += 1
            if token in "[{":
                opened.append([token, 0])
    return longest


def _check_list(name: str, items: int, max_representations: int) -> None:
    if items > (most := max(MOST_ITEMS, max_representations)):
        raise PastLimit("items", f"{name} has {items:,} items; send up to {most:,} at a time")


def check_shape(document: DocumentNode, limits: Limits) -> None:
    fragments = {one.name.value: one for one in document.definitions if isinstance(one, FragmentDefinitionNode)}
    measured: dict[str, _Shape] = {}

    def fragment(name: str) -> _Shape:
        if name not in measured and name in fragments:
            measured[name] = _Shape()  # A cycle counts for nothing here; validation names it.
            measured[name] = measure(fragments[name].selection_set)
        return measured.get(name, _Shape())

    def measure(selections: SelectionSetNode | None) -> _Shape:
        depth = fields = aliases = 0
        for one in selections.selections if selections else ():
            if isinstance(one, FragmentSpreadNode):
                inner = fragment(one.name.value)
            else:
                assert isinstance(one, FieldNode | InlineFragmentNode)
                inner = measure(one.selection_set)
            depth = max(depth, inner.depth + isinstance(one, FieldNode))
            fields += inner.fields + 1
            aliases += inner.aliases + (isinstance(one, FieldNode) and one.alias is not None)
        return _Shape(depth, fields, aliases)

    shapes = [measure(one.selection_set) for one in document.definitions if isinstance(one, OperationDefinitionNode)]
    shapes += [fragment(name) for name in fragments if name not in measured]
    if (depth := max((shape.depth for shape in shapes), default=0)) > limits.max_depth:
        raise PastLimit("depth", f"the operation is {depth} fields deep; the limit is {limits.max_depth}")
    _check_aliases(sum(shape.aliases for shape in shapes), limits)
    if sum(shape.fields for shape in shapes) > limits.max_fields:
        raise PastLimit("fields", f"the operation selects more than {limits.max_fields:,} fields")


def _check_aliases(aliases: int, limits: Limits) -> None:
    if aliases > limits.max_aliases:
        raise PastLimit("aliases", f"the operation has more than {limits.max_aliases:,} aliases")


def count_values(
    schema: GraphQLSchema, operation: OperationDefinitionNode, variables: Mapping[str, Any], settings: Settings
) -> int:
    """How many values the variables hold, if they are not too many to coerce. A JSON scalar is one."""
    waiting: list[tuple[str, Any, Any]] = [
        (name, variables[name], type_from_ast(schema, one.type))
        for one in operation.variable_definitions or ()
        if (name := one.variable.name.value) in variables
    ]
    count = 0
    while waiting:
        name, value, type_ = waiting.pop()
        type_ = type_.of_type if isinstance(type_, GraphQLNonNull) else type_
        if isinstance(type_, GraphQLList):
            items = value if isinstance(value, list | tuple) else [value]
            _check_list(name, len(items), settings.max_representations)
            count += len(items)
            waiting += [(name, item, type_.of_type) for item in items if isinstance(item, dict)]
        elif isinstance(type_, GraphQLInputObjectType) and isinstance(value, dict):
            if name.count(".") > DEEPEST_INPUT:
                raise PastLimit("depth", f"${name.partition('.')[0]} is nested more than {DEEPEST_INPUT} deep")
            count += len(value)
            nested = (key for key in type_.fields if isinstance(value.get(key), dict | list | tuple))
            waiting += [(f"{name}.{key}", value[key], type_.fields[key].type) for key in nested]
        if count > settings.max_tokens:
            most = settings.max_tokens
            raise PastLimit("tokens", f"the variables hold more than {most:,} values; send less at a time")
    return count
