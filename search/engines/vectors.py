"""What search needs of Qdrant, whether it is a server or a local process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from search.filters import TERM_FIELDS, Clause

VECTOR_NAME = "text"
HASH_FIELD = "text_hash"
KEYWORD_FIELDS = (*TERM_FIELDS, HASH_FIELD)


@dataclass(frozen=True, slots=True)
class SparseVector:
    indices: list[int]
    values: list[float]


Vector = list[float] | SparseVector


@dataclass(frozen=True, slots=True)
class Collection:
    name: str
    dimensions: int | None = None  # None holds sparse vectors, scored with IDF.


@dataclass(frozen=True, slots=True)
class Point:
    id: str  # 32 hexadecimal digits.
    vector: Vector
    payload: Mapping[str, Any]


class Scored(NamedTuple):
    id: str
    entity_id: str
    score: float
    chunk_id: str | None = None  # Where it differs from the point's id.
    terms: Sequence[tuple[int, float]] = ()  # Of a sparse query's terms, those that it has, with their weights.


class VectorStore(Protocol):
    """A collection is created when it is first used, and a write returns once it is stored.

    Each method raises Unavailable when Qdrant does not answer, and InvalidInput when it refuses what it was given.
    """

    async def prepare(self, collection: Collection) -> None:
        """Check that Qdrant answers and has the collection."""

    async def upsert(self, collection: Collection, points: Sequence[Point]) -> None: ...

    async def delete(self, collection: Collection, where: Sequence[Clause], keep: Sequence[str]) -> None:
        """Delete the points that match, except those with these ids."""

    async def sample(self, collection: Collection, where: Sequence[Clause], limit: int) -> list[Point]:
        """Some of the matching points of a dense collection, with their vectors."""
        return (await self.scan(collection, where, None, limit, vectors=True))[0]

    async def scan(
        self, collection: Collection, where: Sequence[Clause], start: str | None, limit: int, vectors: bool
    ) -> tuple[list[Point], str | None]:
        """A page of the matching points, and where the next starts. Without `vectors`, each has an empty one."""

    async def holds(self, collection: Collection, where: Sequence[Clause]) -> bool:
        """Whether any point matches."""
        return bool((await self.scan(collection, where, None, 1, vectors=False))[0])

    async def count(self, collection: Collection, where: Sequence[Clause]) -> int:
        """A large count may be an estimate."""

    async def drop(self, name: str) -> None:
        """Delete a collection, if it is there."""

    async def nearest(
        self,
        collection: Collection,
        vector: Vector,
        where: Sequence[Clause],
        limit: int,
        corpus: Sequence[Clause] | None = None,
        with_terms: bool = False,
    ) -> list[Scored]:
        """The best matching points first. A sparse query takes its IDF from the points that match `corpus`."""

    async def close(self) -> None: ...
