"""The queue of webhook events, and its dead letters.

An event is pending, dead or done. One that is done has no body, and stays for a while to detect duplicates.
"""

import secrets
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from graph.db.database import Database
from graph.model import times
from graph.model.ids import own_id
from graph.model.records import Page, Stored

PENDING, DEAD = "pending", "dead"
AT_ONCE = 100


@dataclass(frozen=True, slots=True)
class Delivery(Stored):
    id: str
    name: str  # Of its source in the config file.
    kind: str
    event_id: str
    type: str
    received_at: int
    attempts: int = 0
    failed_at: int | None = None
    error: str | None = None


@dataclass(frozen=True, slots=True)
class EventContents:
    """The records that an event is about. `understood` says that it was parsed in full, so the lists are complete."""

    subjects: Collection[str]
    origins: Collection[str]
    sources: Collection[str]
    understood: bool


class Deliveries:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, workspace: str, delivery: Delivery, body: str, origin: str | None) -> bool:
        """Returns False if the event is a duplicate."""
        fields = {name: getattr(delivery, name) for name in ("name", "kind", "event_id", "type", "received_at")}
        fields |= {"workspace_id": workspace, "body": body, "due_at": delivery.received_at, "read_at": 0}
        fields |= {"understood": False, "origins": [origin] if origin else []}
        # The receipt distinguishes our own retry, after a lost connection, from a duplicate delivery.
        rows = await self._database.write("deliveries/add", id=delivery.id, fields=fields, receipt=secrets.token_hex(8))
        return bool(rows[0]["new"])

    async def waiting(self) -> set[tuple[str, str]]:
        """The workspace and name of each source that has an event due."""
        rows = await self._database.read("deliveries/waiting", now=times.now())
        return {(row["workspace"], row["name"]) for row in rows}

    async def due(self, workspace: str, name: str) -> list[Delivery]:
        rows = await self._database.read(
            "deliveries/due", workspace=workspace, name=name, now=times.now(), limit=AT_ONCE
        )
        return [Delivery.of(row["delivery"]) for row in rows]

    async def bodies(self, ids: Sequence[str], workspace: str) -> dict[str, str]:
        rows = await self._database.read("deliveries/bodies", workspace=workspace, ids=list(ids))
        return {row["id"]: row["body"] for row in rows}

    async def mark(self, id_: str, about: EventContents) -> None:
        lists = {name: sorted(getattr(about, name)) for name in ("subjects", "origins", "sources")}
        await self._database.write("deliveries/mark", id=id_, **lists, understood=about.understood, now=times.now())

    async def is_erased(self, workspace: str, about: EventContents) -> bool:
        ids = [*about.subjects, *(own_id(workspace, origin) for origin in about.origins)]
        return bool(await self._database.read("write/erased", ids=ids))

    async def finish(self, id_: str) -> None:
        await self._database.write("deliveries/finish", id=id_, now=times.now())

    async def fail(self, id_: str, error: str, retry_at: int | None) -> None:
        """Records a failed attempt. Without `retry_at`, the event becomes a dead letter."""
        status, now = DEAD if retry_at is None else PENDING, times.now()
        await self._database.write(
            "deliveries/fail", id=id_, status=status, error=error, due_at=retry_at or now, now=now
        )

    async def subjects_since(self, workspace: str, since: int) -> set[str]:
        return {row["id"] for row in await self._database.read("deliveries/subjects", workspace=workspace, since=since)}

    async def counts(self, workspace: str, status: str) -> dict[str, int]:
        """How many are pending, or dead, by the name of their source."""
        rows = await self._database.read("deliveries/counts", workspace=workspace)
        return {row["name"]: row["events"] for row in rows if row["status"] == status}

    async def dead(
        self, workspace: str, name: str | None, first: int, after: Sequence[Any] | None = None
    ) -> Page[Delivery]:
        rows = await self._database.read(
            "deliveries/dead", workspace=workspace, name=name, after=after and list(after), limit=first + 1
        )
        return Page.of([tuple(row.values()) for row in rows], first, Delivery.of)

    async def release(
        self, workspace: str, ids: list[str] | None, names: list[str] | None, *, retry: bool
    ) -> dict[str, str]:
        """Queue or discard dead letters. None matches all. Returns the id of each, with the name of its source."""
        rows = await self._database.write(
            "deliveries/release", workspace=workspace, ids=ids, names=names, retry=retry, now=times.now()
        )
        return {row["id"]: row["name"] for row in rows}

    async def expire(self, before: int) -> None:
        await self._database.delete_all("deliveries/expire", before=before)

    async def abandon(self, before: int, followed: Iterable[tuple[str, str]], error: str) -> None:
        await self._database.write(
            "deliveries/abandon", before=before, followed=list(map(list, followed)), error=error, now=times.now()
        )

    async def erase(self, workspace: str, origin: str | None = None, source: str | None = None) -> None:
        if origin is None and source is None:
            await self._database.delete_all("deliveries/erase_workspace", workspace=workspace)
            return
        quotes = [f"/{json_escaped(origin).lower()}{end}" for end in '"/'] if origin else []  # As a URL has it.
        await self._database.write(
            "deliveries/erase_origin", workspace=workspace, origin=origin, source=source, quotes=quotes, now=times.now()
        )


def json_escaped(text: str) -> str:
    return orjson.dumps(text).decode()[1:-1]
