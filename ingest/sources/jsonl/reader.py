"""Reads a JSON Lines file in passes, so that lines may come in any order: a survey, then documents and links."""

import re
from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator
from typing import Any, NamedTuple

from graph.beliefs.wording import copied_belief
from graph.model.drafts import Batch, DocumentDraft, EntityDraft, Key
from graph.model.errors import InvalidInput
from graph.model.ids import digest
from graph.model.ontology import load_ontology
from ingest.connector import Context, Expected, FileFormat, Item, Listed, Problem, SourceFile
from ingest.parse.json_records import first_keys, json_records
from ingest.sources.jsonl import drafts
from ingest.sources.jsonl.ends import Ends
from ingest.sources.jsonl.fields import field_key
from ingest.sources.jsonl.lines import KINDS, BeliefLine, DocumentLine, RelationshipLine, read_line

SHOWN_FIELDS = 10

_KIND = re.compile(rb'"(?:kind|type)"\s*:\s*"(\w+)"', re.IGNORECASE)
_OTHERS = frozenset({"apiversion", "nodeid", "htmlurl", "ts", "$schema", "dependencies"})


def _sniff(name: str, head: bytes) -> bool:
    keys = {field_key(key) for key in first_keys(head, 1)}
    if not keys or (keys & _OTHERS and "sourceid" not in keys):
        return False
    is_lines = name.lower().endswith((".jsonl", ".ndjson"))
    kinds = {kind.decode().lower() for kind in _KIND.findall(head.replace(b"\0", b""))}
    if keys & {"kind", "type"} and (kinds & (KINDS.keys() - {"edge", "link"}) or {"from", "to"} <= keys):
        return True
    if keys & {"text", "body", "content"}:
        return bool(keys & {"title", "sourceid", "stance"}) or (is_lines and ("text" in keys or "id" in keys))
    has_type = bool(keys & {"kind", "type"}) and (is_lines or bool(kinds & load_ontology().entity_types.keys()))
    return has_type and bool(keys & {"name", "title"})


def _read(file: SourceFile, context: Context) -> Generator[Item]:
    yield from _Reader(file, context).items()


JSON_LINES = FileFormat(
    "JSON Lines", drafts.SOURCE, "JSON Lines of documents, entities and relationships", _sniff, _read
)


class _State(NamedTuple):
    """What one line says about a key or a link."""

    number: int  # Among the file's records.
    place: str
    id: str
    content: str  # A digest.


class _Reader:
    def __init__(self, file: SourceFile, context: Context) -> None:
        self._file, self._origin, self._context = file, file.origin, context
        self._ends = Ends()
        self._states: dict[Key, dict[int | None, _State]] = defaultdict(dict)  # By `updatedAt`.
        self._entities: dict[Key, EntityDraft] = {}
        self._links: dict[str, _State] = {}
        self._beliefs: dict[str, tuple[str, BeliefLine]] = {}
        self._said: set[str] = set()
        self._namesakes: Counter[object] = Counter()
        self._unknown: Counter[str] = Counter()
        self._complete = True

    def items(self) -> Iterator[Item]:
        yield from self._survey()
        self._said.clear()
        self._namesakes.clear()
        if self._unknown:
            names = ", ".join(name[:60] for name, _ in self._unknown.most_common(SHOWN_FIELDS))
            yield Problem(f"fields that the format lacks were kept as metadata: {names}")
        yield Expected(len(self._states) + len(self._beliefs) + len(self._links))
        yield from self._leave_to_other_files()
        yield Batch(list(self._stating()), list(self._entities.values()), origin=self._origin)
        yield from self._documents()
        yield from self._assertions()
        if self._complete:
            yield Listed(self._origin, None, None, frozenset(self._links))
        else:
            yield Problem("some lines could not be read, so this import removes nothing")

    def _survey(self) -> Iterator[Problem]:
        for number, record in enumerate(json_records(self._file.path)):
            if self._context.stopped.is_set():
                raise InvalidInput("the import was stopped")
            if isinstance(record, Problem):
                self._complete &= not record.skipped
                yield record
                continue
            place, value = record
            try:
                line = read_line(value)
            except InvalidInput as error:
                self._complete = False
                yield Problem(f"{place}: {error}", skipped=1)
                continue
            content = digest(value)
            if content not in self._said:  # A line that is repeated word for word counts once.
                self._said.add(content)
                self._unknown.update((line.model_extra or {}).keys())
                if isinstance(line, RelationshipLine):
                    yield from () if line.in_documents else self._note_link(line, _State(number, place, "", content))
                elif isinstance(line, BeliefLine):
                    yield from self._note_belief(line, place)
                else:
                    yield from self._note(line, _State(number, place, drafts.id_of(line), content))

    def _apart(self, id_: str, kind: object) -> str:
        """Lines with no id of their own that would get the same one are numbered."""
        self._namesakes[kind, id_] += 1
        return id_ if self._namesakes[kind, id_] == 1 else f"{id_} ({self._namesakes[kind, id_]})"

    def _note_link(self, line: RelationshipLine, state: _State) -> Iterator[Problem]:
        id_ = line.source_id or self._apart(drafts.link_id(line), None)
        if id_ in self._links:
            yield _replaced(self._links[id_].place, state.place, id_)
        self._links[id_] = state._replace(id=id_)

    def _note_belief(self, line: BeliefLine, place: str) -> Iterator[Problem]:
        id_ = line.source_id or drafts.belief_key(line).source_id
        if id_ in self._beliefs:
            yield _replaced(self._beliefs[id_][0], place, id_)
        self._beliefs[id_] = place, line

    def _stating(self) -> Iterator[DocumentDraft]:
        """A belief's id names it only in this file: as an alias it would join the belief to its next wording."""
        for id_, (_, line) in self._beliefs.items():
            self._ends.add(drafts.belief_key(line), id_, line.text)
            if line.status:
                draft = copied_belief(
                    line.type, line.text, line.status, line.confidence, self._origin, line.since, line.topic
                )
                self._entities[draft.key] = draft
            else:
                yield drafts.belief_document(line, id_, self._origin)

    def _note(self, line: drafts.Keyed, state: _State) -> Iterator[Problem]:
        if isinstance(line, DocumentLine) and not line.source_id:
            state = state._replace(id=self._apart(state.id, (line.type, line.source)))
        key = drafts.key_of(line, state.id, self._origin)
        at = line.updated_at if isinstance(line, DocumentLine) else None
        if earlier := self._states[key].get(at):
            yield _replaced(earlier.place, state.place, state.id)
        self._states[key][at] = state
        self._ends.add(key, state.id, drafts.name_of(line))
        self._entities.pop(key, None)
        if isinstance(line, DocumentLine):
            self._ends.documents.add(key)
        else:
            self._entities[key] = drafts.entity_draft(line, key, state.id)

    def _leave_to_other_files(self) -> Iterator[Problem]:
        """Two files that said different things of one key, with no dates, would replace each other at every import."""
        for key, states in list(self._states.items()):
            if state := states.get(None):
                here = f"{self._file.name}, {state.place}"
                place, content = self._context.met.setdefault(key, (here, state.content))
                if (place, content) != (here, state.content):
                    del self._states[key]
                    self._entities.pop(key, None)
                    if content != state.content:
                        yield Problem(f"{state.place}: {state.id[:100]!r} was already read from {place}", skipped=1)

    def _documents(self) -> Iterator[Item]:
        wanted = {
            state: (key, at == (None if None in states else max(filter(None, states), default=0)))
            for key, states in self._states.items()
            if key not in self._entities
            for at, state in states.items()
        }
        for state, value in self._again(wanted):
            key, latest = wanted[state]
            try:
                if isinstance(line := read_line(value), DocumentLine):
                    draft = drafts.document_draft(line, key, state.id, self._origin, self._ends, latest)
                    yield Batch([draft], origin=self._origin)
            except InvalidInput as error:
                yield Problem(f"{state.place}: {error}", skipped=1, spares=key)

    def _assertions(self) -> Iterator[Item]:
        for state, value in self._again(self._links.values()):
            try:
                if isinstance(line := read_line(value), RelationshipLine):
                    yield Batch(assertions=[drafts.assertion(line, state.id, self._ends)], origin=self._origin)
            except InvalidInput as error:
                yield Problem(f"{state.place}: {error}", skipped=1)

    def _again(self, states: Iterable[_State]) -> Iterator[tuple[_State, Any]]:
        """Reads these records again, in the file's order, since a large file does not fit in memory."""
        wanted = {state.number: state for state in states}
        for number, record in enumerate(json_records(self._file.path) if wanted else ()):
            if state := wanted.pop(number, None):
                if isinstance(record, Problem) or digest(record[1]) != state.content:
                    break
                yield state, record[1]
        else:
            if not wanted:
                return
        raise InvalidInput("it changed while it was read; import it again")


def _replaced(earlier: str, later: str, id_: str) -> Problem:
    return Problem(f"{earlier}: {later} has the same id, {id_[:100]!r}, and replaces it", skipped=1)
