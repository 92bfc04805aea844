"""Works through the queue, in the background or to its end. One process at a time does, under a lease."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from graph.db.tasks import in_background
from graph.extraction.queue import ExtractJob, feed
from graph.model import times
from graph.model.errors import Restoring, ThroughlineError, Unavailable
from graph.model.records import Scope
from graph.state.leases import hold_lease
from graph.store import Graph
from ingest.enrich.extraction.budget import Budget, BudgetExceeded
from ingest.enrich.extraction.job_step import ACTOR, ExtractionCounts, JobStep, scheduled_for_retry
from ingest.enrich.extraction.prompt import Prompt
from ingest.enrich.extraction.reply_fetcher import ReplyFetcher
from ingest.enrich.extraction.selection import Selection
from search.models.providers.chat import Chat

log = logging.getLogger(__name__)

LEASE = "extraction"
POLL_SECONDS = 2.0
REST_SECONDS = 30  # While the model is away, or the day's tokens are spent.
JOBS_A_REQUEST = 4  # In one round, for each request that may be in flight.


@dataclass(frozen=True, slots=True)
class ExtractionLimits:
    concurrency: int = 4
    daily_tokens: int = 0
    selection: Selection = field(default_factory=Selection)


@dataclass(frozen=True, slots=True)
class ExtractionReport:
    tally: ExtractionCounts
    requests: int
    tokens: int
    stopped: str | None  # Why it did not reach the end of the queue.


async def feed_queue(graph: Graph, workspace: str, again: bool = False) -> None:
    while await graph.transact(Scope(workspace, actor=ACTOR), partial(feed, again=again)):
        again = False


class Extractor:
    def __init__(self, graph: Graph, chat: Chat, bounds: ExtractionLimits) -> None:
        self._graph, self._chat, self._bounds = graph, chat, bounds
        self.trouble: str | None = None  # What holds up the work in the background.

    async def run(
        self,
        workspace: str,
        *,
        again: bool = False,
        most_tokens: int = 0,
        on_round: Callable[[ExtractionCounts], Awaitable[None]] | None = None,
    ) -> ExtractionReport:
        """Try each of a workspace's queued documents once. Wait for the indexes first."""
        budget = Budget(self._graph.database, self._bounds.daily_tokens, most_tokens)
        tally, stopped = ExtractionCounts(), None
        fetcher, queue = ReplyFetcher(self._chat, budget, self._bounds.concurrency), self._graph.extract_jobs
        async with hold_lease(self._graph.jobs, LEASE):
            await feed_queue(self._graph, workspace, again)
            await queue.hasten(workspace)
            tried: set[tuple[str, int, int]] = set()  # In a long run, one that has failed falls due again.
            while not stopped:
                due = await queue.due(workspace, self._round_size + len(tried), indexed=False)
                if not (jobs := [one for one in due if (one.id, one.generation, one.next_chunk) not in tried]):
                    break
                jobs = jobs[: self._round_size]
                stopped = await self._round(jobs, fetcher, budget, tally)
                left = await queue.unfinished([job.id for job in jobs])
                tried.update((one.id, one.generation, one.next_chunk) for one in jobs if one.id in left)
                if on_round:
                    await on_round(tally)
        return ExtractionReport(tally, fetcher.requests, budget.spent, stopped)

    @asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        """Extracts newly queued documents in the background, in every workspace, until the block ends."""
        async with in_background(self._follow()):
            yield

    @property
    def _round_size(self) -> int:
        return JOBS_A_REQUEST * self._bounds.concurrency

    async def _follow(self) -> None:
        while True:
            before, worked = self.trouble, False
            try:
                worked = await self._look()
            except Exception as error:
                self.trouble = str(error) or type(error).__name__
                if not isinstance(error, ThroughlineError):
                    log.exception("Extraction failed")
            if self.trouble and not before:
                log.warning("Extraction is waiting: %s", self.trouble)
            await asyncio.sleep(REST_SECONDS if self.trouble else 0 if worked else POLL_SECONDS)

    async def _look(self) -> bool:
        """Whether there was work."""
        graph, queue = self._graph, self._graph.extract_jobs
        if graph.jobs.is_filling:
            return False
        for workspace in await queue.unfed():
            with suppress(Restoring):
                await feed_queue(graph, workspace)
        if await queue.due(None, 1):
            async with hold_lease(graph.jobs, LEASE, wait=False) as held:
                if held:
                    budget = Budget(graph.database, self._bounds.daily_tokens)
                    fetcher = ReplyFetcher(self._chat, budget, self._bounds.concurrency)
                    jobs = await queue.due(None, self._round_size)
                    self.trouble = await self._round(jobs, fetcher, budget, ExtractionCounts())
                    return True
        self.trouble = None
        return False

    async def _round(
        self, jobs: Sequence[ExtractJob], fetcher: ReplyFetcher, budget: Budget, tally: ExtractionCounts
    ) -> str | None:
        """Runs one round of jobs. Returns the reason to pause, if there is one."""
        graph = self._graph
        await budget.refresh()
        prompts = {
            name: Prompt.of(await graph.reader(Scope(name)).ontology(), self._chat.most_output)
            for name in {job.workspace_id for job in jobs}
        }
        room, answered = asyncio.Semaphore(self._bounds.concurrency), fetcher.requests
        troubles: list[ThroughlineError] = []

        async def take(job: ExtractJob) -> None:
            async with room:
                if len(troubles) >= max(2, self._bounds.concurrency) and fetcher.requests == answered:
                    return
                try:
                    turn = JobStep(graph, self._chat, fetcher, prompts[job.workspace_id], job, tally)
                    await turn.take(self._bounds.selection)
                except BudgetExceeded as error:
                    troubles.append(error)
                except Unavailable as error:
                    # Not counted as an attempt. It goes to the back, in case this document causes the failure.
                    troubles.append(error)
                    await graph.extract_jobs.save(replace(job, due_at=times.now(), error=str(error)))
                except Exception as error:
                    log.exception("Could not extract from document %s", job.id)
                    fault = f"{type(error).__name__}; the log has the details"
                    await graph.extract_jobs.save(scheduled_for_retry(job, fault))

        for outcome in await asyncio.gather(*map(take, jobs), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
        spent = next((one for one in troubles if isinstance(one, BudgetExceeded)), None)
        return str(spent or troubles[0]) if spent or (troubles and fetcher.requests == answered) else None
