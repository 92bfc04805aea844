"""Takes turns at each workspace's lock, and commits together the small writes that are waiting for it."""

import asyncio
import contextvars
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from weakref import WeakValueDictionary

from graph.model.drafts import Batch, Key
from graph.model.errors import Unavailable
from graph.model.records import Scope
from graph.write.gate import WriteResult
from graph.write.preparation import Prepared

SMALL_WRITE = 20  # Documents.
GROUP_DOCUMENTS = 200
CROWD = 6  # Callers at once.
GATHER_SECONDS = 0.06
CALLER_SECONDS = 3.0  # For this long after a caller's write, another is expected.

Commit = Callable[[Sequence[tuple[Scope, Prepared]]], Awaitable[list[WriteResult]]]


@dataclass(slots=True, eq=False)
class _Waiting:
    scope: Scope
    prepared: Prepared
    result: asyncio.Future[WriteResult] = field(default_factory=asyncio.Future)
    context: contextvars.Context = field(default_factory=contextvars.copy_context)  # Its deadline and its trace.


def can_be_grouped(batch: Batch) -> bool:
    """Whether it is a few documents and nothing else."""
    others = (getattr(batch, one.name) for one in fields(batch) if one.name != "documents")
    return 0 < len(batch.documents) <= SMALL_WRITE and not any(others) and batch.audience is None


class Turns:
    """Writers queue here rather than at Neo4j's lock, where each would hold a connection that reads need."""

    def __init__(self, commit: Commit) -> None:
        self._commit = commit
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._waiting: dict[str, list[_Waiting]] = {}
        self._serving: set[asyncio.Task[None]] = set()
        self._called_at: dict[str, float] = {}

    def lock(self, workspace: str) -> asyncio.Lock:
        return self._locks.setdefault(workspace, asyncio.Lock())

    def note_caller(self, workspace: str) -> None:
        self._called_at = {name: at for name, at in self._called_at.items() if self.has_callers(name)}
        self._called_at[workspace] = time.monotonic()

    def has_callers(self, workspace: str | None = None) -> bool:
        """Whether callers are writing there, or anywhere. Background work should then keep its transactions short."""
        recent = time.monotonic() - CALLER_SECONDS
        return any(at > recent for name, at in self._called_at.items() if workspace in (None, name))

    async def write_grouped(self, scope: Scope, prepared: Prepared) -> WriteResult:
        """A strict write that shares its transaction with whichever others are waiting."""
        if scope.workspace not in self._waiting:
            self._waiting[scope.workspace] = []
            task = asyncio.create_task(self._serve(scope.workspace), context=contextvars.Context())
            self._serving.add(task)
            task.add_done_callback(self._serving.discard)
        self._waiting[scope.workspace].append(own := _Waiting(scope, prepared))
        return await own.result

    async def _serve(self, workspace: str) -> None:
        waiting = self._waiting[workspace]
        try:
            while waiting:
                async with self.lock(workspace):
                    group, started = _take_group(waiting), time.monotonic()
                    await self._settle(group)
                if (callers := len(group) + len(waiting)) >= CROWD:
                    await _gather(waiting, callers, min(time.monotonic() - started, GATHER_SECONDS))
        finally:
            for one in self._waiting.pop(workspace):
                one.result.cancel()

    async def _settle(self, group: Sequence[_Waiting]) -> None:
        """A group that fails is halved until each failure is one caller's own."""
        if not (group := [one for one in group if not one.result.done()]):
            return
        try:
            results = await self._run(group)
        except Exception as error:
            if len(group) > 1 and not isinstance(error, Unavailable):
                await self._settle(group[: len(group) // 2])
                await self._settle(group[len(group) // 2 :])
            for one in group:
                if not one.result.done():
                    one.result.set_exception(error)
        else:
            for one, result in zip(group, results, strict=False):
                if not one.result.done():
                    one.result.set_result(result)

    async def _run(self, group: Sequence[_Waiting]) -> list[WriteResult]:
        """Under the earliest caller's deadline. It is rolled back, and gives nothing, if all of them give up."""

        async def commit() -> list[WriteResult]:
            return await self._commit([(one.scope, one.prepared) for one in group])

        task = asyncio.create_task(commit(), context=group[0].context)
        for one in group:
            one.result.add_done_callback(lambda _: all(each.result.cancelled() for each in group) and task.cancel())
        await asyncio.wait([task])
        return [] if task.cancelled() else task.result()


async def _gather(waiting: Sequence[_Waiting], callers: int, seconds: float) -> None:
    """Lets those just answered write again. Otherwise a crowd splits in two halves, each with a transaction's cost."""
    deadline = time.monotonic() + seconds
    while len(waiting) < callers and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.002)


def _take_group(waiting: list[_Waiting]) -> list[_Waiting]:
    """Removes the earliest write, and those that differ from it only in their actor and are of other documents."""
    rights = _rights(waiting[0].scope)
    group: list[_Waiting] = []
    keys: set[Key] = set()
    for one in list(waiting):
        own = {draft.key for draft in one.prepared.batch.documents}
        if len(keys) < GROUP_DOCUMENTS and keys.isdisjoint(own) and _rights(one.scope) == rights:
            group.append(one)
            waiting.remove(one)
        keys |= own  # Even if it stays, so that the writes of one document keep their order.
    return group


def _rights(scope: Scope) -> Scope:
    return replace(scope, actor="", email=None)
