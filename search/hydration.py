"""Reads candidates back from Neo4j, which has the last word on what exists, holds and may be read."""

import asyncio
from collections.abc import Iterable

from graph.reader import Reader
from graph.records import ChunkRecord, EntityRecord
from search.fusion import Rankings
from search.indexes import Match


class Hydration:
    """The records behind one search. Each method that reads costs two statements, sent together."""

    def __init__(self, reader: Reader, as_of: int | None) -> None:
        self._reader = reader
        self._as_of = as_of
        self._entities: dict[str, EntityRecord] = {}
        self._chunks: dict[str, ChunkRecord] = {}
        self._first_chunks: dict[str, ChunkRecord] = {}

    def remember(self, entities: Iterable[EntityRecord]) -> None:
        self._entities.update((entity.id, entity) for entity in entities)

    async def confirm(self, rankings: Rankings, entity_ids: Iterable[str]) -> Rankings:
        """The rankings with only these entities, less every match that is stale."""
        wanted = set(entity_ids)
        chunk_ids = {m.chunk_id for found in rankings.values() for m in found if m.chunk_id and m.entity_id in wanted}
        if wanted:
            entities, self._chunks = await asyncio.gather(
                self._reader.entities(list(wanted)), self._reader.chunks(list(chunk_ids))
            )
            self.remember(entities.values())
        return {
            name: [match for match in found if match.entity_id in wanted and self._holds(match)]
            for name, found in rankings.items()
        }

    async def load(self, entity_ids: list[str]) -> None:
        """Read the entities that no index offered, each with the first chunk of the version that held."""
        if entity_ids:
            entities, self._first_chunks = await asyncio.gather(
                self._reader.entities(entity_ids), self._reader.first_chunks(entity_ids, self._as_of)
            )
            self.remember(entities.values())

    def exists(self, entity: EntityRecord) -> bool:
        ends = (at for at in (entity.removed_at, entity.archived_at) if at is not None)
        return all(self._as_of is not None and self._as_of < at for at in ends)

    def shown(self, entity_id: str, chunk_id: str | None) -> tuple[EntityRecord, ChunkRecord | None] | None:
        """None for what is no hit: a placeholder, or a document with no version at the time."""
        entity = self._entities.get(entity_id)
        if entity is None or entity.placeholder or not self.exists(entity):
            return None
        chunk = self._chunks.get(chunk_id) if chunk_id else self._first_chunks.get(entity_id)
        return None if entity.version_id and chunk is None else (entity, chunk)

    def _holds(self, match: Match) -> bool:
        entity = self._entities.get(match.entity_id)  # One that has been merged away is known by another id.
        if entity is None or entity.placeholder or not self.exists(entity):
            return False
        if match.chunk_id is None:
            return True
        if (chunk := self._chunks.get(match.chunk_id)) is None:
            return False
        if self._as_of is None:
            return chunk.version_id == entity.version_id
        return chunk.held_at(self._as_of)
