"""Qdrant without a server: Qdrant Edge in a child process, which is started again whenever it is found dead."""

import asyncio
import logging
import sys
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from graph.model.errors import InvalidInput, Unavailable
from search.engines.edge_readers import READERS, by_readers, with_readers, without_readers
from search.engines.vectors import KEYWORD_FIELDS, VECTOR_NAME, Collection, Point, Scored, Vector, VectorStore
from search.filters import TENANT_FIELD, TIME_FIELDS, Clause

log = logging.getLogger(__name__)

REQUEST_SECONDS = 120  # The first request also opens the shard. A worker that takes longer is replaced.
EXIT_SECONDS = 10
ANSWER_BYTES = 256 * 2**20

_WORKER = Path(__file__).with_name("edge_worker.py")
_LAYOUT = {
    "vector": VECTOR_NAME,
    "tenant": TENANT_FIELD,
    "keywords": (*KEYWORD_FIELDS, READERS),
    "integers": TIME_FIELDS,
    "scanned_points": 30_000,  # A scan of fewer vectors is about as quick as an index, and exact.
    "quiet_seconds": 20,  # Without a write, before an index is built.
}


class EdgeClient(VectorStore):
    """Sends each request to the worker as a line of JSON."""

    @abstractmethod
    async def answer(self, line: bytes) -> dict[str, Any]:
        """The worker's answer, which has one of `result`, `refused` and `unavailable`."""

    async def prepare(self, collection: Collection) -> None:
        await self._call("open", collection)

    async def upsert(self, collection: Collection, points: Sequence[Point]) -> None:
        rows = [(point.id, point.vector, with_readers(point.payload)) for point in points]
        await self._call("upsert", collection, points=rows)

    async def delete(self, collection: Collection, where: Sequence[Clause], keep: Sequence[str]) -> None:
        await self._call("delete", collection, where=where, keep=keep)

    async def scan(
        self, collection: Collection, where: Sequence[Clause], start: str | None, limit: int, vectors: bool
    ) -> tuple[list[Point], str | None]:
        rows, following = await self._call("scan", collection, where=where, start=start, limit=limit, vectors=vectors)
        return [Point(id, vector, without_readers(payload)) for id, vector, payload in rows], following

    async def count(self, collection: Collection, where: Sequence[Clause]) -> int:
        return int(await self._call("count", collection, where=by_readers(where)))

    async def drop(self, name: str) -> None:
        await self._call("drop", Collection(name))

    async def nearest(
        self,
        collection: Collection,
        vector: Vector,
        where: Sequence[Clause],
        limit: int,
        corpus: Sequence[Clause] | None = None,
        with_terms: bool = False,
    ) -> list[Scored]:
        asked = {"vector": vector, "where": by_readers(where), "corpus": corpus and by_readers(corpus)}
        rows = await self._call("nearest", collection, limit=limit, with_terms=with_terms, **asked)
        return [Scored(*row) for row in rows]

    async def _call(self, operation: str, collection: Collection, **arguments: object) -> Any:
        request = {"operation": operation, "collection": collection.name, "dimensions": collection.dimensions}
        answer = await self.answer(orjson.dumps(request | arguments, option=orjson.OPT_APPEND_NEWLINE))
        if "unavailable" in answer:
            raise Unavailable(f"Qdrant Edge is unavailable: {answer['unavailable']}")
        if "refused" in answer:
            raise InvalidInput(f"Qdrant Edge refused a request: {answer['refused']}")
        return answer["result"]


class EdgeStore(EdgeClient):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._closed = False

    @property
    def pid(self) -> int | None:
        """The worker's process id, while one runs."""
        return self._process.pid if self._process and self._process.returncode is None else None

    async def close(self) -> None:
        self._closed = True
        async with self._turn:
            await self._stop(EXIT_SECONDS)

    async def answer(self, line: bytes) -> dict[str, Any]:
        await self._turn.acquire()
        # The exchange outlives a caller that gives up, or the next caller would read this one's answer.
        exchange = asyncio.create_task(self._exchange(line))
        exchange.add_done_callback(lambda _: self._turn.release())
        return await asyncio.shield(exchange)

    async def _exchange(self, line: bytes) -> dict[str, Any]:
        if self._closed:
            return {"unavailable": "it has been closed"}
        for _ in range(2):  # Every request is safe to repeat, and a worker's death may show only when it is asked.
            try:
                async with asyncio.timeout(REQUEST_SECONDS):
                    answer: dict[str, Any] = orjson.loads(await self._ask(line))
                    return answer
            except TimeoutError:
                await self._stop(0)
                return {"unavailable": f"its process did not answer in {REQUEST_SECONDS} s"}
            except (OSError, EOFError) as error:
                status = await self._stop(1)
                cause = f"its process did not start: {error}" if status is None else f"its process exited with {status}"
                log.warning("Qdrant Edge: %s", cause)
        return {"unavailable": cause}

    async def _ask(self, line: bytes) -> bytes:
        if self._process is None:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", _WORKER, self._folder, orjson.dumps(_LAYOUT).decode()),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                limit=ANSWER_BYTES,
                start_new_session=True,  # Ctrl-C is for the parent, which then stops the worker in good order.
            )
        assert self._process.stdin is not None and self._process.stdout is not None
        if self._process.stdin.is_closing():
            raise BrokenPipeError
        self._process.stdin.write(line)
        await self._process.stdin.drain()
        return await self._process.stdout.readuntil()

    async def _stop(self, grace_seconds: float) -> int | None:
        """The worker's exit status, or None where there was no worker."""
        process, self._process = self._process, None
        if process is None or process.stdin is None:
            return None
        process.stdin.close()
        try:
            return await asyncio.wait_for(process.wait(), grace_seconds)
        except TimeoutError:
            with suppress(ProcessLookupError):
                process.kill()
            return await process.wait()
