"""The loop of one index: it takes the lease, does the jobs, and retries after failures."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from graph.model.errors import InvalidInput, Unavailable
from graph.state.index_jobs import IndexJob, IndexQueue
from search.engines.indexes import Index, Shared, Worker
from search.indexing.backfill import Backfill

log = logging.getLogger(__name__)

ATTEMPTS = 3  # Failures in a row before `drain` may give up on an index or a job.
IMPORT_GATHERING = 8  # How many times longer a batch is gathered during a large import.
SHORT_BATCH = 100  # Chunks.


@dataclass(frozen=True, slots=True)
class Pacing:
    """In seconds."""

    poll: float = 1.0  # For jobs that another process queued. This one's writes wake the loops at once.
    lease: float = 15.0  # How long an index stays idle after its indexer is killed in the middle of a batch.
    first_retry: float = 0.25  # Doubles with each failure.
    longest_retry: float = 5.0  # For an engine that is down.
    longest_job_retry: float = 600.0  # For a job that a working engine refuses.
    give_way: float = 20.0  # The longest that embedding pauses for keyword work between two of its batches.
    check: float = 10.0  # Between two looks at whether an index has been wiped, or needs maintenance.
    put_off: float = 60.0  # The longest that a large import holds back each batch of its commits, tickets or messages.
    gather: float = 1.0  # Between two batches that are not full.

    def retry(self, failures: int, longest: float) -> float:
        return min(self.first_retry * 2.0 ** min(failures - 1, 30), longest)


@dataclass(frozen=True, slots=True)
class _Failure:
    cause: str
    count: int
    first_at: float
    last_at: float

    @classmethod
    def after(cls, previous: "_Failure | None", error: Exception) -> "_Failure":
        at, cause = time.monotonic(), str(error) or type(error).__name__
        return cls(cause, previous.count + 1, previous.first_at, at) if previous else cls(cause, 1, at, at)


class IndexLoop:
    def __init__(self, queue: IndexQueue, name: str, index: Index | Worker | None, pacing: Pacing) -> None:
        self._queue = queue
        self._name = name
        self._index = index
        self._pacing = pacing
        self._holder = secrets.token_hex(8)
        self._failure: _Failure | None = None
        self._refused: dict[str, tuple[IndexJob, _Failure]] = {}  # By job id.
        self._backfill = Backfill(queue, name, index, pacing.check)
        self.tried = asyncio.Event()  # Set once it has first tried to prepare the index.
        self.woken = asyncio.Event()
        self.hurried = asyncio.Event()  # Someone waits for the backlog to clear, so the next batch starts at once.
        self._caught_up_at = -math.inf  # When it finished a batch that was not full.
        self.busy = False
        self.gives_way_to: Sequence[IndexLoop] = ()

    async def run(self) -> None:
        prepared = False
        while True:
            self.woken.clear()
            try:
                if not prepared or self._failure:
                    await self._prepare()
                    prepared = True
                if await self._next_jobs(1) or await self._backfill.is_due():
                    await self._work_under_lease()
                self._recovered()
            except Exception as error:
                self._failure = _Failure.after(self._failure, error)
                self._backfill.recheck()
                if self._failure.count == 1:
                    unexpected = not isinstance(error, Unavailable)
                    log.warning("The %s index is waiting: %s", self._name, error, exc_info=unexpected)
                await asyncio.sleep(self._pacing.retry(self._failure.count, self._pacing.longest_retry))
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(max(self._pacing.check, self._pacing.poll)):
                        await self.woken.wait()

    @property
    def trouble(self) -> str | None:
        refusals = (f"entity {job.entity_id} is refused: {refusal.cause}" for job, refusal in self._refused.values())
        return self._failure.cause if self._failure else next(refusals, None)

    async def has_upkeep(self) -> bool:
        """Whether a refill or maintenance is due. False while the engine is down, since it cannot be asked."""
        with suppress(Unavailable):
            if await self._backfill.is_due():
                self.woken.set()
                return True
        return False

    def obstacle(self, workspace: str, backlog: int, since: float, patience: float) -> str | None:
        """Why this workspace's backlog will not clear, or None if it still may."""
        if (failure := self._failure) and failure.count >= ATTEMPTS and failure.last_at >= since:
            lasted = failure.last_at - failure.first_at
            if lasted >= patience:
                return f"the {self._name} index has been failing for {lasted:.0f} s: {failure.cause}"
        stuck = [(j, f) for j, f in self._refused.values() if j.workspace_id == workspace and f.count >= ATTEMPTS]
        if stuck and not self.busy and not self.woken.is_set() and sum(max(j.chunks, 1) for j, _ in stuck) >= backlog:
            job, refusal = stuck[0]
            return (
                f"the {self._name} index refuses {len(stuck)} of the entities, first {job.entity_id}: {refusal.cause}"
            )
        return None

    def _recovered(self) -> None:
        if self._failure:
            log.info("The %s index is working again", self._name)
        self._failure = None

    async def _prepare(self) -> None:
        try:
            if self._index:
                await self._index.prepare()
        finally:
            self.tried.set()

    async def _work_under_lease(self) -> None:
        """The lease is held only while there is work, so a process that is killed when idle delays no other."""
        if not await self._queue.lease(self._name, self._holder, self._pacing.lease):
            await self._prepare()  # If the holder's engine is down, `drain` should learn of it here too.
            await self._help_holder()
            return
        self.busy = True
        tasks = [asyncio.create_task(self._work()), asyncio.create_task(self._keep_lease())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            self.busy = False
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            with suppress(Unavailable, TimeoutError):  # It then lapses by itself.
                async with asyncio.timeout(self._pacing.lease / 3):
                    await self._queue.release(self._name, self._holder)

    async def _help_holder(self) -> None:
        if not isinstance(self._index, Shared):
            return
        await self._give_way()
        with suppress(InvalidInput):  # The holder meets the refused job too, and sets it aside.
            if await self._index.help_holder():
                self.woken.set()

    async def _keep_lease(self) -> None:
        """Returns when the lease is lost."""
        while True:
            await asyncio.sleep(self._pacing.lease / 3)
            if not await self._queue.lease(self._name, self._holder, self._pacing.lease):
                return

    async def _work(self) -> None:
        put_off_until = time.monotonic() + self._pacing.put_off
        while True:
            await self._backfill.run()
            await self._give_way()
            await self._gather()
            only_urgent = self._queue.is_filling and not self.hurried.is_set() and time.monotonic() < put_off_until
            size = self._batch_chunks(is_overdue=self._pacing.put_off > 0 and not only_urgent)
            jobs = await self._next_jobs(size, only_urgent)
            if not jobs and only_urgent and await self._next_jobs(1):
                await asyncio.sleep(self._pacing.poll)
                continue
            self.hurried.clear()
            if not jobs:
                return
            await self._settle(jobs)
            self._caught_up_at = time.monotonic() if sum(max(job.chunks, 1) for job in jobs) < size else -math.inf
            if not only_urgent:
                put_off_until = time.monotonic() + self._pacing.put_off
            self._recovered()

    def _batch_chunks(self, is_overdue: bool) -> int:
        """An import's full batch holds up other people's writes for seconds, so it is kept for what was put off."""
        size = self._index.batch_chunks if self._index else 1000
        is_in_the_way = self._queue.is_filling and self._queue.has_callers() and not self.gives_way_to
        return min(size, SHORT_BATCH) if is_in_the_way and not is_overdue else size

    async def _gather(self) -> None:
        """Lets a stream of writes add up to one batch, since each batch has a large fixed cost."""

        def is_early() -> bool:
            seconds = self._pacing.gather * (IMPORT_GATHERING if self._queue.is_filling else 1)
            return not self.hurried.is_set() and time.monotonic() < self._caught_up_at + seconds

        if is_early() and await self._next_jobs(1):
            while is_early():  # noqa: ASYNC110
                await asyncio.sleep(0.02)

    async def _give_way(self) -> None:
        deadline = time.monotonic() + self._pacing.give_way
        while self.gives_way_to and time.monotonic() < deadline:
            if not self._queue.is_filling and not any(loop.busy and not loop._failure for loop in self.gives_way_to):
                return
            await asyncio.sleep(0.05)

    async def _next_jobs(self, chunks: int, only_urgent: bool = False) -> list[IndexJob]:
        """The longest-waiting jobs, up to about this many chunks, leaving out refused ones that are not yet due."""
        limit = chunks + len(self._refused)
        pending = await self._queue.pending(self._name, limit, only_urgent)
        if not pending and not only_urgent:
            self._refused.clear()
        elif pending and not any(map(self._is_due, pending)):  # Newer jobs may be waiting behind these.
            await self._queue.postpone(pending)
            pending = await self._queue.pending(self._name, limit, only_urgent)
        jobs = []
        for job in pending:
            if chunks > 0 and self._is_due(job):
                jobs.append(job)
                chunks -= max(job.chunks, 1)
        return jobs

    def _is_due(self, job: IndexJob) -> bool:
        if job.id not in self._refused:
            return True
        refused, failure = self._refused[job.id]
        if refused.generation != job.generation:
            del self._refused[job.id]
            return True
        return time.monotonic() >= failure.last_at + self._pacing.retry(failure.count, self._pacing.longest_job_retry)

    async def _settle(self, jobs: Sequence[IndexJob]) -> None:
        """Do the jobs. A batch that is refused is halved until each failing job is found."""
        try:
            if isinstance(self._index, Worker):
                await self._index.work(jobs)
            elif self._index:
                entries = await self._queue.entries(jobs)
                stored = [job.entity_id for job in jobs if not job.fresh]
                await self._index.replace([entry for found in entries.values() for entry in found], stored)
        except Unavailable:
            raise
        except Exception as error:
            if len(jobs) == 1:
                await self._set_aside(jobs[0], error)
            else:
                await self._settle(jobs[: len(jobs) // 2])
                await self._settle(jobs[len(jobs) // 2 :])
        else:
            await self._queue.finish(jobs)
            for job in jobs:
                self._refused.pop(job.id, None)

    async def _set_aside(self, job: IndexJob, error: Exception) -> None:
        previous = self._refused[job.id][1] if job.id in self._refused else None
        if previous is None:
            log.error("The %s index refuses entity %s", self._name, job.entity_id, exc_info=error)
        self._refused[job.id] = job, _Failure.after(previous, error)
        await self._queue.postpone([job])
