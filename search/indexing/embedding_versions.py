"""The record, shared by every process through Neo4j, of which embedding models have an index."""

import re
from dataclasses import asdict, dataclass, field, replace
from typing import Self

import orjson
from pydantic import TypeAdapter

from search.models.embedders import Choice, Embedder


@dataclass(frozen=True, slots=True)
class EmbeddingSpace:
    """One model's vectors. Its collection is never reused, even if the same model is chosen again later."""

    name: str
    version: str
    dimensions: int
    choice: Choice  # Enough for another process, or a later one, to open the model.
    serial: int

    def is_of(self, embedder: Embedder) -> bool:
        return (self.name, self.version) == (embedder.name, embedder.version)

    @property
    def label(self) -> str:
        """The suffix of its collection's name."""
        label = re.sub(r"[^A-Za-z0-9]+", "-", f"{self.name[-60:]}-{self.version}-{self.dimensions}")
        return f"{label}-{self.serial}" if self.serial else label


@dataclass(frozen=True, slots=True)
class EmbeddingSpaces:
    revision: int = 0
    active: EmbeddingSpace | None = None  # It answers queries.
    next: EmbeddingSpace | None = None  # It is being built.
    retired: dict[str, float] = field(default_factory=dict)  # When each left, in seconds since 1970, by label.

    @staticmethod
    def read(revision: int, text: str | None) -> "EmbeddingSpaces":
        return _SPACES.validate_python(orjson.loads(text or "{}") | {"revision": revision})

    def text(self) -> str:
        return orjson.dumps({name: value for name, value in asdict(self).items() if name != "revision"}).decode()

    def with_wanted(self, embedder: Embedder, now: float) -> Self | None:
        """The record with this model as the wanted one, or None if the model has no space yet."""
        if self.active and self.active.is_of(embedder):
            active = replace(self.active, choice=embedder.choice)
            return replace(self, active=active, next=None, retired=self._retiring(self.next, now))
        if self.next and self.next.is_of(embedder):
            return replace(self, next=replace(self.next, choice=embedder.choice))
        return None

    def with_new(self, embedder: Embedder, dimensions: int, now: float) -> Self:
        space = EmbeddingSpace(embedder.name, embedder.version, dimensions, embedder.choice, self.revision)
        if self.active is None:
            return replace(self, active=space)
        return replace(self, next=space, retired=self._retiring(self.next, now))

    def switched(self, now: float) -> Self:
        return replace(self, active=self.next, next=None, retired=self._retiring(self.active, now))

    def _retiring(self, space: EmbeddingSpace | None, now: float) -> dict[str, float]:
        return self.retired | ({space.label: now} if space else {})


_SPACES = TypeAdapter(EmbeddingSpaces)
