"""Phrases: names and text reduced to their words, so that a name is found whatever its case and punctuation."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from graph.model import aliases

MOST_WORDS = 16  # A longer name is a sentence.
LONGEST_WORD = 64

# `\w` leaves out combining marks, which are the vowels of Indic scripts.
MARKS = "".join(chr(point) for point in range(0x300, 0x2000) if unicodedata.category(chr(point)).startswith("M"))
# Thai, Lao, Burmese, Khmer, kana, ideographs and Hangul, where spaces do not set words apart.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]++|(?![{UNSPACED}])[{MARKS}]){{1,{LONGEST_WORD}}}")
ASCII_WORD = re.compile(r"[a-zA-Z0-9]+")
_QUALIFIER = re.compile(r"(?<=\S)\s+\([^()]*\)\s*$")
_LETTER = re.compile(r"[^\W\d_]")

_UNNAMED = frozenset({"commit", "message", "statement", "belief"})  # Their titles are only their first words.


class Word(NamedTuple):
    folded: str
    start: int
    end: int


def words_of(text: str) -> list[Word]:
    """Each character of a script without spaces is a word."""
    if text.isascii():
        return [Word(match[0], *match.span()) for match in ASCII_WORD.finditer(text.lower())]
    return [Word(_fold(match[0]), *match.span()) for match in _WORD.finditer(text)]


def _fold(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold().replace(" ", "")


def unqualified(name: str) -> str:
    """ "Mercury (planet)" is called "Mercury"."""
    return _QUALIFIER.sub("", name)


def phrase_of(alias_type: str, value: str, entity_type: str) -> str | None:
    """The phrase by which a text would mention an alias. None for an alias that prose does not use."""
    if alias_type in aliases.ADDRESS_TYPES or entity_type in _UNNAMED or len(value) > MOST_WORDS * LONGEST_WORD:
        return None
    found = [word.folded for word in words_of(unqualified(value))]
    phrase = " ".join(found)
    return phrase if len(found) <= MOST_WORDS and _LETTER.search(phrase) else None


def phrase_key(words: Iterable[Word]) -> str:
    """What to look aliases up by, in place of a key. No key starts with a space."""
    return "".join(f" {word.folded}" for word in words)
