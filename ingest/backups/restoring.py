"""Makes a workspace what a backup holds."""

import asyncio
from base64 import b64decode
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from graph.errors import Unavailable
from graph.renaming import Renaming
from graph.restoration import Restoration
from graph.snapshot import Edge, Node
from ingest.backups.checking import check
from ingest.backups.file import EDGE, NODE, PAYLOAD, VECTOR, WORKSPACE, Header, Record, reading
from ingest.backups.saving import Moved, OnProgress, model_of
from ingest.keeper import Keeper
from ingest.raw import pointer
from search.embeddings import Embeddings
from search.vectors import Vector


async def restore(
    keeper: Keeper, embeddings: Embeddings, workspace: str, path: Path, replace: bool, on_progress: OnProgress
) -> Moved:
    """Returns once Neo4j and the raw store hold it all. Indexing goes on."""
    with reading(path) as file:
        total = (await asyncio.to_thread(check, file)).total()
        restoring, batches, done = _Restoring(keeper, embeddings, workspace, file.header), file.batches(), 0
        async with keeper.turn(workspace):
            while batch := await asyncio.to_thread(next, batches, None):
                kind, records = batch
                await (restoring.begin(records[0][0], replace) if kind == WORKSPACE else restoring.add(kind, records))
                done += len(records)
                on_progress(done, total)
            await restoring.graph.finish()
    return restoring.moved


class _Restoring:
    def __init__(self, keeper: Keeper, embeddings: Embeddings, workspace: str, header: Header) -> None:
        self._raw, self._queue, self._embeddings = keeper.raw, keeper.graph.jobs, embeddings
        self._workspace, self._model = workspace, header.model
        self._renamed = Renaming(header.workspace, workspace)
        self.graph, self.moved = Restoration(keeper.graph.database, workspace), Moved()

    async def begin(self, properties: dict[str, object], replace: bool) -> None:
        payloads = await asyncio.to_thread(lambda: list(self._raw.pointers(self._workspace)))
        await self.graph.begin(self._renamed.properties(properties), replace, holds_more=bool(payloads))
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
        self.moved.counts[kind] += added

    def _add_payload(self, record: Record) -> None:
        self._raw.write_packed(pointer(self._workspace, self._renamed.id(record[0])), b64decode(record[1]))

    async def _add_vectors(self, records: Sequence[Record]) -> int:
        """They only save time: the indexer embeds whatever is left without one."""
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
        self.moved.notes.append(f"The text is embedded again, since the backup's vectors cannot be used: {why}")
        self._model = None
        return 0
