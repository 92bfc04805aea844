"""A workspace's statements and links as a graph.tsv."""

import asyncio
import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from graph.model.errors import InvalidInput
from graph.model.records import EntityRecord, LinkRecord, Scope, StatementRecord
from graph.store import Graph
from ingest.parse.tables import column_key
from ingest.sources.graph_tsv.columns import (
    COLUMNS,
    HEADER,
    ITEM_DEFAULTS,
    ITEM_FIELDS,
    KEPT,
    LINK_DEFAULTS,
    LINK_FIELDS,
    METADATA,
    SOURCE,
    fingerprint,
    label,
    written,
)
from ingest.sources.graph_tsv.escapes import write_cell


class _Name(NamedTuple):
    """A row's id, and the namespace in which it is unique."""

    id: str
    space: str
    record: str = ""  # The stored id of what no file wrote, whose `id` may not tell it apart.


class _Row(NamedTuple):
    cells: dict[str, str]
    names: dict[str, _Name]  # For id, ref1 and ref2.


async def export_graph_tsv(graph: Graph, scope: Scope, origins: Collection[str] | None) -> str:
    """Everything, or what came from these origins and the links that callers have made among it."""
    memory = graph.listings(scope)
    statements = [one async for one in memory.all_statements() if origins is None or one.origin in origins]
    links = [link async for link in memory.all_links()]
    ends: dict[str, EntityRecord] = {one.id: one for one in statements}
    made = [link for link in links if not _refs(link)]
    ends |= await graph.reader(scope).entities({end for one in made for end in (one.from_id, one.to_id)} - ends.keys())
    return await asyncio.to_thread(_write, statements, links, ends, origins)


def _write(
    statements: Iterable[StatementRecord],
    links: Iterable[LinkRecord],
    ends: Mapping[str, EntityRecord],
    origins: Collection[str] | None,
) -> str:
    """Items and then links, each by id. `ends` has the entities that links from no file join."""
    rows, superseded = [], set()
    for link in links:
        joined = [ends[end] for end in (link.from_id, link.to_id) if end in ends]
        if link.relationship_type == "SUPERSEDES" and not _refs(link) and link.to_id in ends:
            superseded.add(ends[link.to_id].id)
        among = origins is None or (link.origin is None and joined and all(end.origin in origins for end in joined))
        if among or link.origin in (origins or ()):
            rows.append(_link_row(link, ends))
    links_count = len(rows)
    rows += [_item_row(one, one.id in superseded) for one in statements]

    ids = _distinct({name for row in rows for name in row.names.values()})
    table = [row.cells | {column: ids[name] for column, name in row.names.items()} for row in rows]
    others = {column for cells in table for column, cell in cells.items() if cell or column != METADATA}
    header = [*HEADER, *sorted(others.difference(HEADER))]
    lines = ["\t".join(map(write_cell, header))]
    for part in (table[links_count:], table[:links_count]):
        part.sort(key=lambda cells: cells["id"])
        lines += ("\t".join(write_cell(cells.get(column, "")) for column in header) for cells in part)
    return "\n".join(lines) + "\n"


def _item_row(statement: StatementRecord, superseded_by_caller: bool) -> _Row:
    """A statement's row. It gets an archived date from a caller's SUPERSEDES link, but not from a file's."""
    metadata, kept, describes = _unpack(statement.metadata_json)
    dated = statement.occurred_at is not None or statement.source == SOURCE
    values: dict[str, Any] = {
        "archived_date": statement.archived_at if superseded_by_caller else statement.archived_on,
        "stance": statement.stance,
        "timestamp": statement.occurred_at if dated else statement.created_at,
        "certainty": statement.certainty,
        "perspective": statement.perspective,
        "domain": statement.domain,
        "content": statement.text,
        METADATA: metadata,
    }
    cells = ITEM_DEFAULTS | kept | written(ITEM_FIELDS, values)
    for column in kept.keys() & ITEM_FIELDS.keys():
        with suppress(InvalidInput):
            if ITEM_FIELDS[column].read(kept[column]) == values[column]:  # Otherwise it has been edited since.
                cells[column] = kept[column]
    if "semantic_text" in cells and describes != fingerprint(statement.text):
        del cells["semantic_text"]
    return _Row(cells, {"id": _name(statement)})


def _link_row(link: LinkRecord, ends: Mapping[str, EntityRecord]) -> _Row:
    """A link's row. Assertions are never edited, so the cells kept at import are still right."""
    metadata, kept, _ = _unpack(link.metadata_json)
    refs = _refs(link)
    dated = refs or link.since is not None or link.until is not None
    values = {
        "archived_date": link.until,
        "timestamp": link.since if dated else link.created_at,
        "certainty": link.confidence,
        "relation": link.relation or link.relationship_type.lower(),
        "weight": link.weight,
        METADATA: metadata,
    }
    cells = LINK_DEFAULTS | written(LINK_FIELDS, values) | (kept if refs else {})
    if refs:
        names = [_Name(id_, link.origin or "") for id_ in (link.source_id or "", *refs)]
    else:
        names = [_Name(f"link_{link.id[:12]}", link.origin or "api", link.id)]
        names += (_name(ends[end]) if end in ends else _Name(end, "api", end) for end in (link.from_id, link.to_id))
    return _Row(cells, dict(zip(("id", "ref1", "ref2"), names, strict=True)))


def _refs(link: LinkRecord) -> tuple[str, str] | None:
    """The `ref1` and `ref2` of a link that was imported from a file, or None for any other link."""
    if not (link.origin and link.source_id):
        return None
    kept = _unpack(link.metadata_json)[1]
    return (label(kept["ref1"]), label(kept["ref2"])) if {"ref1", "ref2"} <= kept.keys() else None


def _name(entity: EntityRecord) -> _Name:
    if entity.source == SOURCE and entity.origin and entity.source_id.startswith(f"{entity.origin}:"):
        return _Name(entity.source_id[len(entity.origin) + 1 :], entity.origin)
    id_ = label(entity.name if entity.placeholder else entity.source_id)
    return _Name(id_ or entity.id, entity.origin or entity.source, entity.id)


def _distinct(names: Collection[_Name]) -> dict[_Name, str]:
    """An id for each. Those that would share one, dangling refs included, become `id@origin`."""
    taken = Counter(name.id for name in names)
    ids = {name: name.id for name in names if taken[name.id] == 1}
    for name in sorted(set(names) - ids.keys()):
        id_ = first = label(f"{name.id}@{name.space}")
        repeat = 1
        while id_ in taken:
            repeat += 1
            id_ = f"{first}~{repeat}"
        ids[name], taken[id_] = id_, 1
    return ids


def _unpack(metadata_json: str | None) -> tuple[dict[str, Any], dict[str, str], object]:
    """A record's own metadata, its kept cells, and its fingerprint. A caller may have written anything there."""
    metadata = json.loads(metadata_json or "{}")
    kept = metadata.pop(KEPT, None)
    if not isinstance(kept, dict) or not isinstance(kept.get("cells"), dict):
        return metadata, {}, None
    cells = {column: cell for column, cell in kept["cells"].items() if isinstance(cell, str) and _is_column(column)}
    return metadata, cells, kept.get("describes")


@lru_cache(maxsize=1024)
def _is_column(name: str) -> bool:
    """Whether a header could hold this name and give it back."""
    return bool(name) and name == name.strip() and COLUMNS.get(column_key(name), name) == name
