"""The graph, as the rest of Throughline sees it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar
from weakref import WeakValueDictionary

from graph import times
from graph.database import Database, Transaction
from graph.drafts import Batch, Chunker, Key
from graph.erasure import erase_entities
from graph.gate import WriteResult, check_size, write_batch
from graph.jobs import IndexQueue
from graph.ontology import load_ontology
from graph.reader import Reader
from graph.records import NOW, Scope, StatusRecord, When
from graph.settle import settle
from graph.traversal import Walker
from graph.write import Write

T = TypeVar("T")


class Graph:
    def __init__(self, database: Database, chunker: Chunker) -> None:
        self.database = database
        self.jobs = IndexQueue(database)
        self._chunker = chunker
        self._listeners: list[Callable[[], object]] = []
        # Writers queue here rather than at Neo4j's lock, where each would hold a connection that reads need.
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def on_write(self, listener: Callable[[], object]) -> None:
        """Call this after each commit in this process."""
        self._listeners.append(listener)

    def reader(self, scope: Scope) -> Reader:
        return Reader(self.database, scope)

    def walker(self, scope: Scope, when: When = NOW) -> Walker:
        return Walker(self.database, scope, when)

    async def transact(self, scope: Scope, work: Callable[[Write], Awaitable[T]], strict: bool = True) -> T:
        """Run `work` under the workspace's lock, settle what follows from it, and commit if anything changed."""

        async def attempt(transaction: Transaction) -> tuple[T, bool]:
            (state,) = await transaction.run("write/lock", workspace=scope.workspace, now=times.now())
            now = max(times.now(), state["updated_at"] + 1)
            write = Write(transaction, scope, load_ontology(state["ontology_json"]), state["seq"] + 1, now, strict)
            result = await work(write)
            await settle(write)
            return result, await write.commit()

        async with self._turns.setdefault(scope.workspace, asyncio.Lock()):
            result, committed = await self.database.transact(attempt)
        if committed:
            for listener in self._listeners:
                listener()
        return result

    async def write(self, scope: Scope, batch: Batch, strict: bool = False) -> WriteResult:
        """Write a batch in one transaction. Bad input fails a strict write whole; otherwise it is skipped."""
        check_size(batch)
        return await self.transact(scope, lambda write: write_batch(write, batch, self._chunker), strict)

    async def erase(self, scope: Scope, ids: Sequence[str]) -> list[str]:
        return await self.transact(scope, lambda write: erase_entities(write, ids))

    async def origin_documents(self, scope: Scope, origin: str) -> dict[Key, str]:
        return await self.reader(scope).origin_documents(origin)

    async def status(self, scope: Scope) -> StatusRecord:
        reader = self.reader(scope)
        (entities, documents), relationships, backlog, seq = await asyncio.gather(
            reader.totals(), reader.relationship_total(), reader.backlog(), reader.seq()
        )
        return StatusRecord(documents, entities, relationships, max(backlog.values(), default=0), backlog, seq)
