"""The nine tables, and the one of our own. A column's type is how it is created; an existing table may differ."""

from collections.abc import Mapping
from dataclasses import dataclass, field

ID, TIME, FRACTION, NUMBER, JSON, TEXT = "VARCHAR(40)", "DATETIME(6)", "DECIMAL(4,3)", "INT", "JSON", "LONGTEXT"
ID_LENGTH = 40

ALIAS_TYPES = ("email", "github", "slack", "domain", "repo_url", "canonical_name")
SOURCES = ("github", "linear", "notion", "slack", "discord", "manual")
DOCUMENT_TYPES = ("pull_request", "issue", "message", "doc_page", "ticket", "custom")
BELIEF_STATUSES = ("active", "superseded")


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    own: Mapping[str, str]  # A type that ends in ? may be null.
    needed: tuple[str, ...]  # Without these columns it cannot be read.
    natural: tuple[str, ...] = ()  # The columns of its natural key.
    is_unique: bool = False  # The natural key has an index.
    parent: str | None = None  # The column by which its rows are looked up.
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Columns that one JSON column may hold.

    @property
    def columns(self) -> dict[str, str]:
        return {"id": ID, "workspace_id": ID, **self.own, "created_at": TIME}

    def creation(self) -> str:
        """Binary collation keeps apart what differs in case or accents."""
        parts = [
            f"`{name}` {type_.rstrip('?')}{'' if '?' in type_ else ' NOT NULL'}" for name, type_ in self.columns.items()
        ]
        parts += ["PRIMARY KEY (`id`)", "KEY `by_workspace` (`workspace_id`, `id`)"]
        if self.is_unique:
            parts.append(f"UNIQUE KEY `by_key` (`workspace_id`, {', '.join(f'`{name}`' for name in self.natural)})")
        if self.parent:
            parts.append(f"KEY `by_{self.parent}` (`workspace_id`, `{self.parent}`)")
        options = "ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin"
        return f"CREATE TABLE IF NOT EXISTS `{self.name}` ({', '.join(parts)}) {options}"


ENTITIES = Table(
    "entities",
    {
        "type": "VARCHAR(32)",
        "source": "VARCHAR(20)",
        "source_id": "VARCHAR(128)?",
        "name": "VARCHAR(255)",
        "metadata_json": JSON,
        "updated_at": TIME,
    },
    needed=("type", "name"),
    natural=("type", "source", "source_id"),
    is_unique=True,
)
ALIASES = Table(
    "entity_aliases",
    {"entity_id": ID, "alias_type": "VARCHAR(32)", "value": "VARCHAR(255)"},
    needed=("entity_id", "alias_type", "value"),
    natural=("alias_type", "value"),
    is_unique=True,
    parent="entity_id",
)
ROLES = Table(
    "document_entities",
    {"document_id": ID, "entity_id": ID, "role": "VARCHAR(32)"},
    needed=("document_id", "entity_id", "role"),
    natural=("document_id", "entity_id", "role"),
    parent="document_id",
)
RELATIONSHIPS = Table(
    "relationships",
    {
        "from_kind": "VARCHAR(16)",
        "from_id": ID,
        "to_kind": "VARCHAR(16)",
        "to_id": ID,
        "relationship_type": "VARCHAR(32)",
        "confidence": FRACTION,
        "detected_by": "VARCHAR(16)",
        "since": f"{TIME}?",
        "until": f"{TIME}?",
    },
    needed=("from_id", "to_id", "relationship_type"),
    natural=("from_kind", "from_id", "to_kind", "to_id", "relationship_type"),
    is_unique=True,
    parent="from_id",
)
EVIDENCE = Table(
    "relationship_evidence",
    {
        "relationship_id": ID,
        "document_id": ID,
        "chunk_id": f"{ID}?",
        "evidence_type": "VARCHAR(24)",
        "offset_start": f"{NUMBER}?",
        "offset_end": f"{NUMBER}?",
        "confidence": FRACTION,
    },
    needed=("relationship_id", "document_id"),
    parent="relationship_id",
)
BELIEFS = Table(
    "beliefs",
    {
        "belief_type": "VARCHAR(24)",
        "text": TEXT,
        "source_document_id": f"{ID}?",
        "confidence": FRACTION,
        "status": "VARCHAR(16)",
        "updated_at": TIME,
    },
    needed=("belief_type", "text"),
    natural=("belief_type", "text"),
)
BELIEF_LINKS = Table(
    "belief_links",
    {"belief_id": ID, "entity_id": ID, "link_type": "VARCHAR(24)"},
    needed=("belief_id", "entity_id", "link_type"),
    natural=("belief_id", "entity_id", "link_type"),
    parent="belief_id",
)
DOCUMENTS = Table(
    "knowledge_documents",
    {
        "organization_id": "VARCHAR(255)",
        "source": "VARCHAR(20)",
        "source_id": "VARCHAR(1024)",
        "type": "VARCHAR(32)",
        "title": TEXT,
        "summary": f"{TEXT}?",
        "state": "VARCHAR(255)?",
        "raw_pointer": f"{TEXT}?",
        "content_hash": "VARCHAR(64)",
        "metadata_json": JSON,
        "author_id": "VARCHAR(255)",
        "author_display_name": "VARCHAR(255)",
        "author_handle": "VARCHAR(255)?",
        "author_avatar_url": f"{TEXT}?",
        "occurred_at": TIME,
        "updated_at": TIME,
        "version": NUMBER,
        "source_event_id": "VARCHAR(255)",
        "ingested_at": TIME,
        "previous_version_id": f"{ID}?",
    },
    needed=("source", "source_id", "type", "title"),
    natural=("source", "type", "source_id"),
    groups={
        "author": ("author_id", "author_display_name", "author_handle", "author_avatar_url"),
        "lineage": ("source_event_id", "ingested_at", "previous_version_id"),
    },
)
CHUNKS = Table(
    "knowledge_chunks",
    {
        "document_id": ID,
        "chunk_index": NUMBER,
        "text": TEXT,
        "token_count": NUMBER,
        "section_label": f"{TEXT}?",
        "embedding_model": "VARCHAR(255)",
        "embedding_version": "VARCHAR(255)",
        "chunk_hash": "VARCHAR(64)",
        "keywords": JSON,
        "superseded_at": f"{TIME}?",
    },
    needed=("document_id", "chunk_index", "text"),
    parent="document_id",
)
RECORDS = Table(
    "throughline_records", {"kind": "VARCHAR(16)", "digest": "VARCHAR(32)", "body": TEXT}, needed=("kind", "body")
)

# Each table comes after those that it refers to.
NINE = (ENTITIES, DOCUMENTS, CHUNKS, BELIEFS, ALIASES, RELATIONSHIPS, EVIDENCE, ROLES, BELIEF_LINKS)
