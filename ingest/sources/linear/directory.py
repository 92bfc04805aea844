"""Maps the names and UUIDs of Linear's issues, projects and goals to their keys.

An export may have no UUID, a comment may have only the UUID, and a move or a rename changes the name. So a key is made
from the first name that was seen, and a note maps each later name, and the UUID, to that key.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from weakref import WeakKeyDictionary

from graph.model.aliases import alias_key
from graph.model.drafts import Key
from graph.model.ids import digest
from ingest.connector import Context
from ingest.payloads import Json, Part, Payload

SOURCE = "linear"
HOME = "home"
_HELD = "held:"

# The notes of each running import. Its files are read before what they yield is stored, so they share these.
_NOTES: WeakKeyDictionary[threading.Event, dict[Key, dict[str, Json]]] = WeakKeyDictionary()


def note_key(origin: str, type_: str, name: str) -> Key:
    return Key(type_, SOURCE, f"{origin}:note:{name}")


def _short(type_: str, name: str) -> str:
    """Notes survive an erasure, so a title is stored only as a digest."""
    return name.upper() if type_ == "ticket" else digest(alias_key(name))[:16]


class Directory:
    def __init__(self, context: Context, origin: str) -> None:
        self._recall, self.origin = context.recall, origin
        self._notes = _NOTES.setdefault(context.stopped, {})
        self._unsaved: dict[Key, list[Part]] = {}

    def key(self, type_: str, slug: str) -> Key:
        return Key(type_, SOURCE, f"{self.origin}:{slug}")

    def by_id(self, type_: str, id_: str) -> Key | None:
        entry = self._read(type_, id_).get("key")
        return self.key(type_, entry["slug"]) if entry else None

    def by_identifier(self, identifier: str) -> tuple[Key | None, str | None]:
        """The key and the UUID of the ticket that was first seen with this identifier."""
        entry = self._read("ticket", _short("ticket", identifier)).get("key")
        return (self.key("ticket", entry["slug"]), entry["id"]) if entry else (None, None)

    def find(self, type_: str, id_: str | None, name: str, former: Sequence[str] = ()) -> tuple[Key, list[Key]]:
        """The key of the thing with this name and UUID, and any other keys that it was imported under."""
        names = [_short(type_, one) for one in (*former, name)]
        entries = {one: self._read(type_, one).get("key") for one in names}
        own = {one: entry for one, entry in entries.items() if entry and (not id_ or entry["id"] in (None, id_))}
        slugs = [entry["slug"] for entry in own.values()]
        if id_ and (known := self._read(type_, id_).get("key")):
            slugs.insert(0, known["slug"])
        # If the name is taken, as when two projects share one, the UUID is appended.
        slug = slugs[0] if slugs else f"{names[-1]}~{id_}" if entries[names[-1]] else names[-1]
        for one, entry in entries.items():
            if entry is None or (id_ and one in own):
                self._write(type_, one, "key", {"slug": slug, "id": id_})
        if id_:
            self._write(type_, id_, "key", {"slug": slug, "id": id_})
        return self.key(type_, slug), [self.key(type_, one) for one in sorted({*slugs} - {slug})]

    def hold(self, issue_id: str, part: Part) -> None:
        """Keeps a part, or its deletion, until the issue with this UUID is known."""
        earlier = self._read("ticket", issue_id).get(_HELD + part.name)
        if earlier is None or earlier["at"] <= part.at:
            self._write("ticket", issue_id, _HELD + part.name, {"body": part.body, "at": part.at})

    def release(self, issue_id: str) -> list[Part]:
        held = {name: one for name, one in self._read("ticket", issue_id).items() if name.startswith(_HELD)}
        for name in held:
            self._write("ticket", issue_id, name, None)
        return [Part(name.removeprefix(_HELD), one["body"], one["at"]) for name, one in held.items()]

    def home(self, key: Key) -> Json | None:
        """The `teams` that a thing belongs to, and `at` what time that was last seen."""
        return self._read(key.type, self._slug(key)).get(HOME)

    def note_home(self, key: Key, teams: Sequence[str], at: int) -> None:
        self._write(key.type, self._slug(key), HOME, {"teams": sorted(teams), "at": at})

    def note(self, name: str) -> Mapping[str, Json]:
        """The parts of a note on the whole workspace."""
        return self._read("team", name)

    def save(self, name: str, part: str, body: Json) -> None:
        self._write("team", name, part, body)

    def flush(self) -> Iterator[Payload]:
        """The notes that have changed since the last call."""
        unsaved, self._unsaved = self._unsaved, {}
        return (Payload(key, self.origin, parts) for key, parts in unsaved.items())

    def _slug(self, key: Key) -> str:
        return key.source_id.removeprefix(f"{self.origin}:")

    def _read(self, type_: str, name: str) -> dict[str, Json]:
        key = note_key(self.origin, type_, name)
        if key not in self._notes:
            self._notes[key] = dict(self._recall(key))
        return self._notes[key]

    def _write(self, type_: str, name: str, part: str, body: Json | None) -> None:
        note = self._read(type_, name)
        if note.get(part) == body:
            return
        if body is None:
            del note[part]
        else:
            note[part] = body
        self._unsaved.setdefault(note_key(self.origin, type_, name), []).append(Part(part, body))
