"""Reads candidates back from Neo4j, which decides whether each exists, is current and may be read."""

from collections.abc import Iterable, Mapping

from graph.model.records import ChunkRecord, EntityRecord
from graph.read.reader import Reader
from search.engines.indexes import Match
from search.ranking.fusion import Rankings


def exists(entity: EntityRecord, as_of: int | None, archived: bool = False) -> bool:
    ends = (at for at in (entity.removed_at, None if archived else entity.archived_at) if at is not None)
    return all(as_of is not None and as_of < at for at in ends)


class Hydration:
    """The records behind one search. Many candidates are checked, and only the few that are shown are read whole."""

    def __init__(self, reader: Reader, as_of: int | None, archived: bool = False) -> None:
        self._reader = reader
        self._as_of = as_of
        self._archived = archived  # Whether archived statements and beliefs may be shown.
        self._entities: dict[str, EntityRecord] = {}
        self._chosen: dict[str, str] = {}  # By entity, as are the chunks that have been read.
        self._chunks: dict[str, ChunkRecord] = {}

    def remember(self, entities: Iterable[EntityRecord]) -> None:
        self._entities.update((entity.id, entity) for entity in entities)

    async def confirm(self, rankings: Rankings, entity_ids: Iterable[str]) -> Rankings:
        """The rankings, keeping only the matches of these entities that Neo4j confirms are current."""
        wanted = set(entity_ids)
        pairs = {_pair(match) for found in rankings.values() for match in found if match.entity_id in wanted}
        standing = await self._reader.standing(pairs, self._as_of, self._archived)
        return {name: [match for match in found if _pair(match) in standing] for name, found in rankings.items()}

    async def passages(self, matches: Iterable[Match]) -> dict[Match, list[str]]:
        """The title and the text of each match that has a chunk and is not stale."""
        pairs = {match: _pair(match) for match in matches if match.chunk_id}
        found = await self._reader.standing(set(pairs.values()), self._as_of, self._archived, texts=True)
        return {match: found[pair] for match, pair in pairs.items() if pair in found}

    def show(self, chunk_ids: Mapping[str, str]) -> None:
        """Choose these confirmed chunks for the entities that have none yet."""
        self._chosen = dict(chunk_ids) | self._chosen

    async def load(self, entity_ids: Iterable[str]) -> None:
        """Read entities, each with its chosen chunk or else the first of the version that held."""
        missing = {id_: self._chosen.get(id_) for id_ in entity_ids if self.shown(id_) is None}
        for entity, chunk in await self._reader.hits(missing, self._as_of):
            self._entities[entity.id] = entity
            if chunk:
                self._chunks[entity.id] = chunk

    def shown(self, entity_id: str) -> tuple[EntityRecord, ChunkRecord | None] | None:
        """None for what has not been loaded, or is no hit: a placeholder, or a document with no version at the time."""
        entity = self._entities.get(entity_id)
        if entity is None or entity.placeholder or not exists(entity, self._as_of, self._archived):
            return None
        chunk = self._chunks.get(entity_id)
        return None if entity.version_id and chunk is None else (entity, chunk)


def _pair(match: Match) -> tuple[str, str | None]:
    return match.entity_id, match.chunk_id
