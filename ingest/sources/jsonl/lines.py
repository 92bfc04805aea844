"""The kinds of line, and what each may hold."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from graph.beliefs.wording import BeliefType
from graph.model.drafts import DetectedBy
from graph.model.errors import InvalidInput
from graph.model.ontology import load_ontology, relationship_type_name
from graph.model.statements import STANCES
from ingest.sources.jsonl.fields import (
    Aliases,
    AuthorField,
    EndField,
    EntityType,
    EvidenceField,
    Fields,
    Fraction,
    Instant,
    Lower,
    Many,
    Metadata,
    Name,
    RoleField,
    Text,
    Word,
    Words,
    field_key,
    one_of,
    sized,
    with_cause,
)


class _Line(Fields):
    model_config = ConfigDict(extra="allow")

    source_id: Name | None = None
    metadata: Metadata | None = None

    @model_validator(mode="after")
    def _keep_the_rest(self) -> Self:
        if any(field_key(name) in ("audience", "audiences") and one for name, one in (self.model_extra or {}).items()):
            raise ValueError("a line has one audience at most, and a belief takes that of its documents")
        if self.model_extra:
            self.metadata = sized(self.model_extra | (self.metadata or {}))
        return self


class ClaimField(Fields):
    """A relationship that a document states. An end that is left out is the document itself."""

    from_: EndField | None = None
    to: EndField | None = None
    type: Annotated[Word, AfterValidator(with_cause(relationship_type_name))]
    relation: Word | None = None
    evidence_type: Annotated[Literal["text_span", "link", "api_field"], Lower] = "api_field"
    offsets: tuple[int, int] | None = None
    confidence: Fraction = 1.0
    detected_by: Annotated[DetectedBy, Lower] = "rule"
    detector: Word | None = None
    since: Instant | None = None
    until: Instant | None = None
    standing: bool = False


class DocumentLine(_Line):
    other_names: ClassVar = {
        "id": "source_id",
        "name": "title",
        "subject": "title",
        "body": "text",
        "content": "text",
        "description": "text",
        "tags": "labels",
        "status": "state",
        "audiences": "audience",
        "date": "occurred_at",
        "createdat": "occurred_at",
        "timestamp": "occurred_at",
    }

    type: EntityType = "doc"
    source: Word | None = None
    title: Name | None = None
    text: Text = ""
    url: Name | None = None
    summary: Text | None = None
    state: Word | None = None
    labels: Words = Field(default_factory=list)
    organization_id: Word | None = None
    author: AuthorField | None = None
    occurred_at: Instant | None = None
    updated_at: Instant | None = None
    raw_pointer: Name | None = None
    source_event_id: Name | None = None
    audience: Words = Field(default_factory=list)
    audience_unknown: bool = False  # It came from an export that does not say what was private.
    aliases: Aliases = Field(default_factory=list)
    entities: Annotated[list[RoleField], *Many] = Field(default_factory=list)
    stated_relationships: list[ClaimField] = Field(default_factory=list)

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.title or self.text.strip()):
            raise ValueError("a document needs a title or a text")
        return self


class EntityLine(_Line):
    other_names: ClassVar = {"id": "source_id", "title": "name"}

    type: EntityType
    name: Name
    source: Word | None = None
    aliases: Aliases = Field(default_factory=list)
    audience: Words = Field(default_factory=list)
    email: Name | None = None
    url: Name | None = None


class StatementLine(_Line):
    other_names: ClassVar = {"id": "source_id", "text": "content", "date": "occurred_at", "timestamp": "occurred_at"}

    content: Annotated[str, StringConstraints(min_length=1, max_length=100_000)]
    source: Word | None = None
    stance: Annotated[Word, one_of(*STANCES)] = "fact"
    certainty: Fraction = 1.0
    perspective: Word | None = None
    domain: Word | None = None
    occurred_at: Instant | None = None
    archived_at: Instant | None = None
    audience: Words = Field(default_factory=list)
    aliases: Aliases = Field(default_factory=list)


class BeliefLine(_Line):
    other_names: ClassVar = {"id": "source_id", "content": "text", "belieftype": "type", "date": "since"}

    type: Annotated[BeliefType, Lower]
    text: Name
    topic: Name | None = None
    confidence: Fraction = 0.8
    since: Instant | None = None
    status: Annotated[Word, one_of("candidate", "active", "superseded")] | None = None


class RelationshipLine(_Line):
    other_names: ClassVar = {"id": "source_id", "relationship": "type"}

    from_: EndField
    to: EndField
    type: Annotated[Word, AfterValidator(with_cause(relationship_type_name))]
    relation: Word | None = None
    confidence: Fraction = 1.0
    detected_by: Annotated[DetectedBy, Lower] = "rule"
    detector: Word = "json-lines"
    since: Instant | None = None
    until: Instant | None = None
    evidence: Annotated[list[EvidenceField], *Many] = Field(default_factory=list)
    weight: float | None = None
    audience: Words = Field(default_factory=list)
    in_documents: bool = False  # It only repeats what documents' `statedRelationships` say.

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.since is not None and self.until is not None and self.until <= self.since:
            raise ValueError("until must be later than since")
        return self


class RulingLine(RelationshipLine):
    """A person ended, accepted or rejected the relationship."""

    effect: Annotated[Literal["ends", "accepts", "rejects"], Lower]
    actor: Name | None = None
    recorded_at: Instant | None = None

    @model_validator(mode="after")
    def _ends_some_time(self) -> Self:
        if self.effect == "ends" and self.until is None:
            raise ValueError("a ruling that ends a relationship needs until")
        return self


Line = DocumentLine | EntityLine | StatementLine | BeliefLine | RelationshipLine

KINDS: dict[str, type[Line]] = {
    "document": DocumentLine,
    "entity": EntityLine,
    "statement": StatementLine,
    "belief": BeliefLine,
    "relationship": RelationshipLine,
    "ruling": RulingLine,
    "edge": RelationshipLine,
    "link": RelationshipLine,
}


def read_line(value: Any) -> Line:
    """Raises InvalidInput, naming each field at fault."""
    if not isinstance(value, dict):
        raise InvalidInput("it is not a JSON object")
    model, fields = _kind(value)
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InvalidInput("; ".join(map(_fault, error.errors()[:5]))) from error


def _kind(value: dict[str, Any]) -> tuple[type[Line], dict[str, Any]]:
    """Finds the kind of line from `kind` or `type`, which may be swapped, or else from its other fields."""
    spelled = {field_key(name): name for name, one in value.items() if one is not None}
    for name in ("kind", "type"):
        if model := KINDS.get(str(value.get(spelled.get(name, ""))).strip().lower()):
            return model, {other: one for other, one in value.items() if other != spelled[name]}
    if "kind" in spelled and "type" not in spelled:
        written = str(value[spelled["kind"]])
        types = (*load_ontology().entity_types, *load_ontology().relationship_types)
        if field_key(written) not in map(field_key, types):
            kinds = "document, entity, statement, belief, relationship and ruling"
            raise InvalidInput(f"kind: {written[:64]!r} is none of {kinds}")
        value = {"type" if name == spelled["kind"] else name: one for name, one in value.items()}
    if spelled.keys() & {"text", "body", "content"}:
        return StatementLine if "stance" in spelled else DocumentLine, value
    if spelled.keys() & {"from", "to"}:
        return RelationshipLine, value
    if spelled.keys() & {"title", "name"}:
        return DocumentLine if "title" in spelled and "name" not in spelled else EntityLine, value
    raise InvalidInput("it has no kind, and no text, name, or from and to, that would tell it")


def _fault(error: Any) -> str:
    path = "".join(f"[{one}]" if isinstance(one, int) else f".{to_camel(one.rstrip('_'))}" for one in error["loc"])
    cause = {"missing": "it is missing", "extra_forbidden": "there is no such field"}.get(error["type"], error["msg"])
    return f"{path[1:]}{': ' if path else ''}{cause.removeprefix('Value error, ')}"
