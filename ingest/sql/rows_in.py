"""What one row of the nine tables says, as a draft. Pure. A row that cannot be right raises InvalidInput."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar, cast, get_args

from graph import aliases
from graph.beliefs.wording import BeliefType, copied_belief
from graph.drafts import Alias, Author, DetectedBy, DocumentDraft, EntityDraft, EvidenceType, Key, Placeholder
from graph.errors import InvalidInput
from graph.ontology import entity_type_name, relationship_type_name
from graph.statements import STANCES, statement_draft
from ingest.spool import Json
from ingest.sql.layout import UNREADABLE
from ingest.sql.tables import BELIEF_STATUSES

T = TypeVar("T")

SOURCE = "manual"
_ENTITY_TYPES = {"doc_page": "page", "custom": "doc"}


def needed(row: Json, column: str) -> Any:
    if UNREADABLE in row:
        raise InvalidInput(row[UNREADABLE])
    if not str(row.get(column, "")).strip():
        raise InvalidInput(f"{column} is empty")
    return row[column]


def word(row: Json, column: str, choices: Sequence[T], default: T | None = None) -> T:
    """One of the choices, however it is capitalised."""
    if default is not None and column not in row:
        return default
    written = needed(row, column).strip().lower().replace("-", "_").replace(" ", "_")
    for choice in choices:
        if str(choice).lower() == written:
            return choice
    raise InvalidInput(f"{column} is {row[column][:60]!r}; use {', '.join(map(str, choices))}")


def confidence(row: Json, default: float = 1.0) -> float:
    if not 0 <= (value := row.get("confidence", default)) <= 1:
        raise InvalidInput(f"confidence is {value}; use a value from 0 to 1")
    return float(value)


def detected_by(row: Json) -> DetectedBy:
    return cast("DetectedBy", word(row, "detected_by", get_args(DetectedBy), "rule"))


def evidence_type(row: Json) -> EvidenceType:
    return cast("EvidenceType", word(row, "evidence_type", ("link", "text_span", "api_field"), "text_span"))


def fact_type(written: str) -> tuple[str, str | None]:
    """The type, and the row's own name for it if that can be no type's."""
    try:
        return relationship_type_name(written), None
    except InvalidInput:
        return "RELATES_TO", written.strip()


def key_of(row: Json) -> Key:
    """Of an entity or a document. With no source id, its own id stands in."""
    type_ = entity_type_name(needed(row, "type"))
    return Key(
        _ENTITY_TYPES.get(type_, type_), row.get("source", SOURCE).strip() or SOURCE, row.get("source_id") or row["id"]
    )


def alias(row: Json) -> Alias:
    return Alias(needed(row, "alias_type").strip().lower(), needed(row, "value"))


def placeholder(row: Json) -> Placeholder | None:
    """One that an export wrote."""
    alias_type, _, value = row.get("source_id", "").partition(":")
    if row.get("source") != "placeholder" or alias_type not in aliases.IDENTIFYING_TYPES or not value:
        return None
    return Placeholder(Alias(alias_type, value), key_of(row).type, row.get("name"))


def entity(row: Json, key: Key) -> EntityDraft:
    metadata, name = row.get("metadata_json", {}), row.get("name", "").strip() or key.source_id
    if key.type not in ("statement", "belief"):
        return EntityDraft(key, name, metadata=metadata, is_record=True)
    own = {name: str(metadata[name]) for name in ("content", "stance", "perspective", "domain") if metadata.get(name)}
    certainty = metadata.get("certainty")
    return statement_draft(
        key.source,
        key.source_id,
        own.get("content", name),
        word(own, "stance", STANCES, "fact"),
        certainty=certainty if isinstance(certainty, int | float) and 0 <= certainty <= 1 else 1.0,
        perspective=own.get("perspective"),
        domain=own.get("domain"),
        metadata={name: value for name, value in metadata.items() if name not in (*own, "certainty")},
    )


def belief(row: Json, origin: str) -> EntityDraft:
    type_ = cast("BeliefType", word(row, "belief_type", get_args(BeliefType)))
    status = word(row, "status", (*BELIEF_STATUSES, "candidate"), "active")
    return copied_belief(type_, needed(row, "text"), status, confidence(row), origin, row.get("created_at"))


def document(row: Json, key: Key, text: str | None) -> DocumentDraft:
    """With no chunks, its summary is all the text that it has."""
    metadata = row.get("metadata_json", {})
    url, labels = metadata.get("url") or metadata.get("html_url"), metadata.get("labels")
    author = Author(*(row.get(f"author_{name}") for name in ("id", "display_name", "handle", "avatar_url")))
    draft = DocumentDraft(
        key,
        row.get("title", ""),
        row.get("summary", "") if text is None else text,
        url=url if isinstance(url, str) else None,
        labels=tuple(one for one in labels if isinstance(one, str)) if isinstance(labels, list) else (),
        metadata=metadata,
        author=None if author == Author() else author,
        document_type=entity_type_name(needed(row, "type")),
        updated_at=row.get("updated_at", row.get("created_at")),
        keep_audience=True,
    )
    columns = ("summary", "state", "organization_id", "occurred_at", "raw_pointer", "source_event_id")
    return replace(draft, **{name: row[name] for name in columns if name in row})
