"""The formats that a workspace can be exported in. Each exporter takes the same options and returns a report."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field

from graph.model.records import Scope
from graph.store import Graph
from ingest.export.graph_tsv import export_graph_tsv
from ingest.export.jsonl.exporter import write_lines
from ingest.export.snapshot import with_snapshot
from ingest.export.sql.exporter import export_tables
from ingest.origins import origins_named
from ingest.raw.spool import Json
from ingest.sources.sql.address import Address


class ExportOptions(BaseModel):
    format: str
    target: str = ""  # A scratch file or a database's URL. A report that holds the whole `text` leaves it unused.
    public: bool = True  # Leave out what is restricted to groups. The report counts that in `restricted`.
    origin: str | None = Field(default=None, min_length=1)  # Only what came from there.
    extras: bool = True  # Also write our own table, if the format has tables.


Exporter = Callable[[Graph, Scope, ExportOptions, Path], Awaitable[Json]]  # The path is a folder for scratch files.


async def _origins(graph: Graph, scope: Scope, options: ExportOptions) -> set[str] | None:
    return set(origins_named(options.origin, await graph.listings(scope).origins())) if options.origin else None


async def _jsonl(graph: Graph, scope: Scope, options: ExportOptions, work_dir: Path) -> Json:
    write = partial(write_lines, path=Path(options.target))
    origins = await _origins(graph, scope, options)
    return await with_snapshot(graph, scope.workspace, work_dir, options.public, write, origins)


async def _mysql(graph: Graph, scope: Scope, options: ExportOptions, work_dir: Path) -> Json:
    write = partial(export_tables, address=Address.parse(options.target), extras=options.extras)
    origins = await _origins(graph, scope, options)
    report = asdict(await with_snapshot(graph, scope.workspace, work_dir, options.public, write, origins))
    return {"workspaceId": report.pop("workspace_id"), "leftOut": report.pop("left_out"), **report}


async def _graph_tsv(graph: Graph, scope: Scope, options: ExportOptions, work_dir: Path) -> Json:
    public, restricted = replace(scope, groups=()), Counter[str]()
    origins = await _origins(graph, scope, options)
    text = await export_graph_tsv(graph, public if options.public else scope, origins)
    if options.public:
        restricted = await _counts(graph, scope, origins) - await _counts(graph, public, origins)
    return {"text": text, "restricted": dict(restricted)}


async def _counts(graph: Graph, scope: Scope, origins: set[str] | None) -> Counter[str]:
    listings, counts = graph.listings(scope), Counter[str]()
    for kind, records in (("statements", listings.all_statements()), ("relationships", listings.all_links())):
        counts[kind] = sum([origins is None or one.origin in origins async for one in records])
    return counts


EXPORTERS: dict[str, Exporter] = {"jsonl": _jsonl, "graph-tsv": _graph_tsv, "mysql": _mysql}
