"""Brings the stored standing and status of beliefs up to date, inside a write."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from graph.beliefs import lifecycle
from graph.beliefs.lifecycle import ACTIVE, CANDIDATE, SUPERSEDED, WITHDRAWN, Source
from graph.beliefs.wording import shingles
from graph.db.database import Row
from graph.model.fold import Span, spans
from graph.model.rows import EntityRow, EvidenceRow
from graph.model.times import DAWN
from graph.write.review.queue import queue_rivals
from graph.write.transaction import Write

log = logging.getLogger(__name__)

MOST_SOURCES = 20  # Sources are compared in pairs to find copies. More would not change the outcome.


async def update_beliefs(write: Write) -> None:
    touched = {id_ for id_ in write.pending.beliefs if (one := write.entities.get(id_)) and one.belief_type}
    shrunk_types, write.pending.belief_types, write.pending.beliefs = write.pending.belief_types, set(), set()
    await _update_standing(write, touched)
    for type_ in shrunk_types | {write.entity(id_).belief_type for id_ in touched}:
        rows = await write.run("beliefs/of_type", type=type_)
        for row in rows:
            write.entities.setdefault(row["belief"]["id"], EntityRow.from_properties(row["belief"]))
        beliefs = {row["belief"]["id"]: write.entity(row["belief"]["id"]) for row in rows}
        orphans = {id_ for id_, one in beliefs.items() if (one.superseded_by or id_) not in beliefs}
        waiting = {id_ for id_, one in beliefs.items() if (one.challenges or id_) not in beliefs}
        challenges = _update_statuses(write, beliefs, (touched & beliefs.keys()) | orphans | waiting)
        await queue_rivals(write, challenges)


def _save_if_changed(write: Write, belief: EntityRow, before: EntityRow) -> None:
    if belief != before:
        belief.updated_at = write.now
        write.save_entity(belief)


async def _update_standing(write: Write, ids: set[str]) -> None:
    read = {row["id"]: row for row in await write.each("beliefs/sources", "ids", ids)}
    source_spans = {id_: _source_spans(write, row) for id_, row in read.items()}
    compared = {span.evidence.version_id for found in source_spans.values() if len(found) > 1 for span in found}
    rows = await write.each("write/load_versions", "ids", compared)
    texts = {row["version"]["id"]: shingles(row["version"]["text"]) for row in rows}
    replaced = {
        row["id"]: row["superseders"] for row in await write.each("write/superseders", "ids", ids, now=write.now)
    }
    for id_, found in source_spans.items():
        sources = [
            Source(one.document_id or "", start, end, one.confidence, texts.get(one.version_id, frozenset({0})))
            for start, end, one in found
        ]
        belief = write.entity(id_)
        by_hand = [one for one in replaced[id_] if one["manual"] and belief.confirmed_at]
        successor, *_ = by_hand or replaced[id_] or [{}]
        before = replace(belief)
        belief.replaced_by, belief.replaced_by_hand = successor.get("id"), successor.get("manual") or None
        cited = _cited(belief, map(EvidenceRow.from_properties, read[id_]["evidence"]))
        lifecycle.update_standing(belief, sources, write.rules, write.now, cited)
        _save_if_changed(write, belief, before)
        if belief.rules_hash != write.rules.hash:
            belief.rules_hash = write.rules.hash
            write.save_entity(belief)


def _cited(belief: EntityRow, evidence: Iterable[EvidenceRow]) -> str | None:
    """For a copied belief, a public document that it cites, even one that is not authoritative."""
    public = (one for one in evidence if not (one.audience or one.retracted_at))
    return min(filter(None, (one.document_id for one in public)), default=None) if belief.copied_status else None


def _source_spans(write: Write, row: Row) -> list[Span]:
    """For each authoritative document, from when to when it stated the belief, with its last evidence."""
    readers = (None, write.entity(row["id"]).audience)
    by_fact: dict[str, list[EvidenceRow]] = defaultdict(list)
    dates = {}
    for properties in row["evidence"]:
        dates[properties["id"]], document = properties.pop("dated"), properties.pop("document")
        one = EvidenceRow.from_properties(properties)
        if one.effect or (one.audience in readers and write.rules.is_authoritative(*document)):
            by_fact[one.relationship_id].append(one)
    found = []
    for evidence in by_fact.values():
        if held := spans(evidence):
            start = min(dates[span.evidence.id] if span.start == DAWN else span.start for span in held)
            last = max(held, key=lambda span: (span.end, span.evidence.confidence, span.evidence.id))
            found.append(last._replace(start=min(start, last.end - 1)))
    return sorted(found, key=lambda span: (-span.end, span.start, span.evidence.document_id))[:MOST_SOURCES]


def _update_statuses(write: Write, beliefs: dict[str, EntityRow], touched: set[str]) -> dict[str, str | None]:
    """Updates the status of the touched beliefs and their rivals. No other belief can have changed.

    Returns, for each of them, the id of the confirmed belief that it challenges, or None.
    """

    def rivals_of(id_: str) -> list[EntityRow]:
        return [other for other in beliefs.values() if lifecycle.are_rivals(beliefs[id_], other, write.rules)]

    rivals = {id_: rivals_of(id_) for id_ in touched}
    affected = {other.id for others in rivals.values() for other in others}
    affected |= {id_ for id_, one in beliefs.items() if one.superseded_by in touched}
    rivals |= {id_: rivals_of(id_) for id_ in affected - touched}
    # When a confirmed belief's status changes, its own rivals' challenges may change too.
    behind = {other.id for id_, others in rivals.items() if beliefs[id_].confirmed_at for other in others}
    rivals |= {id_: rivals_of(id_) for id_ in behind - rivals.keys()}
    challenges = _challenges(beliefs, rivals)
    # A challenger waits only for a rival with the same audience, so a restricted belief never blocks a public one.
    standing = {
        id_: lifecycle.as_candidate(one)
        if (other := challenges.get(id_)) and beliefs[other].audience == one.audience
        else one
        for id_, one in beliefs.items()
    }
    successors = lifecycle.successors(
        standing, {id_: [standing[one.id] for one in others] for id_, others in rivals.items()}
    )
    challenges |= dict.fromkeys(successors)
    for id_ in rivals:
        belief, successor = beliefs[id_], successors.get(id_)
        before, after = replace(belief), lifecycle.status(standing[id_], successor)
        newer = beliefs.get(successor or "")
        by_person = bool(belief.replaced_by_hand or (newer and newer.confirmed_at))
        belief.status, belief.challenges = after, challenges[id_]
        belief.superseded_by = successor if after == SUPERSEDED else None
        belief.archived_at = None if after in (ACTIVE, CANDIDATE) else belief.archived_at or write.now
        belief.retired_at = None if after == ACTIVE else write.now if before.status == ACTIVE else belief.retired_at
        belief.unattended = bool(belief.superseded_by and belief.retired_at and not by_person) or None
        if belief.unattended and not before.unattended:
            log.warning(
                "Belief %s in workspace %s was superseded with no person's decision", id_, write.scope.workspace
            )
        _save_if_changed(write, belief, before)
        if after != before.status:
            write.reindex(id_)
            if id_ not in write.by_hand:
                about = [successor] if successor and after == SUPERSEDED else []
                write.decide("belief", id_, after, _reason(write, belief, after, by_person), *about, by="beliefs")
    return challenges


def _challenges(beliefs: dict[str, EntityRow], rivals: dict[str, list[EntityRow]]) -> dict[str, str | None]:
    superseded = lifecycle.successors(beliefs, rivals)

    def stands(one: EntityRow) -> bool:
        is_active = one.id not in superseded if one.id in rivals else one.status == ACTIVE
        return is_active and bool(one.confirmed_at)

    found = {
        id_: lifecycle.challenged(beliefs[id_], [one for one in others if stands(one)])
        for id_, others in rivals.items()
    }
    return {id_: one.id if one else None for id_, one in found.items()}


def _reason(write: Write, belief: EntityRow, status: str, by_person: bool) -> str:
    if status == belief.copied_status and not by_person:
        return "it has that status in the store that it was copied from"
    if status == ACTIVE and belief.qualified_at:
        sources, days = write.rules.corroboration, write.rules.standing_days
        return f"at least {sources} independent sources state it, and it has stood for {days:g} days"
    if status == SUPERSEDED:
        return "a person chose its successor" if by_person else "a newer, corroborated belief takes its place"
    reasons = {ACTIVE: "a person has confirmed it", WITHDRAWN: "no source states it any more"}
    return reasons.get(status, "it awaits corroboration or a person's confirmation")
