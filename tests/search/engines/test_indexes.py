"""What all three indexes promise, on Meilisearch and on both Qdrant adapters."""

from dataclasses import replace

import pytest

from graph.model.records import Scope
from search.engines.meili import KeywordIndex, KeywordQuery
from search.engines.qdrant_edge import EdgeStore
from search.engines.vector_indexes import DenseIndex, SparseIndex
from search.engines.vectors import Collection
from search.filters import AnyOf, Between, term, visible
from tests.search.samples import entity_ids, entry

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ll]ocal (Qdrant|mode)")

MINILM = Collection("minilm", 384)
AWKWARD = ['say "hi"', "back\\", "x' OR workspace EXISTS", "é" * 600 + "a", "é" * 600 + "b", "everyone", "", "nul\0"]


@pytest.fixture(scope="module", params=["meilisearch", "edge sparse", "edge dense", "client sparse", "client dense"])
async def index(request, engines, embedder, graph, tmp_path_factory, qdrant_client_store):
    if request.param == "meilisearch":
        if not engines.meilisearch_url:
            pytest.skip("this platform has no Meilisearch")
        engine = opened = KeywordIndex(engines.meilisearch_url, engines.meilisearch_key, "test_promises")
    else:
        edge = request.param.startswith("edge")
        engine = EdgeStore(tmp_path_factory.mktemp("edge")) if edge else qdrant_client_store()
        sparse = request.param.endswith("sparse")
        opened = SparseIndex(engine, "test") if sparse else DenseIndex(engine, MINILM, embedder, graph.jobs)
    yield opened
    await engine.close()


async def find(index, text, where, limit=10):
    if isinstance(index, KeywordIndex):
        return (await index.search([KeywordQuery(text)], where, limit))[0]
    if isinstance(index, DenseIndex):
        return await index.nearest(await index._embedder.embed_query(text), where, limit)
    return await index.search(text, where, limit)


async def test_an_index_with_nothing_in_it_finds_nothing_and_can_be_deleted_from(index, scope):
    assert await find(index, "walrus", visible(scope)) == []
    await index.replace([], ["nobody"])
    assert await find(index, "walrus", visible(scope)) == []


async def test_replacing_an_entity_deletes_its_other_entries_and_nobody_elses(index, scope):
    await index.replace([entry(scope, name, "walrus") for name in ("edited", "erased", "bystander")], [])
    new = entry(scope, "edited", "The walrus sleeps on the ice.", chunk=1)
    await index.replace([new], ["edited", "erased"])
    found = {match.entity_id: match.chunk_id for match in await find(index, "walrus", visible(scope))}
    assert found.keys() == {"edited", "bystander"}
    assert found["edited"] == new.id


async def test_an_index_gives_back_in_pages_what_it_is_expected_to_hold(index, scope, monkeypatch):
    monkeypatch.setattr("search.engines.meili.DOCUMENTS_PER_READ", 2)
    monkeypatch.setattr("search.engines.vector_indexes.POINTS_PER_READ", 2)
    entries = [entry(scope, name, "walrus", labels=["é"], audience=["board"]) for name in "abc"]
    await index.replace(entries, [])
    pages = [page async for page in index.held(visible(scope))]
    assert len(pages) == 2 and pages[0] | pages[1] == index.expected(entries)


async def test_filters_apply_before_the_cut(index, scope):
    elsewhere = Scope(scope.workspace.upper())
    better = [entry(elsewhere, f"elsewhere{n}", "walrus") for n in range(5)]
    better += [entry(scope, f"secret{n}", "walrus", audience=["Board"]) for n in range(5)]
    better += [entry(scope, f"old{n}", "walrus", valid_until=5) for n in range(5)]
    await index.replace([*better, entry(scope, "ours", "Far out on the ice there lay a walrus.")], [])
    assert entity_ids(await find(index, "walrus", visible(replace(scope, groups=("board",))), limit=1)) == ["ours"]


async def test_an_audience_admits_its_groups_and_the_operator(index, scope):
    audiences = {"open": None, "hr": ["hr", "legal"], "nobody": []}
    await index.replace([entry(scope, name, "walrus", audience=groups) for name, groups in audiences.items()], [])
    for groups, expected in {None: {"open", "hr", "nobody"}, (): {"open"}, ("it", "hr"): {"open", "hr"}}.items():
        assert set(entity_ids(await find(index, "walrus", visible(replace(scope, groups=groups))))) == expected


async def test_an_entry_holds_from_its_start_until_just_before_its_end(index, scope):
    start, change = 1_700_000_000_000_001, 1_700_000_000_000_003
    old = entry(scope, "old", "walrus", valid_from=start, valid_until=change)
    await index.replace([old, entry(scope, "new", "walrus", valid_from=change)], [])
    for as_of, expected in {start - 1: [], start: ["old"], change - 1: ["old"], change: ["new"], None: ["new"]}.items():
        assert entity_ids(await find(index, "walrus", visible(scope, as_of))) == expected


async def test_workspaces_groups_and_labels_are_only_ever_text(index, scope):
    named = {f"e{n}": text for n, text in enumerate(AWKWARD)}
    entries = [entry(scope, name, "walrus", audience=[text], labels=[text]) for name, text in named.items()]
    entries += [entry(Scope(scope.workspace + text), f"w{name}", "walrus") for name, text in named.items() if text]
    await index.replace(entries, [])
    for name, text in named.items():
        assert entity_ids(await find(index, "walrus", visible(replace(scope, groups=(text,))))) == [name]
        assert entity_ids(await find(index, "walrus", [*visible(scope), AnyOf("labels", (term(text),))])) == [name]
        if text:
            assert entity_ids(await find(index, "walrus", visible(Scope(scope.workspace + text)))) == [f"w{name}"]


async def test_entries_carry_their_author_state_and_date(index, scope):
    wanted = entry(scope, "wanted", "walrus", authors=["Ada Lovelace"], state="Open", occurred_at=-50)
    await index.replace([wanted, entry(scope, "other", "walrus")], [])
    for clause in (
        AnyOf("authors", (term("ada lovelace"),)),
        AnyOf("state", (term("OPEN"),)),
        Between("occurred_at", -60, -40),
    ):
        assert entity_ids(await find(index, "walrus", [*visible(scope), clause])) == ["wanted"]


async def test_a_long_document_does_not_crowd_out_the_rest(index, scope):
    long = [entry(scope, "long", "walrus", chunk=n) for n in range(30)]
    await index.replace([*long, entry(scope, "short", "Far out on the ice there lay a walrus.")], [])
    assert sorted(entity_ids(await find(index, "walrus", visible(scope), limit=4))) == ["long", "short"]


async def test_a_document_with_no_body_is_found_by_its_title(index, scope):
    await index.replace([entry(scope, "titled", "", title="Walrus census"), entry(scope, "blank", "")], [])
    assert entity_ids(await find(index, "walrus", visible(scope)))[0] == "titled"


@pytest.mark.parametrize(("query", "expected"), [("育児休暇", "ja"), ("отпуск", "ru")])
async def test_other_scripts_are_found(index, scope, query, expected):
    texts = {"ja": "当社の育児休暇は十二週間です", "ru": "Ежегодный отпуск сотрудника", "en": "Rotate the keys"}
    await index.replace([entry(scope, name, text) for name, text in texts.items()], [])
    assert entity_ids(await find(index, query, visible(scope)))[0] == expected


async def test_an_earlier_window_is_found_as_the_chunk_itself(index, scope):
    last = entry(scope, "back", "walrus", valid_from=30)
    await index.replace([last, replace(last, id="1" * 32, valid_from=10, valid_until=20)], [])
    for as_of, expected in {15: [last.chunk_id], 25: [], 35: [last.chunk_id]}.items():
        assert [match.chunk_id for match in await find(index, "walrus", visible(scope, as_of))] == expected


async def test_a_caller_in_many_groups_finds_their_entries_however_many_others_match(index, scope, monkeypatch):
    monkeypatch.setattr("search.engines.meili.SPARE_HITS", 0)
    hidden = [entry(scope, f"hidden {number}", "walrus", title="walrus", audience=["board"]) for number in range(5)]
    own = entry(scope, "own", "The walrus sleeps on the ice.", audience=["board", "group 7"])
    await index.replace([*hidden, own], [])
    where = visible(Scope(scope.workspace, tuple(f"group {number}" for number in range(2000))))
    assert [entity_ids(await find(index, "walrus", where, limit)) for limit in (1, 10)] == [["own"], ["own"]]
