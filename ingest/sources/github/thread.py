"""A document's text: its title and description, then its comments and reviews in order of time. Pure."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from graph.model.times import DAWN, moment
from ingest.payloads import Json
from ingest.sources.github.records import (
    Comment,
)

MAX_LENGTH = 1_500_000  # Code points. Later comments are kept only in the raw payload.

COMMENT, REVIEW, REVIEW_COMMENT = "comment:", "review:", "review-comment:"

_VERDICTS = {"approved": "approved", "changes_requested": "requested changes"}
_FENCE = re.compile(r"^ {0,3}(`{3,}|~{3,})(.*)$", re.MULTILINE)


class Section(NamedTuple):
    """One person's text, which begins at offset `start` in the document."""

    start: int
    words: str


class Remark(NamedTuple):
    at: int
    name: str
    record: Comment


class TextBuilder:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self.length = 0

    def add(self, words: str, lead: str = "") -> Section:
        if not (words or lead):
            return Section(self.length, "")
        opening = ("\n\n" if self._pieces else "") + lead
        section = Section(self.length + len(opening), words)
        self._pieces.append(opening + words + _closing_fence(words))
        self.length += len(self._pieces[-1])
        return section

    def __str__(self) -> str:
        return "".join(self._pieces)


def _closing_fence(words: str) -> str:
    """A code block that one comment leaves open must not swallow the next."""
    opened = ""
    for mark, rest in _FENCE.findall(words):
        if not opened:
            opened = "" if mark[0] == "`" and "`" in rest else mark
        elif mark.startswith(opened) and not rest.strip():
            opened = ""
    return opened and f"\n{opened}"


def remarks(parts: Mapping[str, Json]) -> list[Remark]:
    """Oldest first. `gh` gives reviews no id, so its copy is dropped if the API's copy is there too."""
    kinds = (COMMENT, REVIEW, REVIEW_COMMENT)
    records = {name: Comment.parse(body) for name, body in parts.items() if name.startswith(kinds)}
    found = [
        Remark(one.written_at or DAWN, name, one) for name, one in records.items() if one.state.lower() != "pending"
    ]
    numbered = {_fingerprint(one) for one in found if one.name.removeprefix(REVIEW).isdigit()}
    kept = (one for one in found if one.name.rpartition(":")[2].isdigit() or _fingerprint(one) not in numbered)
    return sorted(kept, key=lambda one: (one.at, len(one.name), one.name))


def _fingerprint(remark: Remark) -> tuple[int, str, bool]:
    return remark.at, remark.record.login.lower().removesuffix("[bot]"), remark.name.startswith(REVIEW)


def add_remarks(text: TextBuilder, comments: list[Remark]) -> Iterator[tuple[Remark, Section]]:
    """Appends each comment or review that has text or a verdict, under a line that names its author."""
    for remark in comments:
        record, words = remark.record, remark.record.body
        verdict = _VERDICTS.get(record.state.lower())
        if text.length + len(words) > MAX_LENGTH:
            return
        if words or verdict:
            verb = verdict or ("reviewed" if remark.name.startswith(REVIEW) else "commented")
            where = f" on `{record.path}`" if record.path else ""
            day = "" if remark.at == DAWN else f" ({moment(remark.at).date()})"
            line = f"{record.login or 'ghost'} {verb}{where}{day}"
            yield remark, text.add(words, line + (":\n\n" if words else "."))
