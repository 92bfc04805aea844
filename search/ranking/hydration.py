"""Reads candidates back from Neo4j, which decides whether each exists, is current and may be read."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from graph.model.records import ChunkRecord, EntityRecord, Standing
from graph.read.reader import Reader
from search.engines.indexes import Match
from search.ranking.fusion import Rankings

SPARE_CHUNKS = 4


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
        self.standing: dict[str, Standing] = {}  # Of the entities that have been confirmed.

    def remember(self, entities: Iterable[EntityRecord]) -> None:
        self._entities.update((entity.id, entity) for entity in entities)

    async def confirm(self, rankings: Rankings, entity_ids: Iterable[str], texts: Sequence[str] = ()) -> Rankings:
        """The rankings, without those matches of these entities that Neo4j does not confirm. Reads the given texts."""
        asked: dict[str, set[str]] = {id: set() for id in entity_ids}
        for chunk in (chunk for found in rankings.values() for match in found for chunk in match.chunks):
            if chunk.chunk_id and chunk.entity_id in asked:
                asked[chunk.entity_id].add(chunk.chunk_id)
        await self._read_standing(asked, texts)

        def confirmed(match: Match) -> Match | None:
            return _current(match, self.standing.get(match.entity_id)) if match.entity_id in asked else match

        return {name: list(filter(None, map(confirmed, found))) for name, found in rankings.items()}

    async def passages(self, matches: Sequence[Match]) -> dict[Match, tuple[str, str]]:
        """The title and the text of each match that has a chunk and is not stale."""
        asked = defaultdict(set)
        for match in matches:
            asked[match.entity_id].add(match.chunk_id or "")
        await self._read_standing(asked, [match.chunk_id for match in matches if match.chunk_id])
        known = ((match, self.standing.get(match.entity_id)) for match in matches)
        return {
            match: (one.name, one.texts[match.chunk_id]) for match, one in known if one and match.chunk_id in one.texts
        }

    async def shown_passage(self, entity_id: str) -> tuple[str, str] | None:
        """The title and the text that a document is shown with."""
        known, chosen = self.standing.get(entity_id), self._chosen.get(entity_id, "")
        if known and (text := known.texts.get(chosen)):
            return known.name, text
        await self.load([entity_id])
        entity, chunk = self.shown(entity_id) or (None, None)
        return (entity.name, chunk.readable_text) if entity and chunk else None

    async def _read_standing(self, chunk_ids: Mapping[str, set[str]], texts: Sequence[str]) -> None:
        """Asks only for what this search has not read yet."""
        wanted = set(texts)

        def is_read(id: str, chunks: set[str]) -> bool:
            known = self.standing.get(id)
            return known is not None and chunks <= known.texts.keys() and all(map(known.texts.get, chunks & wanted))

        asked = {id: chunks for id, chunks in chunk_ids.items() if not is_read(id, chunks)}
        for id, found in (await self._reader.standing(asked, self._as_of, self._archived, texts)).items():
            before = self.standing[id].texts if id in self.standing else {}
            read = {chunk: text for chunk, text in found.texts.items() if text or chunk not in before}
            self.standing[id] = replace(found, texts=before | read) if before else found

    def show(self, chunk_ids: Mapping[str, str]) -> None:
        """Choose these confirmed chunks for the entities that have none yet."""
        self._chosen = dict(chunk_ids) | self._chosen

    def has_passage(self, entity_id: str) -> bool:
        return entity_id in self._chosen

    async def load(self, entity_ids: Iterable[str]) -> None:
        """Read entities, each with its chosen chunk or else the first of the version that held."""
        missing = {id_: self._chosen.get(id_) for id_ in entity_ids if self.shown(id_) is None}
        for entity, chunk in await self._reader.hits(missing, self._as_of):
            self._entities[entity.id] = entity
            if chunk:
                self._chunks[entity.id] = chunk

    async def replace_blank_chunks(self, runners_up: Mapping[str, Sequence[str]]) -> None:
        """A blank chunk can match best, by its title. The entity's next best is shown instead, or one that follows."""
        others = {
            id: [*chunk_ids[:SPARE_CHUNKS], *map(chunk.id_beside, range(1, SPARE_CHUNKS + 1))]
            for id, chunk_ids in runners_up.items()
            if (chunk := self._chunks.get(id)) and chunk.text and chunk.is_blank
        }
        read = await self._reader.chunks(chain.from_iterable(others.values())) if others else {}
        for id, chunk_ids in others.items():
            with_words = (one for one in map(read.get, chunk_ids) if one and not one.is_blank)
            self._chunks[id] = next(with_words, self._chunks[id])

    def shown(self, entity_id: str) -> tuple[EntityRecord, ChunkRecord | None] | None:
        """None for what has not been loaded, or is no hit: a placeholder, or a document with no version at the time."""
        entity = self._entities.get(entity_id)
        if entity is None or entity.placeholder or not exists(entity, self._as_of, self._archived):
            return None
        chunk = self._chunks.get(entity_id)
        return None if entity.version_id and chunk is None else (entity, chunk)

    def text(self, entity_id: str) -> str:
        """What a reader sees of a loaded entity: its name, and its passage under that passage's headings."""
        entity, chunk = self.shown(entity_id) or (None, None)
        return _as_read(entity, chunk) if entity else ""

    async def text_with(self, entity_id: str, chunk_id: str | None) -> str:
        """Like `text`, with another of its confirmed chunks."""
        found = await self._reader.hits({entity_id: chunk_id}, self._as_of)
        return _as_read(*found[0]) if found else ""


def _as_read(entity: EntityRecord, chunk: ChunkRecord | None) -> str:
    parts = (*chunk.parent_labels, chunk.section_label, chunk.readable_text) if chunk else ()
    return "\n".join(dict.fromkeys(filter(None, (entity.name, *parts, getattr(entity, "text", None)))))


def _current(match: Match, known: Standing | None) -> Match | None:
    kept = [one for one in match.chunks if known and (one.chunk_id is None or one.chunk_id in known.texts)]
    if len(kept) == len(match.chunks):
        return match
    return replace(kept[0], others=tuple(kept[1:])) if kept else None
