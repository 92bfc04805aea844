"""What a search is asked, and what it returns."""

from dataclasses import dataclass, field
from typing import Literal

from graph.records import ChunkRecord, EdgeRecord, EntityRecord, PathRecord

Mode = Literal["hybrid", "knowledge", "graph"]


@dataclass(frozen=True, slots=True)
class SearchRequest:
    query: str
    mode: Mode = "hybrid"
    first: int = 10
    rerank: bool | None = None
    as_of: int | None = None  # An instant; None is now.


@dataclass(frozen=True, slots=True)
class Hit:
    score: float  # Orders the hits of one search. First in both BM25 and embeddings is worth 1.
    entity: EntityRecord
    chunk: ChunkRecord | None = None  # None for an entity that is not a document.
    rationale: tuple[EdgeRecord, ...] = ()  # The edges that brought it in or raised it.


@dataclass(frozen=True, slots=True)
class SearchResult:
    hits: list[Hit] = field(default_factory=list)
    answers: list[PathRecord] = field(default_factory=list)
    degraded: list[str] = field(default_factory=list)  # The parts of the search that it had to do without.
