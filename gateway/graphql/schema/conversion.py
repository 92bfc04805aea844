"""Builds the schema's objects from the stores' records."""

from collections.abc import Callable
from dataclasses import fields
from datetime import datetime
from enum import Enum
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints

from graph.model import times

T = TypeVar("T")


def from_record(cls: type[T], record: object, /, **values: Any) -> T:
    """Fills each field that `values` leaves out from the record's attribute of the same name.

    A `datetime` is converted from its instant, and an enum from its stored value. Fields with resolvers are skipped.
    """
    for name, convert in _converters(cls):  # type: ignore[arg-type]
        if name not in values:
            value = getattr(record, name)
            values[name] = convert(value) if convert and value is not None else value
    return cls(**values)


@cache
def _converters(cls: Any) -> list[tuple[str, Callable[[Any], Any] | None]]:
    hints = get_type_hints(cls)
    return [(field.name, _converter(hints[field.name])) for field in fields(cls) if field.init]


def _converter(hint: Any) -> Callable[[Any], Any] | None:
    if type(None) in get_args(hint):
        hint = get_args(hint)[0]
    if hint is datetime:
        return times.moment
    return hint if isinstance(hint, type) and issubclass(hint, Enum) else None
