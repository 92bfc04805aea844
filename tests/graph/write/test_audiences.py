import json

import pytest

from graph.model import times
from graph.model.drafts import EVERYONE, Claim, EntityDraft, Key
from tests.graph.drafting import doc, owned_by, person, thing, year

API = thing("service", "api")


async def test_what_rests_only_on_a_limited_document_is_hidden_with_it(ws):
    secret = doc("plan", "Text.", owned_by("tiger", API), audience=("hr",))
    await ws.write(API, secret)
    outsider, insider = ws.seen_by("sales"), ws.seen_by("hr")
    assert await outsider.entity(secret) is None
    assert await outsider.entity(thing("team", "tiger")) is None
    assert await outsider.reader.resolve("tiger") == []
    assert await outsider.neighbours(API) == []
    assert await outsider.reader.totals() == (1, 0)
    assert await outsider.reader.relationship_total() == 0
    assert await insider.neighbours(API) == ["tiger"]


async def test_a_public_edge_shows_nothing_of_the_limited_evidence_beside_it(ws):
    await ws.write(
        doc("open", "Text.", owned_by("red", API, since=year(2022), confidence=0.5)),
        doc("plan", "Text.", owned_by("red", API, since=year(2020)), audience=("hr",)),
    )
    outsider = ws.seen_by()
    (edge,) = await outsider.edges(API, ended=True)
    assert (edge.since, edge.confidence) == (year(2022), 0.5)
    assert [one.document_id for one in (await outsider.reader.evidence([edge]))[0]] == [ws.id(doc("open"))]
    assert await ws.seen_by("hr").neighbours(API, as_of=year(2021)) == ["red"]


async def test_an_alias_seen_only_in_a_limited_document_is_hidden(ws):
    author = Claim("AUTHORED_BY", person("Ada", ("email", "ada@home.example")))
    await ws.write(person("Ada"), doc("plan", "Text.", author, audience=("hr",)))
    assert await ws.seen_by().reader.resolve("ada@home.example") == []
    assert [one.name for one in await ws.seen_by("hr").reader.resolve("ada@home.example")] == ["Ada"]


@pytest.mark.parametrize("order", [("hr", "sales"), ("sales", "hr")])
async def test_groups_that_name_one_entity_see_only_what_they_agree_on(ws, order):
    key = Key("person", "directory", "u7")
    described = {
        "hr": EntityDraft(key, "Ada (leaving in May)", metadata={"office": "Leeds", "salary": 90_000}),
        "sales": EntityDraft(key, "Ada", metadata={"office": "Leeds", "pipeline": "Globex"}),
    }
    for group in order:
        await ws.write(doc(group, "Text.", Claim("AUTHORED_BY", described[group]), audience=(group,)))
    seen = await ws.seen_by("sales").entity(described["sales"])
    assert (seen.name, json.loads(seen.metadata_json)) == ("u7", {"office": "Leeds"})

    await ws.write(doc("more", "Text.", Claim("AUTHORED_BY", EntityDraft(key, "Ada")), audience=("hr",)))
    assert (await ws.seen_by("sales").entity(described["sales"])).name == "Ada"


async def test_limiting_a_document_later_hides_its_facts_in_the_past_too(ws):
    await ws.write(API, thing("team", "red"), doc("plan", "Text.", owned_by("red", API), owned_by("tiger")))
    then = times.now()
    await ws.write(doc("plan", "Text.", owned_by("red", API), owned_by("tiger"), audience=("hr",)))
    assert await ws.seen_by().neighbours(API, known_at=then) == []
    assert await ws.seen_by().entity(thing("team", "tiger")) is None
    assert await ws.seen_by("hr").neighbours(API, known_at=then) == ["red"]

    await ws.write(doc("plan", "Text.", owned_by("red", API), owned_by("tiger")))
    assert await ws.seen_by().entity(doc("plan")) is None
    await ws.write(doc("plan", "Text.", owned_by("red", API), owned_by("tiger"), audience=EVERYONE))
    assert await ws.seen_by().neighbours(doc("plan")) == ["tiger"]


async def test_another_workspace_reads_nothing_by_id(ws, graph):
    await ws.write(doc("a", "Text.", owned_by("red")))
    entity, (edge,) = await ws.entity(doc("a")), await ws.edges(doc("a"))
    stranger = type(ws.scope)("another")
    assert await graph.reader(stranger).entities([entity.id]) == {}
    assert await graph.reader(stranger).versions([entity.version_id]) == {}
    assert await graph.reader(stranger).edges([edge.id]) == {}
    assert await graph.walker(stranger).hop([entity.id], None, "both", 10) == {}
