"""Restores a workspace from a backup."""

import asyncio
import logging
from base64 import b64decode
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import numpy as np

from graph.backup.restore import Restoration, delete_trial, trial_name, workspaces_with_trials
from graph.backup.snapshot import Edge, Node
from graph.backup.workspace_remap import WorkspaceRemap
from graph.db.migrations import FORMAT_VERSION
from graph.db.tasks import in_background
from graph.model import times
from graph.model.errors import InvalidInput, ThroughlineError, Unavailable
from ingest.export.backups.checking import check
from ingest.export.backups.file import EDGE, NODE, PAYLOAD, VECTOR, WORKSPACE, Header, Record, reading
from ingest.export.backups.saving import BackupReport, OnProgress, model_of
from ingest.raw.storage import Storage
from ingest.raw.store import pointer
from ingest.upgrade.workspaces import upgrade_workspace
from search.engines.vectors import Vector
from search.indexing.embeddings import Embeddings

log = logging.getLogger(__name__)

SWEEP_SECONDS = 60


async def restore(
    storage: Storage, embeddings: Embeddings, workspace: str, path: Path, replace: bool, on_progress: OnProgress
) -> BackupReport:
    """Returns once Neo4j and the raw store hold it all. Indexing goes on.

    Before it replaces anything, it loads the whole backup into a hidden workspace, and deletes that again.
    """
    with reading(path) as file:
        counts, done = await asyncio.to_thread(check, file), 0
        total = counts.total() + (counts.total() - counts[VECTOR] if replace else 0)

        async def load(loader: _Loader) -> None:
            nonlocal done
            batches = file.batches()
            while batch := await asyncio.to_thread(next, batches, None):
                kind, records = batch
                if kind == VECTOR and loader.trial_of:
                    return
                await (loader.begin(records[0][0], replace) if kind == WORKSPACE else loader.add(kind, records))
                done += len(records)
                on_progress(done, total)

        loader = _Loader(storage, embeddings, workspace, file.header)
        async with storage.lock(workspace):
            if replace:
                async with _trial(storage, workspace):
                    await load(_Loader(storage, embeddings, trial_name(workspace), file.header, trial_of=workspace))
            try:
                await load(loader)
            except InvalidInput:
                await loader.undo()  # Running it again could not help, so the workspace must not wait for that.
                raise
            await loader.graph.finish()
    access = storage.graph.access
    access.note_change()
    await access.finish_interrupted()  # The backup may have been taken while an audience was changing.
    await upgrade_workspace(storage, workspace)
    if await access.has_credentials(workspace):  # The workspace that was backed up may have had none.
        await access.share(workspace)
    return loader.report


@asynccontextmanager
async def _trial(storage: Storage, workspace: str) -> AsyncIterator[None]:
    try:
        await _delete_trial(storage, workspace)
        yield
    except ThroughlineError as error:
        error.args = (f"{error}. The workspace {workspace!r} was not changed.",)
        raise
    finally:
        with suppress(Unavailable):  # `trial_cleanup` deletes it later.
            await _delete_trial(storage, workspace)


async def _delete_trial(storage: Storage, workspace: str) -> None:
    """The caller must hold the workspace's lock."""
    await asyncio.to_thread(lambda: storage.raw.delete(list(storage.raw.pointers(trial_name(workspace)))))
    await delete_trial(storage.graph.database, workspace)


@asynccontextmanager
async def trial_cleanup(storage: Storage) -> AsyncIterator[None]:
    """Deletes the trial load of a restore that was killed. Erasure would never reach that copy."""

    async def sweep() -> None:
        while True:
            try:
                for workspace in await workspaces_with_trials(storage.graph.database):
                    async with storage.lock(workspace):
                        await _delete_trial(storage, workspace)
            except Unavailable:
                pass  # The other loops log an outage.
            except Exception:
                log.exception("Could not delete the trial load of a restore")
            await asyncio.sleep(SWEEP_SECONDS)

    async with in_background(sweep()):
        yield


class _Loader:
    def __init__(
        self, storage: Storage, embeddings: Embeddings, workspace: str, header: Header, trial_of: str | None = None
    ) -> None:
        self._raw, self._queue, self._embeddings = storage.raw, storage.graph.jobs, embeddings
        self._access = storage.graph.access
        self._workspace, self._model, self._format = workspace, header.model, header.format
        self._renamed, self._has_begun = WorkspaceRemap(header.workspace, workspace), False
        self.graph = Restoration(storage.graph.database, workspace)
        self.report, self.trial_of = BackupReport(), trial_of

    async def begin(self, properties: dict[str, object], replace: bool) -> None:
        own = self._renamed.properties(properties) | {"trial_of": self.trial_of}
        if self.trial_of:
            own["upgrade_from"] = None
        elif self._format < FORMAT_VERSION:
            own.setdefault("upgrade_from", self._format)
        await self._empty(own, replace)
        if not self.trial_of:  # What is loaded may be more open than it will be once callers are let in.
            self._access.note_change()
            await self._access.await_other_processes(self._workspace)

    async def undo(self) -> None:
        """Leaves the workspace empty and open to writes, if anything was loaded."""
        if self._has_begun:
            await self._empty({"seq": 0, "updated_at": 0, "created_at": times.now()}, replace=True)
            await self.graph.finish()

    async def _empty(self, properties: dict[str, object], replace: bool) -> None:
        payloads = await asyncio.to_thread(lambda: list(self._raw.pointers(self._workspace)))
        await self.graph.begin(properties, replace, holds_more=bool(payloads))
        self._has_begun = True
        await self.graph.clear()
        await asyncio.to_thread(self._raw.delete, payloads)

    async def add(self, kind: str, records: Sequence[Record]) -> None:
        id_, properties, added = self._renamed.id, self._renamed.properties, len(records)
        if kind == NODE:
            await self.graph.add_nodes([Node(labels, properties(own), ref) for labels, own, ref in records])
        elif kind == EDGE:
            await self.graph.add_edges([Edge(type_, properties(own), id_(a), id_(b)) for type_, own, a, b in records])
        elif kind == PAYLOAD:
            await asyncio.to_thread(self._raw.each, self._add_payload, records)
        elif kind == VECTOR:
            added = await self._add_vectors(records)
        self.report.counts[kind] += added

    def _add_payload(self, record: Record) -> None:
        self._raw.write_packed(pointer(self._workspace, self._renamed.id(record[0])), b64decode(record[1]))

    async def _add_vectors(self, records: Sequence[Record]) -> int:
        """Stored vectors only save time: the indexer embeds any chunk that is left without one."""
        if self._model is None:
            return 0
        try:
            await self._embeddings.read()
            space = await self._embeddings.active()
            if model_of(space) == self._model:
                entries = await self._queue.entries_of(self._renamed.id(record[0]) for record in records)
                vectors: dict[str, Vector] = {h: np.frombuffer(b64decode(v), "<f4").tolist() for _, h, v in records}
                found = [entry for listed in entries.values() for entry in listed]
                return await self._embeddings.stored(space).adopt(found, vectors)
            why = f"they are of {self._model.name} ({self._model.version}), not of {space.name} ({space.version})"
        except Unavailable as error:
            why = str(error)
        self.report.notes.append(f"The text is embedded again, since the backup's vectors cannot be used: {why}")
        self._model = None
        return 0
