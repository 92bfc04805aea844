"""What one of our own records says, as a draft. Pure."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress

from graph.model import aliases
from graph.model.audiences import once_assigned
from graph.model.drafts import (
    EVERYONE,
    Alias,
    Assertion,
    Author,
    Citation,
    Claim,
    Copied,
    DocumentDraft,
    End,
    EntityDraft,
    Key,
    Placeholder,
)
from graph.model.errors import InvalidInput
from graph.write.extracted_entities import SOURCE as MODEL
from graph.write.mentions import DETECTOR as MENTION
from ingest.raw.spool import Json
from ingest.sources.sql.records import AliasRecord, EntityRecord, EvidenceRecord, VersionRecord


def _metadata(text: str | None) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(metadata := json.loads(text or "{}"), dict):
            return metadata
    raise InvalidInput("its metadata is not a JSON object")


def _aliases(records: Sequence[AliasRecord]) -> tuple[Alias, ...]:
    return tuple(Alias(one.alias_type, one.value) for one in records)


def key_of(record: EntityRecord) -> Key:
    return Key(record.type, record.source, record.source_id)


def is_declared(record: EntityRecord) -> bool:
    """Whether the entity is imported by itself. Others come with their evidence, which sets their audience."""
    waits_for_review = record.source == MODEL and record.basis == "implied"
    is_restricted = record.audience and record.basis == "implied"
    return not (record.basis == "document" or record.placeholder or is_restricted or waits_for_review)


def entity(record: EntityRecord) -> EntityDraft:
    own = record.statement or record.belief
    return EntityDraft(
        key_of(record),
        record.name,
        _aliases([one for one in record.aliases if not one.audience]),
        _metadata(record.metadata_json),
        properties=own.model_dump() if own else None,
        audience=tuple(record.audience) if record.audience else None,
        removed_at=record.removed_at,
        is_record=True,
    )


def end(record: EntityRecord, alias_ids: Collection[str] = ()) -> EntityDraft | Placeholder:
    """The entity as an end of a relationship, with only the aliases that its evidence implies."""
    brought = [one for one in record.aliases if one.id in alias_ids]
    if record.placeholder:
        alias_type, _, key = record.source_id.partition(":")
        spelt = (one.value for one in record.aliases if one.alias_type == alias_type)
        names = [one.value for one in brought or record.aliases if one.alias_type == aliases.SHORT]
        name = record.name if record.name in names else next(iter(names), None)
        return Placeholder(Alias(alias_type, next(spelt, key)), record.type, name, record.latent)
    whole = entity(record)
    metadata = None if record.basis == "document" else whole.metadata
    return EntityDraft(whole.key, record.name, _aliases(brought), metadata, properties=whole.properties)


def version(document: EntityRecord, record: VersionRecord, was_restricted: bool) -> DocumentDraft:
    """Where some version `was_restricted`, an open one must say so, or it would keep that audience."""
    groups = record.audience or document.audience
    groups = once_assigned(groups) if document.unassigned else groups
    author = Author(record.author_id, record.author_display_name, record.author_handle, record.author_avatar_url)
    same = ("url", "summary", "state", "organization_id", "occurred_at", "raw_pointer", "source_event_id")
    return DocumentDraft(
        key_of(document),
        record.title,
        record.text,
        labels=tuple(record.labels),
        metadata=_metadata(record.metadata_json),
        author=author,
        document_type=record.type,
        unknown_audience=document.unassigned,
        audience=tuple(groups) if groups else EVERYONE if was_restricted else None,
        **record.model_dump(include=set(same)),
    )


def own_aliases(document: EntityRecord) -> tuple[Alias, ...]:
    """The aliases that need no evidence, apart from the title, which an import adds itself."""
    own = _aliases([one for one in document.aliases if not one.implied])
    return tuple(one for one in own if one != Alias(aliases.NAME, document.name))


def claim(record: EvidenceRecord, start: End, end: End) -> Claim:
    return Claim(
        record.relationship_type,
        None if record.to_id == record.document_id else end,
        None if record.from_id == record.document_id else start,
        span=record.span,
        optional=record.detector == MENTION,  # No claim can be a team's mention, for one. The scan finds it again.
        **record.model_dump(
            include={"evidence_type", "confidence", "detected_by", "detector", "since", "until", "standing", "relation"}
        ),
    )


def assertion(record: EvidenceRecord, start: End, end: End, cited: tuple[EntityRecord, str] | None) -> Assertion:
    """`cited` is a document and the content hash of its version."""
    citation = cited and Citation(
        key_of(cited[0]), record.evidence_type, record.span, record.confidence, content_hash=cited[1]
    )
    audience = tuple(record.audience) if record.audience and record.audience != (cited and cited[0].audience) else None
    return Assertion(
        start,
        record.relationship_type,
        end,
        record.confidence if record.ceiling is None else record.ceiling,
        citations=(citation,) if citation else (),
        metadata=_metadata(record.metadata_json) or None,
        source_id=f"evidence {record.id}",
        copied=Copied(record.created_at, record.actor, record.asserted_by, audience, record.effect),
        **record.model_dump(include={"detected_by", "detector", "since", "until", "relation", "weight"}),
    )
