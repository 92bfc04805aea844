"""Renamed and transferred repositories. Keys hold a repository's name, so its id is what ties its names together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from graph.model.drafts import Key
from graph.model.errors import Forbidden
from ingest.connector import Context, Item, Problem
from ingest.payloads import ITEM, Part, Payload
from ingest.sources.github.items import FETCHED, FORMER, MOVED
from ingest.sources.github.payloads import UNDATED
from ingest.sources.github.places import RELEASE, SOURCE
from ingest.sources.github.records import (
    Repository,
    WebhookBody,
)
from ingest.sources.github.visibility import Via, Visibility

NAMES = "names"


class Names(NamedTuple):
    """A repository's normalised remotes."""

    current: str
    former: tuple[str, ...] = ()


def renamed_from(event: WebhookBody, remote: str) -> list[str]:
    """The name that a `repository.renamed` or `repository.transferred` event says it had."""
    host, owner, name = remote.split("/")
    old_owner, old_name = event.former_organization or event.former_user, event.former_name
    return [f"{host}/{old_owner or owner}/{old_name or name}".lower()] if old_name or old_owner else []


def identify(
    context: Context, visibility: Visibility, remote: str, record: Repository, via: Via, also: Sequence[str] = ()
) -> tuple[Names, list[Item]]:
    """The repository's names, and the items that record them and say who may read it.

    `also` are names that are known to have led to it.
    """
    id_, at = record.id, record.updated_at
    key = Key("repository-id", SOURCE, f"{remote.partition('/')[0]}/{id_}")
    known = context.recall(key).get(NAMES, {}) if id_ else {}
    seen = known.get("seen", [])
    is_late = remote in seen or (at is not None and at < (known.get("at") or at))
    current = known["current"] if is_late and via != "api" and not also else remote
    seen = sorted({*seen, *also, remote})
    # Another repository may have taken a name since.
    former = tuple(one for one in seen if one != current and visibility.known(one).get("id") in (None, id_))
    items = [*visibility.items(current, record, via)]
    items += (item for name in former for item in visibility.items(current, record, via, name))
    note = {"current": current, "seen": seen, "at": at if current != known.get("current") else known["at"]}
    if id_ and note != known:
        items.append(Payload(key, current, [Part(NAMES, note)]))
    return Names(current, former), items


def key_under(name: str, payload: Payload) -> Key:
    """The key that an item or release has under another of its repository's names."""
    return payload.key._replace(source_id=name + payload.key.source_id.removeprefix(payload.origin))


def moved(context: Context, names: Names, payload: Payload) -> Iterator[Item]:
    """An item or release under its repository's current name, then the removal of its copies under former ones."""
    if not names.former or payload.origin != names.current:
        yield payload
        return
    stored = context.recall(payload.key)
    if not stored and not context.restore and any(_was_erased(context, name, payload) for name in names.former):
        yield Problem(f"{payload.key.source_id}: it was erased under a former name", skipped=1, harmless=True)
        return
    recalled = {name: context.recall(key_under(name, payload)) for name in names.former}
    copies = {name: copy for name, copy in recalled.items() if ITEM in copy and MOVED not in copy}
    parts = [Part(MOVED, None)] if MOVED in stored else []  # The repository has its old name back.
    if FETCHED not in stored and not any(part.name == FETCHED for part in payload.parts):
        for copy in copies.values():  # An event lacks the comments, reviews and files that these hold.
            parts += (Part(name, body, UNDATED) for name, body in copy.items() if name not in (ITEM, FETCHED))
    if payload.key.type != RELEASE:
        parts += (Part(FORMER + key_under(name, payload).source_id, {}, UNDATED) for name in names.former)
    yield replace(payload, parts=[*payload.parts, *parts])
    for name in copies:
        yield Payload(key_under(name, payload), name, [Part(MOVED, {})], lambda _: None, itemless=True)


def _was_erased(context: Context, name: str, payload: Payload) -> bool:
    try:
        return bool(context.query(lambda graph, scope: graph.erased(scope, name, [key_under(name, payload)])))
    except Forbidden:  # The whole repository was erased.
        return True
