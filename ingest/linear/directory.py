"""Which key each of Linear's things has, whichever of its names a record gives.

An export may have no UUID, a comment may have nothing else, and a move or a renaming changes the name. So a key is
made of the name under which a thing was first seen, and a note leads to it from each name and from its UUID.
"""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from graph.aliases import alias_key
from graph.drafts import Key
from graph.ids import digest
from ingest.connector import Context
from ingest.payloads import Json, Part, Payload

SOURCE = "linear"
_HELD = "held:"

# The notes of each running import. Its files are read before what they yield is stored, so they share these.
_NOTES: WeakKeyDictionary[threading.Event, dict[Key, dict[str, Json]]] = WeakKeyDictionary()


class Found(NamedTuple):
    key: Key
    superseded: list[Key]  # Other keys that it turns out to have been imported under.


def _short(type_: str, name: str) -> str:
    """A note outlasts an erasure, so it holds no title."""
    return name.upper() if type_ == "ticket" else digest(alias_key(name))[:16]


class Directory:
    def __init__(self, context: Context, origin: str) -> None:
        self._recall, self._origin = context.recall, origin
        self._notes = _NOTES.setdefault(context.stopped, {})
        self._unsaved: dict[Key, list[Part]] = {}

    def key(self, type_: str, slug: str) -> Key:
        return Key(type_, SOURCE, f"{self._origin}:{slug}")

    def by_id(self, type_: str, id_: str) -> Key | None:
        entry = self._read(type_, id_).get("key")
        return self.key(type_, entry["slug"]) if entry else None

    def find(self, type_: str, id_: str | None, name: str, former: Sequence[str] = ()) -> Found:
        """The key of the thing with this name, and this UUID if the record gives one."""
        names = [_short(type_, one) for one in (*former, name)]
        entries = {one: self._read(type_, one).get("key") for one in names}
        own = {one: entry for one, entry in entries.items() if entry and (not id_ or entry["id"] in (None, id_))}
        slugs = [entry["slug"] for entry in own.values()]
        if id_ and (known := self._read(type_, id_).get("key")):
            slugs.insert(0, known["slug"])
        # A name that is another's, as when two projects share one, needs the UUID beside it.
        slug = slugs[0] if slugs else f"{names[-1]}~{id_}" if entries[names[-1]] else names[-1]
        for one, entry in entries.items():
            if entry is None or (id_ and one in own):
                self._write(type_, one, "key", {"slug": slug, "id": id_})
        if id_:
            self._write(type_, id_, "key", {"slug": slug, "id": id_})
        return Found(self.key(type_, slug), [self.key(type_, one) for one in sorted({*slugs} - {slug})])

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

    def team(self, name: str) -> Json | None:
        """The `key` and `groups` of the team with this UUID or key, once the API has told of it."""
        return self._read("team", name.upper()).get("team")

    def note_team(self, id_: str, key: str, groups: list[str]) -> None:
        for name in (id_, key):
            self._write("team", name.upper(), "team", {"key": key, "groups": groups})

    def access(self, key: Key) -> Json | None:
        """The `groups` that a thing was limited to `at` some time. None if it never was."""
        return self._read(key.type, self._slug(key)).get("access")

    def note_access(self, key: Key, groups: list[str], at: int) -> None:
        self._write(key.type, self._slug(key), "access", {"groups": groups, "at": at})

    def news(self) -> Iterator[Payload]:
        """The notes that have changed since the last call."""
        unsaved, self._unsaved = self._unsaved, {}
        return (Payload(key, self._origin, parts) for key, parts in unsaved.items())

    def _slug(self, key: Key) -> str:
        return key.source_id.removeprefix(f"{self._origin}:")

    def _read(self, type_: str, name: str) -> dict[str, Json]:
        key = self.key(type_, f"note:{name}")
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
        self._unsaved.setdefault(self.key(type_, f"note:{name}"), []).append(Part(part, body))
