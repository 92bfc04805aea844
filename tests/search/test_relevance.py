"""What is found, and in what order, in a small company's own pages."""

import asyncio
import uuid
from dataclasses import replace

import pytest

from graph.model.drafts import Claim, Key, Removal
from graph.model.records import Scope
from graph.model.times import DAY
from graph.state.index_jobs import DENSE, KEYWORD, SPARSE
from search.browse.facets import facets
from search.models.calibration import PROBES, Scale
from search.ranking import second_look
from search.ranking.weights import WEIGHTS
from search.results import SearchRequest
from tests.graph.drafting import year
from tests.search.samples import Workspace, doc

TRAVEL = "Book trains through the travel desk. You may claim up to {} a night for a hotel, and must keep every receipt."
REPORT = "Uploads to the archive bucket fail after an hour"
PASTED = (
    "Preheat the oven, whisk three eggs with caster sugar until pale, fold in sifted flour and melted butter, pour the "
    "batter into a greased tin, bake for an hour until golden, and cool the sponge before spreading raspberry jam"
)


@pytest.fixture(scope="module")
async def pages(graph, search_stack):
    pages = Workspace(graph, search_stack, Scope(f"pages-{uuid.uuid4().hex}"))
    broker = doc("Use RabbitMQ as the message broker", "We use RabbitMQ as the message broker between services.")
    travel = doc("Travel", TRAVEL.format(120), occurred_at=year(2021))
    rows = "\n".join(f"| Town{n} | {n} | {n + 500} |" for n in range(120))
    await pages.index(
        broker,
        doc("Move to Kafka", "Kafka is now our broker, for replay.", claims=(Claim("SUPERSEDES", broker.key),)),
        doc("Connecting to the VPN", "To connect to the VPN, install OpenVPN.", state="deprecated"),
        doc("Remote access", "To connect to the VPN, install WireGuard and scan the code."),
        travel,
        replace(travel, key=Key("doc", "manual", "copy"), title="Copy of Travel"),
        doc("Travel 2025", TRAVEL.format(150), occurred_at=year(2025)),
        doc("Laptops", "<!-- flamingo -->\nAsk the [help desk](https://acme.test/pelican) for a new laptop."),
        doc("Allowances", f"| Town | Meal cap | Taxi cap |\n|---|---|---|\n{rows}"),
        *(doc(f"Release {n}", f"Version {n} mends the printer.") for n in ("1.1.2", "1.2.1", "2.1.1", "1.2.0")),
        doc("Abwesenheit", "Freie Tage werden im Portal eingetragen. Der Antrag auf Urlaub geht an die Leitung."),
        doc("Kantine", "Wie kann ich zahlen? Ich kann mit der Karte zahlen. Wie kann ich bestellen? Ich kann anrufen."),
        doc(REPORT, "The signer throws ExpiredToken in multipart commit.", type="ticket"),
        doc("Refresh credentials", "ExpiredToken is thrown by the signer during multipart commit.", type="ticket"),
    )
    return pages


@pytest.mark.parametrize("query", ["xqzvbn", "hillshade", "what is our pension scheme", "flamingo", PASTED])
async def test_nothing_is_found_where_nothing_is_about_the_query(pages, query):
    result = await pages.search(query)
    assert (result.hits, result.weak, result.degraded) == ([], False, [])


async def test_what_a_query_names_with_its_capitals_is_shown_as_weak_and_not_withheld(pages, monkeypatch):
    monkeypatch.setitem(WEIGHTS, "about_base", -100)  # However sure the judgement is.
    assert await pages.names("pension scheme or allowances") == []
    result = await pages.search("pension scheme or Allowances")
    assert (result.hits[0].entity.name, result.weak) == ("Allowances", True)


async def test_by_meaning_alone_a_stub_is_not_found_and_a_faint_match_is_weak(workspace):
    leave = doc("Leave", "Parents get sixteen weeks off, fully paid, after a birth or an adoption.")
    await workspace.index(leave, doc("Budget 2026", "To be written."))
    assert await workspace.names("what is our pension scheme") == []
    result = await workspace.search("caring for a newborn baby")
    assert ([hit.entity.name for hit in result.hits], result.weak) == (["Leave"], True)


async def test_in_a_small_workspace_a_page_that_says_the_same_in_other_words_is_shown(workspace):
    await workspace.index(doc("Deploys", "We ship from the main branch every weekday morning."))
    result = await workspace.search("software release schedule")
    assert ([hit.entity.name for hit in result.hits], result.weak) == (["Deploys"], True)
    assert await workspace.names("office hours") == []


async def test_other_words_for_the_same_thing_are_enough(pages):
    assert (await pages.names("my computer is broken, how do I get another"))[0] == "Laptops"


@pytest.mark.parametrize("query", ["hotel pension scheme", "ｈｏｔｅｌ ｐｅｎｓｉｏｎ ｓｃｈｅｍｅ"])
async def test_a_second_look_decides_a_doubtful_result_unless_it_is_late(pages, monkeypatch, query):
    for name, weight in {"about_base": -100, "look_verdict": 0, "look_base": 100}.items():
        monkeypatch.setitem(WEIGHTS, name, weight)
    assert "Travel 2025" in await pages.names(query)
    monkeypatch.setitem(WEIGHTS, "look_unmatched", -10_000)
    assert await pages.names(query) == []
    monkeypatch.setitem(WEIGHTS, "look_unmatched", 0)
    monkeypatch.setattr(second_look, "SECONDS", 0)
    result = await pages.search(query)
    assert (result.hits, result.degraded) == ([], [])


async def test_a_long_text_that_shares_one_word_is_no_sure_match(pages):
    result = await pages.search(f"In the hotel: {PASTED}")
    assert all(hit.weak for hit in result.hits)


async def test_words_that_are_each_in_another_page_are_no_sure_match(pages, monkeypatch):
    monkeypatch.setitem(WEIGHTS, "about_base", -100)
    assert await pages.names("printer hotel broker") == []
    assert await pages.names("hotel receipt trains desk night") != []


async def test_a_title_of_stop_words_is_a_name_if_it_has_its_capitals(workspace):
    await workspace.index(doc("Who We Are", "Founded in Leeds by two printers."), doc("Editing", "Edit any page."))
    assert "Who We Are" in await workspace.names("last edit of the page Who We Are")


async def test_a_hit_that_shares_only_a_word_is_marked_weak(pages):
    result = await pages.search("install WireGuard to connect, new code")
    weak = {hit.entity.name: hit.weak for hit in result.hits}
    assert (result.weak, weak["Remote access"], weak["Laptops"]) == (False, False, True)


async def test_another_models_cosines_are_put_on_the_same_scale(embedder):
    class Huddled:
        """All its vectors share a direction, as E5's do."""

        async def embed_queries(self, texts):
            return [[0.5 * value for value in vector] + [0.75**0.5] for vector in await embedder.embed_queries(texts)]

        embed_documents = embed_queries

    plain, huddled = await Scale.of(embedder), await Scale.of(Huddled())
    assert plain.related > 0.3 > plain.unrelated and huddled.unrelated > 0.75 and len(PROBES) > 1
    assert huddled.nearness(0.75 + 0.25 * 0.4) == pytest.approx(plain.nearness(0.4), abs=0.01)


@pytest.mark.parametrize("query", ["1.2.1", "v1.2.1", "what changed in 1.2.1"])
async def test_a_version_finds_its_own_release(pages, query):
    assert (await pages.names(query))[0] == "Release 1.2.1"


async def test_german_filler_words_win_nothing(pages):
    assert (await pages.names("Wie kann ich Urlaub beantragen?"))[0] == "Abwesenheit"


async def test_a_german_word_counts_as_found_inside_a_compound(workspace, monkeypatch):
    monkeypatch.setitem(WEIGHTS, "about_base", -100)
    await workspace.index(doc("Freie Tage", "Den Urlaubsantrag bekommt die Leitung. Der Resturlaub bleibt bis April."))
    assert await workspace.names("Wie kann ich Urlaub nehmen?") == ["Freie Tage"]
    assert await workspace.names("Wie kann ich Rechnungen bezahlen?") == []


async def test_a_tables_row_comes_with_its_header(pages):
    hit = (await pages.search("What is the taxi cap in Town77?")).hits[0]
    assert hit.chunk.readable_text.startswith("| Town | Meal cap | Taxi cap |\n")
    assert "| Town77 | 77 | 577 |" in hit.chunk.text
    assert next(iter(hit.passages)) == hit.chunk.id and len(hit.passages) > 1


@pytest.mark.parametrize("mode", ["hybrid", "knowledge"])
@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("which message broker do we use", "Move to Kafka"),
        ("how do I connect to the VPN", "Remote access"),
        ("the old way of connecting to the VPN", "Connecting to the VPN"),
    ],
)
async def test_what_is_current_wins_unless_the_past_is_asked_for(pages, query, first, mode):
    assert (await pages.names(query, mode=mode))[0] == first


async def test_the_current_page_wins_however_many_outdated_ones_match_better(workspace):
    old = (doc(f"Badge rule {n}", f"Badge colour rule {n}: badge colour.", state="deprecated") for n in range(40))
    await workspace.index(*old, doc("Entry", "Wear your badge at the door, whatever its colour, and sign the book."))
    assert (await workspace.names("badge colour"))[0] == "Entry"


async def test_near_copies_are_one_hit_and_the_newest_speaks_for_them(pages):
    first, *rest = (await pages.search("how much may I claim for a hotel")).hits
    assert (first.entity.name, {one.name for one in first.copies}) == ("Travel 2025", {"Travel", "Copy of Travel"})
    assert not any("Travel" in hit.entity.name for hit in rest)


async def test_a_copy_that_alone_has_a_word_of_the_query_is_not_hidden(pages):
    assert "120" in (await pages.search("hotel claim 120")).hits[0].chunk.text


async def test_a_reports_title_finds_another_report_of_the_same_fault(pages):
    assert (await pages.names(REPORT))[:2] == [REPORT, "Refresh credentials"]


async def test_of_two_like_reports_the_one_from_the_same_week_comes_first(workspace):
    def report(title, day):
        return doc(title, "The uploader crashes on a large file.", type="ticket", occurred_at=day * DAY)

    await workspace.index(report("Large files crash the uploader", 900), report("Bug A", 100), report("Bug B", 897))
    assert (await workspace.names("Large files crash the uploader"))[1:] == ["Bug B", "Bug A"]


@pytest.mark.parametrize("query", ["printer", "how much may I claim for a hotel", "message broker", "xqzvbn"])
async def test_facets_count_the_hits(pages, query):
    counted = await facets(pages.stack.searcher, pages.scope, SearchRequest(query))
    assert counted.total == len(await pages.names(query, first=100))


async def test_stale_matches_are_dropped_however_far_down_they_are(workspace):
    notes = [doc(f"Note {n}", f"Walrus sighting {'walrus ' * (n % 7)}number {n}.", type="ticket") for n in range(45)]
    await workspace.index(*notes)
    jobs, indexes = workspace.graph.jobs, (KEYWORD, SPARSE, DENSE)
    try:
        for index in indexes:
            while not await jobs.lease(index, "a stalled indexer", 60):
                await asyncio.sleep(0.05)
        edited = [replace(one, text="Nothing was seen.") for one in notes[3::2]]
        await workspace.write(*edited, removals=[Removal(one.key) for one in notes[4::2]])
        hits = (await workspace.search("walrus")).hits
        assert sorted(hit.entity.name for hit in hits) == ["Note 0", "Note 1", "Note 2"]
    finally:
        for index in indexes:
            await jobs.release(index, "a stalled indexer")


async def test_while_embedding_lags_a_keyword_match_wins_and_the_search_says_so(workspace):
    await workspace.index(doc("Parking", "Staff may leave a car or a bicycle behind the office."))
    jobs, request = workspace.graph.jobs, "where is the bicycle repair stand"
    try:
        while not await jobs.lease(DENSE, "a stalled indexer", 60):
            await asyncio.sleep(0.05)
        await workspace.write(doc("Workshop", "The bicycle repair stand is in the cellar."))
        await workspace.stack.indexer.drain(workspace.scope.workspace, [KEYWORD, SPARSE])
        result = await workspace.search(request)
        assert (result.hits[0].entity.name, result.degraded) == ("Workshop", ["partial_embeddings"])
        assert (await workspace.search("mending a puncture")).degraded == ["partial_embeddings"]
    finally:
        await jobs.release(DENSE, "a stalled indexer")
