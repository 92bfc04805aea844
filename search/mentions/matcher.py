"""Finds any of a workspace's phrases in a text, in one pass."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from graph.model.phrases import words_of

MAX_TEXT = 500_000  # Code points that are read of one document.

_NOT_PROSE = re.compile(
    r"https?://[^\s<>)\]]++|^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)|<!--.*?(?:-->|\Z)"
    r"|^(?i:signed-off-by|co-authored-by):[^\n]*|\AMerge pull request #\d+ from \S+",
    re.MULTILINE | re.DOTALL,
)


class Occurrence(NamedTuple):
    phrase: str
    start: int
    end: int


class Wording:
    """A text's words, without its URLs, code blocks, comments and the lines that git adds to a message."""

    def __init__(self, text: str) -> None:
        self.text = _NOT_PROSE.sub(lambda match: "\0" * len(match[0]), text[:MAX_TEXT])
        self.words = words_of(self.text)
        self.line = f" {' '.join(word.folded for word in self.words)} "


class Matcher:
    """An automaton cannot be added to, so there are several, and each is rebuilt only with another of its size."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._tiers: list[tuple[list[str], AhoCorasick]] = []

    def add(self, phrases: Iterable[str]) -> None:
        new = list(set(phrases) - self._known)
        if not new:
            return
        self._known.update(new)
        while self._tiers and len(self._tiers[-1][0]) <= 2 * len(new):
            new += self._tiers.pop()[0]
        patterns = [f" {phrase} " for phrase in new]
        self._tiers.append(
            (new, AhoCorasick(patterns, store_patterns=False, implementation=Implementation.ContiguousNFA))
        )

    def find(self, wording: Wording) -> list[Occurrence]:
        """Every occurrence, overlapping ones too."""
        words = wording.words
        gaps = [0, *accumulate(len(word.folded) + 1 for word in words)]  # Where the space before each word is.
        return [
            Occurrence(phrases[index], words[bisect_left(gaps, start)].start, words[bisect_left(gaps, end - 1) - 1].end)
            for phrases, automaton in self._tiers
            for index, start, end in automaton.find_matches_as_indexes(wording.line, overlapping=True)
        ]
