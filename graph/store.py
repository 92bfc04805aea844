"""`Graph`, through which the other packages read and write Neo4j."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Collection, Container, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import TypeVar

from graph.access import Access
from graph.beliefs.rules import BeliefRules
from graph.db.database import Database, Transaction
from graph.db.deadlines import seconds_left
from graph.extraction.queue import ExtractQueue
from graph.model import times
from graph.model.drafts import Annotator, Batch, Chunker, Key
from graph.model.errors import Forbidden, InvalidInput, Restoring
from graph.model.ids import entity_id
from graph.model.ontology import load_ontology
from graph.model.records import NOW, Scope, When
from graph.read.activity import Activity
from graph.read.catalog import Catalog
from graph.read.health import Health
from graph.read.hubs import Hubs
from graph.read.listings import Listings
from graph.read.origins import Origins
from graph.read.projection import Projector
from graph.read.reader import Reader
from graph.read.timeline import ChangeLog, Timeline
from graph.read.traversal import Walker
from graph.state.deliveries import Deliveries
from graph.state.feedback import Feedback
from graph.state.feeds import Feed
from graph.state.hosted_sources import HostedSources
from graph.state.imports import ImportRecord, Imports
from graph.state.index_jobs import IndexQueue
from graph.state.keys import Keys
from graph.state.retrievals import RetrievalLog
from graph.state.rosters import Rosters
from graph.state.sessions import Sessions
from graph.state.sync_states import SyncStates
from graph.write.beliefs.decisions import reevaluate_beliefs
from graph.write.erasure import erase_entities, erase_source_part, erase_workspace_part, origin_erased, origin_id
from graph.write.gate import WriteResult, check_size, write_batch, write_together
from graph.write.preparation import Prepared, prepare
from graph.write.propagation import propagate
from graph.write.review.corrections import retract_records
from graph.write.sql_rows import drop_rows, rows_gone
from graph.write.transaction import Write, lock
from graph.write.turns import SMALL_WRITE, Turns, can_be_grouped

T = TypeVar("T")

RECORDS_AT_ONCE = 1000
BULK_RECORDS = 20


class Graph:
    def __init__(
        self, database: Database, chunker: Chunker, annotator: Annotator | None = None, rules: BeliefRules | None = None
    ) -> None:
        self.rules = rules or BeliefRules()
        self._annotator = annotator
        self.database = database
        self.turns = Turns(self._write_together)
        self.jobs = IndexQueue(database, self.turns.has_callers)
        self.sync_states, self.deliveries = SyncStates(database), Deliveries(database)
        self.rosters = Rosters(database)
        self.hosted_sources = HostedSources(database)
        self.retrievals = RetrievalLog(database)
        self.keys = Keys(database)
        self.sessions = Sessions(database)
        self.access = Access(database, self.transact, self.keys)
        self.extract_jobs = ExtractQueue(database)
        self.hubs = Hubs(database)
        self.imports = Imports(database, lambda workspace: self.import_feed.wake(workspace))
        self.import_feed: Feed[ImportRecord] = Feed(self.imports)
        self.change_feed = Feed(ChangeLog(database))
        self._chunker = chunker
        self._listeners: list[Callable[[], object]] = []

    def on_write(self, listener: Callable[[], object]) -> None:
        """Call this after each commit in this process."""
        self._listeners.append(listener)

    def reader(self, scope: Scope) -> Reader:
        return Reader(self.database, scope)

    def walker(self, scope: Scope, when: When = NOW) -> Walker:
        return Walker(self.database, scope, when, self.hubs)

    def activity(self, scope: Scope) -> Activity:
        return Activity(self.database, self.walker(scope))

    def projector(self, scope: Scope) -> Projector:
        return Projector(self.database, scope)

    def catalog(self, scope: Scope) -> Catalog:
        return Catalog(self.database, scope)

    def health(self, scope: Scope) -> Health:
        return Health(self.database, scope)

    def listings(self, scope: Scope) -> Listings:
        return Listings(self.database, scope)

    def origins(self, scope: Scope) -> Origins:
        return Origins(self.database, scope)

    def timeline(self, scope: Scope) -> Timeline:
        return Timeline(self.database, scope, self.hubs)

    def feedback(self, scope: Scope) -> Feedback:
        return Feedback(self.database, scope)

    async def transact(self, scope: Scope, work: Callable[[Write], Awaitable[T]], strict: bool = True) -> T:
        """Runs `work` under the workspace's lock, propagates its effects, and commits if anything changed."""
        if strict and seconds_left() is not None:
            self.turns.note_caller(scope.workspace)
        async with self.turns.lock(scope.workspace):
            return await self._transact(scope, work, strict)

    async def _begin(self, transaction: Transaction, scope: Scope, strict: bool) -> Write:
        state = await lock(transaction, scope.workspace)
        if state["restoring"] and not state["trial_of"]:  # Only its restore can name a trial load.
            raise Restoring(scope.workspace)
        now = max(times.now(), state["updated_at"] + 1)
        ontology = load_ontology(state["ontology_json"])
        write = Write(transaction, scope, ontology, state["seq"] + 1, now, strict, self.rules, restore=strict)
        write.is_shared, write.is_indexed = state["shared"] is not None, not state["trial_of"]
        return write

    async def _transact(self, scope: Scope, work: Callable[[Write], Awaitable[T]], strict: bool) -> T:
        async def attempt(transaction: Transaction) -> tuple[T, bool]:
            write = await self._begin(transaction, scope, strict)
            result = await work(write)
            await propagate(write)
            if has_changed := await write.finish():
                await transaction.commit()
            if write.joint_groups:
                self.access.note_change()
            return result, has_changed

        result, committed = await self.database.transact(attempt)
        if committed:
            self.change_feed.wake(scope.workspace)
            for listener in self._listeners:
                listener()
        return result

    def prepare(self, batch: Batch, is_new: bool = False) -> Prepared:
        """It blocks, and can be done during the write before. `is_new` says that its texts are worth chunking now."""
        check_size(batch)
        return prepare(batch, self._annotator, self._chunker if is_new else None)

    async def write(self, scope: Scope, batch: Batch, strict: bool = False) -> WriteResult:
        """Write a batch in one transaction. Bad input fails a strict write whole; otherwise it is skipped."""
        is_small = strict and len(batch.documents) <= SMALL_WRITE
        return await self.write_prepared(scope, await asyncio.to_thread(self.prepare, batch, is_small), strict)

    async def write_prepared(self, scope: Scope, prepared: Prepared, strict: bool = False) -> WriteResult:
        batch = prepared.batch
        if strict and can_be_grouped(batch):
            self.turns.note_caller(scope.workspace)
            return await self.turns.write_grouped(scope, prepared)
        is_bulk = len(batch.documents) + len(batch.assertions) >= BULK_RECORDS
        with self.jobs.during_bulk_write() if is_bulk else nullcontext():
            return await self.transact(scope, lambda write: write_batch(write, prepared, self._chunker), strict)

    async def _write_together(self, group: Sequence[tuple[Scope, Prepared]]) -> list[WriteResult]:
        return await self._transact(group[0][0], lambda write: write_together(write, group, self._chunker), True)

    async def rehearse(self, batches: Sequence[Batch]) -> None:
        """Writes these to a workspace that never comes to exist, so that Neo4j plans the statements."""
        scope = Scope(f"rehearsal-{secrets.token_hex(8)}")
        async with self.database.long_transaction() as transaction:
            for batch in batches:
                write = await self._begin(transaction, scope, strict=True)
                await write_batch(write, await asyncio.to_thread(self.prepare, batch, True), self._chunker)
                await write.finish()

    async def erase(self, scope: Scope, ids: Sequence[str]) -> list[str]:
        return await self.transact(scope, lambda write: erase_entities(write, ids))

    async def erase_source(self, scope: Scope, origin: str | None = None, source: str | None = None) -> int:
        """Erase all that came from an origin or a source, a part at a time. Returns how many entities went."""
        if (origin is None) == (source is None):
            raise InvalidInput("name either an origin or a source")
        erased = await self._in_parts(scope, lambda write: erase_source_part(write, origin, source, scope))
        if origin:
            await self.prune_rows(scope, origin, ())
        await self.deliveries.erase(scope.workspace, origin, source)
        await self.sync_states.erase(scope.workspace, origin, source)
        if source:
            await self.rosters.erase(scope.workspace, source)
        await self.imports.erase(scope.workspace, origin, source)
        await self.jobs.queue_sweep(scope.workspace, "source" if origin is None else "origin", origin or source or "")
        return erased

    async def erase_workspace(self, scope: Scope) -> int:
        if scope.has("admin"):  # First, or they would be read again.
            await self.hosted_sources.erase(scope.workspace)
        erased = await self._in_parts(scope, lambda write: erase_workspace_part(write, scope))
        await self.deliveries.erase(scope.workspace)
        await self.retrievals.erase(scope.workspace)
        await self.sync_states.erase(scope.workspace)
        await self.rosters.erase(scope.workspace)
        await self.imports.erase(scope.workspace)
        await self.jobs.queue_sweep(scope.workspace, "workspace")
        return erased

    async def erased(self, scope: Scope, origin: str, keys: Collection[Key]) -> set[Key]:
        """Those of an origin's keys that an import may not bring back."""
        ids = {entity_id(scope.workspace, key): key for key in keys}
        whole = origin_id(scope.workspace, origin)
        found = {row["id"] for row in await self.database.read("write/erased", ids=[whole, *ids])}
        if whole in found:
            raise origin_erased(origin)
        return {ids[id_] for id_ in found}

    async def _in_parts(self, scope: Scope, work: Callable[[Write], Awaitable[int | None]]) -> int:
        """Repeats an erasure's step until it is done. It ignores the admin's groups, so that nothing is left behind."""
        if not scope.has("admin"):
            raise Forbidden("only an admin may erase a whole source or workspace")
        total = 0
        while (erased := await self.transact(replace(scope, groups=None), work)) is not None:
            total += erased
        return total

    async def retract_records(self, scope: Scope, ids: Sequence[str]) -> None:
        """Retract the relationships that stand for these records of a source."""
        for start in range(0, len(ids), RECORDS_AT_ONCE):
            await self.transact(scope, partial(retract_records, ids=ids[start : start + RECORDS_AT_ONCE]))

    async def prune_rows(self, scope: Scope, origin: str, keep: Container[tuple[str, str]]) -> None:
        """Forget the rows of a SQL mirror that it no longer has."""
        gone = await self.transact(scope, partial(rows_gone, origin=origin, present=keep))
        for start in range(0, len(gone), RECORDS_AT_ONCE):
            await self.transact(scope, partial(drop_rows, ids=gone[start : start + RECORDS_AT_ONCE]))

    async def promote_due_beliefs(self) -> None:
        """Evaluates again, in every workspace, the candidates that were only waiting for time to pass."""
        for row in await self.database.read("beliefs/due", now=times.now()):
            await self.transact(Scope(row["workspace"], actor="clock"), partial(reevaluate_beliefs, ids=row["ids"]))

    async def apply_belief_rules(self, workspace: str | None = None) -> None:
        """Evaluates again the beliefs whose status was decided under other settings."""
        while rows := await self.database.read("beliefs/outdated", rules=self.rules.hash, workspace=workspace):
            for row in rows:
                await self.transact(Scope(row["workspace"], actor="clock"), partial(reevaluate_beliefs, ids=row["ids"]))

    async def origin_documents(self, scope: Scope, origin: str) -> dict[Key, str]:
        return await self.reader(scope).origin_documents(origin)
