"""The indexer: one loop for each index, which makes it match Neo4j and then clears the jobs."""

import asyncio
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from graph.model.errors import Unavailable
from graph.state.index_jobs import DENSE, MENTIONS, REEMBEDDING, SPARSE, IndexQueue
from search.engines.indexes import Index, Worker
from search.indexing.index_loop import IndexLoop, Pacing

LAST = (MENTIONS, DENSE, REEMBEDDING)  # Each gives way to those before it, and to all that are not listed.
PATIENCE_SECONDS = 45.0  # How long `drain` waits for a failing engine: enough for any of them to restart.
LONGEST_REST_SECONDS = 3.0
LEAST_POLL_SECONDS = 0.05


def rest_after(asked: float) -> float:
    """How long to pause after counting the backlog, so that Neo4j spends little of its time on counting."""
    return min(15 * (time.monotonic() - asked), LONGEST_REST_SECONDS)


class Indexer:
    def __init__(
        self,
        queue: IndexQueue,
        indexes: Mapping[str, Index | Worker | None],
        pacing: Pacing,
        in_spare_time: Collection[str] = (),
    ) -> None:
        """An index that is None has no engine: its jobs are cleared, so that they do not count as backlog.

        Those `in_spare_time` run at low priority, so they give way to nothing.
        """
        self._queue = queue
        self._pacing = pacing
        own = {SPARSE: replace(pacing, put_off=0)}  # It is cheap, and alone makes text searchable.
        own |= dict.fromkeys(in_spare_time, replace(pacing, give_way=0, put_off=0))
        self._loops = {name: IndexLoop(queue, name, index, own.get(name, pacing)) for name, index in indexes.items()}
        self._written = asyncio.Event()
        for patient in self._loops.keys() & LAST:
            sooner = (loop for name, loop in self._loops.items() if name not in LAST[LAST.index(patient) :])
            self._loops[patient].gives_way_to = list(sooner)

    async def run(self) -> None:
        """Work until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            for loop in self._loops.values():
                tasks.create_task(loop.run())
            tasks.create_task(self._watch())

    def wake(self) -> None:
        self._written.set()

    async def _watch(self) -> None:
        """Wakes the loops that have work. One read serves them all."""
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._written.wait(), self._pacing.poll)
            self._written.clear()
            try:
                due = await self._queue.due(self._loops.keys())
            except Exception:  # Each loop then meets the error itself, and reports it.
                due = set(self._loops)
            for name in due:
                self._loops[name].woken.set()
            await asyncio.sleep(LEAST_POLL_SECONDS)

    def trouble(self, index: str) -> str | None:
        """What last held up an index in this process, if it has not worked since."""
        return self._loops[index].trouble if index in self._loops else None

    async def drain(
        self, workspace: str, indexes: Collection[str] | None = None, *, patience: float = PATIENCE_SECONDS
    ) -> None:
        """Return once the workspace has no backlog in these indexes, or in any.

        Raises Unavailable when an engine keeps failing, or when all that is left is jobs that keep being refused.
        """
        started, pause = time.monotonic(), 0.02
        names = [name for name in self._loops if indexes is None or name in indexes]
        while True:
            # Work moves from a refill to the queue and on to a switch, and one look could miss it between two of them.
            asked = time.monotonic()
            backlog = await self._backlog(workspace, names) or await self._backlog(workspace, names)
            if not backlog:
                return
            obstacles = [self._loops[name].obstacle(workspace, backlog[name], started, patience) for name in backlog]
            if all(obstacles):  # Until then, the indexes that work are worth waiting for.
                raise Unavailable("; ".join(filter(None, obstacles)))
            for name in backlog:
                self._loops[name].hurried.set()
            self.wake()
            await asyncio.sleep(max(pause, rest_after(asked)))
            pause = min(pause * 1.3, self._pacing.poll)

    async def _backlog(self, workspace: str, names: Collection[str]) -> dict[str, int]:
        """An index that is about to be filled, or switched to, has a backlog of 0."""
        backlog = await self._queue.backlog(workspace, names)
        if waiting := {name: backlog[name] for name in names if name in backlog}:
            return waiting
        for name in names:
            await self._loops[name].tried.wait()
        return {name: 0 for name in names if await self._loops[name].has_upkeep()}
