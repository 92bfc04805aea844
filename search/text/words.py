"""Words of a query, in any script."""

import unicodedata
from collections.abc import Iterable

from graph.model.phrases import ASCII_WORD

_STOP_WORDS = """
    a about after all also am an and any are as at be because been before being both but by can could d did do does
    doing don each for from get gets got had has have having he her here him his how i if in into is it its ll m many
    may me might more most much must my no nor not of on or our ours please re s shall she should so some such t than
    that the their them then there these they this those to too us ve very was we were what when where which while who
    whom whose why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def words(text: str) -> list[str]:
    """Runs of letters and digits, with the combining marks that a regular expression's \\w would split at."""
    if text.isascii():
        return ASCII_WORD.findall(text)
    return "".join(character if unicodedata.category(character)[0] in "LNM" else " " for character in text).split()


def content_words(found: Iterable[str]) -> list[str]:
    return [word for word in found if word.casefold() not in STOP_WORDS]


def bare(text: str) -> str:
    """Without the quotes, brackets and sentence punctuation around it. `.github`, `#12` and `C++` stay whole."""
    return text.lstrip(" \"'`“”‘’«»([{<*¿¡「").rstrip(" \"'`“”‘’«»)]}>*?!.,;:？！。，」")
