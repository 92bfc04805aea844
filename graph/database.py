"""The connection to Neo4j. Driver objects and driver errors stop here."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from cypher import Direction, statement
from graph.errors import InvalidInput, LimitExceeded, Unavailable

T = TypeVar("T")
Row = dict[str, Any]

CONNECT_SECONDS = 5.0
READ_SECONDS = 30.0
WRITE_SECONDS = 300.0  # Includes the wait for the workspace's lock.
GRACE_SECONDS = 5.0  # Beyond the server's own time-out, for a server that has stopped answering.
ATTEMPTS = 4  # A deadlock or a dropped connection clears at once; an outage is reported rather than waited out.


class Transaction:
    """An open write transaction. It is rolled back unless `commit` is called."""

    def __init__(self, transaction: neo4j.AsyncTransaction) -> None:
        self._transaction = transaction

    async def run(self, name: str, /, **parameters: Any) -> list[Row]:
        return await _rows(await self._transaction.run(statement(name), parameters))

    async def commit(self) -> None:
        await self._transaction.commit()


class Database:
    def __init__(self, driver: neo4j.AsyncDriver, name: str, routed: bool) -> None:
        self._driver = driver
        self._name = name
        # In a cluster a read may go to another server than the last write did, and must wait for that write.
        self._bookmarks = neo4j.AsyncGraphDatabase.bookmark_manager() if routed else None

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
        except BaseException as error:
            await driver.close()
            if isinstance(error, Neo4jError | ValueError):
                raise Unavailable(f"Neo4j cannot be used: {error}") from error
            raise
        return database

    async def close(self) -> None:
        await self._driver.close()

    async def ping(self) -> bool:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                await self.read("format/ping")
        except (Unavailable, TimeoutError):
            return False
        return True

    async def read(
        self, name: str, types: tuple[str, ...] | None = None, direction: Direction = "both", /, **parameters: Any
    ) -> list[Row]:
        """Run a statement that only reads. Auto-commit saves the round trips of an explicit transaction."""
        return await self._auto_commit(statement(name, types, direction), parameters, neo4j.READ_ACCESS, READ_SECONDS)

    async def write(self, name: str, /, **parameters: Any) -> list[Row]:
        """Run one statement that is safe to repeat, outside any workspace's lock."""
        return await self.execute(statement(name), **parameters)

    async def execute(self, text: str, /, **parameters: Any) -> list[Row]:
        """Run Cypher that is not one statement's file, such as a step of a migration."""
        return await self._auto_commit(text, parameters, neo4j.WRITE_ACCESS, WRITE_SECONDS)

    async def transact(self, work: Callable[[Transaction], Awaitable[T]]) -> T:
        """Run `work` in a transaction, from the start again if that fails for a passing reason."""

        async def attempt() -> T:
            async with self._session(neo4j.WRITE_ACCESS) as session:
                transaction = await session.begin_transaction(timeout=WRITE_SECONDS)
                return await work(Transaction(transaction))

        return await _retry(attempt, WRITE_SECONDS)

    async def _auto_commit(self, text: str, parameters: Row, mode: str, seconds: float) -> list[Row]:
        async def attempt() -> list[Row]:
            async with self._session(mode) as session:
                return await _rows(await session.run(neo4j.Query(text, timeout=seconds), parameters))

        return await _retry(attempt, seconds)

    def _session(self, mode: str) -> neo4j.AsyncSession:
        return self._driver.session(
            database=self._name, default_access_mode=mode, bookmark_manager=self._bookmarks, fetch_size=-1
        )


async def _rows(result: neo4j.AsyncResult) -> list[Row]:
    names = result.keys()
    return [dict(zip(names, tuple.__iter__(record), strict=True)) async for record in result]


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
            # The indexer may touch a chunk that an erasure is deleting, or the other way round.
            passing = isinstance(error, OSError) or error.is_retryable() or code.endswith("EntityNotFound")
            if not passing and isinstance(error, Neo4jError):
                raise
            if not passing or number == ATTEMPTS:
                gone = isinstance(error, ServiceUnavailable | SessionExpired | OSError)
                raise Unavailable(f"Neo4j is {'not reachable' if gone else 'not ready'}: {error}") from error
        await asyncio.sleep(random.uniform(0.01, 0.04) * 2**number)
    raise AssertionError("every attempt returns or raises")
