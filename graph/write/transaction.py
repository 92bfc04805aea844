"""One write transaction: the workspace's lock, what has been read, and what is still to be written."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graph.beliefs.rules import BeliefRules
from graph.db.database import Row, Transaction, stored
from graph.model import times
from graph.model.audiences import AND, Audience
from graph.model.errors import ThroughlineError
from graph.model.ids import tag
from graph.model.ontology import Ontology
from graph.model.records import Scope
from graph.model.rows import AliasRow, ContainerRow, EntityRow, EvidenceRow
from graph.model.traits import traits_of
from graph.secrets.masking import mask_json
from graph.state.index_jobs import MENTIONS, NAME_INDEXES, RAW, TEXT_INDEXES, import_delay
from graph.write.change_log import Callers, change_row
from graph.write.pending import PendingWork

SORTED_NAME_LENGTH = 60
WAS_ERASED = "it was erased"


class Outcome(NamedTuple):
    """What became of one item of a batch: added, changed, unchanged, skipped, proposed or dropped."""

    id: str
    action: str
    reason: str | None = None


@dataclass(slots=True)
class Write:
    """A `strict` write is a caller's own request, and bad input fails all of it. An import skips bad input."""

    transaction: Transaction
    scope: Scope
    ontology: Ontology
    seq: int
    now: int
    strict: bool
    rules: BeliefRules
    origin: str | None = None
    restore: bool = False  # What was erased may come back.
    is_shared: bool = False  # The workspace has callers with credentials.
    is_indexed: bool = True  # False in a restore's trial load, which no index may see.
    granted: list[str] | None = None  # Who may read what this writes, as the operator set it. Empty is everyone.
    callers: Callers | None = None  # Where it holds several callers' writes. `scope` is then the first one's.

    containers: dict[str, ContainerRow] = field(default_factory=dict)  # By name.
    joint_groups: set[str] = field(default_factory=set)  # Those that this write has used.
    entities: dict[str, EntityRow | None] = field(default_factory=dict)  # As they will be stored; None is absent.
    aliases: dict[str, AliasRow | None] = field(default_factory=dict)
    erased: set[str] = field(default_factory=set)  # Absent entities that no claim may bring back.
    created: set[str] = field(default_factory=set)
    entries: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    raw_to_erase: set[str] = field(default_factory=set)
    unrecorded: bool = False  # It appends no Change, because it is erasing the workspace.
    dirty: bool = False  # There is something to commit, even if no reader would see a change.

    without_edges: set[str] = field(default_factory=set)  # Entities so new that no stored evidence names them.
    unstored_evidence: set[str] = field(default_factory=set)  # Pending evidence that was looked for, and is new.
    # Entities that the actor is deciding on, so no rule's decision is recorded.
    by_hand: set[str] = field(default_factory=set)
    pending: PendingWork = field(default_factory=PendingWork)

    _unsaved_entities: set[str] = field(default_factory=set)
    _unsaved_aliases: set[str] = field(default_factory=set)
    _without_aliases: set[str] = field(default_factory=set)  # Entities so new that no stored alias names them.
    _jobs: dict[str, int] = field(default_factory=dict)

    async def run(self, name: str, /, **parameters: Any) -> list[Row]:
        return await self.transaction.run(name, workspace=self.scope.workspace, **parameters)

    async def each(self, name: str, parameter: str, values: Iterable[Any], /, **parameters: Any) -> list[Row]:
        """Run a statement over a list, unless the list is empty."""
        listed = list(values)
        return await self.run(name, **{parameter: listed}, **parameters) if listed else []

    def refuse(self, error: ThroughlineError, subject: str) -> str:
        if self.strict:
            raise type(error)(f"{subject}: {error}") from error
        return str(error)

    async def load(self, ids: Iterable[str]) -> None:
        """Reads these entities and their canonical entities, unless they are loaded already."""
        wanted = set(ids)
        for _ in ("as asked", "canonical"):
            missing = [id_ for id_ in wanted if id_ not in self.entities]
            self.entities.update(dict.fromkeys(missing))
            for row in await self.each("write/load_entities", "ids", missing):
                self.entities[row["entity"]["id"]] = EntityRow.from_properties(row["entity"])
            wanted = {entity.canonical_id for id_ in wanted if (entity := self.entities[id_]) and entity.canonical_id}

    async def load_aliases(self, ids: Iterable[str]) -> None:
        missing = set(ids) - self.aliases.keys()
        self.aliases.update(dict.fromkeys(missing))
        for row in await self.each("write/load_aliases", "ids", missing):
            self.aliases[row["alias"]["id"]] = AliasRow.from_properties(row["alias"])

    def entity(self, id_: str) -> EntityRow:
        entity = self.entities[id_]
        assert entity is not None, f"{id_} is not stored"
        return entity

    def canonical(self, id_: str) -> EntityRow:
        entity = self.entity(id_)
        return self.entity(entity.canonical_id) if entity.canonical_id else entity

    def use_audience(self, audience: Audience) -> Audience:
        self.joint_groups.update(group for group in audience or () if AND in group)
        return audience

    def save_entity(self, entity: EntityRow) -> None:
        if self.entities.get(entity.id) is None:
            self.created.add(entity.id)
            self.without_edges.add(entity.id)
            self._without_aliases.add(entity.id)
        self.entities[entity.id] = entity
        self._unsaved_entities.add(entity.id)
        self.dirty = True

    def save_alias(self, id_: str, alias: AliasRow | None) -> None:
        self.aliases[id_] = alias
        self._unsaved_aliases.add(id_)
        self.dirty = True

    def save_evidence(self, evidence: EvidenceRow) -> None:
        self.pending.evidence[evidence.id] = evidence
        self.dirty = True

    async def read_evidence(self, name: str, ids: Iterable[str]) -> list[EvidenceRow]:
        """Stored evidence, with the changes that this write has not yet saved."""
        found = (row["evidence"] for row in await self.each(name, "ids", ids))
        return [self.pending.evidence.get(one["id"]) or EvidenceRow.from_properties(one) for one in found]

    def reindex(self, id_: str, chunks: int = 1) -> None:
        self._jobs[id_] = max(chunks, self._jobs.get(id_, 1))

    def record(self, kind: str, id_: str, action: str, **more: object) -> None:
        """Add to this write's Change, which holds ids and reasons but never a document's text."""
        self.entries.append({"kind": kind, "id": id_, "action": action} | stored(more))

    def decide(
        self,
        kind: str,
        id_: str,
        action: str,
        reason: str,
        *about: str,
        by: str | None = None,
        audience: Audience = None,
    ) -> None:
        """Add a decision to the Change. `by` is the rule that made it; otherwise it is the actor's own.

        It is shown to those of `audience` who may read its subject and the entities that it is `about`.
        """
        self.record(kind, id_, action, reason=reason, about=about, by=by, audience=audience)

    async def flush(self) -> None:
        """Store the entities and aliases that have changed."""
        entities = [self.entity(id_) for id_ in self._unsaved_entities if self.entities[id_]]
        for entity in entities:
            listed = not (entity.canonical_id or entity.latent) and entity.removed_at is None
            name = entity.name.casefold()[:SORTED_NAME_LENGTH]
            entity.sort_key = f"{entity.type} {name} {entity.id}" if listed else None
            entity.traits = traits_of(entity) if listed else None
        await self.each("write/save_entities", "rows", map(EntityRow.properties, entities))
        aliases = {id_: self.aliases[id_] for id_ in self._unsaved_aliases}
        new = {id_: one for id_, one in aliases.items() if one and one.entity_id in self._without_aliases}
        await self.each("write/create_aliases", "rows", map(AliasRow.properties, new.values()))
        stored_before = (one for id_, one in aliases.items() if one and id_ not in new)
        await self.each("write/save_aliases", "rows", map(AliasRow.properties, stored_before))
        await self.each("write/delete_aliases", "ids", (id_ for id_, alias in aliases.items() if not alias))
        self._unsaved_entities.clear()
        self._unsaved_aliases.clear()
        self._without_aliases.clear()

    async def finish(self) -> bool:
        """Queue the index jobs and append the Changes. False if it changed nothing, and is to be rolled back."""
        if not (self.dirty or self.entries):
            return False
        await self.flush()
        await self.each("write/add_joint_groups", "names", sorted(self.joint_groups))
        jobs = [job for id_, chunks in self._jobs.items() if self.is_indexed and (job := self._job(id_, chunks))]
        if jobs and not self.entries and not self.unrecorded:
            self.entries += [{"kind": "entity", "id": job["id"], "action": "changed"} for job in jobs]
        jobs += [{"id": id_, "indexes": [RAW], "chunks": 1, "fresh": False, "delay": 0} for id_ in self.raw_to_erase]
        if typed := [one for one in self.entries if "reason" in one and "by" not in one]:
            reasons = await asyncio.to_thread(mask_json, [one["reason"] for one in typed])
            for entry, reason in zip(typed, reasons, strict=True):
                entry["reason"] = reason
        if self.entries or jobs:
            shares = (self.callers or Callers([self.scope.actor])).split(self.entries)
            changes = [change_row(self.seq + at, self.now + at, *share) for at, share in enumerate(shares)]
            more = max(len(changes) - 1, 0)
            await self.run("write/finish", changes=changes, jobs=jobs, seq=self.seq + more, at=self.now + more)
        return True

    def _job(self, id_: str, chunks: int) -> Row | None:
        entity, fresh = self.entities.get(id_), id_ in self.created
        if entity and entity.placeholder:
            return None
        has_text = entity is None or entity.version_id or entity.text
        indexes = [*(TEXT_INDEXES if has_text else NAME_INDEXES), *([MENTIONS] if entity else [])]
        if entity and fresh and entity.canonical_id:
            indexes = [MENTIONS]
        delay = import_delay(entity.type, entity.occurred_at, self.now) if entity and fresh and self.origin else 0
        return {"id": id_, "indexes": indexes, "chunks": chunks, "fresh": fresh, "delay": delay}


async def lock(transaction: Transaction, workspace: str) -> Row:
    """Hold the workspace until the transaction ends. Its tag is unique, so no two workspaces can share an id."""
    (state,) = await transaction.run("write/lock", workspace=workspace, tag=tag(workspace), now=times.now())
    return state
