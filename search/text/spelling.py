"""Finds the title that a query misspells. Meilisearch gives candidates, and edit distance picks one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from rapidfuzz.distance import OSA

from search.text.words import content_words, words

SHORTEST = 4  # Letters. A shorter word must be spelt right.
TWO_TYPOS = 8  # From this many letters.
PROBE_WORDS = 6
LONGEST_TITLE = 64  # Words.

# Meilisearch counts a typo in a first letter as two, and allows none below five letters. One more letter at the
# front of every word cures both.
_PAD = "q"
_LAST_LATIN = "\u024f"
_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())


def typos(typed: str, meant: str) -> int | None:
    """How many edits lie between two folded words, or None if that is too many for the same word."""
    if typed == meant:
        return 0
    length = max(len(typed), len(meant))
    if min(len(typed), len(meant)) < SHORTEST or not (typed.isalpha() or meant.isalpha()):
        return None
    allowed = 2 if length > TWO_TYPOS else 1
    distance = OSA.distance(typed, meant, score_cutoff=allowed)
    return distance if distance <= allowed else None


def key_words(title: str) -> list[str]:
    """The words by which a misspelt title is looked for."""
    return [word for word in words(folded(title))[:LONGEST_TITLE] if len(word) >= SHORTEST]


def padded(found: Iterable[str]) -> str:
    return " ".join(_PAD + word if word[0] <= _LAST_LATIN else word for word in found)


def probes(found: Sequence[str]) -> list[str]:
    """The longest words, and each half of them, in case one is beyond Meilisearch's tolerance."""
    longest = sorted(dict.fromkeys(found), key=len, reverse=True)[:PROBE_WORDS]
    chosen = [word for word in dict.fromkeys(found) if word in longest]
    halves = [chosen[: len(chosen) // 2], chosen[len(chosen) // 2 :]] if len(chosen) > 1 else []
    return [padded(part) for part in (chosen, *halves) if part]


def misspelt(query: str, title: str) -> list[str] | None:
    """The words of the query that differ from the title's. None if it is not that title, stop words aside."""
    typed, meant = words(folded(query)), words(folded(title))
    for ours, theirs in ((typed, meant), (content_words(typed), content_words(meant))):
        if (
            ours
            and len(ours) == len(theirs)
            and all(typos(*pair) is not None for pair in zip(ours, theirs, strict=True))
        ):
            return [one for one, other in zip(ours, theirs, strict=True) if one != other]
    return None


def distance(query: str, title: str) -> tuple[int, int]:
    """Orders titles by nearness. Case and punctuation only break a tie."""
    return OSA.distance(words_line(query), words_line(title)), OSA.distance(query, title)


def words_line(text: str) -> str:
    return " ".join(words(folded(text)))
