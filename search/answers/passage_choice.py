"""Chooses the passages that a context could hold, and says what each is worth. Pure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from graph.model.records import ChunkRecord, DocumentRecord
from search.answers.context import PromptItem, passage
from search.answers.token_estimates import estimate_tokens
from search.browse.passages import matched, neighbours
from search.results import Hit

GOOD_SHARE = 0.6  # Of the best passage's score, from which another matched well.
MOST_MATCHED = 4  # Of one document.
FEWEST_EXPANDED = 5  # The better half of the hits get neighbours, and at least this many.
REACH = 5  # Chunks on each side of the best, among which a decision is looked for.
SHORT_TOKENS = 60
MOST_FOLLOWING = 2

# What a passage is worth beside its hit's best. That is worth 1 / rank, so 0.6 comes before the second hit's best.
DECISION = 0.9
MATCHED = 0.7  # Times its share.
AFTER_SHORT, BEFORE_SHORT = 0.6, 0.3  # Times the worth of the passage that they adjoin, as are the next two.
AFTER_CUT, BEFORE_CUT = 0.3, 0.2

_STATUS = re.compile(r"\W*status\W*", re.IGNORECASE)
_DECISION = re.compile(r"\W*(?:\d+\W+)?decision(?: outcome)?\W*", re.IGNORECASE)

Chunks = Mapping[str, ChunkRecord]


@dataclass(frozen=True, slots=True)
class Candidate:
    item: PromptItem
    chunk: ChunkRecord
    rank: int  # Of its hit, from 1.
    worth: float
    leads: bool  # It is its hit's best.


def wanted_chunks(hits: Sequence[Hit]) -> set[str]:
    """The ids that `candidates` needs, besides the hits' own chunks. Some may not exist."""
    ids = {id_ for hit in hits for id_ in _well_matched(hit)}
    for hit in hits[: _expanded(hits)]:
        ids.update(neighbours(hit.chunk, REACH) if hit.chunk else ())
    return ids - {hit.chunk.id for hit in hits if hit.chunk}


def wanted_neighbours(hits: Sequence[Hit], chunks: Chunks) -> set[str]:
    """The further ids that it needs once those are read: the neighbours of passages that lie far from the best."""
    found = (chunks[id_] for hit in hits[: _expanded(hits)] for id_ in _well_matched(hit) if id_ in chunks)
    return {id_ for chunk in found for id_ in neighbours(chunk, MOST_FOLLOWING)}


def candidates(hits: Sequence[Hit], chunks: Chunks) -> list[Candidate]:
    """By hit, and within each by worth."""
    chunks = {**chunks, **{hit.chunk.id: hit.chunk for hit in hits if hit.chunk}}
    found = []
    for rank, hit in enumerate(hits, 1):
        if not (hit.chunk and isinstance(hit.entity, DocumentRecord)):
            continue
        worths = {id_: MATCHED * share for id_, share in _well_matched(hit).items() if id_ in chunks}
        worths[hit.chunk.id] = 1.0
        if rank <= _expanded(hits):
            added = [(id_, share * worths[own]) for own in worths for id_, share in _adjoining(chunks[own], chunks)]
            for id_, worth in (*added, *_status_and_decision(hit.entity, hit.chunk, chunks)):
                worths[id_] = max(worth, worths.get(id_, 0))
        shown = [chunks[id_] for id_ in sorted(worths, key=lambda id_: -worths[id_]) if not chunks[id_].is_blank]
        found += [
            Candidate(passage(hit.entity, chunk, hit.weak), chunk, rank, worths[chunk.id] / rank, chunk is shown[0])
            for chunk in shown
        ]
    return found


def _expanded(hits: Sequence[Hit]) -> int:
    return max(FEWEST_EXPANDED, len(hits) // 2)


def _well_matched(hit: Hit) -> dict[str, float]:
    return dict([(id_, share) for id_, share in matched(hit).items() if share >= GOOD_SHARE][:MOST_MATCHED])


def _adjoining(chunk: ChunkRecord, chunks: Chunks) -> Iterator[tuple[str, float]]:
    """The neighbours that complete a short passage, or one that was cut from a longer section."""

    def beside(step: int) -> ChunkRecord | None:
        other = chunks.get(chunk.id_beside(step))
        return other if other and other.occurred_at == chunk.occurred_at else None  # Not another release.

    tokens = estimate_tokens(chunk.readable_text)
    if before := beside(-1):
        if tokens < SHORT_TOKENS:
            yield before.id, BEFORE_SHORT
        elif before.offset_end > chunk.offset_start:
            yield before.id, BEFORE_CUT
    if (after := beside(1)) and after.offset_start < chunk.offset_end:
        yield after.id, AFTER_CUT
    for step in range(1, MOST_FOLLOWING + 1):
        if tokens >= SHORT_TOKENS or not (after := beside(step)):
            return
        yield after.id, AFTER_SHORT / step
        tokens += estimate_tokens(after.readable_text)


def _status_and_decision(document: DocumentRecord, best: ChunkRecord, chunks: Chunks) -> list[tuple[str, float]]:
    """In a decision record, either of them misleads without the other."""
    near = [chunks[id_] for id_ in (best.id, *neighbours(best, REACH)) if id_ in chunks]

    def nearest(label: re.Pattern[str]) -> ChunkRecord | None:
        found = next((one for one in near if label.fullmatch(one.section_label or "")), None)
        while found and (before := chunks.get(found.id_beside(-1))) and before.offset_end > found.offset_start:
            found = before  # The start of its section.
        return found

    status, decision = nearest(_STATUS), nearest(_DECISION)
    return [(one.id, DECISION) for one in (status, decision) if one] if decision and (status or document.state) else []
