"""The documents of a YAML file, with the place of every value. Aliases are followed but never expanded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import yaml

from graph.model.errors import InvalidInput
from ingest.parse.markdown import Span
from ingest.parse.yaml_nodes import MAX_DEPTH, InvalidYaml, TooDeep, compose
from ingest.text import MAX_FILE_BYTES, clean

MAX_VALUES = 10_000  # Of one list.
MAX_WORD = 4000

_MARKER = re.compile(r"^(?:---|\.\.\.)(?=\s|\Z)|^%(?:YAML|TAG) .*", re.MULTILINE)
_PREAMBLE = re.compile(r"(?:[ \t\ufeff]*(?:#.*)?(?:\n|\Z))*+\ufeff?")
_QUOTED = 500  # Code points on either side of a value.


@dataclass(frozen=True)
class Value:
    """A value that is absent, or of another shape than is asked for, reads as empty."""

    node: yaml.Node | None
    text: str  # Of its whole document.

    @cached_property
    def fields(self) -> dict[str, "Value"]:
        found: dict[str, Value] = {}
        waiting, seen = [self.node], set()
        while waiting:
            node = waiting.pop()
            if id(node) in seen:
                continue
            seen.add(id(node))
            if isinstance(node, yaml.SequenceNode) and node is not self.node:
                waiting += reversed(node.value)
            elif isinstance(node, yaml.MappingNode):
                for name, child in reversed(node.value):
                    if name.tag.endswith(":merge"):
                        waiting.append(child)
                    elif isinstance(name, yaml.ScalarNode):
                        found.setdefault(clean(name.value[:MAX_WORD]), Value(child, self.text))
        return found

    def __getitem__(self, name: str) -> "Value":
        found = self.fields.get(name) or next(
            (one for key, one in self.fields.items() if key.lower() == name.lower()), None
        )
        return found or Value(None, self.text)

    @property
    def word(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode) or self.node.tag.endswith(":null"):
            return ""
        return clean(self.node.value[:MAX_WORD].strip())

    def each(self) -> list["Value"]:
        """A list's values. A single value is a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [self] if self.word or isinstance(self.node, yaml.MappingNode) else []
        if len(self.node.value) > MAX_VALUES:
            raise InvalidInput(f"a list has more than {MAX_VALUES:,} values")
        return [Value(node, self.text) for node in self.node.value]

    @property
    def span(self) -> Span:
        """The lines that hold it, without their indentation."""
        assert self.node is not None
        text, start, end = self.text, self.node.start_mark.index, self.node.end_mark.index
        before, after = text[max(start - _QUOTED, 0) : start].rpartition("\n")[2], text[end : end + _QUOTED]
        after = "" if text[end - 1] == "\n" else after.partition("\n")[0]
        return start - len(before.lstrip()), end + len(after.rstrip())


def split_documents(text: str) -> Iterator[tuple[int, str]]:
    """Each document with its first line's number. They are parsed one by one, so that a fault spoils no other."""
    line, counted, start = 1, 0, 0
    for end, next_start in [*(marker.span() for marker in _MARKER.finditer(text)), (len(text), 0)]:
        start = _PREAMBLE.match(text, start, end).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        if body := text[start:end].rstrip():
            yield line, body
        start = next_start


def parse(text: str, first_line: int) -> Value:
    """Raises InvalidInput, with the place in the file. No tag is run."""
    if len(text) > MAX_FILE_BYTES:
        raise InvalidInput(f"line {first_line}: the entity is longer than {MAX_FILE_BYTES:,} characters")
    try:
        return Value(next(iter(compose(text, first_line)), None), text)
    except TooDeep as error:
        raise InvalidInput(f"line {first_line}: the entity is nested more than {MAX_DEPTH} deep") from error
    except InvalidYaml as error:
        place = f"line {error.line}, column {error.column}" if error.line else f"line {first_line}"
        raise InvalidInput(f"{place}: it is not valid YAML ({error.cause})") from error
