"""Hubs: entities with too many edges to sort them for each page.

An index that keeps edges in order slows every write of its type. So one is built only when a hub is first paged, and
only for the types and directions in which it has many edges. Until it is ready, sorting gives the same page.
"""

import asyncio
import logging
import time
from collections.abc import Iterable
from contextvars import Context
from functools import lru_cache
from typing import Literal, NamedTuple

from cypher import Direction, edge_pattern, part, type_name
from graph.db.database import Database
from graph.model.errors import ThroughlineError

log = logging.getLogger(__name__)

HUB_EDGES = 1000
WORTH_AN_INDEX = 250  # Of a hub's edges, those of one type and direction.
MOST_HUBS_TRACKED = 10_000
SURVEY_SECONDS = 300  # Between two counts of one hub's edges.
POLL_SECONDS = 0.2


class Side(NamedTuple):
    """The edges of one type that leave an entity, or that reach it."""

    type: str
    direction: Literal["out", "in"]

    @property
    def index_name(self) -> str:
        return f"hub_{self.direction}_{self.type}"

    @property
    def gaps(self) -> dict[str, str]:
        own, far = ("from_id", "endNode") if self.direction == "out" else ("to_id", "startNode")
        return {"name": self.index_name, "type": type_name(self.type), "own_end": own, "far_end": far}


def sides(types: Iterable[str], direction: Direction) -> tuple[Side, ...]:
    ways: tuple[Literal["out", "in"], ...] = ("out", "in") if direction == "both" else (direction,)
    return tuple(Side(type_, way) for type_ in sorted(types) for way in ways)


class Hubs:
    """Which entities have turned out to be hubs, and which indexes are ready. This affects only speed."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._surveyed_at: dict[str, float] = {}
        self._ready: frozenset[str] = frozenset()
        self._surveys: set[asyncio.Task[None]] = set()
        self._turn = asyncio.Lock()

    def __contains__(self, id_: str) -> bool:
        return id_ in self._surveyed_at

    def page_statement(self, id_: str, wanted: tuple[Side, ...], all_types: Iterable[str]) -> str:
        """A statement that uses the indexes that are ready. Missing ones are built in the background."""
        if time.monotonic() - self._surveyed_at.get(id_, -float("inf")) > SURVEY_SECONDS:
            self._surveyed_at.pop(id_, None)
            self._surveyed_at[id_] = time.monotonic()
            if len(self._surveyed_at) > MOST_HUBS_TRACKED:
                del self._surveyed_at[next(iter(self._surveyed_at))]
            survey = asyncio.create_task(self._survey(id_, sides(all_types, "both")), context=Context())
            self._surveys.add(survey)
            survey.add_done_callback(self._surveys.discard)
        return _page_statement(wanted, self._ready)

    async def settled(self) -> None:
        await asyncio.gather(*self._surveys, return_exceptions=True)

    async def close(self) -> None:
        for survey in self._surveys:
            survey.cancel()
        await self.settled()

    async def _survey(self, id_: str, possible: tuple[Side, ...]) -> None:
        async with self._turn:
            try:
                await self._learn_indexes()
                for side in possible:
                    if side.index_name not in self._ready and await self._degree(id_, side) > WORTH_AN_INDEX:
                        await self._database.execute(part("hubs/create_index", **side.gaps))
                await self._learn_indexes()
            except Exception as error:
                log.warning(
                    "Could not index a hub's edges: %s", error, exc_info=not isinstance(error, ThroughlineError)
                )

    async def _degree(self, id_: str, side: Side) -> int:
        rows = await self._database.read("hubs/degree", (side.type,), side.direction, id=id_)
        return sum(row["edges"] for row in rows)

    async def _learn_indexes(self) -> None:
        """Notes which indexes are online, waiting until none is still being populated."""
        while True:
            rows = await self._database.read("hubs/indexes")
            self._ready = frozenset(row["name"] for row in rows if row["state"] == "ONLINE")
            if all(row["state"] != "POPULATING" for row in rows):
                return
            await asyncio.sleep(POLL_SECONDS)


@lru_cache(maxsize=256)
def _page_statement(wanted: tuple[Side, ...], indexes: frozenset[str]) -> str:
    branches = [part("hubs/indexed_side", **side.gaps) for side in wanted if side.index_name in indexes]
    for way in ("out", "in"):
        if rest := tuple(side.type for side in wanted if side.direction == way and side.index_name not in indexes):
            branches.append(part("hubs/sorted_side", edge=edge_pattern("r", rest, way)))
    return part("hubs/page", sides="\nUNION ALL\n".join(branches))
