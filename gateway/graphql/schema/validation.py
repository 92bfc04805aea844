"""The constraints on inputs. Pydantic checks them, straight on Strawberry's input types."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, TypeVar, get_type_hints

import strawberry
from pydantic import AfterValidator, Field, GetCoreSchemaHandler, StringConstraints, TypeAdapter, ValidationError
from pydantic_core import core_schema
from strawberry.scalars import JSON
from strawberry.utils.str_converters import to_camel_case

from graph.model.errors import InvalidInput, LimitExceeded
from graph.model.ids import to_json

T = TypeVar("T", bound="Checked")

MOST_ITEMS = 1000
MOST_TEXT = 5_000_000
MOST_METADATA = 262_144
DEEPEST_METADATA = 32


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it must not be blank")
    return text


def _metadata(value: Any) -> Any:
    if not isinstance(value, dict):
        raise ValueError("it must be a JSON object")
    level: list[Any] = [value]
    for _ in range(DEEPEST_METADATA):
        inner = (child for one in level for child in (one.values() if isinstance(one, dict) else one))
        level = [child for child in inner if isinstance(child, dict | list)]
    if level or len(to_json(value)) > MOST_METADATA:
        raise LimitExceeded(f"metadata may have {MOST_METADATA:,} characters, nested up to {DEEPEST_METADATA} deep")
    return value


Word = Annotated[str, StringConstraints(max_length=200), AfterValidator(_not_blank)]
Name = Annotated[str, StringConstraints(max_length=4000), AfterValidator(_not_blank)]
Line = Annotated[str, StringConstraints(max_length=4000)]
Text = Annotated[str, StringConstraints(max_length=MOST_TEXT)]
Prose = Annotated[str, StringConstraints(max_length=100_000), AfterValidator(_not_blank)]
Reason = Annotated[str, StringConstraints(max_length=2000)]
Ids = Annotated[list[strawberry.ID], Field(max_length=MOST_ITEMS)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Metadata = Annotated[JSON, AfterValidator(_metadata)]
Several = Field(max_length=MOST_ITEMS)


class Checked:
    """The base of an input type whose annotations pydantic checks."""

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        annotations = get_type_hints(cls, include_extras=True)
        fields = {name: core_schema.typed_dict_field(handler.generate_schema(one)) for name, one in annotations.items()}
        return core_schema.no_info_before_validator_function(vars, core_schema.typed_dict_schema(fields))


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def check(items: Sequence[T]) -> Sequence[T]:
    """The items, if there are not too many and each keeps its constraints."""
    if len(items) > MOST_ITEMS:
        raise LimitExceeded(f"input has {len(items):,} items; send up to {MOST_ITEMS:,} at a time")
    return [check_one(item, f"input[{index}]") for index, item in enumerate(items)]


def check_one(item: T, name: str = "input") -> T:
    try:
        _adapter(type(item)).validate_python(item)  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{to_camel_case(part)}" for part in fault["loc"])
        kind = LimitExceeded if fault["type"].endswith("too_long") else InvalidInput
        raise kind(f"{name}{place}: {fault['msg'].removeprefix('Value error, ')}") from error
    return item
