"""Keeps the evidence that cites a document in line with its versions: their claims, windows and audiences."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from graph.model import aliases
from graph.model.drafts import DocumentDraft
from graph.model.rows import EvidenceRow, VersionRow
from graph.write.access.containers import load_containers
from graph.write.documents.update import DocumentUpdate
from graph.write.entities import alias_id, aliases_of, end_id, load_ends
from graph.write.evidence import claim_evidence, evidence_audience, save_revised
from graph.write.transaction import Write


async def write_evidence(write: Write, documents: list[DocumentUpdate]) -> None:
    old: dict[str | None, dict[str, EvidenceRow]] = defaultdict(dict)
    revisited = [document for document in documents if document.before]
    stored = await write.read_evidence("write/evidence_of_documents", (one.id for one in revisited))
    for evidence in stored:
        old[evidence.document_id][evidence.id] = evidence
    await load_containers(write, (one.access for one in stored))
    corrected = {version: one for one in revisited for version in one.fresh_claims if version in one.before}
    for row in await write.each("write/load_versions", "ids", corrected):
        corrected[row["version"]["id"]].chunks[row["version"]["id"]] = row["chunks"]
    claims = [claim for one in documents for version in one.fresh_claims for claim in one.drafts[version].claims]
    await load_ends(write, (end for claim in claims for end in (claim.start, claim.end) if end is not None))
    await write.load_aliases(id_ for one in revisited if one.fresh_claims for id_ in _alias_ids(old[one.id].values()))

    for document in documents:
        versions = {version.id: version for version in document.history.versions}
        made: dict[str, EvidenceRow] = {}
        for id_ in document.fresh_claims:
            draft = _backdated(document.drafts[id_]) if len(versions) > 1 else document.drafts[id_]
            made |= claim_evidence(write, document.id, versions[id_], draft, document.chunks[id_])
        wrong = _corrected_aliases(write, document, [*old[document.id].values(), *made.values()])
        for id_, evidence in made.items():
            if id_ not in old[document.id] or old[document.id][id_].retracted_at is not None:
                write.save_evidence(replace(evidence, alias_ids=_supported_aliases(write, evidence, evidence, wrong)))
                old[document.id].pop(id_, None)
        for id_, evidence in old[document.id].items():
            _revise(write, document, versions[evidence.version_id or ""], evidence, made.get(id_), wrong)


def _backdated(draft: DocumentDraft) -> DocumentDraft:
    """A state that restates the past makes its undated claims from when it occurred, as a first version does."""
    if not draft.restates or (at := draft.occurred_at) is None:
        return draft
    claims = (
        replace(one, since=at) if one.since is None and (one.until is None or at < one.until) else one
        for one in draft.claims
    )
    return replace(draft, claims=tuple(claims))


def _revise(
    write: Write,
    document: DocumentUpdate,
    version: VersionRow,
    evidence: EvidenceRow,
    again: EvidenceRow | None,
    wrong: Collection[str],
) -> None:
    """Updates stored evidence to match its version. `again` is the same evidence, if this write's claims repeat it."""
    revised = replace(evidence, audience=evidence_audience(write, evidence, version.audience or document.audience))
    if evidence.held:
        revised.held = version.held
    if evidence.asserted_by == document.id:
        is_restated = any(document.drafts[id_].restates for id_ in document.fresh_claims)
        if (version.id in document.fresh_claims or is_restated) and not again:
            revised.retracted_at = evidence.retracted_at or write.now
        revised.alias_ids = _supported_aliases(write, evidence, again or evidence, wrong)
    save_revised(write, evidence, revised)


def _alias_ids(evidence: Iterable[EvidenceRow]) -> Iterable[str]:
    return (id_ for one in evidence for id_ in one.alias_ids or ())


def _supported_aliases(
    write: Write, evidence: EvidenceRow, again: EvidenceRow, wrong: Collection[str]
) -> list[str] | None:
    kept = [id_ for id_ in _alias_ids([again]) if id_ not in wrong]
    if set(_alias_ids([evidence])).difference(kept):
        write.pending.possible_orphans.update((evidence.from_id, evidence.to_id))
    return kept or None


def _corrected_aliases(write: Write, document: DocumentUpdate, evidence: list[EvidenceRow]) -> set[str]:
    """The ids of accounts that the document gave someone earlier, and has replaced with others of the same type."""
    newest = document.history.newest()
    if not newest or newest.id not in document.drafts or not (document.before or document.drafts.keys() - {newest.id}):
        return set()
    given: dict[tuple[str, str], set[str]] = defaultdict(set)
    for end in (end for claim in document.drafts[newest.id].claims for end in (claim.start, claim.end) if end):
        entity = end_id(write.scope.workspace, end)
        for alias in aliases_of(end):
            if alias.type in aliases.ACCOUNT_TYPES:
                given[entity, alias.type].add(alias_id(entity, alias))
    stored = (one for id_ in _alias_ids(evidence) if (one := write.aliases.get(id_)))
    return {one.id for one in stored if one.id not in given.get((one.entity_id, one.alias_type), {one.id})}
