"""Who may read a repository. GitHub's records of one may arrive in any order, so a note keeps the latest."""

from collections.abc import Iterator
from typing import Literal

from graph.model import times
from graph.model.drafts import EVERYONE, Key
from ingest.connector import Access, Context, Item, Problem
from ingest.payloads import Json, Part, Payload
from ingest.sources.github.places import SOURCE
from ingest.sources.github.records import (
    Repository,
)

VISIBILITY = "visibility"

# How a record came: from the API just now, with the event that changed its visibility, or in any other event or file.
Via = Literal["api", "change", "mention"]


def is_private(repository: Repository) -> bool | None:
    """An internal repository counts as private. None if the record does not say."""
    visibility = repository.visibility.lower()
    said = [value for name in ("private", "is_private") if (value := repository.raw.get(name)) is not None]
    answers = [str(one).lower() not in ("false", "0") for one in said] + [visibility != "public"] * bool(visibility)
    return any(answers) if answers else None


def repository_group(remote: str) -> str:
    return f"github:{remote.removeprefix('github.com/')}"


def repository_note(remote: str) -> Key:
    """The key of the stored note on the repository with this name: its id, and whether it is private."""
    return Key("repository-name", SOURCE, remote)


class Visibility:
    """Serves one reading. `audience` is a followed source's setting: who reads private repositories."""

    def __init__(self, context: Context, followed: bool = False, audience: tuple[str, ...] | None = None) -> None:
        self._context, self._followed, self._audience = context, followed, audience
        self._started = times.now()
        self._notes: dict[str, Json] = {}
        self._announced: dict[str, tuple[str, ...]] = {}

    def known(self, remote: str) -> Json:
        if remote not in self._notes:
            self._notes[remote] = self._context.recall(repository_note(remote)).get(VISIBILITY, {})
        return self._notes[remote]

    def items(self, remote: str, record: Repository, via: Via, former: str | None = None) -> Iterator[Item]:
        """What a record says of who may read the repository, under its name or under a `former` one."""
        private = is_private(record)
        if private is None and not self._followed:
            return
        private, name, at = private is not False, former or remote, record.updated_at
        known = self.known(name)
        if _is_outdated(known, private, at, via):
            return
        id_ = record.id or known.get("id")
        # What is stored under the name may belong to a private repository that had it before.
        reused = bool(known.get("reused") or (known.get("private") and known.get("id") not in (None, id_)))
        if private or reused:
            audience = self._readers(remote, known)
            yield from self._announce(name, audience)
            at = times.now() if at is None and not known.get("private") else at
            if reused and not private and not known.get("reused"):
                advice = "open it with `throughline audience`"
                yield Problem(f"{name} stays restricted, since a private repository had that name; {advice}")
        else:
            audience = EVERYONE
            if via == "api":  # Dated before the request, so that a webhook which came meanwhile stands.
                yield from self._announce(name, audience, self._started)
            elif via == "change" or known.get("private"):
                yield from self._announce(name, audience)
            elif at is not None:
                yield from self._announce(name, audience, at)
        at = max((one for one in (at, known.get("at")) if one is not None), default=None)
        note = {"id": id_, "private": private or reused, "reused": reused, "audience": list(audience), "at": at}
        if note != known:
            self._notes[name] = note
            yield Payload(repository_note(name), name, [Part(VISIBILITY, note)])

    def lost(self, remote: str) -> Iterator[Item]:
        """Any token can see a public repository, so one that is no longer found is private or deleted."""
        return self.items(remote, Repository.parse({"private": True}), "api")

    def _readers(self, remote: str, known: Json) -> tuple[str, ...]:
        """A file import keeps the audience that a synced source has configured."""
        if not self._followed and known.get("private"):
            return tuple(known["audience"])
        return (repository_group(remote),) if self._audience is None else self._audience

    def _announce(self, name: str, audience: tuple[str, ...], at: int | None = None) -> Iterator[Access]:
        if self._announced.get(name) != audience:
            self._announced[name] = audience
            yield Access(name, audience, at=at)


def _is_outdated(known: Json, private: bool, at: int | None, via: Via) -> bool:
    """Whether a record must not change the known visibility. Where the dates do not settle it, private wins."""
    if via == "api" or known.get("private") in (None, private):
        return False
    is_older = at is not None and known["at"] is not None and at < known["at"]
    if private:
        return is_older and via != "change"
    return is_older or (via != "change" and (at is None or at == known["at"]))
