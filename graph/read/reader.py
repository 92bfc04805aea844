"""Look-ups. Each takes a batch of keys and answers in one statement, leaving out what the caller may not read."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from graph.model import aliases, times
from graph.model.drafts import Key
from graph.model.fold import spans, verdict
from graph.model.ids import ID_LENGTH, chunk_id, entity_id
from graph.model.ontology import Ontology, load_ontology
from graph.model.records import (
    AliasMatch,
    AliasRecord,
    ChunkRecord,
    Count,
    EdgeRecord,
    EntityRecord,
    EvidenceRecord,
    Page,
    Standing,
    VersionRecord,
    entity_record,
)
from graph.model.rows import EvidenceRow
from graph.model.times import DAWN, FOREVER
from graph.read.sql_rows import OF_ENTITIES, SqlRows

COUNT_CAP = 100_000
ALIAS_SCAN = 500  # Holders of one alias that are ranked; "Update README" may have thousands.
EVIDENCE_SCAN = 500

_HASH_PREFIX = re.compile(r"[0-9a-f]{7,63}")
_LAST = "\uffff"


def _sort_range(type_: str | None) -> dict[str, str]:
    return {"after": f"{type_} ", "before": f"{type_}!"} if type_ else {"after": "", "before": _LAST}


def _among_chunks(ids: Collection[str], version_id: str, count: int) -> Iterator[str]:
    """Those of the ids that are a version's chunks."""
    return islice((one for index in range(count) if (one := chunk_id(version_id, index)) in ids), len(ids))


def _first_two_words(key: str) -> str:
    """Of a phrase's key, which starts with a space. Empty for a phrase of one word, and for any other key."""
    return " ".join(key.split(" ")[1:3]) if key.startswith(" ") and key.count(" ") > 1 else ""


class Reader(SqlRows):
    async def entities(self, ids: Iterable[str]) -> dict[str, EntityRecord]:
        """By the id asked for, which may be that of an entity since merged into the one returned."""
        rows = await self._read("read/entities", ids=wanted) if (wanted := list(ids)) else []
        return {row["id"]: entity_record(row["entity"]) for row in rows}

    async def unmerged(self, ids: Iterable[str]) -> dict[str, EntityRecord]:
        """Each as it is stored, even if it was merged into another."""
        rows = await self._read("read/unmerged", ids=list(ids))
        return {row["id"]: entity_record(row["entity"]) for row in rows}

    async def entity_page(
        self, type_: str | None, first: int, after: str | None, placeholders: bool = False
    ) -> Page[EntityRecord]:
        bounds = _sort_range(type_)
        bounds["after"] = max(bounds["after"], after or "")
        rows = await self._read("read/entity_page", limit=first + 1, placeholders=placeholders, **bounds)
        return Page.of([(row["entity"], row["entity"]["sort_key"]) for row in rows], first, entity_record)

    async def entity_count(self, type_: str | None, placeholders: bool = False) -> Count:
        (row,) = await self._read(
            "read/entity_count", limit=COUNT_CAP + 1, placeholders=placeholders, **_sort_range(type_)
        )
        return Count.up_to(COUNT_CAP, row["entities"])

    async def totals(self) -> tuple[int, int]:
        """How many entities there are without the placeholders, and how many of them are documents."""
        (row,) = await self._read("read/entity_count", limit=2**31 - 1, placeholders=False, **_sort_range(None))
        return row["entities"], row["documents"]

    async def relationship_total(self) -> int:
        return int((await self._read("read/relationship_count", asOf=times.now()))[0]["relationships"])

    async def backlog(self) -> dict[str, int]:
        return {row["index"]: row["chunks"] for row in await self._read("jobs/backlog")}

    async def seq(self) -> int:
        return int((await self._read("read/workspace"))[0]["seq"])

    async def ontology(self) -> Ontology:
        return load_ontology((await self._read("read/workspace"))[0]["ontology_json"])

    async def some_text(self) -> tuple[str, str] | None:
        """The title and the first words of any one document."""
        return next(((row["title"], row["text"]) for row in await self._read("read/some_text")), None)

    async def origin_documents(self, origin: str) -> dict[Key, str]:
        (row,) = await self._read("read/origin_documents", origin=origin)
        return {Key(type_, source, source_id): id_ for type_, source, source_id, id_ in row["documents"]}

    async def versions(self, ids: Iterable[str]) -> dict[str, VersionRecord]:
        rows = await self._read("read/versions", ids=list(ids))
        return {row["version"]["id"]: VersionRecord.of(row["version"]) for row in rows}

    async def document_versions(
        self, ids: Iterable[str], first: int, offset: int = 0
    ) -> dict[str, list[VersionRecord]]:
        rows = await self._read("read/document_versions", ids=list(ids), limit=first, offset=offset)
        return {row["id"]: [VersionRecord.of(one) for one in row["versions"]] for row in rows}

    async def chunks(self, ids: Iterable[str]) -> dict[str, ChunkRecord]:
        rows = await self._read("read/chunks", ids=list(ids))
        return {row["chunk"]["id"]: ChunkRecord.of(row["chunk"]) for row in rows}

    async def version_chunks(self, ids: Iterable[str], first: int, offset: int = 0) -> dict[str, list[ChunkRecord]]:
        rows = await self._read("read/version_chunks", ids=list(ids), limit=first, offset=offset)
        return {row["id"]: [ChunkRecord.of(one) for one in row["chunks"]] for row in rows}

    async def version_links(self, version_id: str) -> list[tuple[int, int, str]]:
        """The start and end of each link that became evidence, with the id of what it leads to."""
        rows = await self._read("read/version_links", ids=[version_id])
        return [(start, end, id_) for row in rows for start, end, id_ in row["links"]]

    async def is_copy_of(self, origin: str, remote: str) -> bool:
        """Whether a folder's links have shown it to be a copy of that repository."""
        (row,) = await self._read("read/is_copy_of", origin=origin, remote=remote)
        return bool(row["found"])

    async def first_chunks(self, document_ids: Iterable[str], as_of: int | None = None) -> dict[str, ChunkRecord]:
        rows = await self._read("read/first_chunks", ids=list(document_ids), asOf=as_of)
        return {row["chunk"]["document_id"]: ChunkRecord.of(row["chunk"]) for row in rows}

    async def standing(
        self, chunk_ids: Mapping[str, Collection[str]], as_of: int | None, archived: bool, texts: Sequence[str] = ()
    ) -> dict[str, Standing]:
        """Those of the entities that a search may show, each with those of its chunks that it may, and these texts."""
        if not chunk_ids:
            return {}
        # A current chunk is known by its id, which spares Neo4j most of its look-ups.
        at, read = (times.now(), set(texts)) if as_of is None else (as_of, None)
        asked = [(id_, [one for one in own if read is None or one in read]) for id_, own in chunk_ids.items()]
        texts = texts or [""]  # Neo4j would plan the statement again for an empty list.
        (row,) = await self._read("read/standing", asked=asked, asOf=as_of, at=at, archived=archived, texts=texts)
        found = {}
        for id_, version_id, name, chunks, count, *more in row["standing"]:
            current = _among_chunks(chunk_ids[id_], version_id, count) if version_id and as_of is None else ()
            found[id_] = Standing(name, dict.fromkeys(current, "") | dict(chunks), count, *more)
        return found

    async def awaits_embedding(self) -> bool:
        """Whether anything that the caller may read has yet to be embedded."""
        return bool(await self._read("read/awaits_embedding"))

    async def unembedded(self, ids: Iterable[str]) -> set[str]:
        """Those of the entities that wait to be embedded. It does not check who may read them."""
        return set((await self._read("read/unembedded", ids=list(ids)))[0]["ids"])

    async def passage_links(self, chunk_ids: Sequence[str]) -> set[str]:
        """The ids of the facts that these chunks state."""
        return set((await self._read("read/passage_links", ids=list(chunk_ids)))[0]["facts"]) if chunk_ids else set()

    async def hits(
        self, chunk_ids: Mapping[str, str | None], as_of: int | None
    ) -> list[tuple[EntityRecord, ChunkRecord | None]]:
        """Each entity with its given chunk or, if none is given, the first chunk of its version at `as_of`."""
        if not chunk_ids:
            return []
        (row,) = await self._read("read/hits", pairs=list(chunk_ids.items()))
        found = [(entity_record(entity), chunk and ChunkRecord.of(chunk)) for entity, chunk in row["hits"]]
        if as_of is None or not (unnamed := [id_ for id_, chunk in chunk_ids.items() if chunk is None]):
            return found
        then = await self.first_chunks(unnamed, as_of)
        return [(entity, chunk if chunk_ids[entity.id] else then.get(entity.id)) for entity, chunk in found]

    async def aliases(self, ids: Iterable[str], first: int) -> dict[str, list[AliasRecord]]:
        rows = await self._read("read/aliases", ids=list(ids), limit=first)
        return {row["id"]: [AliasRecord.of(one) for one in row["aliases"]] for row in rows}

    async def own_aliases(self, ids: Iterable[str], first: int) -> dict[str, list[AliasRecord]]:
        rows = await self._read("read/own_aliases", ids=list(ids), limit=first)
        return {row["id"]: [AliasRecord.of(one) for one in row["aliases"]] for row in rows}

    async def merged(self, ids: Iterable[str], first: int) -> dict[str, list[EntityRecord]]:
        """The entities that were merged into each of these, as they are stored."""
        rows = await self._read("read/merged", ids=list(ids), limit=first)
        return {row["id"]: [entity_record(one) for one in row["members"]] for row in rows}

    async def match_aliases(
        self, keys: Iterable[str], per_key: int = 10, type: str | None = None, as_of: int | None = None
    ) -> list[AliasMatch]:
        """The holders of each alias key, best first. With `as_of`, also those that were removed after it."""
        by_start = defaultdict(list)
        for key in dict.fromkeys(keys):
            by_start[_first_two_words(key)].append(key)
        rows = await self._read(
            "read/match_aliases", keys=list(by_start.items()), type=type, limit=per_key, scan=ALIAS_SCAN, asOf=as_of
        )
        return [AliasMatch(row["key"], row["alias_type"], entity_record(row["entity"])) for row in rows]

    async def resolve(
        self, name: str, type: str | None = None, first: int = 10, as_of: int | None = None
    ) -> list[EntityRecord]:
        """The entities with exactly this alias; failing that a commit by its short hash, a SQL row by its id, or the
        component that holds a path."""
        key = aliases.alias_key(name)
        if not key:
            return []
        exact = [key, f"github.com/{key}", key.removesuffix(".git")]
        parts = key.split("/")[:50]
        parents = ["/".join(parts[:length]) for length in range(len(parts) - 1, 0, -1)]
        matches = await self.match_aliases([*exact, *parents], first, type, as_of)
        found = [one.entity for one in matches if one.key in exact]
        if not found and _HASH_PREFIX.fullmatch(key):
            found = await self.match_prefix(key, first, type, aliases.COMMIT, as_of)
        if not found:
            rows = (await self.named([name.strip()])).get(name.strip(), [])
            found = [one.entity for one in rows if one.table in OF_ENTITIES and type in (None, one.entity.type)]
            found = [one for one in found if one.removed_at is None]
        if not found:
            holders = [one for one in matches if one.alias_type == aliases.PATH or one.entity.type == "component"]
            found = [one.entity for one in holders if one.key == holders[0].key and one.alias_type != aliases.SHORT]
        if not found and type in (None, "repo"):
            found = await self._former_repositories([key, *parents])
        return list({entity.id: entity for entity in found}.values())[:first]

    async def _former_repositories(self, paths: Sequence[str]) -> list[EntityRecord]:
        """The repositories that once had one of these paths. They stand in for the removed file or component."""
        ids = [
            entity_id(self.scope.workspace, Key("repo", one.entity.source, one.entity.origin))
            for one in await self.match_aliases(paths, as_of=DAWN)
            if one.alias_type != aliases.SHORT and one.entity.origin and one.entity.removed_at is not None
            if one.entity.type in ("component", "file")
        ]
        found = await self.entities(ids) if ids else {}
        return [found[id_] for id_ in ids if id_ in found]

    async def by_source_id(self, names: Iterable[str]) -> list[tuple[str, EntityRecord]]:
        """Finds entities by source id, with or without its origin. It scans the workspace, so ask for all at once."""
        rows = await self._read("read/source_ids", names=list(names))
        return [(row["name"], entity_record(row["entity"])) for row in rows]

    async def match_prefix(
        self, key: str, first: int, type: str | None = None, alias_type: str | None = None, as_of: int | None = None
    ) -> list[EntityRecord]:
        rows = await self._read(
            "read/match_alias_prefix",
            key=key,
            type=type,
            aliasType=alias_type,
            limit=first,
            scan=ALIAS_SCAN,
            asOf=as_of,
        )
        return [entity_record(row["entity"]) for row in rows]

    async def edges(self, ids: Iterable[str], past: bool = False) -> dict[str, EdgeRecord]:
        """Edges by id. With `past`, retracted ones too, each in its latest form."""
        wanted = set(ids)
        rows = await self._read("read/fact_ends", ids=list({id_[:ID_LENGTH] for id_ in wanted}))
        edges = (edge for row in rows for edge in row["edges"] if past or "retracted_at" not in edge)
        return {edge["id"]: EdgeRecord.of(edge) for edge in edges if edge["id"] in wanted}

    async def past_edges(self, ids: Iterable[str]) -> dict[str, EdgeRecord]:
        return await self.edges(ids, past=True)

    async def fact_evidence(self, fact_ids: Iterable[str]) -> dict[str, list[EvidenceRecord]]:
        """All the evidence that asserts each fact, including what is only proposed or was rejected."""
        facts = [(id_, FOREVER) for id_ in fact_ids]
        rows = await self._read("read/evidence", facts=facts, limit=EVIDENCE_SCAN, forever=FOREVER)
        return {row["fact"][0]: [EvidenceRecord.of(e) for e in row["evidence"] if not e.get("effect")] for row in rows}

    async def evidence(self, edges: Sequence[EdgeRecord]) -> list[list[EvidenceRecord]]:
        """For each edge, the evidence that makes its fact hold in its interval, as known before any retraction."""
        keys = [(edge.fact_id, FOREVER if edge.retracted_at is None else edge.retracted_at - 1) for edge in edges]
        rows = await self._read("read/evidence", facts=list(set(keys)), limit=EVIDENCE_SCAN, forever=FOREVER)
        found = {tuple(row["fact"]): row["evidence"] for row in rows}
        listed = []
        for edge, key in zip(edges, keys, strict=True):
            start = DAWN if edge.since is None else edge.since
            end = FOREVER if edge.until is None else edge.until
            stored = [EvidenceRow.from_properties(one) for one in found[key]]
            held, last = spans(stored), verdict(stored)
            holding = {one.evidence.id for one in held if one.start < end and one.end > start}
            # A version's windows move as newer ones arrive, so an edge of the past may match none of them.
            shown = [one for one in found[key] if one["id"] in holding or (not holding and not one.get("effect"))]
            shown += [one for one in found[key] if last and last.effect == "accepts" and one["id"] == last.id]
            shown += [one for one in found[key] if one.get("effect") == "ends" and one["until"] == edge.until]
            listed.append([EvidenceRecord.of(one) for one in shown])
        return listed
