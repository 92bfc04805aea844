from datetime import UTC, datetime

from graph.model.drafts import Key
from graph.model.ids import entity_id
from graph.model.records import Scope, When
from graph.model.times import instant
from graph.read.traversal import EdgeFilter
from ingest.pipeline.importer import Options, import_source
from ingest.raw.storage import Storage
from ingest.raw.store import RawStore


def day(number, hour=0):
    return instant(datetime(2024, 1, number, hour, tzinfo=UTC))


class Shop:
    """One workspace's view of a repository. Components go by their path, and dates by their day in January."""

    def __init__(self, graph, scope, work_dir):
        self.graph, self.scope, self.work_dir = graph, scope, work_dir

    def twin(self):
        return Shop(self.graph, Scope(f"{self.scope.workspace}-twin"), self.work_dir)

    async def take(self, path, **options):
        storage = Storage(self.graph, RawStore.in_folder(self.work_dir.parent / "raw"))
        return await import_source(storage, self.scope, str(path), self.work_dir, Options("shop", **options))

    async def is_settled(self, path):
        seq = await self.graph.reader(self.scope).seq()
        await self.take(path)
        return await self.graph.reader(self.scope).seq() == seq

    def id(self, path, type="component"):
        return entity_id(self.scope.workspace, Key(type, "git", f"shop:{path}"))

    async def names(self, ids):
        return {id: one.name for id, one in (await self.graph.reader(self.scope).entities(list(ids))).items()}

    async def owners(self, path, on=None, type="component"):
        id = self.id(path, type)
        found = await self.graph.walker(self.scope, When(as_of=on and day(on, 12))).owners([id], 10)
        return " ".join(sorted((await self.names(one.end_id for one in found[id])).values()))

    async def asked(self, path, on=None):
        """The owners of whatever the path resolves to."""
        as_of = on and day(on, 12)
        ids = [one.id for one in await self.graph.reader(self.scope).resolve(path, as_of=as_of)]
        found = await self.graph.walker(self.scope, When(as_of=as_of)).owners(ids, 10)
        names = await self.names(one.end_id for paths in found.values() for one in paths)
        return " ".join(sorted(names.values()))

    async def edges(self, path, types=("OWNED_BY",), type="component"):
        id = self.id(path, type)
        pages = await self.graph.walker(self.scope).edge_pages([id], EdgeFilter(types, "out", include_ended=True), 100)
        edges = pages[id].items if id in pages else []
        names = await self.names(edge.to_id for edge in edges)
        return {(names[edge.to_id], edge.since, edge.until) for edge in edges}
