"""Takes the filters, such as `from:ada` or `-label:"needs design"`, out of a query."""

import re
from datetime import datetime

from graph.model.errors import InvalidInput
from graph.model.times import instant
from search.query.search_filter import SearchFilter, having

_FIELDS = {"from": "authors", "author": "authors", "label": "labels", "is": "state"} | {
    name: name for name in ("type", "source", "state", "stance", "component", "owner")
}
_IS_TYPE = frozenset({"issue", "pr", "ticket", "commit", "statement", "belief"})  # As in `is:pr`.

_QUOTED = r'["“][^"“”]*+["”]'
_VALUE = rf'{_QUOTED}|[^\s,"“”]++'
# A phrase is matched too, so that nothing inside it is taken for a filter.
_FILTER = re.compile(
    rf"{_QUOTED}|(?<!\S)(?P<minus>-?)(?P<key>(?a:{'|'.join(_FIELDS)}|before|after|include)):(?![:/])"
    rf"(?P<values>(?:{_VALUE})(?:,(?:{_VALUE})?)*+)(?!\S)",
    re.IGNORECASE,
)
_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")


def split_filters(text: str) -> tuple[str, SearchFilter]:
    """The rest of the text, and its filters. Each must hold, by any one of its values."""
    found = SearchFilter()

    def take(match: re.Match[str]) -> str:
        nonlocal found
        values = [value.strip('"“”') for value in re.findall(_VALUE, match["values"] or "")]
        one = _filter(match["key"].lower(), values, bool(match["minus"])) if match["key"] else None
        if one is None:
            return match[0]
        found &= one
        return ""

    return " ".join(_FILTER.sub(take, text).split()), found


def _filter(key: str, values: list[str], negated: bool) -> SearchFilter | None:
    lowered = [value.lower() for value in values]
    if key in ("before", "after"):
        at = _start_of(key, ",".join(values))
        return SearchFilter(after=at) if (key == "after") != negated else SearchFilter(before=at)
    if key == "include":
        return SearchFilter(archived="include") if lowered == ["archived"] and not negated else None
    if key == "is" and lowered == ["archived"]:
        return SearchFilter() if negated else SearchFilter(archived="only")
    if key == "is" and _IS_TYPE.issuperset(lowered):
        return having("type", values, negated)
    return having(_FIELDS[key], values, negated)


def _start_of(key: str, written: str) -> int:
    try:
        if parts := _DATE.fullmatch(written):
            year, month, day = (int(part or 1) for part in parts.groups())
            return instant(datetime(year, month, day))
        return instant(datetime.fromisoformat(written.upper()))
    except ValueError as error:
        cause = "" if "isoformat" in str(error) else f" ({error})"
        raise InvalidInput(
            f"{key}:{written[:100]} is not a date{cause}; write 2024, 2024-03, 2024-03-15 or 2024-03-15T09:30Z"
        ) from error
