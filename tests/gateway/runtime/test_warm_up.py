import asyncio
from dataclasses import replace
from unittest.mock import AsyncMock

from gateway.runtime import warm_up as rehearsals
from gateway.runtime.warm_up import keep_warm, warm_up
from graph.db.tasks import in_background
from graph.model.drafts import Batch
from graph.write.transaction import Write
from tests.graph.drafting import doc, owned_by


async def test_warming_up_runs_a_search_and_a_write_and_leaves_no_trace(services, scope, monkeypatch):
    graph, read = services.graph, []
    await graph.write(scope, Batch([doc("Harbour rules", "Boats moor at the quay.", owned_by("red"))]))
    await services.search.indexer.drain(scope.workspace)
    seq, real = await graph.reader(scope).seq(), graph.database.read_composed
    monkeypatch.setattr(graph.database, "read_composed", lambda name, *rest: read.append(name) or real(name, *rest))

    settings = services.settings.model_copy(update={"workspace": scope.workspace, "warm_up": True})
    await warm_up(replace(services, settings=settings))

    assert {"read/standing", "read/hits", "read/match_aliases", "walk/hop"} <= {*read}
    assert await graph.reader(scope).seq() == seq
    logged = "MATCH (r:Retrieval {workspace_id: $workspace}) RETURN r"
    assert await graph.database.execute(logged, workspace=scope.workspace) == []


async def test_edges_are_looked_up_in_a_rehearsal_only_once_something_is_stored(services, scope, monkeypatch):
    ran, real = set(), Write.run
    monkeypatch.setattr(Write, "run", lambda write, name, /, **given: ran.add(name) or real(write, name, **given))
    settings = services.settings.model_copy(update={"workspace": scope.workspace, "warm_up": True})

    await warm_up(replace(services, settings=settings))
    assert "write/create_evidence" in ran and "write/load_facts" not in ran

    await services.graph.write(scope, Batch([doc("Harbour rules", "Boats moor at the quay.")]))
    ran.clear()
    await warm_up(replace(services, settings=settings))
    assert "write/load_facts" in ran


async def test_each_kind_of_caller_is_rehearsed_once_and_again_when_the_graph_has_doubled(services, scope, monkeypatch):
    graph, rehearsed = services.graph, asyncio.Queue()
    await graph.write(scope, Batch([doc("Harbour rules", "Boats moor at the quay.")]))
    count = AsyncMock(return_value=await graph.database.node_count())  # Other tests share the graph and its queues.
    monkeypatch.setattr(graph.jobs, "due", AsyncMock(return_value=set()))
    monkeypatch.setattr(graph.database, "node_count", count)
    monkeypatch.setattr(graph.access, "takes_tokens", True)
    monkeypatch.setattr(rehearsals, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(rehearsals, "_search", lambda _, caller: rehearsed.put(caller.groups))
    settings = services.settings.model_copy(update={"workspace": scope.workspace, "warm_up": True})

    async with in_background(keep_warm(replace(services, settings=settings))):
        for _ in range(2):
            assert {await asyncio.wait_for(rehearsed.get(), 30) for _ in range(3)} == {("anyone",), (), None}
            await asyncio.sleep(0.1)
            assert rehearsed.empty()
            count.return_value *= 2
