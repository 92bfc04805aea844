"""The connection to Neo4j. Driver objects and driver errors stop here."""

import asyncio
import random
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, Self, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from cypher import Direction, statement
from graph.db.deadlines import seconds_left
from graph.db.tracing import statement_span
from graph.model.errors import DiskFull, InvalidInput, LimitExceeded, Unavailable

T = TypeVar("T")
Row = dict[str, Any]

CONNECT_SECONDS = 5.0
READ_SECONDS = 30.0
WRITE_SECONDS = 300.0  # Includes the wait for the workspace's lock.
GRACE_SECONDS = 5.0  # Added to the server's own time-out, in case the server has stopped answering.
LATE_SECONDS = 1.0  # Neo4j times out this long after the request does, since our message is the clearer one.
QUIET_SECONDS = 2.0  # After so long without an answer, ask whether the server is slow or has stopped.
DELETED_AT_ONCE = 5000
# The driver spends far longer on a record than on its values. So a statement may collect its rows, as maps, in a
# single column of this name.
ALL_ROWS = "all_rows"
ATTEMPTS = 4  # A deadlock or a dropped connection clears at once; an outage is reported rather than waited out.
# Neo4j halts a database when it cannot write its log or its store. The server runs on, and fails every transaction.
HALTED = ("TransactionStartFailed", "TransactionCommitFailed", "TransactionLogError")


class Halted(Unavailable):
    def __init__(self) -> None:
        super().__init__(
            "Neo4j has halted after a failed write, most often because no space was left on its disk. "
            "The gateway restarts its own Neo4j; a server of yours needs space and then a restart"
        )


class Transaction:
    """An open write transaction. It is rolled back unless `commit` is called."""

    def __init__(self, transaction: neo4j.AsyncTransaction) -> None:
        self._transaction = transaction

    async def run(self, name: str, /, **parameters: Any) -> list[Row]:
        with statement_span(name):
            return await _rows(await self._transaction.run(statement(name), parameters))

    async def pages(self, name: str, size: int, /, **parameters: Any) -> AsyncIterator[list[Row]]:
        """Streams a statement's rows in pages, for results too large for memory."""
        result = await asyncio.wait_for(self._transaction.run(statement(name), parameters), WRITE_SECONDS)
        names = result.keys()
        while records := await asyncio.wait_for(result.fetch(size), WRITE_SECONDS):
            yield [dict(zip(names, tuple.__iter__(record), strict=True)) for record in records]

    async def commit(self) -> None:
        await self._transaction.commit()


class Database:
    def __init__(self, driver: neo4j.AsyncDriver, name: str, routed: bool) -> None:
        self._driver = driver
        self._name = name
        # In a cluster a read may go to another server than the last write did, and must wait for that write.
        self._bookmarks = neo4j.AsyncGraphDatabase.bookmark_manager() if routed else None
        self._answered_at = 0.0
        self.version: tuple[int, ...] = ()  # The server's, such as (5, 26), as it was when this connected.
        self.is_disk_full: Callable[[], bool] = lambda: False  # Replaced where Neo4j's disk can be seen from here.
        self.has_halted = False  # As of the last statement that ended.

    @classmethod
    async def connect(cls, url: str, user: str, password: str, name: str = "neo4j") -> Self:
        try:
            driver = neo4j.AsyncGraphDatabase.driver(
                url,
                auth=(user, password),
                connection_timeout=CONNECT_SECONDS,
                connection_acquisition_timeout=READ_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (DriverError, ValueError) as error:
            raise InvalidInput(f"the Neo4j URL cannot be used: {error}") from error
        database = cls(driver, name, routed=url.startswith("neo4j"))
        try:
            await database.read("format/ping")
            agent = (await driver.get_server_info()).agent  # Such as Neo4j/5.26.30.
            database.version = tuple(map(int, re.findall(r"(?<=[/.])\d+", agent)[:2]))
        except BaseException as error:
            await driver.close()
            if isinstance(error, Neo4jError | ValueError):
                raise Unavailable(f"Neo4j cannot be used: {error}") from error
            raise
        return database

    async def close(self) -> None:
        await self._driver.close()

    async def ping(self) -> bool:
        attempt = self._attempt(statement("format/ping"), {}, neo4j.READ_ACCESS, READ_SECONDS)
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await self._run(attempt, READ_SECONDS)
        except (Unavailable, TimeoutError, Neo4jError):
            return False
        self._answered_at = time.monotonic()
        return True

    async def node_count(self) -> int:
        return int((await self.read("format/node_count"))[0]["nodes"])

    async def read(
        self, name: str, types: tuple[str, ...] | None = None, direction: Direction = "both", /, **parameters: Any
    ) -> list[Row]:
        """Run a statement that only reads. Auto-commit saves the round trips of an explicit transaction."""
        return await self.read_composed(name, statement(name, types, direction), parameters)

    async def read_composed(self, name: str, text: str, parameters: Row) -> list[Row]:
        """Like `read`, for text composed from parts. `name` is the outermost part, for tracing."""
        seconds = _timeout_seconds(READ_SECONDS)
        with statement_span(name):
            return await self._run_or_give_up(self._attempt(text, parameters, neo4j.READ_ACCESS, seconds), seconds)

    async def write(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run one statement that is safe to repeat, outside any workspace's lock."""
        with statement_span(name):
            return await self.execute(statement(name), **parameters)

    async def delete_all(self, name: str, /, **parameters: Any) -> None:
        """Repeat a statement that deletes up to `$limit` nodes, until it returns that none were `deleted`."""
        while (await self.write(name, **parameters, limit=DELETED_AT_ONCE))[0]["deleted"]:
            pass

    async def execute(self, text: str, /, **parameters: Any) -> list[Row]:
        """Run Cypher that is not one statement's file, such as a step of a migration."""
        seconds = _timeout_seconds(WRITE_SECONDS)
        return await self._run_write(self._attempt(text, parameters, neo4j.WRITE_ACCESS, seconds), seconds)

    async def transact(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        """Run `work` in a transaction, and retry it from the start after a transient failure."""
        seconds = _timeout_seconds(WRITE_SECONDS)

        async def attempt() -> T:
            async with self._session(neo4j.WRITE_ACCESS) as session:
                transaction = await session.begin_transaction(timeout=seconds)
                return await work(Transaction(transaction))

        return await self._run_write(attempt, seconds)

    @asynccontextmanager
    async def long_transaction(self) -> AsyncIterator[Transaction]:
        """A transaction with no time limit. It is never retried or committed."""
        try:
            async with self._session(neo4j.WRITE_ACCESS) as session:
                try:
                    yield Transaction(await session.begin_transaction(timeout=0))
                except BaseException:
                    session.cancel()  # Or closing would first read every row that is still to come.
                    raise
        except (Neo4jError, DriverError, OSError) as error:
            raise Unavailable(f"Neo4j broke off: {str(error) or 'it stopped answering'}") from error

    def _attempt(self, text: str, parameters: Row, mode: str, seconds: float) -> Callable[[], Awaitable[list[Row]]]:
        async def attempt() -> list[Row]:
            async with self._session(mode) as session:
                return await _rows(await session.run(neo4j.Query(text, timeout=seconds), parameters))

        return attempt

    async def _run_write(self, attempt: Callable[[], Awaitable[T]], seconds: float) -> T:
        """A write with a request's deadline gives up on an unresponsive server. One without, as in an import, waits."""
        if self.is_disk_full():  # A write that failed for want of space would halt Neo4j, and reads with it.
            raise DiskFull
        return await (self._run if seconds_left() is None else self._run_or_give_up)(attempt, seconds)

    async def _run(self, attempt: Callable[[], Awaitable[T]], seconds: float) -> T:
        try:
            result = await _retry(attempt, seconds)
        except Unavailable as error:
            self.has_halted = isinstance(error, Halted)
            if self.is_disk_full():
                raise DiskFull from error
            raise
        self.has_halted = False
        return result

    async def _run_or_give_up(self, attempt: Callable[[], Awaitable[T]], seconds: float) -> T:
        """Gives up early on a server that holds its connections open and answers nothing."""
        watching: list[asyncio.Task[None]] = []

        async def watch() -> None:
            while True:
                asked_at = time.monotonic()
                if not (await self.ping() or await self.ping() or self._answered_at > asked_at):
                    return timeout.reschedule(0)
                await asyncio.sleep(QUIET_SECONDS)

        loop = asyncio.get_running_loop()
        timer = loop.call_later(QUIET_SECONDS, lambda: watching.append(loop.create_task(watch())))
        try:
            async with asyncio.timeout(None) as timeout:
                result = await self._run(attempt, seconds)
        except TimeoutError as error:
            raise Unavailable("Neo4j is not answering") from error
        finally:
            timer.cancel()
            for task in watching:
                task.cancel()
        self._answered_at = time.monotonic()
        return result

    def _session(self, mode: str) -> neo4j.AsyncSession:
        return self._driver.session(
            database=self._name, default_access_mode=mode, bookmark_manager=self._bookmarks, fetch_size=-1
        )


def _timeout_seconds(usual: float) -> float:
    left = seconds_left()
    return usual if left is None else left + LATE_SECONDS


async def _rows(result: neo4j.AsyncResult) -> list[Row]:
    names = result.keys()
    rows = [dict(zip(names, tuple.__iter__(record), strict=True)) async for record in result]
    return rows[0][ALL_ROWS] if list(names) == [ALL_ROWS] else rows


async def _retry(attempt: Callable[[], Awaitable[T]], seconds: float) -> T:
    for number in range(1, ATTEMPTS + 1):
        try:
            async with asyncio.timeout(seconds + GRACE_SECONDS):
                return await attempt()
        except TimeoutError as error:
            raise Unavailable(f"Neo4j did not answer within {seconds:.0f} s") from error
        except UnicodeEncodeError as error:
            raise InvalidInput("the text holds a lone surrogate, which is not valid Unicode") from error
        except AuthError as error:
            raise Unavailable("Neo4j refused the user name or password") from error
        except (Neo4jError, DriverError, OSError) as error:
            code = error.code if isinstance(error, Neo4jError) else ""
            if "TransactionTimedOut" in code:
                raise LimitExceeded(f"Neo4j took longer than {seconds:.0f} s; ask for less at once") from error
            if code.endswith(HALTED):
                raise Halted from error
            # The indexer may touch a chunk that an erasure is deleting, or the other way round.
            transient = isinstance(error, OSError) or error.is_retryable() or code.endswith("EntityNotFound")
            if not transient and isinstance(error, Neo4jError):
                raise
            if not transient or number == ATTEMPTS:
                gone = isinstance(error, ServiceUnavailable | SessionExpired | OSError)
                raise Unavailable(f"Neo4j is {'not reachable' if gone else 'not ready'}: {error}") from error
        await asyncio.sleep(random.uniform(0.01, 0.04) * 2**number)
    raise AssertionError("every attempt returns or raises")


def stored(row: Row) -> Row:
    """The row as Neo4j would store it: without its nulls."""
    return {name: value for name, value in row.items() if value is not None}
