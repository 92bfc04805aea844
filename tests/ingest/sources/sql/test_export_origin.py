"""Exporting one origin, to the tables and as JSON Lines."""

from functools import partial

import pytest

from graph.model.drafts import Assertion
from graph.model.errors import NotFound
from graph.model.records import Scope
from graph.model.statements import statement_draft
from graph.write.review.corrections import retract_relationships
from ingest.export.formats import EXPORTERS, ExportOptions
from ingest.pipeline.importer import import_source
from tests.graph.drafting import Workspace, doc, owned_by, thing
from tests.ingest.sources.sql.contents import contents
from tests.ingest.sources.sql.test_round_trip import COMPANY


@pytest.fixture(params=["jsonl", "mysql"])
def copied(request, storage, scope, work_dir, tmp_path, sql):
    """Exports an origin, and imports that into an empty workspace. Returns the export's report and that workspace."""
    target = str(tmp_path / "export.jsonl") if request.param == "jsonl" else sql.address.url

    async def run(origin):
        options = ExportOptions(format=request.param, target=target, origin=origin)
        report = await EXPORTERS[request.param](storage.graph, scope, options, work_dir)
        copy = Scope(f"{scope.workspace}-copy")
        assert (await import_source(storage, copy, target, work_dir)).problems == []
        return report, Workspace(storage.graph, copy)

    return run


async def test_an_origin_is_exported_with_its_files_and_the_entities_that_it_names(ws, copied):
    api, red = thing("service", "api"), thing("team", "red")
    other = doc("other", "Walrus facts.", owned_by("Walrus team"), url="https://acme.test/other")
    guide, rejected = doc("guide", f"See {other.url}.", owned_by("blue")), doc("old", "Text.", owned_by("green"))
    await ws.write(red, other, doc("secret", audience=("hr",)), statement_draft("m", "s", "Walrus", "fact"), origin="b")
    await ws.write(guide, rejected, doc("pay", "Walrus bands.", audience=("hr",)), origin="a")
    await ws.write(api, Assertion(api.key, "OWNED_BY", red.key), origin="a:services.jsonl")
    await ws.write(Assertion(guide.key, "RELATES_TO", api.key), Assertion(other.key, "RELATES_TO", api.key))
    ids = [edge.id for edge in await ws.edges(rejected)]
    await ws.graph.transact(ws.scope, partial(retract_relationships, ids=ids, reason=None))

    report, copy = await copied("a")
    assert report["restricted"]["documents"] == 1
    assert "Walrus" not in str(await contents(ws.graph, copy.scope.workspace))
    assert {edge.relationship_type for edge in await copy.edges(guide)} >= {"OWNED_BY", "RELATES_TO"}
    assert sorted(edge.relationship_type for edge in await copy.edges(api)) == ["OWNED_BY", "RELATES_TO"]
    assert await copy.edges(rejected) == []


async def test_the_only_origin_is_exported_whole(take, ws, copied):
    await take(COMPANY, origin="company")
    _, copy = await copied("company")
    before, after = [await contents(ws.graph, one.scope.workspace) for one in (ws, copy)]
    kinds = ("entities", "versions", "relationships", "evidence")
    assert [len(after[kind]) for kind in kinds] == [len(before[kind]) for kind in kinds]


async def test_an_unknown_origin_is_refused_with_the_known_ones(ws, copied):
    await ws.write(doc("guide"), origin="a")
    with pytest.raises(NotFound, match="no origin 'b'; it has a"):
        await copied("b")
