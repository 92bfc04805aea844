"""What a line may hold. Fields are named as the GraphQL inputs name them, in any case and with or without `_`."""

import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from graph import aliases
from graph.drafts import DetectedBy
from graph.errors import InvalidInput
from graph.ids import to_json
from graph.ontology import entity_type_name, load_ontology, relationship_type_name
from graph.roles import ROLES
from graph.statements import STANCES
from ingest.dates import parse_date
from ingest.people import Signature

MOST_ITEMS = 1000
MOST_TEXT = 5_000_000
MOST_METADATA = 262_144

_NOT_A_LETTER = re.compile(r"[-_\s]")
_SECONDS, _MILLISECONDS = range(10**8, 10**10), range(10**11, 10**13)  # Both from 1973 to 2286.


def field_key(name: str) -> str:
    return _NOT_A_LETTER.sub("", name).lower()


def _named(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Lets pydantic add the field's name to the cause."""

    def checked(value: Any) -> Any:
        try:
            return read(value)
        except InvalidInput as error:
            raise ValueError(str(error)) from error

    return checked


def _instant(value: Any) -> int:
    if isinstance(value, int | float) and (int(value) in _SECONDS or int(value) in _MILLISECONDS):
        return round(value * (10**6 if int(value) in _SECONDS else 10**3))
    return parse_date(str(value))


def _several(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _words(value: Any) -> Any:
    return [word for word in re.split("[,;]", value) if word.strip()] if isinstance(value, str) else value


def _aliases(value: Any) -> Any:
    """`{"email": "…"}` stands for `[{"type": "email", "value": "…"}]`."""
    if isinstance(value, dict) and "value" not in value:
        return [{"type": type_, "value": one} for type_, values in value.items() for one in _several(values)]
    return _several(value)


def _sized(metadata: dict[str, Any]) -> dict[str, Any]:
    if len(to_json(metadata)) > MOST_METADATA:
        raise ValueError(f"it may have {MOST_METADATA:,} characters")
    return metadata


def _one_of(*choices: str) -> AfterValidator:
    def chosen(value: str) -> str:
        if value.lower() not in choices:
            raise ValueError(f"{value!r} is none of {', '.join(choices)}")
        return value.lower()

    return AfterValidator(chosen)


Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
Text = Annotated[str, StringConstraints(max_length=MOST_TEXT)]
Words = Annotated[list[Word], Field(max_length=MOST_ITEMS), BeforeValidator(_words)]
Instant = Annotated[int, BeforeValidator(_named(_instant))]
Fraction = Annotated[float, Field(ge=0, le=1)]
EntityType = Annotated[Word, AfterValidator(_named(entity_type_name))]
Metadata = Annotated[dict[str, Any], AfterValidator(_sized)]
Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Many = (Field(max_length=MOST_ITEMS), BeforeValidator(_several))


class _Object(BaseModel):
    """A null or an empty string is a field left out."""

    model_config = ConfigDict(coerce_numbers_to_str=True, extra="forbid", allow_inf_nan=False)
    other_names: ClassVar[dict[str, str]] = {}  # What a field may be called where its own name is not used.

    @classmethod
    def from_string(cls, written: str) -> Any:
        return written

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, value: Any) -> Any:
        if isinstance(value, str | int) and not isinstance(value, bool):
            value = cls.from_string(str(value))
        if not isinstance(value, dict):
            return value
        given = {name: one for name, one in value.items() if one is not None and one != ""}
        fields = {_fields(cls).get(field_key(name), name): one for name, one in given.items()}
        if len(fields) < len(given):
            raise ValueError("a field is given twice, in two spellings")
        spelled = {field_key(name): name for name in fields}
        for other, own in cls.other_names.items():
            if other in spelled and own not in fields:
                fields[own] = fields.pop(spelled[other])
        return fields


@cache
def _fields(model: type[BaseModel]) -> dict[str, str]:
    return {field_key(name): name for name in model.model_fields}


class AliasField(_Object):
    type: Annotated[Word, Lower]
    value: Name

    @classmethod
    def from_string(cls, written: str) -> Any:
        return {"type": aliases.NAME, "value": written}


Aliases = Annotated[list[AliasField], Field(max_length=MOST_ITEMS), BeforeValidator(_aliases)]


class AuthorField(_Object):
    other_names: ClassVar = {"name": "display_name", "login": "handle", "username": "handle"}
    model_config = ConfigDict(extra="ignore")

    id: Name | None = None
    display_name: Name | None = None
    handle: Name | None = None
    avatar_url: Name | None = None
    email: Name | None = None

    @classmethod
    def from_string(cls, written: str) -> Any:
        return Signature.parse(written)._asdict()


class EndField(_Object):
    """A key, or as much of one as is needed, or an identifying alias."""

    other_names: ClassVar = {"id": "source_id"}

    type: EntityType | None = None
    source: Word | None = None
    source_id: Name | None = None
    name: Name | None = None
    alias: AliasField | None = None

    @classmethod
    def from_string(cls, written: str) -> Any:
        return {"source_id": written}

    @model_validator(mode="before")
    @classmethod
    def _short_alias(cls, value: Any) -> Any:
        """`{"email": "…"}` and `{"type": "email", "value": "…"}` stand for an alias."""
        if not isinstance(value, dict):
            return value
        if value.keys() == {"type", "value"}:
            return {"alias": value}
        types = {field_key(type_): type_ for type_ in aliases.IDENTIFYING_TYPES}
        name = next((name for name in value if field_key(name) in types), None)
        rest = {other: one for other, one in value.items() if other != name}
        return {"alias": {"type": types[field_key(name)], "value": value[name]}} | rest if name else value

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if self.alias and self.alias.type not in aliases.IDENTIFYING_TYPES:
            raise ValueError(f"only these aliases identify: {', '.join(sorted(aliases.IDENTIFYING_TYPES))}")
        if not (self.alias or self.source_id or self.name):
            raise ValueError("give a sourceId, a name or an alias")
        if self.source and not self.type:
            raise ValueError("with a source, give the type too")
        return self


class RoleField(_Object):
    other_names: ClassVar = {"entityid": "entity"}

    entity: EndField
    role: Annotated[Word, _one_of(*ROLES)] = "mentioned"

    @classmethod
    def from_string(cls, written: str) -> Any:
        return {"entity": written}


class EvidenceField(_Object):
    other_names: ClassVar = {"documentid": "document", "text": "quote"}

    document: EndField
    type: Annotated[Literal["text_span", "link", "api_field"], Lower] = "text_span"
    quote: Text | None = None
    offset_start: int | None = None
    offset_end: int | None = None
    confidence: Fraction | None = None

    @classmethod
    def from_string(cls, written: str) -> Any:
        return {"document": written}

    @model_validator(mode="after")
    def _whole_span(self) -> Self:
        if (self.offset_start is None) != (self.offset_end is None):
            raise ValueError("give both offsetStart and offsetEnd, or neither")
        return self


class _Line(_Object):
    model_config = ConfigDict(extra="allow")

    source_id: Name | None = None
    metadata: Metadata | None = None

    @model_validator(mode="after")
    def _keep_the_rest(self) -> Self:
        if any(field_key(name) in ("audience", "audiences") and one for name, one in (self.model_extra or {}).items()):
            raise ValueError("only a document has an audience, and one at most; a relationship takes its evidence's")
        if self.model_extra:
            self.metadata = _sized(self.model_extra | (self.metadata or {}))
        return self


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
    labels: Words = []
    organization_id: Word | None = None
    author: AuthorField | None = None
    occurred_at: Instant | None = None
    updated_at: Instant | None = None
    raw_pointer: Name | None = None
    source_event_id: Name | None = None
    audience: Words = []
    aliases: Aliases = []
    entities: Annotated[list[RoleField], *Many] = []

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
    aliases: Aliases = []
    email: Name | None = None
    url: Name | None = None


class StatementLine(_Line):
    other_names: ClassVar = {"id": "source_id", "text": "content", "date": "occurred_at", "timestamp": "occurred_at"}

    content: Annotated[str, StringConstraints(min_length=1, max_length=100_000)]
    source: Word | None = None
    stance: Annotated[Word, _one_of(*STANCES)] = "fact"
    certainty: Fraction = 1.0
    perspective: Word | None = None
    domain: Word | None = None
    occurred_at: Instant | None = None
    archived_at: Instant | None = None
    aliases: Aliases = []


class RelationshipLine(_Line):
    other_names: ClassVar = {"id": "source_id", "relationship": "type"}

    from_: EndField
    to: EndField
    type: Annotated[Word, AfterValidator(_named(relationship_type_name))]
    relation: Word | None = None
    confidence: Fraction = 1.0
    detected_by: Annotated[DetectedBy, Lower] = "rule"
    detector: Word = "json-lines"
    since: Instant | None = None
    until: Instant | None = None
    evidence: Annotated[list[EvidenceField], *Many] = []
    weight: float | None = None

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.since is not None and self.until is not None and self.until <= self.since:
            raise ValueError("until must be later than since")
        return self


Line = DocumentLine | EntityLine | StatementLine | RelationshipLine

KINDS: dict[str, type[Line]] = {
    "document": DocumentLine,
    "entity": EntityLine,
    "statement": StatementLine,
    "relationship": RelationshipLine,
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
    """`kind` and `type` may each hold the other, and with neither the fields tell."""
    spelled = {field_key(name): name for name, one in value.items() if one is not None}
    for name in ("kind", "type"):
        if model := KINDS.get(str(value.get(spelled.get(name, ""))).strip().lower()):
            return model, {other: one for other, one in value.items() if other != spelled[name]}
    if "kind" in spelled and "type" not in spelled:
        written = str(value[spelled["kind"]])
        if field_key(written) not in map(
            field_key, (*load_ontology().entity_types, *load_ontology().relationship_types)
        ):
            raise InvalidInput(f"kind: {written[:64]!r} is none of document, entity, statement and relationship")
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
