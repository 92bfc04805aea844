import asyncio

import pytest

from graph.model.drafts import Batch, Removal
from graph.model.errors import Unavailable
from graph.state.index_jobs import DENSE, KEYWORD, MENTIONS, SPARSE
from search.engines.meili import KeywordQuery
from search.filters import visible
from search.indexing import index_loop
from tests.search.installation import until
from tests.search.samples import doc, entity_ids, thing


def handbook(second_section):
    sections = {"Ice": "The walrus rests on drifting ice. ", "Food": second_section, "Sound": "It sings at sea. "}
    return doc("Walrus", "\n\n".join(f"# {heading}\n\n{line * 22}" for heading, line in sections.items()))


@pytest.fixture
def embedded(embedder, monkeypatch):
    """Every text that the real model is given."""
    texts, embed = [], embedder.embed_documents

    async def recording(batch):
        texts.extend(batch)
        return await embed(batch)

    monkeypatch.setattr(embedder, "embed_documents", recording)
    return texts


async def indexed(workspace, text):
    return entity_ids(await workspace.stack.searcher.retrievers.sparse.search(text, visible(workspace.scope), 10))


async def test_only_changed_chunks_are_embedded_again(workspace, embedded, embedder):
    await workspace.index(handbook("It eats clams from the sea bed. "))
    assert any("drifting ice" in text for text in embedded)
    embedded.clear()

    await workspace.index(handbook("It eats clams from the sea bed. "))
    assert not [text for text in embedded if text.startswith("Walrus")]

    await workspace.index(handbook("It eats mussels from the rocks. "))
    ours = [text for text in embedded if text.startswith("Walrus")]
    assert ours
    assert all("mussels" in text for text in ours)
    chunk = (await workspace.search("drifting ice")).hits[0].chunk
    assert (chunk.embedding_model, chunk.embedding_version) == (embedder.name, embedder.version)


async def test_a_removed_document_leaves_the_index(workspace):
    page = doc("Walrus", "It eats clams.")
    await workspace.index(page)
    assert await indexed(workspace, "clams")
    await workspace.index(removals=[Removal(page.key)])
    assert await indexed(workspace, "clams") == []


async def test_an_entity_with_no_text_is_not_embedded(workspace, embedded):
    await workspace.index(entities=[thing("person", "Ada Lovelace")])
    assert not [text for text in embedded if "Lovelace" in text]


async def test_keyword_indexing_does_not_wait_for_embedding(workspace, embedder, monkeypatch):
    allowed, embed = asyncio.Event(), embedder.embed_documents

    async def held_up(texts):
        await allowed.wait()
        return await embed(texts)

    monkeypatch.setattr(embedder, "embed_documents", held_up)
    try:
        await workspace.write(doc("Walrus", "It eats clams."))
        await workspace.stack.indexer.drain(workspace.scope.workspace, [KEYWORD, SPARSE, MENTIONS])
        assert await workspace.names("clams") == ["Walrus"]
        assert await workspace.graph.jobs.backlog(workspace.scope.workspace) == {DENSE: 1}
    finally:
        allowed.set()


async def test_drain_names_an_engine_that_stays_down_and_the_index_catches_up_later(workspace, monkeypatch):
    async def down(*_):
        raise Unavailable("the engine is gone")

    with monkeypatch.context() as outage:
        outage.setattr(workspace.stack.searcher.retrievers.sparse, "replace", down)
        await workspace.write(doc("Walrus", "It eats clams."))
        with pytest.raises(Unavailable, match=r"sparse index.*the engine is gone"):
            await workspace.stack.indexer.drain(workspace.scope.workspace, patience=0)
        assert await workspace.graph.jobs.backlog(workspace.scope.workspace) == {SPARSE: 1}
    await workspace.stack.indexer.drain(workspace.scope.workspace)
    assert await indexed(workspace, "clams")


async def test_a_job_that_is_always_refused_holds_up_no_other_and_a_new_version_clears_it(workspace, monkeypatch):
    sparse = workspace.stack.searcher.retrievers.sparse
    store = sparse.replace

    async def choosy(entries, entity_ids):
        if any("poison" in entry.text for entry in entries):
            raise ValueError("cannot swallow it")
        await store(entries, entity_ids)

    with monkeypatch.context() as fault:
        fault.setattr(sparse, "replace", choosy)
        written = await workspace.write(doc("Bad", "poison clams"), *(doc(f"Good {n}", "clams") for n in range(4)))
        with pytest.raises(Unavailable, match=f"{written.documents[0].id}: cannot swallow it"):
            await workspace.stack.indexer.drain(workspace.scope.workspace)
        assert len(await indexed(workspace, "clams")) == 4
    await workspace.index(doc("Bad", "clams", latest=True))
    assert len(await indexed(workspace, "clams")) == 5


async def test_a_write_during_indexing_is_not_lost(workspace, monkeypatch):
    sparse = workspace.stack.searcher.retrievers.sparse
    store, edits = sparse.replace, [doc("Walrus", "It eats mussels.", latest=True)]

    async def overtaken(entries, entity_ids):
        if edits and any(entry.workspace_id == workspace.scope.workspace for entry in entries):
            await workspace.write(edits.pop())
        await store(entries, entity_ids)

    monkeypatch.setattr(sparse, "replace", overtaken)
    await workspace.index(doc("Walrus", "It eats clams."))
    assert await indexed(workspace, "mussels")
    assert await indexed(workspace, "clams") == []


async def test_an_index_waits_for_whoever_holds_its_lease(workspace):
    jobs, name = workspace.graph.jobs, workspace.scope.workspace
    while not await jobs.lease(SPARSE, "another replica", 60):
        await asyncio.sleep(0.05)
    try:
        await workspace.write(doc("Walrus", "It eats clams."))
        await workspace.stack.indexer.drain(name, [KEYWORD, DENSE, MENTIONS])
        assert await jobs.backlog(name) == {SPARSE: 1}
    finally:
        await jobs.release(SPARSE, "another replica")
    await workspace.stack.indexer.drain(name)
    assert await indexed(workspace, "clams")


async def test_health_names_each_engine(search_stack, engines):
    assert await search_stack.health() == {"qdrant": True} | ({"meilisearch": True} if engines.meilisearch_url else {})


async def test_during_a_large_import_its_tickets_are_in_bm25_and_wait_for_meilisearch(workspace, meilisearch):
    batch = Batch([doc("Guide", "The narwhal guide."), doc("Bug", "A narwhal bug.", type="ticket")], origin="tracker")
    keyword = workspace.stack.searcher.retrievers.keyword

    async def by_keyword():
        return entity_ids((await keyword.search([KeywordQuery("narwhal")], visible(workspace.scope), 10))[0])

    async def has_both(find):
        return len(await find()) == 2

    with workspace.graph.jobs.during_bulk_write():
        guide, _ = (await workspace.graph.write(workspace.scope, batch)).documents
        await until(lambda: has_both(lambda: indexed(workspace, "narwhal")))
        await until(by_keyword)
        assert await by_keyword() == [guide.id]
    await until(lambda: has_both(by_keyword))


async def test_an_import_is_indexed_in_short_batches_while_callers_write(workspace, monkeypatch):
    sparse, sizes = workspace.stack.searcher.retrievers.sparse, []
    store = sparse.replace

    async def counting(entries, entity_ids):
        sizes.append(sum(entry.workspace_id == workspace.scope.workspace for entry in entries))
        await store(entries, entity_ids)

    monkeypatch.setattr(sparse, "replace", counting)
    monkeypatch.setattr(index_loop, "SHORT_BATCH", 2)
    monkeypatch.setattr(workspace.graph.jobs, "has_callers", lambda: True)
    with workspace.graph.jobs.during_bulk_write():
        await workspace.write(*(doc(f"Walrus {n}", "It eats clams.") for n in range(4)))
        await until(lambda: sum(sizes) == 4)
    assert max(sizes) == 2
