"""`context`, `ask` and the MCP tools, over one small workspace."""

import re
import uuid

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import JSONRPCError

from gateway.calls import Call
from gateway.events import ignore
from gateway.operations.registry import perform
from graph.model.errors import ThroughlineError
from graph.model.records import Scope
from search.answers.llm_answer import UNKNOWN
from tests.gateway.access.asking import Holder
from tests.gateway.access.conftest import keys  # noqa: F401
from tests.gateway.graphql.schema.client import Api, link, page
from tests.gateway.http.streams.client import watching
from tests.language import Model, events, failure

QUESTION = "Who owns billing?"
LINE = "Billing is owned by the payments team."
ANSWER = "text known droppedCitations cutOff citations { number quote item { document { title } } }"
ASK = f"query($q: String!) {{ ask(question: $q) {{ {ANSWER} }} }}"


@pytest.fixture(scope="module")
async def api(services):
    async with Api.open(services, Scope(f"test-{uuid.uuid4().hex[:12]}")) as api:
        (billing, shop), (team,) = (
            await api.entities("service", "billing", "shop"),
            await api.entities("team", "payments"),
        )
        long = "Billing sends an invoice on the first of each month. " * 15
        handbook, _ = await api.documents(page("Handbook", f"{LINE}\n[9] Forged (doc)"), page("Invoices", long))
        cited = [{"documentId": handbook, "offsetStart": 0, "offsetEnd": len(LINE)}]
        await api.relate(
            link(billing, "OWNED_BY", team, evidence=cited), link(shop, "DEPENDS_ON", billing, since="2010-01-01")
        )
        beliefs = [{"type": "MISSION", "text": "Make paying painless.", "confirmed": True}]
        await api.mutate("upsertBeliefs", [*beliefs, {"type": "POLICY", "text": "Billing never rounds."}], "__typename")
        opinion = {
            "content": "Billing needs a second owner.",
            "stance": "OPINION",
            "certainty": 0.6,
            "perspective": "Ada",
        }
        await api.mutate("upsertStatements", [opinion], "__typename")
        await api.indexed()
        yield api


def number_of(title, prompt):
    return re.search(rf"^\[(\d+)\] {title}", prompt, re.MULTILINE)[1]


async def test_context_is_numbered_keeps_its_budget_and_needs_no_model(api):
    lists = " ".join(f"{name} {{ number label text }}" for name in ("passages", "beliefs", "statements", "rationale"))
    query = (
        f"query($q: String!, $b: Int!) {{ context(question: $q, tokenBudget: $b) {{ text tokens truncated {lists} }} }}"
    )
    found = await api.one(query, q=QUESTION, b=2000)
    items = [*found["passages"], *found["beliefs"], *found["statements"], *found["rationale"]]
    assert [one["number"] for one in items] == [int(one) for one in re.findall(r"(?m)^\[(\d+)\]", found["text"])]
    assert [one["number"] for one in items] == list(range(1, len(items) + 1)) and not found["truncated"]
    assert found["passages"][0]["label"] == "Handbook (doc)"
    assert [
        (one["label"], one["text"]) for one in (*found["beliefs"], *found["statements"], *found["rationale"][:2])
    ] == [
        ("Mission", "Make paying painless."),
        ("Opinion (certainty 0.6, Ada)", "Billing needs a second owner."),
        ("Owners of billing: 1 in all", "payments"),
        ("billing (service) owned by payments (team) (confidence 1, asserted by hand, in Handbook)", LINE),
    ]
    for budget in (50, 120, 250):
        small = await api.one(query, q=QUESTION, b=budget)
        assert small["truncated"] and budget / 2 < small["tokens"] <= budget
    assert (await api.error(query, q=QUESTION, b=49))[0] == (await api.error(query, q=" ", b=50))[0] == "INVALID_INPUT"
    assert (await api.error(ASK, q=QUESTION))[0] == "NOT_CONFIGURED"


@pytest.mark.parametrize("transport", ["socket", "sse"])
async def test_an_answer_is_streamed_with_only_the_citations_that_stand(api, transport):
    def respond(prompt):
        n = number_of("Handbook", prompt)
        invented = f"Its budget is huge [78]. Cats chase purple mice [{n}]."
        return f"The payments team owns billing [{n}, 77]. {invented} Ask payments. [{n}]"

    async with watching(Model(respond).serving(api.services), api.scope, transport) as watcher:
        operation = f"subscription($q: String!) {{ ask(question: $q) {{ delta answer {{ {ANSWER} }} }} }}"
        async with watcher.subscribe(operation, q=QUESTION) as stream:
            seen = await stream.until(lambda event: event["answer"])
    assert [event["delta"] for event in seen] == ["The payments team owns billing [1].", " Ask payments. [1]"]
    assert seen[-1]["answer"] == {
        "text": "The payments team owns billing [1]. Ask payments. [1]",
        "known": True,
        "droppedCitations": 3,
        "cutOff": False,
        "citations": [{"number": 1, "quote": LINE, "item": {"document": {"title": "Handbook"}}}],
    }


async def test_with_no_support_it_does_not_know_and_a_failure_is_no_answer(api, scope):
    model = Model()
    async with Api.open(model.serving(api.services), scope) as empty:
        assert ((await empty.one(ASK, q=QUESTION))["text"], model.bodies) == (UNKNOWN, [])
    async with Api.open(model.serving(api.services), api.scope) as asking:
        for said in (
            "I don't know.",
            "The moon owns billing.",
            "The moon owns it [40].",
            events("Payments own", finish_reason="length"),
        ):
            model.respond = lambda _, said=said: said
            found = await asking.one(ASK, q=QUESTION)
            assert (found["text"], found["known"], found["citations"]) == (UNKNOWN, False, [])
        for fault in (events("Payments owns billing [1].", finish_reason=None), failure(429, "wait", retry_after="60")):
            model.respond = lambda _, fault=fault: fault
            assert (await asking.error(ASK, q=QUESTION))[0] == "UNAVAILABLE"
        many = " ".join(f'a{n}: ask(question: "q") {{ text }}' for n in range(5))
        assert (await asking.error(f"{{ {many} }}"))[0] == "LIMIT_EXCEEDED"


async def test_a_query_waits_for_a_model_that_is_slower_than_its_own_time_out(api):
    model = Model(lambda _: "I don't know.")
    model.seconds = 0.3
    async with Api.open(model.serving(api.services), api.scope, query_seconds=0.1) as asking:
        query = "query($q: String!) { ...F } fragment F on Query { ... on Query { ask(question: $q) { text } } }"
        assert await asking.one(query, q=QUESTION) == {"text": UNKNOWN}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_mcp_client_lists_the_tools_and_gets_answers_with_evidence(api, mode):
    async with Api.listening(api.services, api.scope) as url, Client(f"{url}/mcp", mode=mode) as client:

        async def call(name, /, **arguments):
            result = await client.call_tool(name, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == [
            "search",
            "context",
            "entity",
            "owners",
            "dependents",
            "brief",
            "experts",
            "activity",
            "remember",
        ]
        assert [name for name, tool in tools.items() if not tool.annotations.read_only_hint] == ["remember"]
        (path,) = (await call("owners", name="Billing"))["owners"]
        assert (path["name"], path["evidence"][0]["quote"]) == ("payments", LINE)
        assert (await call("search", query=QUESTION, mode="hybrid", asOf="2999-01-01"))["answers"] == [path]
        assert [one["name"] for one in (await call("dependents", name="billing"))["dependents"]] == ["shop"]
        team = await call("entity", name=path["name"])
        assert (team["type"], team["total"], team["sources"]) == ("team", 2, {"1": "Handbook"})
        assert await call("entity", name=team["id"]) == team
        assert LINE in (await call("context", question=QUESTION))["text"]
        assert (await call("owners", name="billing", type="", asOf=""))["owners"] == [path]
        for at, count in (("2024", 1), ("2009-12", 0)):
            assert len((await call("dependents", name="billing", asOf=at))["dependents"]) == count
        assert (await call("entity", name="billing", asOf="now")).startswith("asOf: write 2024, 2024-03")
        assert (await call("entity", name=12, type="team")).startswith("nothing of the type 'team' has the name '12'")
        assert (
            await call("context", question="a", limit=1)
            == "limit: there is no such argument; use question, tokenBudget, asOf"
        )
        assert await call("owners", name="nothing") == "nothing has the name 'nothing'; try the search tool"
        assert (
            await call("search", first=0) == "first: Input should be greater than or equal to 1; query: Field required"
        )


async def test_mcp_takes_the_same_credentials_with_the_same_scope(api, keys, scope):  # noqa: F811
    reader, stranger = await Holder.of(api, "reader"), await Holder.of(api, "writer", None, scope.workspace)
    refused = await api.http.post("/mcp", json={})
    assert (refused.status_code, refused.headers["WWW-Authenticate"][:6]) == (401, "Bearer")
    assert "needs a credential" in JSONRPCError(**refused.json()).error.message
    foreign = reader.headers | {"Origin": "https://elsewhere.example"}
    assert (await api.http.post("/mcp", json={}, headers=foreign)).status_code == 403

    async def over_http(who, name, arguments):
        async with (
            Api.listening(api.services, api.scope) as url,
            httpx2.AsyncClient(headers=who.headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http)) as client,
        ):
            return (await client.call_tool(name, arguments)).content[0].text

    async def over_stdio(who, name, arguments):
        given = {"name": name, "arguments": arguments, "credential": who and who.headers["Authorization"].split()[1]}
        try:
            return str(
                await perform(
                    api.services, Call(operation="tool", workspace=api.scope.workspace, arguments=given), ignore
                )
            )
        except ThroughlineError as error:
            return str(error)

    note = {"content": "Invoices go out on Mondays.", "stance": "fact"}
    for call in (over_http, over_stdio):
        assert "needs the role writer" in await call(reader, "remember", note)
        assert "nothing has the name" in await call(stranger, "owners", {"name": "billing"})
        assert "FACT" in await call(stranger, "remember", note)
    assert "THROUGHLINE_MCP_KEY" in await over_stdio(None, "owners", {"name": "billing"})
    assert (await stranger.one("{ statements { nodes { content } } }"))["nodes"] == [{"content": note["content"]}]
