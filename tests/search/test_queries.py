"""Filters, phrases, misspelt titles and questions, through the real engines."""

import uuid
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from graph.model.aliases import EMAIL, GITHUB
from graph.model.drafts import Alias, Assertion, Author, Claim, EntityDraft, Key
from graph.model.errors import LimitExceeded
from graph.model.ids import entity_id
from graph.model.records import Scope
from graph.model.times import instant
from search.browse.facets import facets
from search.browse.suggestions import suggest
from search.query.search_filter import SearchFilter
from search.results import SearchRequest
from tests.search.samples import Workspace, doc, thing

LONG = "Quarterly report about migrating the billing ledger, from nightly batches to streaming: costs and risks"


def year(number):
    return instant(datetime(number, 1, 1, tzinfo=UTC))


def by(source, id, name, *aliases):
    person = EntityDraft(Key("person", source, id), name, aliases)
    return {"author": Author(id, name), "claims": (Claim("AUTHORED_BY", person),)}


@pytest.fixture(scope="module")
async def office(graph, search_stack):
    office = Workspace(graph, search_stack, Scope(f"office-{uuid.uuid4().hex}"))
    email, aside = Alias(EMAIL, "countess@example.com"), "Among many other matters of the week, a walrus came by."
    decoys = [doc(f"Walrus {n}", "Walrus tusk. Long walrus.", state="open", occurred_at=year(2020)) for n in range(80)]
    neighbour = doc("Ivory rules", "Trade is banned.")
    await office.index(
        *decoys,
        neighbour,
        doc("Notes", aside, type="ticket", state="Done", labels=('Needs "UX"', "Größe"), occurred_at=year(2023)),
        doc("Chat", aside, occurred_at=year(2022), **by("slack", "U1", "Ada Lovelace", email)),
        doc("Patch", aside, occurred_at=year(2021), **by("github", "alove", "alove", email, Alias(GITHUB, "alove"))),
        doc("Namesake", aside, **by("slack", "U2", "Ada Lovelace", Alias(EMAIL, "other@example.com"))),
        doc("Sighting", f"{aside} It had a long, tusk-like tooth.", claims=(Claim("REFERENCES", neighbour.key),)),
        doc("Hamlet", "To be, or not to be."),
        doc("休暇規定", "当社の育児休暇は十二週間です"),
        doc("Secret", "A long tusk.", audience=("board",), labels=("merger",)),
        *(doc(title, "Nothing more.") for title in (LONG, "Paris", "Leave terms", "Политика отпусков")),
        doc("Offices", "The lease has good terms. Pairs of desks."),
    )
    return office


@pytest.fixture(params=["with Meilisearch", "without"])
def either(request, office):
    searcher = office.stack.searcher
    if request.param == "without":
        searcher = replace(searcher, retrievers=replace(searcher.retrievers, keyword=None))
    return Workspace(office.graph, replace(office.stack, searcher=searcher), office.scope)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("type:ticket", {"Notes"}),
        ("is:done", {"Notes"}),
        ("label:GRÖSSE", {"Notes"}),
        ("after:2022", {"Notes", "Chat"}),
        ("after:2021 before:2022-06 -type:ticket", {"Chat", "Patch"}),
        ("from:countess@example.com", {"Chat", "Patch"}),
        ("from:@alove", {"Chat", "Patch"}),
        ("from:countess", {"Chat", "Patch"}),
        ("from:ada", {"Chat", "Patch", "Namesake"}),
        ("from:nobody", set()),
        ("source:slack type:doc", set()),
    ],
)
async def test_a_filter_finds_what_eighty_better_matches_would_hide(either, filters, expected):
    assert set(await either.names(f"walrus {filters}")) == expected


async def test_a_filter_holds_for_what_the_graph_brings_in(office):
    assert "Ivory rules" in await office.names("tooth")
    assert await office.names("tooth type:ticket", mode="graph") == []
    assert "Ivory rules" not in await office.names("tooth after:2000")


async def test_filters_alone_list_the_newest(office):
    result = await office.search("after:2020 -label:none", first=3)
    assert ([hit.entity.name for hit in result.hits], result.has_more) == (["Notes", "Chat", "Patch"], True)
    assert await office.names("label:merger") == ["Secret"]
    assert await office.names("label:merger", replace(office.scope, groups=())) == []
    with pytest.raises(LimitExceeded, match="101 values"):
        await office.search("label:" + ",".join(map(str, range(101))))


async def test_with_as_of_filters_and_phrases_go_by_the_version_that_held(workspace):
    await workspace.index(doc("Leak", "The red tap drips.", state="open", updated_at=year(2020)))
    await workspace.index(doc("Leak", "The tap is fixed.", state="closed", updated_at=year(2022)))
    for query in ("tap is:open", "is:open", '"red tap"'):
        assert await workspace.names(query, as_of=year(2021)) == ["Leak"]
        assert await workspace.names(query) == await workspace.names(query, as_of=year(2019)) == []
    assert await workspace.names("tap is:closed", as_of=year(2021)) == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"long tusk"', {"Sighting", "Secret"}),
        ('walrus "LONG TUSK" "came by"', {"Sighting"}),
        ('"long tusk" -"came by"', {"Secret"}),
        ('"to be or not to be"', {"Hamlet"}),
        ('"育児休暇"', {"休暇規定"}),
        ('"ivory rules"', {"Ivory rules"}),
        ('"long tus"', set()),
        ('"tusk came"', set()),
    ],
)
async def test_a_quoted_phrase_must_hold(either, query, expected):
    assert set(await either.names(query)) == expected


async def test_a_sentence_that_quotes_raises_the_phrase_and_leaves_nothing_out(office):
    hits = (await office.search('what is the law on the "tusk-like tooth"', first=100)).hits
    assert (hits[0].entity.name, hits[0].explanation.ranks["quoted"]) == ("Sighting", 1)
    assert "Ivory rules" in [hit.entity.name for hit in hits]


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("Prais", "Paris"),
        ("Pris", "Paris"),
        ("Baris", "Paris"),
        ("elave trms", "Leave terms"),
        ("Полтика отпсуков", "Политика отпусков"),
        (
            "Quartrly reprot abut migarting the biling ledger, from nightyl bathes to streaming: csts and riks",
            LONG,
        ),
    ],
)
async def test_a_misspelt_title_is_first(office, meilisearch, query, title):
    hit = (await office.search(query)).hits[0]
    assert (hit.entity.name, hit.explanation.ranks["spelling"]) == (title, 1)


@pytest.mark.parametrize("query", ["lease terms", "pairs", "Walrus 81", "when do I leave for Paris"])
async def test_words_that_are_in_use_are_no_slips(office, query):
    assert not any("spelling" in hit.explanation.ranks for hit in (await office.search(query)).hits)


async def test_facets_and_suggestions_keep_to_the_audience(either):
    searcher, outsider = either.stack.searcher, replace(either.scope, groups=())
    for scope, labels, names in ((either.scope, [("merger", 1)], ["Secret"]), (outsider, [], [])):
        assert (await facets(searcher, scope, SearchRequest("tusk"))).counts["labels"] == labels
        assert [one.entity.name for one in await suggest(searcher, scope, "secr", 5, SearchFilter())] == names


async def test_facets_count_a_person_once_under_all_her_names(office):
    counted = await facets(office.stack.searcher, office.scope, SearchRequest("walrus from:alove"))
    assert [count for _, count in counted.counts["authors"]] == [2]


async def test_every_speaker_is_an_author_until_she_is_erased(workspace):
    ada, grace = by("slack", "U1", "Ada Lovelace"), by("slack", "U2", "Grace Hopper")
    opened = doc("Thread", "A walrus.", updated_at=year(2020), occurred_at=year(2020), **ada)
    answered = replace(opened, text="A walrus. Where?", updated_at=year(2022), claims=ada["claims"] + grace["claims"])
    await workspace.index(opened, answered, replace(answered, key=Key("doc", "manual", "2"), audience=("board",)))
    searcher, outsider = workspace.stack.searcher, replace(workspace.scope, groups=())
    for query in ("walrus from:grace", "from:grace"):
        assert await workspace.names(query, outsider) == ["Thread"]
        assert await workspace.names(query, outsider, as_of=year(2021)) == []
    assert await workspace.names("walrus -from:grace") == []
    counted = await facets(searcher, outsider, SearchRequest("walrus"))
    assert counted.counts["authors"] == [("Ada Lovelace", 1), ("Grace Hopper", 1)]

    await workspace.graph.erase(workspace.scope, [entity_id(workspace.scope.workspace, grace["claims"][0].end.key)])
    await workspace.stack.indexer.drain(workspace.scope.workspace)
    assert "Thread" in await workspace.names("walrus -from:U2", outsider)


async def test_reverse_questions_and_questions_about_people(workspace):
    goal, subgoal, atlas = thing("goal", "Halve churn"), thing("goal", "Win back"), thing("project", "Atlas")
    team, ada, grace = thing("team", "Payments"), thing("person", "Ada"), thing("person", "Grace")
    shop, till = thing("service", "shop"), thing("component", "till")
    mailer, invoices = doc("Mailer", "Old.", type="ticket"), doc("Invoices", "Twice.", type="ticket")
    fix = doc("Fix", "A fix.", type="commit", claims=(Claim("TOUCHES_COMPONENT", till), Claim("AUTHORED_BY", grace)))
    facts = [
        (subgoal, "PART_OF", goal),
        (atlas, "ALIGNS_WITH_GOAL", subgoal),
        (mailer.key, "ALIGNS_WITH_GOAL", goal),
        (invoices.key, "BLOCKED_BY", mailer.key),
        (mailer.key, "ASSIGNED_TO", ada),
        (ada, "MEMBER_OF", team),
        (till, "PART_OF", shop),
        (atlas, "OWNED_BY", team),
        (shop, "OWNED_BY", team),
    ]
    await workspace.write(mailer, invoices, fix, assertions=[Assertion(*fact) for fact in facts])
    for question, expected in {
        "which projects support goal Halve churn": {"Atlas"},
        "what supports halve churn?": {"Atlas", "Win back", "Mailer"},
        "what supports shop": set(),
        "what does mailer block": {"Invoices"},
        "what depends on mailer": {"Invoices"},
        "who is on team payments": {"Ada"},
        "which services does payments own": {"shop"},
        "what team is Ada on": {"Payments"},
        "who is working on mailer": {"Ada"},
        "what is Ada working on": {"Mailer"},
        "who knows about shop": {"Grace"},
        "who knows about atlas": {"Payments"},
        "who knows about quasars": set(),
    }.items():
        assert set(await workspace.answers(question, mode="graph")) == expected, question
    (path,) = (await workspace.search("who works on shop")).answers
    assert [edge.relationship_type for edge in path.edges] == ["PART_OF", "TOUCHES_COMPONENT", "AUTHORED_BY"]
