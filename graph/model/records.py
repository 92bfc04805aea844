"""What the stores return. Field names are the stored property names; times are instants."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from string import punctuation, whitespace
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar

from graph.model.audiences import AND, admits
from graph.model.dated_metadata import metadata_at
from graph.model.ids import derived_id

T = TypeVar("T")

Credits = Mapping[str, float]  # What each piece of work counts for, from 0 to 1, by its id.
Role = Literal["reader", "writer", "admin"]
ROLES: tuple[Role, ...] = ("reader", "writer", "admin")  # Each may do all that those before it may.
MOST_LOGGED_GROUPS = 200  # More would be most of each logged search's size.


@dataclass(frozen=True, slots=True)
class Scope:
    """Who is asking. `role` says what they may do, and `groups` what they may read: with None, the whole workspace."""

    workspace: str
    groups: tuple[str, ...] | None = None
    actor: str = "local"
    role: Role = "admin"
    email: str | None = None  # In lower case, and only if the caller's issuer vouches for it.
    mirrored: tuple[str, ...] = ()  # Those of `groups` that only a followed source gives, and may take away.

    @property
    def own_groups(self) -> tuple[str, ...] | None:
        """The groups that the credential itself carries: no mirrored or joint ones."""
        if self.groups is None:
            return None
        mirrored = set(self.mirrored)
        return tuple(group for group in self.groups if group not in mirrored and AND not in group)

    @property
    def logged_groups(self) -> tuple[str, ...] | None:
        """What a logged search or feedback keeps. With None, only an admin who reads everything oversees it."""
        return None if self.groups is None or len(self.groups) > MOST_LOGGED_GROUPS else self.groups

    def has(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def oversees(self, actor: str, groups: Sequence[str] | None) -> bool:
        """Whether it may see that caller's searches, which may quote anything that those groups can read."""
        covered = self.groups is None or (groups is not None and set(groups) <= set(self.groups))
        return actor == self.actor or (self.has("admin") and covered)

    def reads(self, audience: list[str] | tuple[str, ...] | None) -> bool:
        return audience is None or self.groups is None or admits(audience, self.groups)


@dataclass(frozen=True, slots=True)
class When:
    """`as_of` is when a fact was true, `known_at` when it was on record. None is now."""

    as_of: int | None = None
    known_at: int | None = None


NOW = When()


class Stored:
    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def of(cls, properties: Mapping[str, Any]) -> Self:
        """The record with these properties. Neo4j leaves out nulls, and may hold more than a record shows."""
        names = cls.__dataclass_fields__
        return cls(**{name: value for name, value in properties.items() if name in names and value is not None})


@dataclass(frozen=True, slots=True)
class EntityRecord(Stored):
    id: str
    type: str
    name: str
    source: str
    source_id: str
    created_at: int
    updated_at: int
    metadata_json: str = "{}"
    placeholder: bool = False
    origin: str | None = None
    audience: list[str] | None = None
    removed_at: int | None = None
    archived_at: int | None = None  # When a statement or a belief stopped holding. Search then leaves it out.
    version_id: str | None = None  # Set on documents alone: their current version.


@dataclass(frozen=True, slots=True)
class DocumentRecord(EntityRecord):
    """An entity that is a document. It repeats all of its current version but the text."""

    title: str = ""
    document_type: str = ""
    content_hash: str = ""
    version: int = 1
    ingested_at: int = 0
    labels: list[str] = field(default_factory=list)
    url: str | None = None
    summary: str | None = None
    state: str | None = None
    organization_id: str | None = None
    author_id: str | None = None
    author_display_name: str | None = None
    author_handle: str | None = None
    author_avatar_url: str | None = None
    occurred_at: int | None = None
    raw_pointer: str | None = None
    source_event_id: str | None = None
    previous_version_id: str | None = None


@dataclass(frozen=True, slots=True)
class StatementRecord(EntityRecord):
    text: str = ""
    stance: str = "fact"
    certainty: float = 1.0
    perspective: str | None = None
    domain: str | None = None
    occurred_at: int | None = None
    archived_on: int | None = None  # By its source or by hand. `archived_at` also counts being superseded.


@dataclass(frozen=True, slots=True)
class BeliefRecord(EntityRecord):
    text: str = ""
    belief_type: str = "theme"
    status: str = "candidate"
    confidence: float = 0.0
    corroboration: int = 0
    topic: str | None = None
    since: int | None = None
    due_at: int | None = None
    source_document_id: str | None = None
    stated_by: str | None = None
    stated_confidence: float | None = None
    confirmed_at: int | None = None
    confirmed_by: str | None = None
    superseded_by: str | None = None
    retired_at: int | None = None  # When it stopped being active.
    unattended: bool = False  # It was superseded while active, without a person's decision.


def entity_record(properties: Mapping[str, Any]) -> EntityRecord:
    """The most exact record for an entity's properties."""
    if "version_id" in properties:
        return DocumentRecord.of(properties)
    if "stance" in properties:
        return StatementRecord.of(properties)
    return (BeliefRecord if "belief_type" in properties else EntityRecord).of(properties)


@dataclass(frozen=True, slots=True)
class LinkRecord(Stored):
    """An assertion between two statements, as it was made. An end that has not arrived is a placeholder."""

    id: str
    from_id: str
    to_id: str
    relationship_type: str
    confidence: float
    created_at: int
    relation: str | None = None
    weight: float | None = None
    since: int | None = None
    until: int | None = None
    metadata_json: str | None = None
    origin: str | None = None
    source_id: str | None = None


@dataclass(frozen=True, slots=True)
class VersionRecord(Stored):
    id: str
    document_id: str
    version: int
    type: str
    title: str
    text: str
    content_hash: str
    updated_at: int
    ingested_at: int
    metadata_json: str = "{}"
    labels: list[str] = field(default_factory=list)
    url: str | None = None
    summary: str | None = None
    state: str | None = None
    organization_id: str | None = None
    author_id: str | None = None
    author_display_name: str | None = None
    author_handle: str | None = None
    author_avatar_url: str | None = None
    occurred_at: int | None = None
    superseded_at: int | None = None
    raw_pointer: str | None = None
    source_event_id: str | None = None
    previous_version_id: str | None = None


@dataclass(frozen=True, slots=True)
class ChunkRecord(Stored):
    id: str
    document_id: str
    version_id: str
    chunk_index: int
    text: str
    token_count: int
    chunk_hash: str
    offset_start: int
    offset_end: int
    valid_from: int
    keywords: list[str] = field(default_factory=list)
    section_label: str | None = None
    superseded_at: int | None = None
    embedding_model: str | None = None
    embedding_version: str | None = None
    readable: str | None = None  # Stored only where it differs from `text`.
    parent_labels: list[str] = field(default_factory=list)  # The headings above its section's own.
    occurred_at: int | None = None  # The date of its release, in a changelog.
    location: str | None = None

    @property
    def readable_text(self) -> str:
        return self.text if self.readable is None else self.readable

    @property
    def is_blank(self) -> bool:
        """It has nothing to read: only markup, a comment or the end of a URL."""
        return not self.readable_text.strip(punctuation + whitespace)

    def id_beside(self, step: int) -> str:
        """The id of the chunk that many places on in the same version. There may be no such chunk."""
        return derived_id(self.version_id, self.chunk_index + step)

    @property
    def headings(self) -> list[str]:
        """From the top down to its section's own."""
        return [*self.parent_labels, self.section_label] if self.section_label else self.parent_labels


@dataclass(frozen=True, slots=True)
class Standing:
    """What Neo4j says of an entity that an index offered."""

    name: str
    texts: dict[str, str]  # By the id of each chunk that is current. They are empty unless they were asked for.
    chunks: int  # How many its version has in all.
    type: str
    state: str | None
    is_replaced: bool  # Another document supersedes it.
    occurred_at: int | None = None


@dataclass(frozen=True, slots=True)
class AliasRecord(Stored):
    alias_type: str
    value: str


@dataclass(frozen=True, slots=True)
class EdgeRecord(Stored):
    """One interval in which a fact held."""

    id: str
    fact_id: str
    relationship_type: str
    from_id: str
    to_id: str
    confidence: float
    detected_by: str
    created_at: int
    since: int | None = None
    until: int | None = None
    retracted_at: int | None = None
    relation: str | None = None
    weight: float | None = None
    metadata_json: str | None = None
    as_of: int | None = field(default=None, compare=False)  # The instant for which it was read. It is not stored.

    @classmethod
    def at(cls, as_of: int, properties: Mapping[str, Any]) -> Self:
        return cls.of({**properties, "as_of": as_of} if properties.get("metadata_json") else properties)

    @property
    def metadata(self) -> dict[str, Any]:
        return metadata_at(self.metadata_json, self.as_of)

    def other(self, entity_id: str) -> str:
        return self.to_id if self.from_id == entity_id else self.from_id


@dataclass(frozen=True, slots=True)
class EvidenceRecord(Stored):
    id: str
    evidence_type: str
    confidence: float
    detected_by: str
    created_at: int
    detector: str | None = None
    actor: str | None = None
    document_id: str | None = None
    version_id: str | None = None
    chunk_id: str | None = None
    offset_start: int | None = None
    offset_end: int | None = None
    since: int | None = None
    until: int | None = None
    effect: str | None = None  # It is a person's ruling on the fact.
    held: list[int] | None = None  # Of a version's claim: the starts and ends of the times when it was current.

    def current_at(self, instant: int) -> bool:
        return self.held is None or bisect_right(self.held, instant) % 2 == 1


@dataclass(frozen=True, slots=True)
class PathRecord:
    """Edges in walking order, whichever way each points."""

    end_id: str
    edges: tuple[EdgeRecord, ...]

    @property
    def confidence(self) -> float:
        return prod((edge.confidence for edge in self.edges), start=1.0)


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    """`positions[i]` is where to resume after `items[i]`."""

    items: list[T]
    positions: list[list[Any]]
    has_more: bool

    @classmethod
    def of(cls, rows: Sequence[Sequence[Any]], first: int, record: Callable[[Any], T]) -> Self:
        """From up to `first + 1` rows, each of properties followed by a position."""
        return cls([record(row[0]) for row in rows[:first]], [list(row[1:]) for row in rows[:first]], len(rows) > first)


@dataclass(frozen=True, slots=True)
class Count:
    value: int
    exact: bool = True

    @classmethod
    def up_to(cls, cap: int, counted: int) -> Self:
        return cls(min(counted, cap), counted <= cap)


@dataclass(frozen=True, slots=True)
class AliasMatch:
    """`key` is the alias key that was asked for."""

    key: str
    alias_type: str
    entity: EntityRecord


@dataclass(frozen=True, slots=True)
class Step:
    """An edge read from a node, with what a walk needs to know of its far end."""

    edge: EdgeRecord
    end_id: str
    end_type: str
    end_degree: int  # All its edges, hidden and ended ones too: for damping hubs, never for showing.
    end_archived_at: int | None = None


@dataclass(frozen=True, slots=True)
class Hop:
    steps: list[Step]
    truncated: bool


@dataclass(frozen=True, slots=True)
class OriginRecord(Stored):
    source: str
    entities: int
    origin: str | None = None


@dataclass(frozen=True, slots=True)
class ReviewRecord(Stored):
    """Of kind relationship, merge, contradiction or belief; open, accepted or rejected."""

    id: str
    kind: str
    status: str
    from_id: str
    to_id: str
    reason: str
    created_at: int
    fact_id: str | None = None
    relationship_type: str | None = None
    confidence: float | None = None
    decided_at: int | None = None
    decided_by: str | None = None


@dataclass(frozen=True, slots=True)
class ChangeRecord(Stored):
    """One entry of a Change. With a `reason` it is a decision: of the rule named in `by`, or else of the actor."""

    seq: int
    index: int
    created_at: int
    actor: str
    kind: str
    id: str
    action: str
    reason: str | None = None
    by: str | None = None
    about: Sequence[str] = ()
    audience: list[str] | None = None


@dataclass(frozen=True, slots=True)
class TimelineRecord:
    """An edge that began or ended, a version, or the entity's own creation, removal or archiving."""

    at: int
    kind: str
    edge: EdgeRecord | None
    version_id: str | None
