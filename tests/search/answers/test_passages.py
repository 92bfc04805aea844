"""Which passages a hit and a context get. The chunks are real ones, and no engine is needed."""

from dataclasses import MISSING, fields

import pytest

from graph.model.ids import derived_id
from graph.model.records import ChunkRecord, DocumentRecord
from search.answers.context import NOTHING_FOUND, PromptContext
from search.answers.passage_budget import share_out
from search.answers.passage_choice import candidates, wanted_chunks, wanted_neighbours
from search.browse.passages import passage_ids
from search.query.parser import parse
from search.results import Hit
from tests.ingest.enrich.test_chunking import chunk, paragraphs

REQUIRED = {one.name: "" for one in fields(DocumentRecord) if one.default is one.default_factory is MISSING}


class Pages:
    def __init__(self):
        self.chunks = {}

    def hit(self, title, text, *matched, **more):
        """`matched` has the index and the share of each chunk that matched."""
        version, own = derived_id("0" * 32, title), []
        for n, one in enumerate(chunk(title, text)):
            derived = {"section_label": one.section_label, "readable": one.readable, "occurred_at": one.occurred_at}
            own.append(
                ChunkRecord(
                    derived_id(version, n), title, version, n, one.text, 0, "", one.start, one.end, 0, **derived
                )
            )
        self.chunks |= {one.id: one for one in own}
        document = DocumentRecord(**REQUIRED | {"id": title, "name": title, "type": "doc", "version_id": version})
        return Hit(1, document, own[matched[0][0]], passages={own[n].id: share for n, share in matched}, **more)

    def context(self, hits, room=2000, query="rule"):
        read = {id_: self.chunks[id_] for id_ in wanted_chunks(hits) if id_ in self.chunks}
        read |= {id_: self.chunks[id_] for id_ in wanted_neighbours(hits, read) if id_ in self.chunks}
        items, _ = share_out(candidates(hits, read), parse(query), room)
        assert sum(one.tokens for one in items) <= room
        return items


@pytest.fixture
def pages():
    return Pages()


def sections(*labels, length=6):
    return "\n".join(f"## {label}\n{paragraphs(label, length)}" for label in labels)


def test_in_a_close_call_the_chunk_after_the_best_comes_first(pages):
    hit = pages.hit("Page", sections(*"abcdef"), (1, 1), (5, 0.9), (4, 0.7), (2, 0.6))
    assert [pages.chunks[id_].chunk_index for id_ in passage_ids(hit, 3)] == [1, 5, 2]


def test_a_hit_goes_on_with_the_chunks_next_to_its_best(pages):
    hit = pages.hit("Page", sections(*"abcdef"), (1, 1), (5, 0.2))
    found = [pages.chunks[id_].chunk_index for id_ in passage_ids(hit, 5) if id_ in pages.chunks]
    assert found[:5] == [1, 5, 2, 0, 3]
    assert passage_ids(hit, 0) == passage_ids(Hit(1, hit.entity), 3) == []


def test_passages_that_matched_well_come_in_reading_order(pages):
    hit = pages.hit("Page", sections(*"abcdef"), (4, 1), (1, 0.8), (2, 0.3))
    assert [one.label for one in pages.context([hit])] == ["Page > b (doc)", "Page > e (doc)"]


@pytest.mark.parametrize("best", [0, 3])
def test_a_status_and_its_decision_come_together(pages, best):
    text = f"## Status\nAccepted\n{sections('Context', 'Options', 'Decision', 'Consequences')}"
    labels = [one.chunk.section_label for one in pages.context([pages.hit("Record", text, (best, 1))], room=320)]
    assert {"Status", "Decision"} <= set(labels) and "Consequences" not in labels


def test_a_short_release_is_not_completed_by_another(pages):
    hit = pages.hit("Changes", "## 1.1.0 - 2024-03-01\nMends.\n## 1.0.0 - 2023-01-01\nFirst.", (0, 1))
    assert [one.label for one in pages.context([hit])] == ["Changes > 1.1.0 - 2024-03-01 (doc, 2024-03-01)"]


def test_what_overlaps_is_said_once_and_each_part_of_a_table_has_its_header(pages):
    prose = pages.context([pages.hit("Rules", paragraphs("travel", 25), (1, 1))])
    assert " ".join(one.text for one in prose).split() == paragraphs("travel", 25).split()
    rows = [f"| Town {n} | {n} |" for n in range(80)]
    table = pages.context([pages.hit("Caps", "\n".join(["| Town | Cap |", "|---|---|", *rows]), (1, 1))])
    assert {one.text.splitlines()[0] for one in table} == {"| Town | Cap |"}
    assert [row for one in table for row in one.text.splitlines()[1:]] == rows


def test_the_first_hits_get_more_and_lower_ones_still_appear(pages):
    text = f"{paragraphs('travel', 8)}\n\nThe taxi cap is 62."
    hits = [pages.hit(f"Page {n}", text, (0, 1)) for n in range(10)]
    items = pages.context(hits, room=900, query="taxi cap")
    assert items[0].text == text and len(items[-1].text) < len(text) / 2
    assert len(items) > 900 // items[0].tokens and all("cap is 62" in one.text for one in items)


def test_the_text_says_what_is_weak_and_when_nothing_was_found(pages):
    items = pages.context([pages.hit("Page", "Soup.", (0, 1), weak=True)])
    text = PromptContext(items, weak=True).text
    assert text.startswith("Only weak matches") and "Page (doc) [weak match]" in text
    assert PromptContext(found=False).text == NOTHING_FOUND
