"""Restricts records that format 1 stored too openly, where a payload or front matter shows their audience."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial

import orjson

from graph.access import RECORDS_AT_ONCE, in_parts
from graph.db.database import Row
from graph.model.drafts import Key
from graph.model.errors import InvalidInput
from graph.model.ids import digest, entity_id
from graph.model.records import Scope
from graph.store import Graph
from graph.write.access.container_changes import rederive_audiences, set_access
from graph.write.entities import IMPLIED
from graph.write.transaction import Write
from ingest.parse.page_audience import page_audience, plain_fields
from ingest.payloads import Json, Merged
from ingest.raw.assembly import assemble
from ingest.raw.storage import Storage
from ingest.raw.store import RawStore
from ingest.sources.code import components
from ingest.sources.files import folder
from ingest.sources.registry import load_sources
from ingest.upgrade_findings import Finding, StoredPayload

logger = logging.getLogger(__name__)


async def state_own_audiences(graph: Graph, scope: Scope) -> None:
    """Must run first: later steps derive each audience from the record's own audience and its container's."""
    run = partial(graph.database.write, "upgrade/own_audiences", workspace=scope.workspace, limit=RECORDS_AT_ONCE * 10)
    while (await run())[0]["records"]:
        pass


async def close_pages(graph: Graph, scope: Scope) -> None:
    """Format 1 kept `private: true` and a mistyped `audience` as metadata, and did not act on them."""
    stated: dict[str, list[Row]] = {}
    sources = [folder.SOURCE, components.SOURCE]
    for row in await graph.database.read("upgrade/front_matter", workspace=scope.workspace, sources=sources):
        with suppress(InvalidInput):
            if (audience := page_audience(plain_fields(orjson.loads(row["metadata_json"])), [])) is not None:
                stated.setdefault(row["document"], []).append({"version": row["version"], "audience": list(audience)})

    async def close(write: Write, ids: Sequence[str]) -> None:
        await write.each("write/state_audiences", "rows", (row for id_ in ids for row in stated[id_]))
        await rederive_audiences(write, ids)

    for ids in in_parts([id_ for id_, rows in stated.items() if any(row["audience"] for row in rows)]):
        await graph.transact(scope, partial(close, ids=ids))


async def close_payloads(storage: Storage, scope: Scope) -> None:
    graph, workspace = storage.graph, scope.workspace
    async with storage.lock(workspace):
        found = await asyncio.to_thread(_examine_all, storage.raw, workspace)
        notes = {digest(note.key, note.parts): note for finding in found.values() for note in finding.notes}
        await asyncio.to_thread(assemble, list(notes.values()), storage.raw, workspace)
    stated = dict.fromkeys(access for finding in found.values() for access in finding.access)
    await graph.access.set_audiences(scope, [access.setting() for access in stated])
    for ids in in_parts(list(found)):
        await graph.transact(scope, partial(_apply, found={id_: found[id_] for id_ in ids}))


def _examine_all(raw: RawStore, workspace: str) -> dict[str, Finding]:
    """Runs each source's examiner on its payloads. Returns the findings by entity id."""
    examiners = {source.name: source.examine_upgrade for source in load_sources() if source.examine_upgrade}

    @lru_cache(maxsize=1024)
    def recall(key: Key) -> Mapping[str, Json]:
        return Merged.load(raw.read(raw.pointer(workspace, key))).bodies()

    def examine(pointer: str) -> tuple[str, Finding] | None:
        try:
            if (stored := raw.read(pointer)) is None or (key := Key(*stored["key"])).source not in examiners:
                return None
            finding = examiners[key.source](StoredPayload(key, stored["origin"], Merged.load(stored).bodies(), recall))
        except InvalidInput as error:
            logger.warning("Could not tell who may read %s: %s", pointer, error)
            return None
        return (entity_id(workspace, key), finding) if finding else None

    return dict(filter(None, raw.each(examine, raw.pointers(workspace))))


async def _apply(write: Write, found: Mapping[str, Finding]) -> None:
    await write.load(found)
    access = {}
    for id_, finding in found.items():
        if (entity := write.entities[id_]) and entity.basis != IMPLIED:
            access[id_] = entity.access._replace(
                container=finding.container or entity.container,
                unassigned=finding.unknown_audience or None,
                own_audience=None if finding.drop_own_audience else entity.own_audience,
            )
    await write.each("upgrade/drop_own_audiences", "ids", (id_ for id_ in access if found[id_].drop_own_audience))
    await set_access(write, access)
