"""Dates as people type them. One that could mean two days is refused, never guessed."""

import re
import unicodedata
from datetime import datetime

from dateutil import parser, tz

from graph.errors import InvalidInput
from graph.times import instant

_YEAR_FIRST = re.compile(r"\d{4}(?:\D|\d{4}\b)")
_BARE_NUMBER = re.compile(r"\d{5,}(?:[.,]\d+)?")
_COMPACT = re.compile(r"\d{8}(?:\d{4}|\d{6})?")  # YYYYMMDD, perhaps with a time.
_HOURS_FROM_UTC = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}


def parse_date(written: str) -> int:
    """The instant of a date, with or without a time. One with no zone is read as UTC."""
    written = unicodedata.normalize("NFKC", written).strip()
    if _BARE_NUMBER.fullmatch(written) and not _COMPACT.fullmatch(written):
        raise InvalidInput(
            f"{written[:100]!r} is a number, such as a spreadsheet's count of days; write it as YYYY-MM-DD"
        )
    try:
        return instant(datetime.fromisoformat(written))
    except ValueError:
        pass
    # Reading it both ways round, over two different defaults, exposes an unclear order and a missing part alike.
    ways = ((False, datetime(2000, 1, 1)), (not _YEAR_FIRST.match(written), datetime(2004, 3, 3)))
    try:
        readings = {
            instant(parser.parse(written[:100], default=default, dayfirst=day_first, tzinfos=_zone))
            for day_first, default in ways
        }
    except (ValueError, OverflowError) as error:
        raise InvalidInput(f"{written[:100]!r} is not a date; write it as YYYY-MM-DD") from error
    if len(readings) > 1:
        raise InvalidInput(f"{written[:100]!r} could mean more than one day; write it as YYYY-MM-DD")
    return readings.pop()


def _zone(name: str | None, offset: int | None) -> tz.tzoffset:
    if offset is None and name:
        if name not in _HOURS_FROM_UTC:
            raise ValueError(f"unknown time zone {name}")
        offset = _HOURS_FROM_UTC[name] * 3600
    return tz.tzoffset(name, offset or 0)
