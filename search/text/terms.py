"""The terms by which BM25 matches a query to a text.

A technical word is a term as a whole and by its parts, so `maxRetries` is found by `max retries`, and best by itself.
"""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Set
from functools import lru_cache
from itertools import chain

from graph.model.phrases import MARKS, UNSPACED
from search.text.languages import ENGLISH, OTHER_LANGUAGES, REMEMBERED_WORDS, language_of, stem, stop_word_in
from search.text.spelling import folded

K1, B = 1.2, 0.75  # BM25's usual constants.
AVERAGE_WORDS = 100  # In a chunk, once stop words are gone.
LONGEST_WORD = 120  # Code points. Anything longer is data.

Forms = tuple[int, ...]  # The terms that stand for one word of a query. Any of them matches it.

_RUN = rf"[\w{MARKS}]++"
_WORD = re.compile(rf"(?<!\w)\.NET\b|{_RUN}(?:(?:[./-]|::){_RUN})*+(?:(?:\+\+|#)(?![\w+#]))?")
_UNSPACED = re.compile(f"[{UNSPACED}]+")
_VERSION = re.compile(r"(?<![^\W_])v?(\d+(?:\.\d+)+)|(?<![^\W_])v(\d+)\b")
_SEPARATOR = re.compile(rf"(?:[^\w{MARKS}]|_)+")
_QUALIFIER = re.compile(r"[./:]")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-zA-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def text_vector(text: str) -> dict[int, float]:
    """The text's terms, each with its BM25 weight. Qdrant multiplies that by the term's IDF."""
    words = Counter(_words(text))
    language = language_of(word.lower() for word in words.elements()) or ENGLISH
    counts: Counter[int] = Counter()
    shares: dict[int, float] = {}
    length = 0
    for word, count in words.items():
        found = _terms(word, language, (language,))
        length += count * bool(found)
        for forms in found:
            for term in forms:
                counts[term] += count
                shares[term] = 1 / len(forms)
    damping = K1 * (1 - B + B * length / AVERAGE_WORDS)
    return {term: shares[term] * count * (K1 + 1) / (count + damping) for term, count in counts.items()}


def text_terms(text: str) -> frozenset[int]:
    """Those of its terms that every language has. They are much quicker to find than `text_vector`."""
    return frozenset(chain.from_iterable(chain.from_iterable(map(_english_terms, set(_tokens(text))))))


def term_places(text: str, wanted: Set[int]) -> dict[int, list[int]]:
    """Where each wanted term stands, counted in words that are no stop words."""
    places: dict[int, list[int]] = {}
    for at, terms in enumerate(chain.from_iterable(map(_english_terms, _tokens(text)))):
        if not wanted.isdisjoint(terms):
            for term in filter(wanted.__contains__, terms):
                places.setdefault(term, []).append(at)
    return places


def query_words(text: str) -> dict[str, list[Forms]]:
    """The words that count, each with its terms. A few keywords do not show their language, so all are then tried."""
    words = list(_words(text.lower() if text.isupper() and len(text.split()) > 2 else text))
    language = language_of(word.lower() for word in words)
    stemmed_in = (language,) if language else OTHER_LANGUAGES
    return {word: list(found) for word in words if (found := _terms(word, language or ENGLISH, stemmed_in))}


def query_terms(text: str) -> list[Forms]:
    return list({forms[0]: forms for found in query_words(text).values() for forms in found}.values())


def _words(text: str) -> Iterator[str]:
    return chain.from_iterable(map(_words_of_token, _tokens(text)))


def _tokens(text: str) -> list[str]:
    """What lies between spaces, so that a token which recurs is analysed once. A long one is cut into its words."""
    tokens = text.split()
    if max(map(len, tokens), default=0) <= LONGEST_WORD:
        return tokens
    cut = _words_of_token.__wrapped__
    return [part for token in tokens for part in (cut(token) if len(token) > LONGEST_WORD else (token,))]


@lru_cache(REMEMBERED_WORDS)
def _words_of_token(token: str) -> tuple[str, ...]:
    """Scripts that are written without spaces are read as pairs of characters."""

    def pairs(run: re.Match[str]) -> str:
        return f" {' '.join(run[0][at : at + 2] for at in range(max(len(run[0]) - 1, 1)))} "

    spaced = token if token.isascii() else _UNSPACED.sub(pairs, unicodedata.normalize("NFKC", token))
    return tuple(word for word in _WORD.findall(spaced) if len(word) <= LONGEST_WORD)


@lru_cache(REMEMBERED_WORDS)
def _english_terms(token: str) -> tuple[tuple[int, ...], ...]:
    """For each of its words that is no stop word."""
    found = (_terms(word, ENGLISH, (ENGLISH,)) for word in _words_of_token(token))
    return tuple(tuple(term for (term,) in forms) for forms in found if forms)


@lru_cache(REMEMBERED_WORDS)
def _terms(word: str, language: str, stemmed_in: tuple[str, ...]) -> tuple[Forms, ...]:
    """Every word has its English stem, whatever its language, so a name matches across languages."""
    found: list[Forms] = [(_id(whole),) for whole in _wholes(word)]
    for piece in _SEPARATOR.split(_VERSION.sub(" ", word)):
        for part in dict.fromkeys([piece, *_HUMP.split(piece)]):
            lower = part.lower()
            if language in stop_word_in(lower):
                found += [(_id(part),)] if len(part) > 1 and part.isupper() else []  # IT, US, WHO.
            elif part:
                own = (f"{one} {folded(stem(lower, one))}" for one in stemmed_in if one != ENGLISH and part.isalpha())
                found.append(tuple(map(_id, (stem(folded(part)), *own))))
    return tuple(found)


def _wholes(word: str) -> Iterator[str]:
    """The terms that only a technical word has. `1.2.1` also stands for `1.2`, but never for its single numbers."""
    for version in _VERSION.finditer(word):
        numbers = (version[1] or version[2]).split(".")
        yield from (".".join(numbers[:count]) for count in range(min(2, len(numbers)), len(numbers) + 1))
    if word.isalnum() or _VERSION.fullmatch(word):
        return
    plain = folded(word)
    for whole in dict.fromkeys([plain, plain.rpartition("/")[2], *_QUALIFIER.split(plain)]):
        # Joined, `max_retries` and `max-retries` are the same term as `maxRetries`, and `e-mail` as `email`.
        joined = whole.replace("_", "").replace("-", "")
        if joined and not whole.isalnum():
            yield stem(joined) if joined.isalnum() else whole


def _id(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))
