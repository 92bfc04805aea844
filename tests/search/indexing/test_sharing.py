"""Replicas share an embedding backlog."""

import pytest
from qdrant_client import AsyncQdrantClient

from graph.state.index_jobs import DENSE
from search.engines.qdrant_server import ServerStore
from tests.search.installation import Installation, until
from tests.search.samples import doc

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ll]ocal (Qdrant|mode)")


async def test_a_replica_embeds_for_the_holder_of_the_lease_and_no_text_is_embedded_twice(graph, scope):
    site = Installation(graph, scope, ServerStore(AsyncQdrantClient(":memory:")))
    model = site.models["old"]
    async with site.process("old") as first:
        await first.drain()
    await site.queue.lease(DENSE, "another replica", 600)
    await site.write(*(doc(f"Page{number}", f"word{number}") for number in range(10)))

    async def prepared():
        return [job for job in await site.queue.pending(DENSE, 100) if job.space]

    async def has_helped():
        return len(await prepared()) == 6  # The holder's next two batches are left to it.

    async with site.process("old") as helper:
        await until(has_helped)
        assert await helper.find("word1") == []
    titles = {id_: title for title, id_ in site.ids.items()}
    edited = titles[(await prepared())[0].entity_id]
    await site.write(doc(edited, "walrus"))
    await site.queue.release(DENSE, "another replica")

    async with site.process("old") as holder:
        await holder.drain()
        assert await holder.find("walrus") == [edited]
        assert [await holder.find(f"word{n}") for n in range(10) if f"Page{n}" != edited] == [
            [title] for title in site.ids if title != edited
        ]
    assert len(model.embedded) == len(set(model.embedded)) == 11
    await site.store.close()


async def test_the_holder_does_the_jobs_that_a_replica_took_and_never_handed_in(graph, scope):
    site = Installation(graph, scope, ServerStore(AsyncQdrantClient(":memory:")))
    async with site.process("old") as first:
        await first.drain()
    await site.write(doc("Page", "walrus"))
    assert len(await site.queue.claim(DENSE, "a replica that was killed", skip=0, limit=10)) == 1
    assert len(await site.queue.pending(DENSE, 10)) == 1
    async with site.process("old") as holder:
        await holder.drain()
        assert await holder.find("walrus") == ["Page"]
    await site.store.close()
