"""Java regular expressions that find a value in stored metadata, since Cypher cannot parse JSON.

They rely on the one spelling that `graph.model.ids.to_json` gives each value. No quantifier gives back what it took,
so a match is linear in the length of the text.
"""

import json
import re
from collections.abc import Iterable

from graph.read.entity_filter import MetadataTest, Scalar

DEEPEST = 32  # A regular expression cannot count brackets, so each level of nesting is written out.

_PLAIN = r'[^"\[\]{}]++'
_STRING = r'"(?:[^"\\]++|\\.)*+"'


def _nested(depth: int) -> str:
    """A whole object or list."""
    inner = f"|{_nested(depth - 1)}" if depth > 1 else ""
    return rf"[\[{{](?:{_PLAIN}|{_STRING}{inner})*+[\]}}]"


_NESTED = _nested(DEEPEST)


def metadata_pattern(test: MetadataTest) -> str:
    keys = (re.escape(f"{_spelt(key)}:") for key in test.path)
    path = "".join(rf"\{{(?:{_PLAIN}|(?!{key}){_STRING}|{_NESTED})*+{key}" for key in keys)
    if test.among is None:
        return f"(?s){path}.*"
    value = rf"(?:{'|'.join(map(re.escape, _spellings(test.among)))})[,\]}}]"
    return rf'(?s){path}(?:\[(?:(?!{value})(?:[^",\[\]{{}}]++|{_STRING}|{_NESTED}),)*+)?{value}.*'


def metadata_needle(test: MetadataTest) -> str:
    """Text that every match holds, and that is far quicker to look for."""
    if test.among is not None and len(spellings := _spellings(test.among)) == 1 and isinstance(test.among[0], str):
        return spellings[0]
    return f"{_spelt(test.path[-1])}:"


def _spellings(values: Iterable[Scalar]) -> list[str]:
    found = []
    for value in values:
        found.append(_spelt(value))
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 2**53 and value % 1 == 0:
            found += [_spelt(int(value)), _spelt(float(value))]  # 1 and 1.0 are one number.
    return list(dict.fromkeys(found))


def _spelt(value: Scalar) -> str:
    return json.dumps(value, ensure_ascii=False)
