"""Reads candidates back from Neo4j, which has the last word on what exists, holds and may be read."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence

from graph.reader import Reader
from graph.records import ChunkRecord, EntityRecord
from search.fusion import Rankings
from search.indexes import Match


def exists(entity: EntityRecord, as_of: int | None, archived: bool = False) -> bool:
    ends = (at for at in (entity.removed_at, None if archived else entity.archived_at) if at is not None)
    return all(as_of is not None and as_of < at for at in ends)


class Hydration:
    """The records behind one search. Each method that reads costs up to two statements, sent together."""

    def __init__(self, reader: Reader, as_of: int | None, archived: bool = False) -> None:
        self._reader = reader
        self._as_of = as_of
        self._archived = archived  # Whether archived statements and beliefs may be shown.
        self._entities: dict[str, EntityRecord] = {}
        self._chunks: dict[str, ChunkRecord] = {}
        self._shown: dict[str, ChunkRecord] = {}  # By entity.

    def remember(self, entities: Iterable[EntityRecord]) -> None:
        self._entities.update((entity.id, entity) for entity in entities)

    async def confirm(self, rankings: Rankings, entity_ids: Iterable[str]) -> Rankings:
        """The rankings with only these entities, less every match that is stale."""
        wanted = set(entity_ids)
        await self._read([match for found in rankings.values() for match in found if match.entity_id in wanted])
        return {
            name: [match for match in found if match.entity_id in wanted and self._holds(match)]
            for name, found in rankings.items()
        }

    async def passages(self, matches: Sequence[Match]) -> list[tuple[Match, str, ChunkRecord]]:
        """The title and the chunk of each match that has one and is not stale."""
        await self._read(matches)
        return [
            (match, self._entities[match.entity_id].name, self._chunks[match.chunk_id])
            for match in matches
            if match.chunk_id and self._holds(match)
        ]

    def show(self, chunk_ids: Mapping[str, str]) -> None:
        """Choose these confirmed chunks for the entities that have none yet."""
        self._shown = {id_: self._chunks[chunk] for id_, chunk in chunk_ids.items()} | self._shown

    async def load(self, entity_ids: Iterable[str]) -> None:
        """Read the entities that no index offered, each with the first chunk of the version that held."""
        if missing := [id_ for id_ in entity_ids if self.shown(id_) is None]:
            entities, chunks = await asyncio.gather(
                self._reader.entities(missing), self._reader.first_chunks(missing, self._as_of)
            )
            self.remember(entities.values())
            self._shown = chunks | self._shown

    def shown(self, entity_id: str) -> tuple[EntityRecord, ChunkRecord | None] | None:
        """None for what is no hit: a placeholder, or a document with no version at the time."""
        entity = self._entities.get(entity_id)
        if entity is None or entity.placeholder or not exists(entity, self._as_of, self._archived):
            return None
        chunk = self._shown.get(entity_id)
        return None if entity.version_id and chunk is None else (entity, chunk)

    async def _read(self, matches: Sequence[Match]) -> None:
        ids = {match.entity_id for match in matches} - self._entities.keys()
        chunk_ids = {match.chunk_id for match in matches if match.chunk_id} - self._chunks.keys()
        if ids or chunk_ids:
            entities, chunks = await asyncio.gather(self._reader.entities(ids), self._reader.chunks(chunk_ids))
            self.remember(entities.values())
            self._chunks |= chunks

    def _holds(self, match: Match) -> bool:
        entity = self._entities.get(match.entity_id)  # One that has been merged away is known by another id.
        if entity is None or entity.placeholder or not exists(entity, self._as_of, self._archived):
            return False
        if match.chunk_id is None:
            return True
        if (chunk := self._chunks.get(match.chunk_id)) is None:
            return False
        if self._as_of is None:
            return chunk.version_id == entity.version_id
        return chunk.held_at(self._as_of)
