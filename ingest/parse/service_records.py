"""The base of the pydantic models that read a service's JSON records."""

from collections.abc import Mapping
from functools import cache
from types import NoneType
from typing import Annotated, Any, Self, TypeVar, get_args

import orjson
from pydantic import (
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SkipValidation,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticUseDefault

from graph.model.errors import InvalidInput, Unavailable
from ingest.parse.dates import parse_date
from ingest.payloads import Json

T = TypeVar("T")

_EXPECTED = {  # By the type of pydantic's error.
    "string_type": "a string",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "a JSON object",
    "model_type": "a JSON object",
}


class BadRecord(InvalidInput):
    """A record that does not fit its model. The message names the field."""


class Record(BaseModel):
    """Ignores unknown fields, and reads null as absent. A record with no fields is false, like an empty dict.

    A field declared `X | None` with no default must be present, and may be null.
    """

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    raw: SkipValidation[Json] = Field(repr=False)  # The record as the service sent it, which is what gets stored.

    @classmethod
    def parse(cls, record: object, field: str = "") -> Self:
        """`field` says where the record lies in a larger one, for the error message."""
        try:
            return cls.model_validate(record)
        except ValidationError as error:
            raise BadRecord(_describe(error, field)) from error

    @classmethod
    def parse_response(cls, record: object, service: str) -> Self:
        """Parses the outer layer of an API's response. A fault there is the service's, and may pass."""
        try:
            if not isinstance(record, Mapping):  # `parse` would read null or [] as an empty record.
                raise BadRecord("it is not a JSON object")
            return cls.parse(record)
        except BadRecord as error:
            raise Unavailable(f"{service} sent a response that cannot be read: {error}") from error

    @model_validator(mode="before")
    @classmethod
    def _drop_nulls(cls, record: object) -> object:
        if not isinstance(record := record or {}, Mapping):
            return record
        nullable = _required_nullable(cls)
        fields = {name: value for name, value in record.items() if value is not None or name in nullable}
        return fields | {"raw": record}

    def __bool__(self) -> bool:
        return bool(self.raw)


@cache
def _required_nullable(model: type[Record]) -> set[str]:
    fields = model.model_fields.items()
    return {one.alias or name for name, one in fields if one.is_required() and NoneType in get_args(one.annotation)}


def json_body(body: bytes) -> Any:
    """Decodes the body of a webhook's request."""
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise InvalidInput(f"the body is not JSON ({error})") from error


def required(value: T | None, field: str) -> T:
    """For a field that only some uses of a record need."""
    if value is None:
        raise BadRecord(f"the field {field!r} is missing")
    return value


def at(key: str, *path: str | int, default: object = None) -> Any:
    """Declares a field that is read from another key, or from a path through nested objects."""
    return Field(default, validation_alias=AliasPath(key, *path))


def as_object(value: object) -> Json:
    return value if isinstance(value, Mapping) else {}


def _describe(error: ValidationError, outer: str) -> str:
    """Describes the first fault. A validator's ValueError continues the sentence that begins `its <field>`."""
    fault = error.errors()[0]
    field = ".".join(map(str, (outer, *fault["loc"]))).lstrip(".")
    subject = f"its {field}" if field else "it"
    if fault["type"] == "missing":
        return f"the field {field!r} is missing"
    if fault["type"] == "value_error":
        return f"{subject} {fault['ctx']['error']}"
    if expected := _EXPECTED.get(fault["type"]):
        return f"{subject} is not {expected}"
    return f"{subject} is not valid: {fault['msg']}"


def _instant(written: object) -> int | None:
    try:
        return parse_date(str(written)) if written else None
    except InvalidInput as error:
        raise ValueError(str(error)) from error


def _or_default(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


Nested = Annotated[T, Field(default_factory=dict, validate_default=True)]  # An absent record reads as an empty one.
Object = Annotated[Nested[T], BeforeValidator(as_object)]  # So does a value of any other type.
Many = Annotated[tuple[T, ...], BeforeValidator(lambda value: value or ())]  # Any empty value reads as no items.
OrDefault = Annotated[T, WrapValidator(_or_default)]  # A value of the wrong type reads as absent.
# A written date, as microseconds since 1970. An empty string is no date.
Instant = Annotated[int, BeforeValidator(_instant)]
OptionalInstant = Annotated[int | None, BeforeValidator(_instant)]
