"""How one existing table differs from ours: its columns' names, widths and types. Pure.

On our side a row has our names, with times as instants, confidences as floats, and JSON parsed.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Self

import orjson

from graph.model import times
from graph.model.errors import InvalidInput
from ingest.parse.dates import parse_date
from ingest.parse.tables import column_key
from ingest.raw.spool import Json
from ingest.sources.sql.tables import FRACTION, JSON, NUMBER, TIME, Table
from ingest.text import clean

UNREADABLE = "unreadable"  # In a row: what is wrong with it.
_OTHER_NAMES = {
    "author_display_name": ("authorname",),
    "author_avatar_url": ("authoravatar",),
    "value": ("aliasvalue",),
}
_BYTES = {"tinytext": 255, "text": 65_535, "mediumtext": 2**24 - 1}
_NUMERIC = ("int", "bigint", "decimal", "double")
_TIMESTAMPS = range(times.SECOND, 2**31 * times.SECOND - times.SECOND)
_DATETIMES = range(times.instant(datetime(1000, 1, 1)), times.instant(datetime(9999, 12, 31)))
_EPOCH = re.compile(r"(?:\d{9,10}|\d{13})(?:\.\d+)?")  # No date that is written without dashes is as long.
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str  # Such as varchar, without its size.
    size: int | None
    nullable: bool
    collation: str

    @classmethod
    def of(cls, shown: Mapping[str, Any]) -> Self:
        """From a row of SHOW FULL COLUMNS."""
        match = re.match(r"(\w+)(?:\((\d+))?", _text(shown["Type"]).lower())
        assert match
        size = int(match[2]) if match[2] else None
        return cls(_text(shown["Field"]), match[1], size, shown["Null"] == "YES", _text(shown["Collation"] or ""))


class Layout:
    def __init__(self, table: Table, columns: Sequence[Column]) -> None:
        self.table = table
        by_key = {column_key(one.name): one for one in columns}
        found = {name: next(filter(None, map(by_key.get, self._spellings(name))), None) for name in table.columns}
        self.columns = {name: column for name, column in found.items() if column}
        found = {group: by_key.get(group) or by_key.get(f"{group}json") for group in table.groups}
        self._groups = {group: column for group, column in found.items() if column}
        if missing := [name for name in ("id", "workspace_id", *table.needed) if name not in self.columns]:
            raise InvalidInput(f"the table {table.name} has no column {', '.join(missing)}")
        self.names = [one.name for one in (*self.columns.values(), *self._groups.values())]
        self.others = [one.name for one in columns if one.name not in self.names]

    def _spellings(self, name: str) -> list[str]:
        key = column_key(name)
        return [key, key.removesuffix("json"), f"{key}json", f"lineage{key}", *_OTHER_NAMES.get(name, ())]

    def read(self, raw: Mapping[str, Any]) -> Json:
        """The row under our column names, without nulls and empty strings."""
        values = {name: raw[column.name] for name, column in self.columns.items()}
        row: Json = {}
        for group, column in self._groups.items():
            inner = _parsed(raw[column.name])
            inner = {"name": inner} if isinstance(inner, str) else inner if isinstance(inner, dict) else {}
            by_key = {key: one for name, one in inner.items() for key in (column_key(name), group + column_key(name))}
            for name in self.table.groups[group]:
                if values.get(name) is None:
                    values[name] = next((by_key[key] for key in self._spellings(name) if key in by_key), None)
        for name, value in values.items():
            try:
                if (value := _ours(name, self.table.columns[name].rstrip("?"), value)) not in (None, ""):
                    row[name] = value
            except (ValueError, ArithmeticError, InvalidInput) as error:
                row[UNREADABLE] = f"{name} cannot be read ({str(error)[:150]})"
        return row

    def fitted(self, row: Json, shortened: Counter[str]) -> Json:
        """The row as the table would store it and give it back."""
        fitted = {}
        grouped = {name for group in self._groups for name in self.table.groups[group]}
        for name, type_ in self.table.columns.items():
            value, column = row.get(name), self.columns.get(name)
            if column and value is not None:
                value, is_short = _fit(type_.rstrip("?"), column, value)
                shortened.update([f"{self.table.name}.{name}"] * is_short)
            if (column or name in grouped) and value not in (None, ""):
                fitted[name] = value
        return fitted

    def written(self, row: Json) -> list[Any]:
        """The values of a fitted row, in the order of `names`."""
        values = [_theirs(self.table.columns[name], column, row.get(name)) for name, column in self.columns.items()]
        for group in self._groups:
            inner = {_camel(name.removeprefix(f"{group}_")): row.get(name) for name in self.table.groups[group]}
            values.append(
                json.dumps({k: times.moment(v).isoformat() if isinstance(v, int) else v for k, v in inner.items()})
            )
        return values

    def key(self, row: Json) -> tuple[str, ...]:
        """Its natural key, as the table's collations compare it. With no source id, its own id stands in."""
        parts = []
        for name in self.table.natural:
            part = str(row.get(name, row["id"] if name == "source_id" else "")).rstrip(" ")
            if name in self.columns and self.columns[name].collation.endswith("_ci"):
                decomposed = unicodedata.normalize("NFKD", part.casefold())
                part = "".join(one for one in decomposed if not unicodedata.combining(one))
            parts.append(part)
        return tuple(parts)

    def width(self, name: str) -> int | None:
        column = self.columns.get(name)
        return _width(self.table.columns[name], column) if column else None


def _text(value: object) -> str:
    return clean(value.decode(errors="replace") if isinstance(value, bytes) else str(value))


def _camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), name)


def _parsed(value: object) -> Any:
    """What is not JSON is a string. JSON that was encoded twice is common."""
    if value is None or not (text := _text(value).strip()):
        return None
    try:
        parsed = orjson.loads(text)
    except ValueError:
        return text
    return _parsed(parsed) if isinstance(parsed, str) and parsed.lstrip().startswith(("{", "[")) else parsed


def _unit(count: Decimal) -> int:
    """The unit of a Unix timestamp: seconds, milliseconds or microseconds."""
    return times.SECOND if abs(count) <= 10**11 else 1000 if abs(count) <= 10**14 else 1


def _ours(name: str, type_: str, value: Any) -> Any:
    if value is None:
        return None
    if type_ == TIME:
        if isinstance(value, date):
            return times.instant(value if isinstance(value, datetime) else datetime(value.year, value.month, value.day))
        text = _text(value).strip()
        if isinstance(value, int | float | Decimal) or _EPOCH.fullmatch(text):
            return round(Decimal(text) * _unit(Decimal(text))) or None
        return None if not text or text.startswith("0000-") else parse_date(text)
    if type_ in (FRACTION, NUMBER):
        number = value if isinstance(value, int | float | Decimal) else _text(value)
        return int(number) if type_ == NUMBER else round(float(number), 6)
    if type_ == JSON and name == "keywords":
        parsed = _parsed(value) or []
        words = parsed if isinstance(parsed, list | dict) else str(parsed).split(",")
        return [word for one in words if (word := _text(one).strip())]
    if type_ == JSON:
        parsed = _parsed(value)
        return parsed if isinstance(parsed, dict) else {} if parsed is None else {"value": parsed}
    return _text(value)


def _width(type_: str, column: Column) -> int | None:
    ours = re.match(r"VARCHAR\((\d+)", type_)
    widths = [int(ours[1]) if ours else None, column.size if column.type in ("varchar", "char") else None]
    return min(filter(None, widths), default=None)


def _fit(type_: str, column: Column, value: Any) -> tuple[Any, bool]:
    """The value that the column can hold, and whether that is less than it was given."""
    if type_ == TIME:
        span = _TIMESTAMPS if column.type == "timestamp" else _DATETIMES
        held = min(max(value, span[0]), span[-1])
        step = 10 ** (6 - min(column.size or 0, 6)) if column.type in ("timestamp", "datetime") else times.SECOND
        step = times.DAY if column.type == "date" else step
        return held - held % step, held != value
    if type_ == FRACTION:
        return round(value, 3), False
    if type_ == NUMBER:
        return value, False
    whole = json.dumps(value) if type_ == JSON else value
    text = _ASTRAL.sub("\ufffd", whole) if column.collation.startswith(("utf8_", "utf8mb3")) else whole
    text = text[: _width(type_, column)].encode()[: _BYTES.get(column.type)].decode(errors="ignore")
    if type_ == JSON:
        return (value, False) if text == whole else (type(value)(), True)
    return text, text != whole


def _theirs(type_: str, column: Column, value: Any) -> Any:
    if value is None:
        return None if column.nullable or type_.startswith(TIME) else 0 if type_.startswith(NUMBER) else ""
    if type_.startswith(TIME):
        return value // times.SECOND if column.type in _NUMERIC else times.moment(value).replace(tzinfo=None)
    return json.dumps(value) if type_ == JSON else value
