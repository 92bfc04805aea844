"""Keeps the stored edges equal to the fold of the evidence. Every change to a fact goes through here.

An edge is never edited: it is retracted, and a new one is written.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from graph.db.database import Row
from graph.model.audiences import widest
from graph.model.dated_metadata import pack, unpack
from graph.model.fold import Interval, fold, one_at_a_time, verdict
from graph.model.ids import derived_id, digest, to_json
from graph.model.rows import EdgeRow, EvidenceRow
from graph.model.times import DAWN, FOREVER
from graph.write.pending import Fact
from graph.write.transaction import Write

EDGE_SUFFIX_LENGTH = 8  # An edge's id is its fact's, and this much more for the interval.


@dataclass(slots=True)
class Folded:
    """A fact as it stands after the fold."""

    fact: Fact
    evidence: list[EvidenceRow] = field(default_factory=list)
    edges: list[EdgeRow] = field(default_factory=list)
    is_new: bool = True  # It had no evidence or edge before.


def fact_of(evidence: EvidenceRow) -> Fact:
    """The fact that stored evidence was last folded into."""
    return Fact(
        evidence.edge_from_id or evidence.from_id,
        evidence.edge_type or evidence.relationship_type,
        evidence.edge_to_id or evidence.to_id,
        evidence.relation,
    )


def assign_fact(write: Write, evidence: EvidenceRow) -> None:
    """Assigns evidence to the fact between the canonical entities of its ends."""
    start, end = write.canonical(evidence.from_id), write.canonical(evidence.to_id)
    kind = write.ontology.relationship(evidence.relationship_type)
    if not (start.placeholder or end.placeholder or kind.allows(start.type, end.type)):
        # A placeholder turned out to be something else, as when "fixes #12" names a pull request.
        kind = write.ontology.relationship("REFERENCES")
        if not kind.allows(start.type, end.type):
            kind = write.ontology.relationship("RELATES_TO")
    pair = [start.id, end.id]
    undirected = kind.symmetric and not evidence.relation
    first, second = sorted(pair) if undirected else pair
    evidence.relationship_id = derived_id(first, kind.name, second, evidence.relation)
    evidence.edge_from_id = None if pair[0] == evidence.from_id else pair[0]
    evidence.edge_to_id = None if pair[1] == evidence.to_id else pair[1]
    evidence.edge_type = None if kind.name == evidence.relationship_type else kind.name


async def refold(write: Write) -> dict[str, Folded]:
    """Store the write's evidence, and fold again every fact that it left or joined."""
    pending, facts = write.pending.evidence, write.pending.facts
    write.pending.evidence, write.pending.facts = {}, {}
    await write.load(id_ for one in pending.values() for id_ in (one.from_id, one.to_id))
    for evidence in pending.values():
        if evidence.relationship_id:
            facts[evidence.relationship_id] = fact_of(evidence)
        assign_fact(write, evidence)
        if write.callers:
            write.callers.follow(evidence.document_id, (evidence.relationship_id, evidence.from_id, evidence.to_id))
        facts[evidence.relationship_id] = fact_of(evidence)
    facts |= await _rivals(write, facts.values())

    folded = {id_: Folded(fact) for id_, fact in facts.items()}
    known = [
        [id_, fact.from_id, fact.to_id]
        for id_, fact in facts.items()
        if fact.from_id not in write.without_edges and fact.to_id not in write.without_edges
    ]
    for row in await write.each("write/load_facts", "facts", known):
        folded[row["id"]].evidence = [
            EvidenceRow.from_properties(one) for one in row["evidence"] if one["id"] not in pending
        ]
        folded[row["id"]].edges = [EdgeRow.from_properties(one) for one in row["edges"]]
        folded[row["id"]].is_new = not (row["evidence"] or row["edges"] or row["id"] in write.pending.facts_to_forget)
    for evidence in pending.values():
        folded[evidence.relationship_id].evidence.append(evidence)
    new = {id_ for id_, one in pending.items() if not write.without_edges.isdisjoint((one.from_id, one.to_id))}
    new |= write.unstored_evidence
    write.without_edges.clear()
    write.unstored_evidence.clear()
    await write.load(id_ for fact in facts.values() for id_ in (fact.from_id, fact.to_id))

    changes = _Changes()
    for id_, intervals in _intervals(write, folded).items():
        last = verdict(folded[id_].evidence)
        is_accepted = last is not None and last.effect == "accepts"
        _reconcile(write, id_, folded[id_], [_edge(write, id_, one, is_accepted) for one in intervals], changes)
    await write.each("write/create_evidence", "rows", (one.properties() for id_, one in pending.items() if id_ in new))
    await write.each("write/save_evidence", "rows", (pending[id_].properties() for id_ in pending.keys() - new))
    await write.each("write/retire_edges", "rows", changes.retired.values())
    await write.each("write/delete_edges", "elements", changes.deleted)
    await write.each("write/create_edges", "rows", map(EdgeRow.properties, changes.created))
    return folded


def _is_single_valued(write: Write, fact: Fact) -> bool:
    return write.ontology.relationship(fact.type).single_valued


async def _rivals(write: Write, facts: Iterable[Fact]) -> dict[str, Fact]:
    starts = {(fact.from_id, fact.type) for fact in facts if _is_single_valued(write, fact)}
    rows = await write.each("write/evidence_of_rivals", "rows", ({"id": id_, "type": type_} for id_, type_ in starts))
    rivals = (EvidenceRow.from_properties(row["evidence"]) for row in rows)
    return {one.relationship_id: fact_of(one) for one in rivals}


def _can_hold(write: Write, fact: Fact) -> bool:
    ends = (write.entities[id_] for id_ in (fact.from_id, fact.to_id))
    return fact.from_id != fact.to_id and not any(end and end.latent for end in ends)


def _intervals(write: Write, folded: dict[str, Folded]) -> dict[str, list[Interval]]:
    intervals = {id_: fold(one.evidence) if _can_hold(write, one.fact) else [] for id_, one in folded.items()}
    rivals: dict[tuple[str, str], dict[str, list[Interval]]] = defaultdict(dict)
    for id_, one in folded.items():
        if _is_single_valued(write, one.fact):
            rivals[one.fact.from_id, one.fact.type][id_] = intervals[id_]
    for group in rivals.values():
        intervals |= one_at_a_time(group)
    return intervals


def _edge(write: Write, fact_id: str, interval: Interval, is_accepted: bool) -> EdgeRow:
    # A symmetric fact points the way it was stated. If it was stated both ways, the lower id comes first.
    fact = min(fact_of(one) for one in interval.evidence)
    return EdgeRow(
        id=fact_id + digest(interval.start, interval.audience)[:EDGE_SUFFIX_LENGTH],
        workspace_id=write.scope.workspace,
        fact_id=fact_id,
        relationship_type=fact.type,
        relation=fact.relation,
        from_id=fact.from_id,
        to_id=fact.to_id,
        from_kind="document" if write.entity(fact.from_id).version_id else "entity",
        to_kind="document" if write.entity(fact.to_id).version_id else "entity",
        confidence=1.0 if is_accepted else interval.confidence,
        detected_by=interval.detected_by,
        since=None if interval.start == DAWN else interval.start,
        until=None if interval.end == FOREVER else interval.end,
        recency=-interval.start,  # Never null, so that an index can keep edges with the latest first.
        audience=interval.audience,
        weight=interval.latest(lambda one: one.weight),
        metadata_json=_metadata(fact, interval),
        created_at=write.now,
    )


def _metadata(fact: Fact, interval: Interval) -> str | None:
    """The newest evidence's. Dependencies that follow one another, as when a library moves in, each keep their time."""
    stated = [one for one in interval.evidence if one.metadata_json] if fact.type == "DEPENDS_ON" else []
    if len(stated) > 1 and all(one.detected_by == "rule" for one in stated):
        stated.sort(key=lambda one: one.since or DAWN)
        if all(one.until is not None and one.until == later.since for one, later in pairwise(stated)):
            parts = (unpack(json.loads(one.metadata_json or "{}"), one.until or FOREVER) for one in stated)
            states = [state for part in parts for state in part]
            if len({frozenset(values) for _, values in states}) == 1:
                return to_json(pack(states, interval.start))
    return interval.latest(lambda one: one.metadata_json)


@dataclass(slots=True)
class _Changes:
    created: list[EdgeRow] = field(default_factory=list)
    retired: dict[str | None, Row] = field(default_factory=dict)
    deleted: list[str | None] = field(default_factory=list)


def _reconcile(write: Write, fact_id: str, folded: Folded, wanted: list[EdgeRow], changes: _Changes) -> None:
    live = {edge.id: edge for edge in folded.edges if edge.retracted_at is None}
    past = [edge for edge in folded.edges if edge.retracted_at is not None]
    folded.edges = []
    for edge in wanted:
        old = live.pop(edge.id, None)
        if old and old == edge:
            folded.edges.append(old)
            continue
        folded.edges.append(edge)
        changes.created.append(edge)
        ended = old is not None and edge.until is not None and old.until is None
        write.record("relationship", edge.id, "ended" if ended else "changed" if old else "added")
        if old:
            past.append(_retire(replace(old, retracted_at=write.now), changes))
    for old in live.values():
        write.record("relationship", old.id, "retracted")
        past.append(_retire(replace(old, retracted_at=write.now), changes))
    if fact_id in write.pending.facts_to_forget:
        _restrict_past_edges(past, folded.evidence, changes)


def _retire(edge: EdgeRow, changes: _Changes) -> EdgeRow:
    changes.retired[edge.element] = {
        "element": edge.element,
        "retracted_at": edge.retracted_at,
        "audience": edge.audience,
    }
    return edge


def _restrict_past_edges(past: list[EdgeRow], evidence: list[EvidenceRow], changes: _Changes) -> None:
    """Restricts each retracted edge to the readers of the evidence that is left for it. Deletes one that has none."""
    for edge in past:
        supporting = [one for one in evidence if one.created_at <= edge.created_at and not one.effect]
        if not supporting:
            changes.retired.pop(edge.element, None)
            changes.deleted.append(edge.element)
        elif (readers := widest(one.audience for one in supporting)) is not None:
            _retire(replace(edge, audience=readers), changes)
