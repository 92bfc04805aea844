"""Qdrant Edge's vector index, which another process builds on a copy of the shard."""

import numpy as np
import psutil
import pytest
import qdrant_edge

from search.engines import edge_hnsw
from search.engines import qdrant_edge as adapter
from search.engines.qdrant_edge import EdgeStore
from search.engines.vectors import Collection, Point
from search.filters import AnyOf
from tests.search.installation import until
from tests.search.samples import entity_ids, id_of

pytestmark = pytest.mark.slow

SPACE = Collection("space", dimensions=16)
VECTORS = np.random.default_rng(0).normal(size=(401, 16)).tolist()
*POINTS, LATE = (Point(id_of(f"p{n}"), one, {"entity_id": f"p{n}"}) for n, one in enumerate(VECTORS))


@pytest.fixture
async def building(tmp_path, monkeypatch):
    """A store whose build has begun, and is paused."""
    monkeypatch.setitem(adapter._LAYOUT, "scanned_points", 100)
    monkeypatch.setitem(adapter._LAYOUT, "quiet_seconds", 0)
    store = EdgeStore(tmp_path)
    await store.upsert(SPACE, POINTS)
    await store.prepare(SPACE)
    (builder,) = psutil.Process(store.pid).children()
    builder.suspend()
    yield store, builder
    if builder.is_running():
        builder.resume()
    await store.close()


def folders(path):
    return sorted(one.name for one in path.iterdir())


async def nearest(store, point, *where):
    return entity_ids(await store.nearest(SPACE, point.vector, where, 1))


async def test_writes_during_a_build_are_in_the_indexed_shard(building, tmp_path):
    store, builder = building
    await store.upsert(SPACE, [LATE])
    await store.delete(SPACE, [AnyOf("entity_id", ("p7",))], keep=[POINTS[7].id])
    assert await nearest(store, LATE) == ["p400"]
    builder.resume()

    async def is_installed():
        await store.prepare(SPACE)
        return folders(tmp_path) == ["space"]

    await until(is_installed)
    assert (await nearest(store, LATE), await nearest(store, POINTS[3])) == (["p400"], ["p3"])
    assert await nearest(store, POINTS[3], AnyOf("entity_id", ("p250",))) == ["p250"]
    await store.close()
    shard = qdrant_edge.EdgeShard.load(str(tmp_path / "space"))
    assert shard.info().indexed_vectors_count == len(POINTS)
    shard.close()


async def test_deleting_a_point_ends_the_build_whose_copy_has_it(building):
    store, builder = building
    builder.resume()
    await store.delete(SPACE, [AnyOf("entity_id", ("p7",))], keep=[])
    assert not builder.is_running()
    assert await nearest(store, POINTS[7]) != ["p7"]


async def test_a_build_ends_with_a_killed_worker_and_nothing_is_lost(building, monkeypatch, tmp_path):
    store, builder = building
    await store.upsert(SPACE, [LATE])
    psutil.Process(store.pid).kill()
    builder.resume()
    await until(lambda: not builder.is_running() or builder.status() == psutil.STATUS_ZOMBIE)
    monkeypatch.setitem(adapter._LAYOUT, "scanned_points", 1000)
    assert await nearest(store, LATE) == ["p400"]
    assert folders(tmp_path) == ["space"]


async def test_a_failed_build_leaves_the_shard_as_it_was(building, tmp_path):
    store, builder = building
    for process in (*builder.children(recursive=True), builder):
        process.kill()
    await until(lambda: builder.status() == psutil.STATUS_ZOMBIE)
    assert [await nearest(store, one) for one in POINTS[:3]] == [["p0"], ["p1"], ["p2"]]
    assert folders(tmp_path) == ["space"]


async def test_dropping_a_collection_deletes_its_copy_too(building, tmp_path):
    store, builder = building
    builder.resume()
    await store.drop(SPACE.name)
    assert folders(tmp_path) == []


def test_a_kill_between_the_two_renames_brings_the_old_shard_back(tmp_path):
    for name in ("space.replaced", "space.indexing"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "made as").write_text(name)
    edge_hnsw.recover(tmp_path / "space")
    assert (folders(tmp_path), (tmp_path / "space/made as").read_text()) == (["space"], "space.replaced")
