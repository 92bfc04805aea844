"""Field types for GitHub's records. Any field may be null or missing, and then has an empty value."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, AliasPath, BeforeValidator, Field, ValidationInfo

from graph.model.errors import InvalidInput
from ingest.parse.dates import parse_date
from ingest.parse.service_records import as_object
from ingest.payloads import Json
from ingest.text import clean, unix_lines

T = TypeVar("T")

MAX_DIGITS = 100  # Python refuses to convert very long numbers.


def as_objects(value: object) -> list[Json]:
    """Anything but a list counts as empty, since GitHub uses some names both for lists and for counts."""
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def at_path(*path: str) -> Any:
    """Declares a field whose value lies inside nested objects."""
    return Field(validation_alias=AliasPath(*path))


def _text(value: object, info: ValidationInfo) -> str:
    if isinstance(value, dict | list):
        raise InvalidInput(f"its {info.field_name} is not text")
    return "" if value is None else clean(unix_lines(str(value))).rstrip().lstrip("\n")


def _digits(value: object) -> str:
    """A tool may have saved a number as text or with a decimal point."""
    digits = str(value).strip().removesuffix(".0")
    return digits if digits.isascii() and digits.isdecimal() and len(digits) <= MAX_DIGITS else ""


def _date(value: object, info: ValidationInfo) -> int | None:
    """`gh` writes the year 1 for no date."""
    if not (written := _text(value, info)) or written.startswith("0001-"):
        return None
    try:
        return parse_date(written)
    except InvalidInput as error:
        raise InvalidInput(f"{info.field_name}: {error}") from error


def _login(login: str) -> str:
    """Empty for a deleted account, which GitHub shows as `ghost`."""
    return "" if login == "ghost" or "/" in login else login.strip()


def _login_of(user: object) -> object:
    return user if isinstance(user, str) else as_object(user).get("login")


Text = Annotated[str, BeforeValidator(_text), Field(default="")]
Digits = Annotated[str, BeforeValidator(_digits), Field(default="")]
Date = Annotated[int | None, BeforeValidator(_date), Field(default=None)]
Login = Annotated[Text, AfterValidator(_login)]
LoginOf = Annotated[Login, BeforeValidator(_login_of)]  # From a user object or a bare login.
Id = Annotated[int | float | str | None, Field(default=None)]
Url = Annotated[str, BeforeValidator(lambda url: url.strip() if isinstance(url, str) else ""), Field(default="")]
IsTrue = Annotated[bool, BeforeValidator(lambda value: value is True), Field(default=False)]
Truthy = Annotated[bool, BeforeValidator(bool), Field(default=False)]
Objects = Annotated[list[T], BeforeValidator(as_objects), Field(default_factory=list)]
