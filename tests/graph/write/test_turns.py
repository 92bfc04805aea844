"""Writes that wait for the same lock are committed together, and each caller still gets their own outcome."""

import asyncio
from dataclasses import replace

import orjson
import pytest

from graph.model.drafts import Batch
from graph.model.errors import Forbidden, InvalidInput
from tests.graph.drafting import Workspace, doc, owned_by


@pytest.fixture
def commits(graph, monkeypatch):
    counted = []
    monkeypatch.setattr(graph, "_listeners", [*graph._listeners, lambda: counted.append(1)])
    return counted


async def queued(ws, *writes):
    """Each write is a scope's changes and a document. They all wait, in this order, while the lock is held."""
    tasks = []
    for changes, document in writes:
        prepared = ws.graph.prepare(Batch([document]))
        tasks.append(asyncio.create_task(ws.graph.write_prepared(replace(ws.scope, **changes), prepared, strict=True)))
        await asyncio.sleep(0)
    return tasks


async def at_once(ws, *writes):
    async with ws.graph.turns.lock(ws.scope.workspace):
        tasks = await queued(ws, *writes)
    results = await asyncio.gather(*tasks, return_exceptions=True)
    return [type(one) if isinstance(one, Exception) else one.documents[0].action for one in results]


async def changes(ws):
    rows = await ws.rows("MATCH (c:Change {workspace_id: $workspace}) RETURN properties(c) AS c ORDER BY c.seq")
    return [row["c"] for row in rows]


async def test_waiting_writes_share_a_commit_and_keep_their_own_outcomes_and_changes(ws, commits):
    await ws.write(doc("same"), doc("edited"))
    documents = {"ann": doc("new", "Text.", owned_by("red")), "bob": doc("same"), "cy": doc("edited", "Other text.")}
    outcomes = await at_once(ws, *(({"actor": name}, one) for name, one in documents.items()))
    assert outcomes == ["added", "unchanged", "changed"] and len(commits) == 2

    first, by_ann, by_cy = await changes(ws)
    assert [(one["seq"], one["actor"]) for one in (by_ann, by_cy)] == [(2, "ann"), (3, "cy")]
    assert first["created_at"] < by_ann["created_at"] < by_cy["created_at"] and await ws.reader.seq() == 3
    assert sorted(one["kind"] for one in orjson.loads(by_ann["entries_json"])) == ["document", "entity", "relationship"]
    assert [one["id"] for one in orjson.loads(by_cy["entries_json"])] == [ws.id(documents["cy"])]


async def test_a_crowd_that_keeps_writing_comes_to_share_each_commit(ws, commits):
    async def keep_writing(caller):
        for number in range(4):
            await ws.graph.write_prepared(ws.scope, prepared[caller, number], strict=True)
            await asyncio.sleep(0)

    prepared = {(c, n): ws.graph.prepare(Batch([doc(f"note {c} {n}")])) for c in range(8) for n in range(4)}
    first = asyncio.create_task(keep_writing(0))
    await asyncio.sleep(0.002)
    await asyncio.gather(first, *map(keep_writing, range(1, 8)))
    assert len(commits) <= 5 and len(await changes(ws)) == 32


async def test_a_bad_write_fails_alone(ws):
    documents = [doc("a"), doc("b"), doc("bad", type="no such type"), doc("c")]
    assert await at_once(ws, *(({}, one) for one in documents)) == ["added", "added", InvalidInput, "added"]
    assert await ws.reader.totals() == (3, 3)


async def test_writes_of_one_document_keep_their_order(ws):
    assert await at_once(ws, *(({}, doc("page", text)) for text in "ABC")) == ["added", "changed", "changed"]
    assert (await ws.reader.first_chunks([ws.id(doc("page"))]))[ws.id(doc("page"))].text == "C"


async def test_no_caller_borrows_the_rights_of_another(ws):
    await ws.write(doc("secret", audience=("hr",)))
    outcomes = await at_once(ws, ({"groups": ("hr",)}, doc("open")), ({"groups": ()}, doc("secret", "Defaced.")))
    assert outcomes == ["added", Forbidden]


async def test_a_caller_who_gives_up_while_waiting_writes_nothing_and_holds_up_no_other(ws):
    async with ws.graph.turns.lock(ws.scope.workspace):
        gone, stays = await queued(ws, ({}, doc("gone")), ({}, doc("stays")))
        gone.cancel()
    await stays
    assert await ws.entity(doc("gone")) is None and await ws.entity(doc("stays"))


async def test_a_rehearsal_stores_nothing(graph, scope):
    await graph.rehearse([Batch([doc("page", text, owned_by("red"))]) for text in "AB"])
    left = "MATCH (n) WHERE coalesce(n.workspace_id, n.id) STARTS WITH 'rehearsal-' RETURN n"
    assert await Workspace(graph, scope).rows(left) == []
