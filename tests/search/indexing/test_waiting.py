"""The progress that a command shows while it waits for the indexes."""

import asyncio
from functools import partial
from types import SimpleNamespace

import pytest
from qdrant_client import AsyncQdrantClient

from gateway.operations.importing import WaitArguments, wait_for_indexes
from search.engines.qdrant_server import ServerStore
from tests.search.installation import Installation, until
from tests.search.samples import doc

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ll]ocal (Qdrant|mode)")


async def test_each_model_has_its_own_count_and_later_work_adds_to_the_total(graph, scope):
    site = Installation(graph, scope, ServerStore(AsyncQdrantClient(":memory:")))
    # Other tests share the database, and a model that stalls after one page would leave the rest of ours unqueued.
    site.queue.refill_page = partial(site.queue.refill_page, limit=10**9)
    old, new = site.models["old"], site.models["new"]
    await site.write(*(doc(f"First {n}", f"clams {n}") for n in range(3)))
    async with site.process("old") as process:
        await process.drain()
    await site.write(*(doc(f"Second {n}", f"eels {n}") for n in range(2)))
    old.allowance = new.allowance = 0
    shown = []

    def emit(event):
        if event.kind == "progress":
            shown.append((event.text, event.done, event.total))

    async with site.process("new") as process:
        services = SimpleNamespace(search=process, graph=SimpleNamespace(jobs=site.queue))
        waiting = asyncio.create_task(wait_for_indexes(services, scope, WaitArguments(), emit))
        await until(lambda: ("Embedding", 0, 2) in shown)
        old.allowance = float("inf")
        await until(lambda: ("Embedding with the new model", 0, 5) in shown)
        new.allowance = 2
        await until(lambda: ("Embedding with the new model", 2, 5) in shown)
        await site.write(doc("Third", "halibut"))
        await until(lambda: ("Embedding with the new model", 2, 6) in shown)
        new.allowance = float("inf")
        assert await waiting == {"backlog": {}}
        assert await process.models() == ("new", None)
    await site.store.close()
