"""Finds the line that declares something in a JSON or TOML file, which their parsers do not report."""

import re

from ingest.parse.markdown import Span

Keys = tuple[str, ...]

_TOML_PART = re.compile(r""""([^"]*)"|'([^']*)'|([\w-]+)""")
_TOML_KEY = r"""((?:"[^"]*"|'[^']*'|[\w-]++|[. \t])++)"""
_TOML_LINE = re.compile(rf"[ \t]*+(?:\[\[?{_TOML_KEY}\]\]?[ \t]*(?:#.*)?$|{_TOML_KEY}=)")
_JSON_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*+)"(\s*+:)?|[{}]')
LINE_LENGTH = 300  # Of a longer line, as in minified JSON, only the declaration is quoted.


class Lines:
    """Where each key of a file first appears, by its whole path. Without `starts`, nothing is found."""

    def __init__(self, text: str = "", starts: dict[Keys, int] | None = None) -> None:
        self._text, self._starts = text, starts or {}

    @classmethod
    def of_toml(cls, text: str) -> "Lines":
        starts: dict[Keys, int] = {}
        table: Keys = ()
        offset = 0
        for line in text.split("\n"):
            if match := _TOML_LINE.match(line):
                keys = tuple("".join(part) for part in _TOML_PART.findall(match[1] or match[2]))
                if match[1]:
                    table = keys
                else:
                    keys = table + keys
                for length in range(1, min(len(keys), 8) + 1):
                    starts.setdefault(keys[:length], offset + match.start(1 if match[1] else 2))
            offset += len(line) + 1
        return cls(text, starts)

    @classmethod
    def of_json(cls, text: str) -> "Lines":
        starts: dict[Keys, int] = {}
        keys: list[str] = []
        for token in _JSON_TOKEN.finditer(text):
            if token[0] == "{":
                keys.append("")
            elif token[0] == "}":
                keys.pop()
            elif token[2]:
                keys[-1] = token[1].replace("\\/", "/")
                starts.setdefault(tuple(keys), token.start())
        return cls(text, starts)

    def find(self, keys: Keys, entry: str | None = None) -> Span | None:
        """The line of a key, or of the nearest key that encloses it; with `entry`, of that string in the key's list."""
        while keys and keys not in self._starts:
            keys = keys[:-1]
        if not keys:
            return None
        position = found = self._starts[keys]
        while entry and (found := self._text.find(entry, found + 1)) > 0:
            before = self._text[max(self._text.rfind("\n", 0, found), found - LINE_LENGTH, 0) : found]
            after = self._text[found + len(entry) : found + len(entry) + 1]
            if after in ("'", '"') and before.endswith(after) and "#" not in before:
                position = found
                break
        return line_at(self._text, position)


def line_at(text: str, position: int) -> Span:
    """The line that holds the position, without its indent."""
    start, end = text.rfind("\n", 0, position) + 1, text.find("\n", position)
    end = len(text) if end < 0 else end
    if end - start > LINE_LENGTH:
        comma = text.find(",", position, end)
        return position, min(end if comma < 0 else comma, position + LINE_LENGTH)
    line = text[start:end]
    return end - len(line.lstrip()), start + len(line.rstrip())
