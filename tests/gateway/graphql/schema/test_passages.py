"""A hit's passages and excerpt, and a changelog's dates, over one small workspace."""

import uuid

import pytest

from graph.model import times
from graph.model.records import Scope
from graph.read.search_listing import Criteria, Lister
from graph.state.index_jobs import READABLE
from ingest.pipeline.importer import import_source
from search.answers.context import NOTHING_FOUND
from tests.gateway.graphql.schema.client import Api, iso, page
from tests.ingest.office_files import line, pdf
from tests.ingest.samples import write

RECORD = """# Move to Kafka
## Status
Accepted by the [steering](https://example.com/board) group.
## Context
We need replay.
## Decision
### Broker
**Kafka** carries every event."""
COMMENTED = """<!-- Keep this page short. -->
## Ordering
Ask the front desk, who place one order with the supplier at the end of each month.
## Colours
Staff wear blue, contractors wear green and visitors wear red."""
MAP = '{"title": "Map", "text": "Paths.", "url": "https://acme.test/map"}'
CHANGES = "## [2.0.0] - 2024-03-01\n### Added\nA walrus mode.\n## [1.0.0] - 2020-05-01\nThe first walrus release."


@pytest.fixture(scope="module")
async def api(services):
    async with Api.open(services, Scope(f"test-{uuid.uuid4().hex[:12]}")) as api:
        quoting = page("Bump", CHANGES, type="pull_request", occurredAt=iso(2025))
        await api.documents(page("Move to Kafka", RECORD), page("Changes", CHANGES, occurredAt=iso(2025)), quoting)
        await api.documents(page("Quokka lanyards", COMMENTED))
        await api.indexed()
        yield api


async def hits(api, query, fields):
    return (await api.one(f"query($q: String!) {{ search(query: $q) {{ hits {{ {fields} }} }} }}", q=query))["hits"]


async def test_a_phrase_matches_across_markup_and_the_hit_shows_readable_passages(api, statements):
    fields = "chunk { id } passages { id headings readableText } excerpt { text highlights { start end } }"
    (hit,) = await hits(api, '"steering group"', fields)
    assert hit["passages"][0]["id"] == hit["chunk"]["id"] and statements.count("read/chunks") <= 1
    assert sorted(one["headings"] for one in hit["passages"]) == [["Context"], ["Decision", "Broker"], ["Status"]]
    assert any(one["readableText"].endswith("\nKafka carries every event.") for one in hit["passages"])
    text, (span,) = hit["excerpt"]["text"], hit["excerpt"]["highlights"]
    assert text == "Status\nAccepted by the steering group." and text[span["start"] : span["end"]] == "steering group"


@pytest.mark.parametrize("query", ["Quokka lanyards", "quokka lanyards please", "type:doc"])
async def test_a_chunk_of_markup_alone_is_no_passage(api, query):
    found = await hits(api, query, "entity { name } chunk { id } passages { id headings }")
    (hit,) = (one for one in found if one["entity"]["name"] == "Quokka lanyards")
    assert hit["passages"][0]["id"] == hit["chunk"]["id"]
    assert sorted(one["headings"] for one in hit["passages"]) == [["Colours"], ["Ordering"]]


async def test_dates_select_a_changelogs_sections(api):
    async def found(query):
        listed = await hits(api, query, "entity { name } chunk { occurredAt }")
        return [(one["entity"]["name"], one["chunk"]["occurredAt"]) for one in listed]

    assert await found("walrus before:2021-01-01") == [("Changes", iso(2020, 5))]
    assert await found("walrus after:2023-01-01 before:2024-12-01") == [("Changes", iso(2024, 3))]
    assert await found("walrus after:2024-12-01") == [("Bump", None)]
    assert await found('"walrus mode" before:2021-01-01') == []
    lister = Lister(api.services.database, api.scope)
    (listed,) = await lister.newest(Criteria(before=times.DAY * 365 * 51), None, 10)
    assert (await api.services.graph.reader(api.scope).chunks([listed.chunk_id]))[listed.chunk_id].chunk_index == 1


async def test_a_context_is_readable_or_says_that_nothing_was_found(api):
    query = "query($q: String!) { context(question: $q) { text found weak } }"
    found = await api.one(query, q='"steering group"')
    assert found["found"] and "> Accepted by the steering group." in found["text"] and "We need replay" in found["text"]
    assert await api.one(query, q='"purple mice"') == {"text": NOTHING_FOUND, "found": False, "weak": False}


async def test_chunks_without_derived_properties_get_them_in_the_background(api):
    database, workspace = api.services.database, api.scope.workspace
    chunks = "{ entities { nodes { document { chunks { id offsetStart readableText headings occurredAt } } } } }"
    before = await api.one(chunks)
    await database.execute(
        f"MATCH (c:Chunk {{workspace_id: '{workspace}'}}) REMOVE c.readable, c.parent_labels, c.occurred_at"
    )
    assert await api.one(chunks) != before
    await database.write("upgrade/finish", workspace=workspace, index=READABLE)
    await api.indexed()
    assert await api.one(chunks) == before
    assert await database.read("audit/upgrading", workspace=workspace) == [{"upgrading": False}]


async def test_an_answer_on_page_40_names_that_page(services, tmp_path):
    pages = [line(f"Rule {number} concerns the filing of receipts.", 600) for number in range(1, 46)]
    pages[39] = line("The fire drill assembles at the dovecote.", 600) + line("See https://acme.test/map", 500)
    folder = write(tmp_path / "drive", {"manual.pdf": pdf(pages), "map.jsonl": MAP})
    scope, question = Scope(f"test-{uuid.uuid4().hex[:12]}"), "Where does the fire drill assemble?"
    async with Api.open(services, scope) as api:
        await import_source(services.storage, scope, str(folder), tmp_path / "work")
        await api.indexed()
        links = 'relationships(types: ["REFERENCES"]) { nodes { evidence { location } } }'
        best = (await hits(api, question, f"chunk {{ location text }} entity {{ {links} }}"))[0]
        assert best["chunk"]["location"] == "page 40" and "dovecote" in best["chunk"]["text"]
        assert best["entity"]["relationships"]["nodes"] == [{"evidence": [{"location": "page 40"}]}]
        context = await api.one("query($q: String!) { context(question: $q) { text } }", q=question)
        assert "manual (doc, page 40)\n> The fire drill assembles" in context["text"]
