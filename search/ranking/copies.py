"""Finds the pages among the best hits that say nearly the same. The newest of them speaks for all."""

import re
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from graph.model.records import DocumentRecord
from graph.model.times import DAWN
from search.ranking import fusion
from search.ranking.state import SearchState
from search.text.spelling import folded
from search.text.words import words

COMPARED = 20
PAGE_TYPES = ("doc", "page")  # Two tickets, commits or messages are two events, however alike.
# How alike two passages are, as the share of their words that they have in the same order.
COPY, RIVAL = 0.85, 0.5  # Under the same title.
COPY_UNDER_ANY_TITLE, ENOUGH_WORDS = 0.92, 40
LEAD = 1e-3

# What people add to a title when they copy a page or revise it.
_COPY_MARKS = re.compile(r"\b(?:copy(?: of)?|old|new|final|draft|v\d{1,2}(?![.\d])|(?:19|20)\d\d)\b|\(\d\)")


@dataclass(frozen=True, slots=True)
class _Page:
    record: DocumentRecord
    title: list[str]
    words: list[str]
    terms: frozenset[int]  # Those of the query that it has.

    @property
    def date(self) -> int:
        record = self.record
        return max(record.occurred_at or DAWN, DAWN if record.updated_at == record.ingested_at else record.updated_at)


async def collapse(search: SearchState) -> dict[str, float]:
    """Fills in `search.copies`. Returns what raises a page above an older one that it revises or repeats."""
    if search.named.whole and search.query.is_sentence:  # A pasted title looks up every page that bears it.
        return {}
    best = await search.constraints.admitted(fusion.best(search.scores, COMPARED))
    standing = search.records.standing
    await search.records.load(
        [*best[: search.first + 1], *(id for id in best if id in standing and standing[id].type in PAGE_TYPES)]
    )
    raised: dict[str, float] = {}
    leaders: list[_Page] = []
    for page in filter(None, (_page(search, id) for id in best)):
        leader, alike = next(((one, alike) for one in leaders if (alike := _likeness(one, page))), (None, 0.0))
        if leader is None:
            leaders.append(page)
            continue
        if page.date > leader.date and page.terms >= leader.terms and not search.is_outdated(page.record.id):
            top = search.scores[leader.record.id] + raised.get(leader.record.id, 0)
            raised[page.record.id] = top + LEAD - search.scores[page.record.id]
            leaders[leaders.index(leader)] = page
            leader, page = page, leader
        if alike >= COPY and leader.terms >= page.terms:
            search.copies.setdefault(leader.record.id, []).extend([page.record, *search.copies.pop(page.record.id, ())])
    return raised


def _page(search: SearchState, id: str) -> _Page | None:
    record, chunk = search.records.shown(id) or (None, None)
    if not (isinstance(record, DocumentRecord) and record.type in PAGE_TYPES and chunk and chunk.readable_text):
        return None
    title = words(_COPY_MARKS.sub(" ", folded(record.name)))
    return _Page(record, title, folded(chunk.readable_text).split(), frozenset(search.passage(id).terms))


def _likeness(one: _Page, other: _Page) -> float:
    """0 unless they are alike enough to be rivals."""
    least = RIVAL if one.title == other.title else COPY_UNDER_ANY_TITLE
    shorter, longer = sorted((len(one.words), len(other.words)))
    if 2 * shorter < least * (shorter + longer) or (one.title != other.title and len(one.words) < ENOUGH_WORDS):
        return 0
    return Indel.normalized_similarity(one.words, other.words, score_cutoff=least)
