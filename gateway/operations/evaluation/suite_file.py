"""Reads a suite from YAML, JSON, JSON Lines or CSV. Any error rejects the file, since partial scores would mislead."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from gateway.operations.evaluation.edge_fields import edge_field_named, expected_edge, names_an_edge
from gateway.operations.evaluation.question_fields import check_spelling, field_named, question
from gateway.operations.evaluation.suite import MOST_QUESTIONS, ExpectedEdge, Question, Suite
from gateway.settings import WrongCall
from graph.model.errors import InvalidInput
from ingest.connector import Problem
from ingest.parse.dates import day_order
from ingest.parse.json_records import json_records
from ingest.parse.tables import Table, column_key, read_table
from ingest.parse.yaml_nodes import Expander, InvalidYaml, compose
from ingest.text import clean, decode

MAX_BYTES = 4 * 2**20
MAX_DEPTH = 8
FAULTS_SHOWN = 20
HEADINGS = {"name", "title", "description", "notes", "version"}  # Beside the sections, for whoever reads the file.

_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)  # Around YAML that was copied from a page or a chat.

Entry = tuple[str, Any]  # Its place in the file, and its fields.


@dataclass
class _Reading:
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


class _Fields(list[tuple[str, Any]]):
    """Named values in their order, so that a name that comes twice loses neither."""


def read_suite(path: Path) -> tuple[Suite, list[str]]:
    """The suite, and notes on what was passed over."""
    reading = _Reading()
    try:
        suite = _suite(path, reading)
    except OSError as error:
        raise WrongCall(f"Could not read the suite {path}: {error.strerror}") from error
    except InvalidInput as error:
        raise WrongCall(f"{path}: {error}") from error
    if faults := reading.faults:
        more = [f"and {len(faults) - FAULTS_SHOWN:,} more"] if len(faults) > FAULTS_SHOWN else []
        raise WrongCall("\n".join([*(f"{path}, {fault}" for fault in faults[:FAULTS_SHOWN]), *more]))
    if not (suite.questions or suite.edges):
        raise WrongCall(f"{path} has no questions or edges")
    return suite, [f"{path}: {note}" for note in dict.fromkeys(reading.notes)]


def _suite(path: Path, reading: _Reading) -> Suite:
    with path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InvalidInput(f"it is larger than {MAX_BYTES // 2**20} MiB; split it")
    if data.startswith(b"PK\x03\x04"):
        raise InvalidInput("it is a workbook or an archive; save the questions as CSV")
    text, warnings = decode(data)
    suffix = path.suffix.lower()
    table = None if suffix in (".yaml", ".yml", ".json", ".jsonl", ".ndjson") else read_table(data, _is_header)
    reading.notes += warnings
    if table:
        entries = _rows(table, reading)
    elif suffix in (".csv", ".tsv"):
        raise InvalidInput(
            "it has no header row with a column `question`, and one of `hits` or `answers`; "
            "or with `from`, `type` and `to`"
        )
    elif suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".yaml", ".yml") and text.lstrip()[:1] == "{"):
        entries = _json(path, reading)
    else:
        entries = _yaml(text)
    listed = list(entries)
    if len(listed) > MOST_QUESTIONS:
        raise InvalidInput(f"it has {len(listed):,} questions; a suite may have {MOST_QUESTIONS:,}")
    questions = _checked([one for one in listed if not _is_edge(one[1])], reading, cells=table is not None)
    return Suite(questions=questions, edges=_edges([one for one in listed if _is_edge(one[1])], reading))


def _is_edge(fields: Any) -> bool:
    names = [name for name, value in fields if value not in (None, "")] if isinstance(fields, _Fields) else []
    return names_an_edge(names) and "question" not in map(field_named, names)


def _edges(entries: list[Entry], reading: _Reading) -> list[ExpectedEdge]:
    named = [(name, value) for _, fields in entries for name, value in fields if value not in (None, "")]
    for name in dict.fromkeys(name for name, _ in named if not edge_field_named(name)):
        reading.notes.append(f"{name[:100]!r} is no field of an edge, and was passed over")
    day_first = day_order(str(value) for name, value in named if edge_field_named(name) == "asOf")
    found = []
    for place, fields in entries:
        try:
            found.append(expected_edge(fields, day_first))
        except InvalidInput as error:
            reading.faults.append(f"{place}: {error}")
    return list(dict.fromkeys(found))


def _checked(entries: list[Entry], reading: _Reading, cells: bool) -> list[Question]:
    named = [pair for _, fields in entries if isinstance(fields, _Fields) for pair in fields]
    for name in dict.fromkeys(name for name, value in named if value not in (None, "") and not field_named(name)):
        check_spelling(name)
        reading.notes.append(f"{name[:100]!r} is no field of a question, and was passed over")
    day_first = day_order(str(value) for name, value in named if field_named(name) == "asOf")
    found: dict[str, tuple[str, Question]] = {}
    for place, fields in entries:
        try:
            if not isinstance(fields, _Fields):
                raise InvalidInput("a question is a set of fields, such as `question` and `hits`")
            one = question(fields, cells=cells, day_first=day_first)
            earlier, other = found.setdefault(one.key, (place, one))
            if other != one:
                raise InvalidInput(f"{one.key[:100]!r} is also at {earlier}; join the two, or give each its own id")
            if other is not one:
                reading.notes.append(f"{place} repeats {earlier}, and is asked once")
        except InvalidInput as error:
            reading.faults.append(f"{place}: {error}")
    return [one for _, one in found.values()]


def _is_header(keys: Set[str]) -> bool:
    fields = set(map(field_named, keys))
    is_of_edges = {"from", "type", "to"} <= set(map(edge_field_named, keys))
    return is_of_edges or ("question" in fields and bool(fields & {"hits", "answers", "noAnswer"}))


def _rows(table: Table, reading: _Reading) -> Iterator[Entry]:
    for row in table.rows():
        if row.surplus:
            reading.faults.append(
                f"line {row.line}: it has more cells than the header; quote a cell that holds {table.delimiter!r}"
            )
        elif not (row.cells[0].startswith("# ") and not "".join(row.cells[1:]).strip()):
            yield f"line {row.line}", _Fields(zip(table.header, row.cells, strict=True))


def _json(path: Path, reading: _Reading) -> Iterator[Entry]:
    for record in json_records(path):
        if isinstance(record, Problem):
            if record.skipped:
                reading.faults.append(record.message)
            continue
        place, value = record
        if isinstance(value, dict) and _has_sections(list(value)) and _sections_are_lists(value):
            for name in filter(_is_section, value):
                item = column_key(name).removesuffix("s")
                yield from ((f"{item} {number}", _fields(one)) for number, one in enumerate(value[name], 1))
        else:
            yield place, _fields(value)


def _fields(value: Any) -> Any:
    return _Fields(value.items()) if isinstance(value, dict) else value


def _sections_are_lists(value: dict[str, Any]) -> bool:
    return all(isinstance(one, list) for name, one in value.items() if _is_section(name))


def _is_section(name: str) -> bool:
    return column_key(name) in ("questions", "edges")


def _has_sections(names: list[str]) -> bool:
    """Whether these are the names of a whole suite, rather than of one question."""
    if not any(map(_is_section, names)) or any(field_named(name) in ("hits", "answers") for name in names):
        return False
    for name in names:
        if not _is_section(name) and column_key(name) not in HEADINGS:
            raise InvalidInput(f"there is no section {name[:100]!r}; a suite has `questions` and `edges`")
    return True


def _yaml(text: str) -> Iterator[Entry]:
    try:
        roots = compose(_FENCE.sub("", text).replace("\xa0", " "))
    except InvalidYaml as error:
        raise InvalidInput(f"it is {error}") from error
    expander = Expander(lambda node: clean(node.value), _Fields, MAX_DEPTH, budget=MAX_BYTES, node_cost=8)
    for root in roots:
        parts = [root]
        if isinstance(root, yaml.MappingNode) and _has_sections([str(expander.value(name)) for name, _ in root.value]):
            parts = [section for name, section in root.value if _is_section(str(name.value))]
        for part in parts:
            for node in part.value if isinstance(part, yaml.SequenceNode) else [part]:
                if (fields := expander.value(node)) is not None:
                    yield f"line {node.start_mark.line + 1}", fields
