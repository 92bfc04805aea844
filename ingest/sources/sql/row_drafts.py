"""What one row of the nine tables says, as a draft. Pure. A row that cannot be right raises InvalidInput."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar, cast, get_args

from graph.beliefs.wording import BeliefType, copied_belief
from graph.model import aliases
from graph.model.drafts import Alias, Author, DetectedBy, DocumentDraft, EntityDraft, EvidenceType, Key, Placeholder
from graph.model.errors import InvalidInput
from graph.model.ontology import entity_type_name, load_ontology, relationship_type_name
from graph.model.statements import STANCES, statement_draft
from ingest.parse.tables import column_key
from ingest.raw.spool import Json
from ingest.sources.sql.layout import UNREADABLE
from ingest.sources.sql.tables import ALIAS_TYPES, BELIEF_STATUSES, DOCUMENT_TYPES, SOURCES

T = TypeVar("T")

SOURCE = "manual"
_ENTITY_TYPES = {"doc_page": "page", "custom": "doc"}


def needed(row: Json, column: str) -> Any:
    if UNREADABLE in row:
        raise InvalidInput(row[UNREADABLE])
    if not str(row.get(column, "")).strip():
        raise InvalidInput(f"{column} is empty")
    return row[column]


def known_spelling(written: str, names: Iterable[str]) -> str:
    """The name that differs from it only in case and spacing, as `pull_request` does from `PullRequest`; or itself."""
    key = column_key(written)
    return next((name for name in names if column_key(name) == key), written.strip())


def word(row: Json, column: str, choices: Sequence[T], default: T | None = None) -> T:
    """One of the choices, however it is capitalised."""
    if default is not None and column not in row:
        return default
    written = column_key(needed(row, column))
    for choice in choices:
        if column_key(str(choice)) == written:
            return choice
    raise InvalidInput(f"{column} is {row[column][:60]!r}; use {', '.join(map(str, choices))}")


def confidence(row: Json) -> float:
    if not 0 <= (value := row.get("confidence", 1.0)) <= 1:
        raise InvalidInput(f"confidence is {value}; use a value from 0 to 1")
    return float(value)


def detected_by(row: Json) -> DetectedBy:
    return cast("DetectedBy", word(row, "detected_by", get_args(DetectedBy), "rule"))


def evidence_type(row: Json) -> EvidenceType:
    return cast("EvidenceType", word(row, "evidence_type", ("link", "text_span", "api_field"), "text_span"))


@lru_cache(maxsize=256)
def _entity_type(written: str) -> str:
    return entity_type_name(known_spelling(written, (*load_ontology().entity_types, *DOCUMENT_TYPES)))


@lru_cache(maxsize=256)
def fact_type(written: str) -> tuple[str, str | None]:
    """The relationship type. A name that is not valid as a type gives RELATES_TO, with that name as its relation."""
    try:
        return relationship_type_name(known_spelling(written, load_ontology().relationship_types)), None
    except InvalidInput:
        return "RELATES_TO", written.strip()


def key_of(row: Json) -> Key:
    """Of an entity or a document. With no source id, its own id stands in."""
    type_, source = _entity_type(needed(row, "type")), known_spelling(row.get("source", ""), SOURCES)
    return Key(_ENTITY_TYPES.get(type_, type_), source or SOURCE, row.get("source_id") or row["id"])


def alias(row: Json) -> Alias:
    return Alias(known_spelling(needed(row, "alias_type"), ALIAS_TYPES).lower(), needed(row, "value"))


def placeholder(row: Json) -> Placeholder | None:
    """Reads a placeholder that an export wrote."""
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


def full_name(name: str, whole: str) -> str:
    """A row's name, or the full name if the row has only what an export shortened it to."""
    return whole if len(name) >= 200 and whole.startswith(name) else name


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
        document_type=_entity_type(needed(row, "type")),
        updated_at=row.get("updated_at", row.get("created_at")),
    )
    columns = ("summary", "state", "organization_id", "occurred_at", "raw_pointer", "source_event_id")
    return replace(draft, **{name: row[name] for name in columns if name in row})
