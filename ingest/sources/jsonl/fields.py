"""The values that lines are made of. Fields are named as in the GraphQL inputs, in any case and with or without `_`."""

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
    model_validator,
)

from graph.model import aliases
from graph.model.errors import InvalidInput
from graph.model.ids import to_json
from graph.model.ontology import entity_type_name
from graph.model.roles import ROLES
from ingest.enrich.people import Signature
from ingest.parse.dates import parse_date

MOST_ITEMS = 1000
MOST_TEXT = 5_000_000
MOST_METADATA = 262_144

_NOT_A_LETTER = re.compile(r"[-_\s]")
_SECONDS, _MILLISECONDS = range(10**8, 10**10), range(10**11, 10**13)  # Both from 1973 to 2286.


def field_key(name: str) -> str:
    return _NOT_A_LETTER.sub("", name).lower()


def with_cause(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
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


def sized(metadata: dict[str, Any]) -> dict[str, Any]:
    if len(to_json(metadata)) > MOST_METADATA:
        raise ValueError(f"it may have {MOST_METADATA:,} characters")
    return metadata


def one_of(*choices: str) -> AfterValidator:
    def chosen(value: str) -> str:
        if value.lower() not in choices:
            raise ValueError(f"{value!r} is none of {', '.join(choices)}")
        return value.lower()

    return AfterValidator(chosen)


Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
Text = Annotated[str, StringConstraints(max_length=MOST_TEXT)]
Words = Annotated[list[Word], Field(max_length=MOST_ITEMS), BeforeValidator(_words)]
Instant = Annotated[int, BeforeValidator(with_cause(_instant))]
Fraction = Annotated[float, Field(ge=0, le=1)]
EntityType = Annotated[Word, AfterValidator(with_cause(entity_type_name))]
Metadata = Annotated[dict[str, Any], AfterValidator(sized)]
Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Many = (Field(max_length=MOST_ITEMS), BeforeValidator(_several))


class Fields(BaseModel):
    """A null or an empty string is a field left out."""

    model_config = ConfigDict(coerce_numbers_to_str=True, extra="forbid", allow_inf_nan=False)
    other_names: ClassVar[dict[str, str]] = {}  # What a field may be called where its own name is not used.
    short_form: ClassVar[str | None] = None  # The field that a bare string gives.

    @classmethod
    def from_string(cls, written: str) -> Any:
        return {cls.short_form: written} if cls.short_form else written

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


class AliasField(Fields):
    type: Annotated[Word, Lower]
    value: Name

    @classmethod
    def from_string(cls, written: str) -> Any:
        return {"type": aliases.NAME, "value": written}


Aliases = Annotated[list[AliasField], Field(max_length=MOST_ITEMS), BeforeValidator(_aliases)]


class AuthorField(Fields):
    other_names: ClassVar = {"name": "display_name", "login": "handle", "username": "handle"}
    model_config = ConfigDict(extra="ignore")

    id: Name | None = None
    display_name: Name | None = None
    handle: Name | None = None
    avatar_url: Name | None = None
    email: Name | None = None
    link: bool = True  # Whether to make a person of the author.

    @classmethod
    def from_string(cls, written: str) -> Any:
        return Signature.parse(written)._asdict()


class EndField(Fields):
    """A key, or as much of one as is needed, or an identifying alias."""

    other_names: ClassVar = {"id": "source_id"}
    short_form = "source_id"

    type: EntityType | None = None
    source: Word | None = None
    source_id: Name | None = None
    name: Name | None = None
    alias: AliasField | None = None
    latent: bool = False  # The alias may name nothing, so nothing shows until its holder arrives.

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


class RoleField(Fields):
    other_names: ClassVar = {"entityid": "entity"}
    short_form = "entity"

    entity: EndField
    role: Annotated[Word, one_of(*ROLES)] = "mentioned"


class EvidenceField(Fields):
    other_names: ClassVar = {"documentid": "document", "text": "quote"}
    short_form = "document"

    document: EndField
    type: Annotated[Literal["text_span", "link", "api_field"], Lower] = "text_span"
    quote: Text | None = None
    offset_start: int | None = None
    offset_end: int | None = None
    confidence: Fraction | None = None

    @model_validator(mode="after")
    def _whole_span(self) -> Self:
        if (self.offset_start is None) != (self.offset_end is None):
            raise ValueError("give both offsetStart and offsetEnd, or neither")
        return self
