"""Refills an index that is new, wiped or out of date, and runs its maintenance.

Checking for an empty index would not work, since the next write makes it non-empty. So each index holds a random mark
that no query can find, Neo4j holds a copy, and an index whose mark differs is filled again.
"""

import logging
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Protocol, runtime_checkable

from graph.state.index_jobs import IndexQueue

log = logging.getLogger(__name__)


@runtime_checkable
class Markable(Protocol):
    @property
    def place(self) -> str | None:
        """The key under which Neo4j keeps its copy of the mark. None while there is no index to fill."""

    async def has_mark(self, mark: str) -> bool: ...
    async def set_mark(self, mark: str) -> None: ...


@runtime_checkable
class NeedsUpkeep(Protocol):
    """An index with maintenance work, which runs under its lease and between its batches."""

    async def needs_upkeep(self) -> bool: ...
    async def run_upkeep(self) -> None: ...


async def is_filled(queue: IndexQueue, place: str, has_mark: Callable[[str], Awaitable[bool]]) -> bool:
    mark = await queue.mark(place)
    return mark is not None and await has_mark(mark)


class Backfill:
    def __init__(self, queue: IndexQueue, name: str, index: object, check_seconds: float) -> None:
        self._queue, self._name, self._index = queue, name, index
        self._marked = index if isinstance(index, Markable) else None
        self._tended = index if isinstance(index, NeedsUpkeep) else None
        self._check_seconds = check_seconds
        self._checked: tuple[str | None, float] = None, 0.0

    def recheck(self) -> None:
        """Has the mark checked again, since an engine that was down may have come back empty."""
        self._checked = None, 0.0

    async def is_due(self) -> bool:
        if await self._lost_place() or await self._queue.is_refilling(self._name):
            return True
        return self._tended is not None and await self._tended.needs_upkeep()

    async def run(self) -> None:
        """Call it only while holding the index's lease."""
        if self._index is None:  # It has no engine, so its jobs will be dropped and it must be refilled later.
            await self._queue.set_mark(self._name, None)
        if self._tended and await self._tended.needs_upkeep():
            await self._tended.run_upkeep()
        if self._marked and (place := await self._lost_place()):
            if await self._queue.mark(place):
                log.warning("The %s index has been wiped or replaced, and is being filled again", self._name)
            mark = secrets.token_hex(16)
            await self._marked.set_mark(mark)
            await self._queue.refill(self._name)
            await self._queue.set_mark(place, mark)  # Last, so that after a kill it all happens again.
        while await self._queue.is_refilling(self._name):
            await self._queue.refill_page(self._name)

    async def _lost_place(self) -> str | None:
        """The index's `place` if its mark is missing or wrong, and otherwise None."""
        if self._marked is None or (place := self._marked.place) is None:
            return None
        if place == self._checked[0] and time.monotonic() < self._checked[1]:
            return None
        if not await is_filled(self._queue, place, self._marked.has_mark):
            return place
        self._checked = place, time.monotonic() + self._check_seconds
        return None
