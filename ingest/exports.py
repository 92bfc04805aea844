"""The formats that a workspace can be written in."""

from collections.abc import Awaitable, Callable, Collection

from graph.records import Scope
from graph.store import Graph
from ingest.graph_tsv.export import export_graph_tsv
from ingest.origins import origins_named

# Returns the text of the file: for these origins, or with None for the whole workspace.
Exporter = Callable[[Graph, Scope, Collection[str] | None], Awaitable[str]]

EXPORTERS: dict[str, Exporter] = {"graph-tsv": export_graph_tsv}


async def export(graph: Graph, scope: Scope, format_: str, origin: str | None = None) -> str:
    origins = None if origin is None else frozenset(origins_named(origin, await graph.memory(scope).origins()))
    return await EXPORTERS[format_](graph, scope, origins)
