"""The gate for facts: claims and assertions are checked against the ontology, and become evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from graph.db.database import Row
from graph.model.audiences import Audience, audience, both, once_assigned, widest
from graph.model.drafts import Assertion, Citation, Claim, Copied, DocumentDraft, End, Existing, Key
from graph.model.errors import InvalidInput, NotFound, ThroughlineError
from graph.model.ids import derived_id, drafts_id, own_id, to_json
from graph.model.rows import AccessInputs, EvidenceRow, VersionRow, VersionWithText
from graph.model.times import DAWN
from graph.write.access.containers import load_containers, readers_of
from graph.write.citations import Cited, cited_ids, not_found, span_of
from graph.write.entities import Support, asserter, end_id, imply, load_ends, type_of_end
from graph.write.transaction import WAS_ERASED, Outcome, Write

ACCEPT_FROM = 0.80  # A model's evidence counts from here,
REVIEW_FROM = 0.60  # and waits for a person from here. Below, it is dropped.


# The fields that an evidence id is a hash of. Changing any of these lists would change stored ids.
_FACT = ("from_id", "to_id", "relationship_type", "relation", "asserted_by", "until")
_DETECTION = ("since", "confidence", "detected_by", "detector", "evidence_type", "proposed")
_RECORD = ("origin", "weight", "metadata_json", "actor", "source_id", "record_id")
_CLAIM_ID = (*_FACT, *_DETECTION, "standing")
_ASSERTION_ID = (*_FACT, *_DETECTION, *_RECORD, "ceiling")
_RULING_ID = (*_FACT, *_RECORD, "effect")
_CITED_VERSION = ("document_id", "version_id")
_CITED_SPAN = ("offset_start", "offset_end", "chunk_id")

# Each with its chunks' bounds, by document and content hash. The hash is None for the current version.
Versions = dict[tuple[Cited, str | None], tuple[VersionWithText, list[Row]]]


def _new_evidence(write: Write, stated: Claim | Assertion, ends: tuple[End, End], asserted_by: str) -> EvidenceRow:
    """Checks what is stated, and makes evidence of it that has no id yet. Nothing is written."""
    start_type, end_type = (type_of_end(write, end) for end in ends)
    if not 0 <= stated.confidence <= 1:
        raise InvalidInput(f"confidence is {stated.confidence}; use a value from 0 to 1")
    if stated.since is not None and stated.until is not None and stated.until <= stated.since:
        raise InvalidInput("until must be later than since")
    type_, relation = _stored_type(write, stated, start_type, end_type)
    return EvidenceRow(
        id="",
        workspace_id=write.scope.workspace,
        from_id=end_id(write.scope.workspace, ends[0]),
        to_id=end_id(write.scope.workspace, ends[1]),
        relationship_type=type_,
        relation=relation,
        evidence_type=stated.evidence_type if isinstance(stated, Claim) else "assertion",
        confidence=float(stated.confidence),
        detected_by=stated.detected_by,
        detector=stated.detector,
        since=stated.since,
        until=stated.until,
        asserted_by=asserted_by,
        created_at=write.now,
    )


def _stored_type(write: Write, stated: Claim | Assertion, start: str | None, end: str | None) -> tuple[str, str | None]:
    """The type and relation to store. An import keeps a relation that the ontology lacks as RELATES_TO."""
    if stated.type not in write.ontology.relationship_types and not write.strict:
        return "RELATES_TO", stated.relation or stated.type
    kind = write.ontology.relationship(stated.type)
    if start and end and not kind.allows(start, end):
        if isinstance(stated, Assertion) and stated.copied:
            return "RELATES_TO", stated.type
        raise InvalidInput(f"{stated.type} cannot join a {start} to a {end}; it joins {kind.explain()}")
    return stated.type, stated.relation


def _names_erased(write: Write, ends: tuple[End, End]) -> bool:
    return bool(write.erased) and any(end_id(write.scope.workspace, end) in write.erased for end in ends)


def _check_span(span: tuple[int, int] | None, text: str) -> None:
    if span and not 0 <= span[0] < span[1] <= len(text):
        raise InvalidInput(f"offsets {span[0]} to {span[1]} are not a span of a text of {len(text)} characters")


def band_of(detected_by: str, confidence: float) -> str:
    if detected_by != "llm" or confidence >= ACCEPT_FROM:
        return "accepted"
    return "proposed" if confidence >= REVIEW_FROM else "dropped"


def _cite(
    evidence: EvidenceRow, document: str, version: str, span: tuple[int, int] | None, chunks: Sequence[Row]
) -> None:
    evidence.document_id, evidence.version_id = document, version
    if span:
        evidence.offset_start, evidence.offset_end = span
        evidence.chunk_id = next((one["id"] for one in chunks if one["offset_end"] >= span[1]), None)


def _complete(write: Write, evidence: EvidenceRow, ends: tuple[End, End], at: int, id_fields: tuple[str, ...]) -> None:
    """Creates the ends that it implies, and derives its id from all that it states, so that a repeat adds nothing."""
    support = Support(evidence.audience, at)
    evidence.alias_ids = [id_ for end in ends for id_ in imply(write, end, support)] or None
    if evidence.version_id:
        id_fields += _CITED_VERSION if evidence.offset_end is None else _CITED_VERSION + _CITED_SPAN
    evidence.derive_id(evidence.from_id, id_fields)


def claim_evidence(
    write: Write, document: str, version: VersionRow, draft: DocumentDraft, chunks: Sequence[Row], by: str | None = None
) -> dict[str, EvidenceRow]:
    """The evidence that one version's claims make, by id. Their ends must have been loaded.

    Claims that are `by` someone other than the document are left alone when it is imported again.
    """
    readers = version.audience or write.entity(document).audience
    made = {}
    for claim in draft.claims:
        ends = (claim.start or Existing(document), claim.end or Existing(document))
        if _names_erased(write, ends):
            continue
        try:
            evidence = _new_evidence(write, claim, ends, by or document)
            _check_span(claim.span, draft.text)
        except ThroughlineError as error:
            if not claim.optional:
                subject = f"document {draft.key.source_id[:80]!r}"
                write.notes.append(f"{subject}: {write.refuse(error, subject)}")
            continue
        band = band_of(claim.detected_by, claim.confidence)
        if band == "dropped":
            continue
        _cite(evidence, document, version.id, claim.span, chunks)
        evidence.audience, evidence.proposed = readers, band == "proposed" or None
        evidence.standing, evidence.held = (True, None) if claim.standing else (None, version.held)
        evidence.weight, evidence.metadata_json = claim.weight, to_json(claim.metadata) if claim.metadata else None
        details = () if claim.weight is None and not claim.metadata else ("weight", "metadata_json")
        _complete(write, evidence, ends, version.updated_at, _CLAIM_ID + details)
        made[evidence.id] = evidence
    return made


def _with_chunks(row: Row) -> tuple[VersionWithText, list[Row]]:
    return VersionWithText.from_properties(row["version"]), row["chunks"]


async def write_assertions(write: Write, assertions: Sequence[Assertion]) -> list[tuple[Outcome, list[EvidenceRow]]]:
    """The outcome of each assertion, with its evidence."""
    ids = await cited_ids(write, [citation for assertion in assertions for citation in assertion.citations])
    cited = set(ids.values())
    await load_ends(write, [*(end for one in assertions for end in (one.start, one.end)), *map(Existing, cited)])
    current = (entity.version_id for id_ in cited if (entity := write.entities[id_]) and entity.version_id)
    loaded = map(_with_chunks, await write.each("write/load_versions", "ids", current))
    rows = {version.document_id: (version, chunks) for version, chunks in loaded}
    versions: Versions = {(named, None): rows[id_] for named, id_ in ids.items() if id_ in rows}
    hashed = {(one.document, one.content_hash) for each in assertions for one in each.citations if one.content_hash}
    wanted = {(ids[named], hash_): named for named, hash_ in hashed if named in ids}
    for version, chunks in map(_with_chunks, await write.each("write/versions_by_hash", "wanted", wanted)):
        versions[wanted[version.document_id, version.content_hash], version.content_hash] = version, chunks

    await load_containers(write, (AccessInputs(write.origin, container=one.container) for one in assertions))
    results: list[tuple[Outcome, list[EvidenceRow]]] = []
    for number, assertion in enumerate(assertions):
        try:
            results.append(_assert(write, assertion, versions))
        except ThroughlineError as error:
            results.append((Outcome("", "skipped", write.refuse(error, f"relationship {number}")), []))

    made = {evidence.id: evidence for _, found in results for evidence in found}
    old = {evidence.id: evidence for evidence in await write.read_evidence("write/evidence_by_id", made)}
    # A caller can revive rejected evidence by asserting it again. An import cannot, since it only repeats itself.
    revive = {id_ for id_, one in old.items() if one.retracted_at and (write.strict or not one.rejected)}
    write.unstored_evidence.update(made.keys() - old.keys())
    added = made.keys() - old.keys() | revive
    for id_ in added:
        write.save_evidence(made[id_])
    await _keep_access(write, [(one, made[id_]) for id_, one in old.items()])
    records = {one.record_id for one in made.values() if one.record_id}
    earlier = await write.read_evidence("write/evidence_of_records", records)
    replaced = retract(write, (one for one in earlier if one.id not in made))

    def final_outcome(outcome: Outcome, found: list[EvidenceRow]) -> Outcome:
        if outcome.action != "added":
            return outcome
        if any(one.record_id in replaced for one in found):
            return outcome._replace(action="changed")
        if any(one.id in added for one in found):
            return outcome
        return outcome._replace(
            action="changed" if any(one.id in write.pending.evidence for one in found) else "unchanged"
        )

    return [
        (final_outcome(outcome, found), [write.pending.evidence.get(one.id) or old[one.id] for one in found])
        for outcome, found in results
    ]


async def _keep_access(write: Write, repeated: Sequence[tuple[EvidenceRow, EvidenceRow]]) -> None:
    """Updates the access of stored evidence that was asserted again. Inputs that it no longer gives are kept."""
    access = []
    for stored, made in repeated:
        kept = stored.access._replace(
            container=stored.container if made.container is None else made.container,
            granted=stored.granted if made.granted is None else made.granted,
            own_audience=made.own_audience or stored.own_audience,
        )
        if kept != stored.access or made.audience != stored.audience:
            access.append((write.pending.evidence.get(stored.id, stored), kept))
            # Its ends were implied for a wider audience.
            write.pending.possible_orphans.update((stored.from_id, stored.to_id))
    await set_evidence_access(write, access)


async def set_evidence_access(write: Write, access: Sequence[tuple[EvidenceRow, AccessInputs]]) -> None:
    """Gives each assertion's evidence these access properties, and the audience that follows."""
    await load_containers(write, (given for _, given in access))
    await write.flush()
    rows = await write.each("write/version_audiences", "ids", {one.version_id for one, _ in access if one.version_id})
    cited = {row["id"]: row["audience"] for row in rows}
    for evidence, given in access:
        if not evidence.effect:
            revised = replace(evidence)
            revised.access = given
            revised.set_access(given, evidence_audience(write, revised, cited.get(evidence.version_id)))
            save_revised(write, evidence, revised)


def evidence_audience(write: Write, evidence: EvidenceRow, cited: Audience) -> Audience:
    """Those who may read both where it came from and the version that it cites."""
    readers = both(cited, readers_of(write, evidence.access))
    if evidence.retracted_at is not None and not evidence.version_id:
        readers = both(readers, once_assigned(evidence.audience))  # Retracted evidence never opens.
    return write.use_audience(readers)


def save_revised(write: Write, evidence: EvidenceRow, revised: EvidenceRow) -> None:
    if revised != evidence:
        write.save_evidence(revised)
    if revised.audience != evidence.audience:
        write.pending.possible_orphans.update((evidence.from_id, evidence.to_id))
        if evidence.relationship_id:
            write.pending.facts_to_forget.add(evidence.relationship_id)


def retract(write: Write, evidence: Iterable[EvidenceRow]) -> set[str]:
    """Retracts evidence. Returns the `record_id`s of what was retracted."""
    live = [one for one in evidence if one.retracted_at is None]
    for one in live:
        write.save_evidence(replace(one, retracted_at=write.now))
    return {one.record_id for one in live if one.record_id}


def _assert(write: Write, assertion: Assertion, versions: Versions) -> tuple[Outcome, list[EvidenceRow]]:
    ends = (assertion.start, assertion.end)
    if _names_erased(write, ends):
        return Outcome("", "skipped", WAS_ERASED), []
    copied = assertion.copied or Copied()
    base = _new_evidence(write, assertion, ends, copied.asserted_by or asserter(write))
    if base.from_id == base.to_id:
        raise InvalidInput("from and to are the same entity")
    if assertion.detected_by != "manual" and not assertion.citations and write.strict:
        raise InvalidInput(f"a relationship detected by {assertion.detected_by.upper()} needs evidence")
    base.origin, base.actor = write.origin, copied.actor or write.origin or write.scope.actor
    base.weight, base.metadata_json = assertion.weight, to_json(assertion.metadata) if assertion.metadata else None
    base.source_id, base.record_id = assertion.source_id, _record_id(write, assertion)
    if copied.recorded_at is not None:
        base.created_at = min(copied.recorded_at, write.now)
    if copied.effect:
        return Outcome("", "added"), [_ruling(write, base, copied.effect)]
    base.own_audience = audience(copied.audience) or (None if assertion.citations else _audience_of_ends(write, ends))
    base.container, base.granted = assertion.container, write.granted
    cited = [_with_citation(write, base, citation, versions) for citation in assertion.citations]
    found, bands = [], set()
    for evidence, cited_audience in cited or [(base, None)]:
        counted = assertion.confidence if assertion.copied else min(evidence.confidence, assertion.confidence)
        band = band_of(assertion.detected_by, counted)
        bands.add(band)
        if band != "dropped":
            evidence.proposed = band == "proposed" or None
            evidence.ceiling = float(counted) if counted != evidence.confidence else None
            evidence.set_access(evidence.access, evidence_audience(write, evidence, cited_audience))
            _complete(write, evidence, ends, DAWN, _ASSERTION_ID)
            found.append(evidence)
    if "accepted" in bands:
        return Outcome("", "added"), found
    if found:
        reason = f"a model's confidence from {REVIEW_FROM} up to {ACCEPT_FROM} needs review"
        return Outcome("", "proposed", reason), found
    reason = f"a model's confidence is below {REVIEW_FROM}"
    readers = evidence_audience(write, base, widest(one for _, one in cited) or None)
    id_ = derived_id(base.from_id, base.relationship_type, base.to_id)
    write.decide("relationship", id_, "dropped", reason, base.from_id, base.to_id, by="gate", audience=readers)
    return Outcome("", "dropped", reason), []


def _ruling(write: Write, base: EvidenceRow, effect: str) -> EvidenceRow:
    """A ruling is about the fact and not about its ends, so it implies neither of them."""
    if not (write.entities[base.from_id] and write.entities[base.to_id]):
        raise NotFound("it rules on a fact whose ends are not there")
    ruling = replace(base, effect=effect, detected_by="manual", detector=None, confidence=1.0, since=None)
    ruling.derive_id(ruling.from_id, _RULING_ID)
    return ruling


def _record_id(write: Write, assertion: Assertion) -> str | None:
    """The id under which a later assertion replaces this one, as when a caller gives a new weight or metadata."""
    workspace = write.scope.workspace
    if assertion.source_id:
        return own_id(workspace, write.origin, assertion.source_id)
    if not write.strict or (assertion.weight is None and not assertion.metadata):
        return None
    start, end = (Existing(end_id(workspace, one)) for one in (assertion.start, assertion.end))
    said = replace(assertion, start=start, end=end, weight=None, metadata=None)
    return drafts_id(start.id, write.scope.actor, said)


def _audience_of_ends(write: Write, ends: tuple[End, End]) -> Audience:
    """The audience of an assertion that cites nothing: that of its restricted ends, so that it does not open them."""
    entities = (write.entities[end_id(write.scope.workspace, end)] for end in ends if isinstance(end, Key | Existing))
    limited = [one.audience for one in entities if one and one.basis == "implied" and one.audience]
    return widest(limited) or None


def _with_citation(
    write: Write, base: EvidenceRow, citation: Citation, versions: Versions
) -> tuple[EvidenceRow, Audience]:
    """A copy of the evidence that cites this, and who may read the cited version."""
    version, chunks = versions.get((citation.document, citation.content_hash), (None, []))
    readers = (version.audience or write.entity(version.document_id).audience) if version else None
    if version is None or not write.scope.reads(readers):
        raise not_found(citation.document)
    if citation.evidence_type == "assertion":
        raise InvalidInput("an ASSERTION cites no document; leave the evidence out to record one")
    span = span_of(citation, version.text)
    _check_span(span, version.text)
    confidence = base.confidence if citation.confidence is None else float(citation.confidence)
    evidence = replace(base, confidence=confidence, evidence_type=citation.evidence_type)
    _cite(evidence, version.document_id, version.id, span, chunks)
    return evidence, readers
