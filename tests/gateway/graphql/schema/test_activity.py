"""The activity feed, and the tools that brief an agent, over one small repository with its tickets and pages."""

import json
import uuid
from dataclasses import replace

import pytest

from gateway.agents.brief import MOST_TOKENS
from gateway.agents.tool_calls import call_tool
from graph.model.errors import ThroughlineError
from graph.model.records import Count, Scope
from graph.read.activity import ActivityFilter
from ingest.pipeline.importer import Options, import_source
from search.answers.token_estimates import estimate_tokens
from tests.gateway.graphql.schema.client import Api, iso, link, page
from tests.ingest.samples import Repository

ADA, BO = "Ada Lovelace <ada@acme.test>", "Bo Berg <bo@acme.test>"
FEED = """query($entities: [ID!], $path: String, $repository: ID, $people: [ID!], $teams: [ID!], $types: [String!],
  $since: DateTime, $until: DateTime, $after: String) {
  activity(entities: $entities, path: $path, repository: $repository, people: $people, teams: $teams, types: $types,
    since: $since, until: $until, after: $after, first: 2) {
    totalCount nodes { document { title } relationship { type } } pageInfo { hasNextPage endCursor } } }"""
DECISION = "Rounding happens once, on the invoice's total."
START, ROUND, CART, GUIDE = "Start", "Round once for PAY-7", "Show what pay charges", "Explain it better"
TICKET, SECRET, UNDATED = "Totals are a cent off", "Sell pay", "Glossary"


def crate(name, *needs):
    return f'[package]\nname = "{name}"\n[dependencies]\n' + "".join(
        f'{one} = {{ path = "../{one}" }}\n' for one in needs
    )


async def id_of(api, name, type_=None):
    return (await api.one("query($n: String!, $t: String) { resolve(name: $n, type: $t) { id } }", n=name, t=type_))[0][
        "id"
    ]


@pytest.fixture(scope="module")
async def api(services, tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("activity") / "shop")
    needs = {"pay": (), "cart": ("pay",), "web": ("cart",), "kiosk": ("web",)}
    files = {f"{name}/Cargo.toml": crate(name, *others) for name, others in needs.items()}
    files |= {"CODEOWNERS": "/pay/ @acme/payments\n", "pay/src/rounding.rs": "a", "pay/tax/Cargo.toml": crate("tax")}
    files |= {"docs/adr/1.md": f"# Money\n\n{DECISION}\n", "docs/lunch.md": "# Lunch\n\nWe like rounding up friends.\n"}
    repository.commit(files, f"{START}\n\nWe need a shop.\n\nSigned-off-by: {ADA}", ADA)
    repository.commit({"pay/src/rounding.rs": "b"}, ROUND, BO)
    repository.commit({"cart/src/a.rs": "a"}, CART, ADA)
    repository.commit({"pay/tax/README.md": "# Tax\n\nIt is added last.\n"}, GUIDE, ADA)
    async with Api.open(services, Scope(f"test-{uuid.uuid4().hex[:12]}")) as api:
        await import_source(
            services.storage, api.scope, str(repository.path), repository.path.parent / "data", Options("shop")
        )
        pay, (team, inner) = await id_of(api, "pay", "component"), await api.entities("team", "money", "cents")
        about = {"entities": [{"entityId": pay, "role": "MENTIONED"}]}
        key = [{"type": "ticket_key", "value": "PAY-7"}]
        await api.documents(
            page(TICKET, type="ticket", occurredAt=iso(2023), url="https://t.test/PAY-7", aliases=key, **about),
            page(SECRET, occurredAt=iso(2025), audience=["board"], **about),
            page(UNDATED),
        )
        beliefs = [{"type": "POLICY", "text": text} for text in ("Two people review money.", "Lunch is at noon.")]
        linked, _ = (await api.mutate("upsertBeliefs", beliefs, "beliefs { id }"))["beliefs"]
        await api.relate(
            link(await id_of(api, "bo@acme.test"), "MEMBER_OF", inner),
            link(inner, "PART_OF", team),
            link(linked["id"], "CONSTRAINS", pay),
            link(await id_of(api, CART, "commit"), "REFERENCES", pay),
        )
        notes = [{"content": f"Rounding rule {n}: {'never do so 2x, ' * 30}", "stance": "PROTOCOL"} for n in range(8)]
        await api.mutate("upsertStatements", notes, "__typename")
        await api.indexed()
        yield api


async def feed(api, **filters):
    """Every title, read two at a time."""
    titles, totals, after = [], set(), None
    while True:
        found = await api.one(FEED, after=after, **filters)
        titles += [one["document"]["title"] for one in found["nodes"]]
        totals.add(found["totalCount"])
        if not found["pageInfo"]["hasNextPage"]:
            assert totals == {len(titles)}
            return titles
        after = found["pageInfo"]["endCursor"]


async def test_the_feed_is_latest_first_and_a_repositorys_files_appear_only_through_its_commits(api):
    assert await feed(api) == [SECRET, GUIDE, CART, ROUND, START, TICKET, UNDATED]
    assert await feed(api, since=iso(2024, 1, 2), until=iso(2024, 1, 4)) == [CART, ROUND]
    assert await feed(api, until=iso(2024, 1, 3)) == [ROUND, START, TICKET]
    assert await feed(api, types=["Ticket", "doc"]) == [SECRET, TICKET, UNDATED]


async def test_the_feed_of_an_entity_has_its_parts_and_of_a_file_its_history(api):
    pay, ada, team = [await id_of(api, *name) for name in (("pay", "component"), ("ada@acme.test",), ("money", "team"))]
    assert await feed(api, entities=[pay]) == [SECRET, GUIDE, ROUND, START, TICKET]
    assert await feed(api, entities=[pay], people=[ada]) == [GUIDE, START]
    assert await feed(api, people=[ada]) == [GUIDE, CART, START]
    assert await feed(api, teams=[team]) == [ROUND]
    assert await feed(api, path="pay/src") == [ROUND, START]
    ties = [one["relationship"]["type"] for one in (await api.one(FEED, entities=[pay]))["nodes"]]
    assert ties == ["MENTIONS", "TOUCHES_COMPONENT"]
    found = await api.one(FEED, entities=[await id_of(api, "pay/tax/README.md")])
    assert found["nodes"] == [{"document": {"title": GUIDE}, "relationship": None}]
    for nothing in ({"entities": ["0"]}, {"people": ["0"]}, {"entities": [pay], "teams": ["0"]}, {"path": "nowhere"}):
        assert await feed(api, **nothing) == []

    outside = api.services.graph.activity(replace(api.scope, groups=()))
    assert [await outside.count(where) for where in (ActivityFilter(), ActivityFilter((pay,)))] == [Count(6), Count(4)]


async def test_a_bad_filter_is_refused(api):
    for bad in ({"since": iso(2025), "until": iso(2024)}, {"types": ["?"]}, {"after": "x"}, {"repository": "0"}):
        assert (await api.error(FEED, **bad))[0] == "INVALID_INPUT"
    assert (await api.error(FEED, people=["0"] * 101))[0] == "LIMIT_EXCEEDED"


async def tool(api, tool_name, /, **arguments):
    try:
        return await call_tool(api.services, api.scope, tool_name, arguments)
    except ThroughlineError as error:
        return str(error)


async def test_a_brief_cites_all_that_bears_on_a_file_and_keeps_its_budget(api, monkeypatch):
    told = await tool(api, "brief", path="pay/src/rounding.rs")

    def source(item):
        return told["sources"][str(item["source"])]

    assert [(one["name"], source(one)) for one in told["owners"]["items"]] == [("@acme/payments", "CODEOWNERS")]
    assert [one["name"] for one in told["experts"]["items"]] == ["Bo Berg", "Ada Lovelace"]
    (dependents,) = told["dependents"]
    assert [dependents[name] for name in ("of", "total", "direct", "nearest")] == [
        "pay",
        3,
        1,
        ["cart", "web", "kiosk"],
    ]
    last, first = told["changes"]["items"]
    assert [(one["implements"], source(one)) for one in last["why"]] == [(TICKET, "https://t.test/PAY-7")]
    assert (len(last["commit"]), last["date"], first["message"]) == (10, "2024-01-02", "We need a shop.")
    assert [(one["quote"], source(one)) for one in told["decisions"]["items"]] == [(DECISION, "Money")]
    assert (told["policies"]["total"], told["policies"]["items"][0]["policy"]) == (9, "Two people review money.")
    assert estimate_tokens(json.dumps(told, separators=(",", ":"), ensure_ascii=False)) < MOST_TOKENS

    monkeypatch.setattr("gateway.agents.brief.MOST_TOKENS", 700)
    short = await tool(api, "brief", path="pay/src/rounding.rs", repository="shop")
    assert estimate_tokens(json.dumps(short, separators=(",", ":"), ensure_ascii=False)) < 700
    assert short["policies"]["total"] == 9

    new = await tool(api, "brief", path="pay/src/new.rs")
    assert (new["exists"], new["owners"]["items"], new["changes"]) == (
        False,
        [{"name": "@acme/payments"}],
        {"total": 0},
    )
    assert (await tool(api, "brief", path="nowhere")).startswith("no repository has the path")


async def test_the_tools_give_totals_and_say_each_thing_once(api):
    near = await tool(api, "dependents", name="pay", type="component")
    assert (near["total"], near["complete"], near["totalWithAllHops"]) == (2, False, 3)
    assert [(one["name"], one.get("via"), len(one["evidence"])) for one in near["dependents"]] == [
        ("cart", None, 1),
        ("web", ["cart"], 1),
    ]
    assert json.dumps(near).count('"id"') == 1
    whole = await tool(api, "dependents", name="pay", allHops=True, first=2)
    rest = await tool(api, "dependents", name="pay", allHops=True, after=whole["next"])
    assert (rest["total"], rest["complete"], [one["via"] for one in rest["dependents"]]) == (3, True, [["cart", "web"]])

    for asked in ({"name": "cart/src/a.rs"}, {"topic": "charges"}):
        assert [one["name"] for one in (await tool(api, "experts", **asked))["experts"]] == ["Ada Lovelace"]
    assert (await tool(api, "experts", name="pay"))["total"] == 2
    assert (await tool(api, "experts")).startswith("give either name")

    done = await tool(api, "activity", name="pay", team="money", types="commit", since="2024")
    assert (done["total"], [(one["title"], one["author"]) for one in done["activity"]]) == (1, [(ROUND, "Bo Berg")])
    assert (await tool(api, "activity", name="pay/src/rounding.rs", person="Ada Lovelace"))["total"] == 1
    assert (await tool(api, "activity", person="nobody")).startswith("no person has the name")


async def test_a_file_of_a_restricted_repository_has_a_brief_only_for_its_readers(services, scope, tmp_path):
    repository = Repository(tmp_path / "vault")
    repository.commit({"keys/a.go": ""}, START)
    await import_source(
        services.storage, scope, str(repository.path), tmp_path / "data", Options("vault", audience=("core",))
    )
    told = await call_tool(services, replace(scope, groups=("core",)), "brief", {"path": "keys/a.go"})
    assert told["changes"]["total"] == 1
    with pytest.raises(ThroughlineError, match="no repository has the path"):
        await call_tool(services, replace(scope, groups=()), "brief", {"path": "keys/a.go"})
