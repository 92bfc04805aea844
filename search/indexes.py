"""What the indexer asks of an index, and what a query gets back from one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from graph.jobs import IndexEntry, IndexJob


@dataclass(frozen=True, slots=True)
class Match:
    entity_id: str
    chunk_id: str | None = None
    score: float = field(default=0.0, compare=False)  # 0 from an engine that gives none.


@runtime_checkable
class Worker(Protocol):
    """Does jobs that need no index entries."""

    @property
    def batch_chunks(self) -> int: ...
    async def prepare(self) -> None: ...
    async def work(self, jobs: Sequence[IndexJob]) -> None: ...


class Index(Protocol):
    """Each method raises Unavailable when the engine is at fault, and anything else when the entries are."""

    @property
    def batch_chunks(self) -> int:
        """How many chunks suit one call of `replace`."""

    async def prepare(self) -> None:
        """Check that the engine answers, and create what it lacks. Safe to repeat."""

    async def replace(self, entries: Sequence[IndexEntry], entity_ids: Sequence[str]) -> None:
        """Store the entries, then delete every other entry of these entities. Returns once the engine confirms."""


def passage(entry: IndexEntry) -> str:
    """The text that stands for a chunk in the vector indexes."""
    return "\n".join(part for part in (entry.title, entry.section_label, entry.text) if part)
