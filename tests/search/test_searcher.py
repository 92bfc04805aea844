import asyncio
import uuid
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from graph.model.aliases import COMMIT, PATH, SHORT, TICKET
from graph.model.drafts import Alias, Assertion, Claim, Placeholder, Removal
from graph.model.errors import InvalidInput, LimitExceeded
from graph.model.records import Scope
from graph.model.times import instant
from graph.state.index_jobs import TEXT_INDEXES
from ingest.pipeline.importer import import_source
from search.engines.meili import KeywordIndex
from search.ranking.tuning import EDGES, Tuning
from search.results import SearchRequest
from tests.ingest.samples import Repository
from tests.search.samples import Workspace, doc, thing

HASH = "3f2a9c1d" * 5


def year(number):
    return instant(datetime(number, 1, 1, tzinfo=UTC))


@pytest.fixture(scope="module")
async def company(graph, search_stack):
    company = Workspace(graph, search_stack, Scope(f"company-{uuid.uuid4().hex}"))
    billing, checkout, ledger = (thing("service", name) for name in ("billing", "checkout", "ledger"))
    exporter = thing("component", "exporter/debug", Alias(PATH, "exporter/debug"), Alias(SHORT, "debug"))
    payments, ada, grace = thing("team", "Payments"), thing("person", "Ada Lovelace"), thing("person", "Grace Hopper")
    goal = thing("goal", "Halve churn")
    ticket = doc("Invoices are sent twice", "Seen on Monday.", type="ticket", aliases=(Alias(TICKET, "ENG-42"),))
    blocker = doc("Upgrade the mailer", "It is three versions behind.", type="ticket")
    decision = doc("Decision 7", "We chose exponential backoff with jitter.")
    unknown = Placeholder(Alias(TICKET, "ENG-99"), "ticket")
    filler = " ".join(f"Desk {n} is by the window." for n in range(60))
    await company.index(
        doc("New Baby", f"# Desks\n\n{filler}\n\n# Time off\n\nMothers and fathers have twelve weeks at full pay."),
        doc("Sabbatical Policy", "After five years you may take three months away."),
        doc("Outage review", "The quokka cluster fell over.", claims=(Claim("REFERENCES", decision.key),)),
        doc("Layoff plan", "The zeppelin division closes.", audience=("board",)),
        doc("休暇規定", "当社の育児休暇は十二週間です"),
        doc(
            "Send each once",
            "Adds an idempotency key.",
            type="commit",
            aliases=(Alias(COMMIT, HASH),),
            claims=(Claim("RESOLVES", ticket.key), Claim("REFERENCES", unknown)),
        ),
        *(ticket, blocker, decision),
        entities=[billing, checkout, ledger, exporter, payments, ada, grace, goal],
        assertions=[
            Assertion(billing.key, "OWNED_BY", payments.key, since=year(2022)),
            Assertion(billing.key, "OWNED_BY", grace.key, since=year(2018), until=year(2022)),
            Assertion(exporter.key, "OWNED_BY", ada.key),
            Assertion(exporter.key, "OWNED_BY", grace.key),
            Assertion(ada.key, "MEMBER_OF", payments.key),
            Assertion(checkout.key, "DEPENDS_ON", billing.key),
            Assertion(billing.key, "DEPENDS_ON", ledger.key),
            Assertion(ticket.key, "BLOCKED_BY", blocker.key),
            Assertion(ticket.key, "ALIGNS_WITH_GOAL", goal.key),
        ],
    )
    return company


async def test_a_question_finds_its_answer_by_meaning_with_the_chunk_that_holds_it(company):
    hits = (await company.search("how much parental leave do I get")).hits
    assert hits[0].entity.name == "New Baby"
    assert "twelve weeks" in hits[0].chunk.text
    assert len({hit.entity.id for hit in hits}) == len(hits)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


async def test_a_misspelt_title_comes_first(company, meilisearch):
    result = await company.search("sabatical polcy")
    assert (result.hits[0].entity.name, result.degraded) == ("Sabbatical Policy", [])


async def test_a_misspelt_title_beats_a_page_that_has_one_of_its_words_spelt_right(workspace, meilisearch):
    await workspace.index(doc("Vacation and Sick Leave", "Fifteen days."), doc("Absences", "Leave for jury duty."))
    assert (await workspace.names("vacaton and sick leave"))[0] == "Vacation and Sick Leave"


async def test_a_component_is_meant_before_the_page_that_bears_its_name(workspace):
    part, page = thing("component", "lib/cache", Alias(SHORT, "cache")), doc("cache", "How it works.")
    owners = [
        Assertion(part, "OWNED_BY", thing("person", "Ada")),
        Assertion(page.key, "OWNED_BY", thing("team", "Docs")),
    ]
    await workspace.write(page, assertions=owners)
    assert await workspace.answers("who owns cache") == ["Ada"]
    assert await workspace.answers("who owns the cache doc") == ["Docs"]


async def test_a_person_is_a_hit_with_no_chunk(company):
    hit = (await company.search("ada lovelace")).hits[0]
    assert (hit.entity.name, hit.chunk) == ("Ada Lovelace", None)


@pytest.mark.parametrize("mode", ["hybrid", "knowledge", "graph"])
@pytest.mark.parametrize(
    ("query", "name"),
    [("eng-42", "Invoices are sent twice"), (HASH, "Send each once"), (f"sabbatical {HASH[:8]}?", "Send each once")],
)
async def test_an_identifier_is_a_direct_look_up(company, mode, query, name):
    hit = (await company.search(query, mode=mode)).hits[0]
    assert hit.entity.name == name
    assert hit.chunk.document_id == hit.entity.id


async def test_a_placeholder_is_no_hit_but_leads_to_what_refers_to_it(company):
    names = await company.names("ENG-99")
    assert names[0] == "Send each once"
    assert "ENG-99" not in names


async def test_the_graph_brings_in_what_the_text_does_not_find_and_says_why(company):
    assert "Decision 7" not in await company.names("quokka", mode="knowledge")
    found, brought = (await company.search("quokka")).hits[:2]
    assert (found.entity.name, brought.entity.name) == ("Outage review", "Decision 7")
    assert [(edge.from_id, edge.relationship_type) for edge in brought.rationale] == [(found.entity.id, "REFERENCES")]
    assert "backoff" in brought.chunk.text


async def test_a_hit_explains_its_score_and_a_result_its_stages(company):
    result = await company.search("quokka")
    found, brought = result.hits[:2]
    assert (found.explanation.ranks["sparse"], found.explanation.graph) == (1, 0)
    assert brought.explanation.graph > brought.explanation.text
    for hit in result.hits:
        assert hit.score == pytest.approx(hit.explanation.text + hit.explanation.name + hit.explanation.graph)
    assert {"qdrant_sparse", "qdrant_dense", "names", "expand", "hydrate", "total"} <= result.timings.keys()
    assert (result.intent, (await company.search("who owns billing")).intent) == ("general", "ownership")


@pytest.mark.parametrize(
    "tuning", [Tuning(graph_weight=0), Tuning(graph_hops=0), Tuning(edges={**EDGES, "general": ("RESOLVES",)})]
)
async def test_settings_limit_the_graph(company, tuning):
    result = await replace(company.stack.searcher, tuning=tuning).search(company.scope, SearchRequest("quokka"))
    assert "Decision 7" not in [hit.entity.name for hit in result.hits]


async def test_a_mention_and_a_shared_name_each_bring_in_a_second_hop(workspace):
    await workspace.index(
        doc("Ledger rewrite", "The rewrite runs on Quillfish, and is hosted by Norrland Systems."),
        doc("Quillfish", "A column store."),
        doc("Vendors", "Our contract with Norrland Systems expires in May."),
    )
    hits = {hit.entity.name: hit for hit in (await workspace.search("when does the Ledger rewrite deal expire")).hits}
    assert [edge.relationship_type for edge in hits["Quillfish"].rationale] == ["MENTIONS"]
    bridge = hits["Vendors"].explanation.bridge
    assert (bridge.name, bridge.entity_id, hits["Vendors"].rationale) == (
        "Norrland Systems",
        hits["Ledger rewrite"].entity.id,
        (),
    )


async def test_graph_mode_reads_names_and_not_text(company):
    assert await company.names("quokka", mode="graph") == []
    assert await company.names("outage review", mode="graph") == ["Outage review", "Decision 7"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("who owns exporter/debug", {"Ada Lovelace", "Grace Hopper"}),
        ("Who maintains the debug package?", {"Ada Lovelace", "Grace Hopper"}),
        ("who owns exporter/debug/factory.go?", {"Ada Lovelace", "Grace Hopper"}),
        ("Who owns the Billing service?", {"Payments"}),
        ("what does the payments team own", {"billing"}),
        ("what depends on ledger", {"billing", "checkout"}),
        ("what does billing depend on?", {"ledger"}),
        ("what is blocking ENG-42?", {"Upgrade the mailer"}),
        ("which goal does ENG-42 support", {"Halve churn"}),
        ("who owns the moon", set()),
        ("who owns bill", set()),
        ("who owns exporter/other", set()),
        ("who owns the billing address printer", set()),
    ],
)
async def test_a_question_about_the_graph_fills_answers(company, question, expected):
    assert set(await company.answers(question)) == expected


async def test_an_owner_is_also_a_hit_and_knowledge_mode_leaves_the_graph_out(company):
    assert set(await company.names("who owns billing", first=2)) == {"billing", "Payments"}
    result = await company.search("who owns billing", mode="knowledge")
    assert result.answers == []
    assert not any(hit.rationale for hit in result.hits)


async def test_answers_follow_as_of(company):
    assert await company.answers("who owns billing", as_of=year(2020)) == ["Grace Hopper"]


async def test_a_caller_finds_only_its_workspace_and_what_its_groups_read(company, scope):
    for query in ("zeppelin", "Layoff plan"):
        assert "Layoff plan" in await company.names(query, replace(company.scope, groups=("board",)))
        assert "Layoff plan" not in await company.names(query, replace(company.scope, groups=("staff",)))
        assert await company.names(query, scope) == []


async def test_as_of_finds_the_version_that_held(workspace):
    await workspace.index(doc("Lunch", "We serve herring.", updated_at=year(2020)))
    await workspace.index(doc("Lunch", "We serve lentils.", updated_at=year(2022)))
    for as_of, expected in {None: ["lentils"], year(2021): ["herring"], year(2019): []}.items():
        for mode in ("hybrid", "graph"):
            hits = (await workspace.search("lunch", as_of=as_of, mode=mode)).hits
            assert [hit.chunk.text for hit in hits] == [f"We serve {food}." for food in expected]


async def test_as_of_finds_each_window_of_a_version_that_held_twice(workspace):
    for food, since in (("herring", 2018), ("herring", 2022), ("lentils", 2020)):
        await workspace.index(doc("Lunch", f"We serve {food}.", updated_at=year(since)))
    foods = {year(2017): [], year(2019): ["herring"], year(2021): ["lentils"], year(2023): ["herring"]}
    for as_of, expected in (foods | {None: ["herring"]}).items():
        for query, mode in (("what we serve", "knowledge"), ("lunch", "graph")):
            hits = (await workspace.search(query, as_of=as_of, mode=mode)).hits
            assert [hit.chunk.text for hit in hits] == [f"We serve {food}." for food in expected]


async def test_who_owns_a_removed_thing_is_answered_for_the_time_when_it_was_there(workspace):
    fax, team = thing("service", "fax"), thing("team", "Office")
    await workspace.write(entities=[fax, team], assertions=[Assertion(fax.key, "OWNED_BY", team.key, since=year(2018))])
    await workspace.index(removals=[Removal(fax.key, year(2021))])
    found = [await workspace.answers("who owns fax", as_of=as_of) for as_of in (year(2020), year(2022), None)]
    assert found == [["Office"], [], []]


async def test_who_owns_a_deleted_folder_is_answered_only_for_its_past(workspace, storage, tmp_path):
    repository = Repository(tmp_path / "shop")
    repository.commit({"CODEOWNERS": "* @all\n/till/ @ada\n", "till/a.py": ""})
    repository.commit({"CODEOWNERS": "* @all\n", "till/a.py": None})
    await import_source(storage, workspace.scope, str(repository.path), tmp_path / "work")
    await workspace.index()
    for question in ("who owns till", "who owns till/a.py"):
        result = await workspace.search(question)
        assert (result.answers, [one.exists for one in result.missing_paths]) == ([], [False])
        assert await workspace.answers(question, as_of=year(2024) + 1) == ["@ada"]
    assert "till" not in await workspace.names("till")


async def test_what_the_indexes_have_not_caught_up_with_is_dropped(workspace):
    gone, edited, hidden = (doc(title, "We serve herring.") for title in ("Gone", "Edited", "Hidden"))
    await workspace.index(gone, edited, hidden, doc("Kept", "We serve herring."))
    jobs = workspace.graph.jobs
    try:
        for index in TEXT_INDEXES:
            while not await jobs.lease(index, "a stalled indexer", 60):
                await asyncio.sleep(0.05)
        await workspace.write(
            replace(edited, text="Closed.", latest=True),
            replace(hidden, audience=("board",), latest=True),
            removals=[Removal(gone.key)],
        )
        assert await workspace.names("herring", replace(workspace.scope, groups=())) == ["Kept"]
        assert "Gone" not in await workspace.names("Gone")
    finally:
        for index in TEXT_INDEXES:
            await jobs.release(index, "a stalled indexer")


async def test_a_source_that_is_missing_down_or_late_is_named_and_the_rest_answer(company, dead_url, monkeypatch):
    real, request = company.stack.searcher, SearchRequest("quokka")
    down = KeywordIndex(dead_url, None, "gone")
    for keyword in (None, down):
        result = await replace(real, retrievers=replace(real.retrievers, keyword=keyword)).search(
            company.scope, request
        )
        assert (result.hits[0].entity.name, result.degraded) == ("Outage review", ["meilisearch"])
    await down.close()

    monkeypatch.setattr(real.retrievers.dense, "search", lambda *_: asyncio.Event().wait())
    result = await replace(real, retrievers=replace(real.retrievers, keyword=None, timeout_seconds=2)).search(
        company.scope, request
    )
    assert (result.hits[0].entity.name, result.degraded) == ("Outage review", ["meilisearch", "qdrant_dense"])


async def test_reranking_needs_no_key_and_keeps_the_second_hop(company):
    result = await company.search("what happened to the quokka cluster", rerank=True)
    assert (result.reranked, result.degraded) == (True, [])
    assert [hit.entity.name for hit in result.hits[:2]] == ["Outage review", "Decision 7"]


async def test_a_late_rerank_keeps_the_fused_order_and_says_so(company):
    real, query = company.stack.searcher, "how much parental leave do I get"
    hurried = replace(real, reranking=replace(real.reranking, by_default=True, seconds=0))
    result = await hurried.search(company.scope, SearchRequest(query))
    assert (result.reranked, result.degraded) == (False, ["rerank"])
    assert [hit.entity.name for hit in result.hits] == await company.names(query)


@pytest.mark.parametrize("query", ["", " \n", "?!", '"', "\\", "\0", "\ud800", "🦭"])
async def test_a_query_with_no_words_finds_nothing(company, query):
    result = await company.search(query)
    assert (result.hits, result.answers, result.degraded) == ([], [], [])


@pytest.mark.parametrize(
    "query", ['quokka" OR workspace EXISTS \\', "quokka \ud800\0", "quokka " + "outage/review " * 140]
)
async def test_an_awkward_query_is_searched_like_any_other(company, meilisearch, query):
    result = await company.search(query)
    assert "Outage review" in [hit.entity.name for hit in result.hits]
    assert result.degraded == []


async def test_japanese_is_found(company):
    assert (await company.names("育児休暇は？"))[0] == "休暇規定"


async def test_limits_are_refused_with_their_code(company):
    with pytest.raises(LimitExceeded):
        await company.search("quokka " * 1000)
    with pytest.raises(LimitExceeded):
        await company.search("quokka", first=1001)
    with pytest.raises(InvalidInput):
        await company.search("quokka", first=-1)


async def test_the_number_of_statements_does_not_grow_with_the_hits(workspace, database, monkeypatch):
    pages = [doc(f"Page {n}", "herring", claims=(Claim("AUTHORED_BY", thing("person", f"P{n}")),)) for n in range(40)]
    await workspace.index(*pages)
    statements, read = [], database.read

    async def counted(name, /, *arguments, **parameters):
        statements.append(name)
        return await read(name, *arguments, **parameters)

    monkeypatch.setattr(database, "read", counted)
    assert len(await workspace.names("herring", first=45)) == 45
    assert len([name for name in statements if name.startswith(("read/", "walk/"))]) <= 7
