"""Parses a query, and plans what Meilisearch is asked."""

import re
from dataclasses import dataclass, field

from graph.model.aliases import alias_key
from graph.model.errors import LimitExceeded
from search.engines.meili import KEYWORD_WORDS, KeywordQuery
from search.query.inline_filters import split_filters
from search.query.intents import Intent, hinted_intent
from search.query.search_filter import SearchFilter
from search.text.words import bare, content_words, words

MAX_QUERY_LENGTH = 2000  # Code points: more than the embedder reads.
MAX_IDENTIFIERS = 20
MAX_PHRASES = 10
TEXT_WORDS = 4  # A longer query is a question, which BM25 ranks far better than Meilisearch does.

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# A mark straight after a word or a number, as in 27" monitor, opens no phrase.
_PHRASE = re.compile(r'(?:(?<!\S)(-))?(?<![A-Za-z0-9])["“„]([^"“”„]++)["”“]')
_QUESTION = re.compile(r"\s*(?:who|what|which|whose)\b", re.IGNORECASE)
_HASH = re.compile(r"[0-9a-f]{7,64}", re.IGNORECASE)
_REPOSITORY_ITEM = re.compile(r"[\w.-]+/[\w.-]+#\d+")
_IDENTIFIER = re.compile(
    r"""
      [\w./-]*\#\d+             # An issue or pull request, with or without its repository.
    | [a-z][a-z0-9]*-\d+        # A ticket key.
    | https?://\S+
    | [^@\s]*@[\w./-]+          # A handle or an email address.
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str  # On one line, single-spaced, and without its filters.
    words: tuple[str, ...]
    phrases: tuple[str, ...]
    identifiers: tuple[str, ...]  # As alias keys.
    hashes: tuple[str, ...]  # The identifiers that may be the start of a commit's hash.
    only_identifiers: bool
    intent: Intent
    filter: SearchFilter = field(default_factory=SearchFilter)
    barred_phrases: tuple[str, ...] = ()
    unquoted: str = ""  # The text outside its phrases.

    @property
    def is_sentence(self) -> bool:
        """Whether it says more than keywords do, besides what it quotes."""
        return bool(_QUESTION.match(self.unquoted)) or len(words(self.unquoted)) > TEXT_WORDS


def parse(raw: str) -> Query:
    if len(raw) > MAX_QUERY_LENGTH:
        raise LimitExceeded(f"the query has {len(raw):,} characters; shorten it to {MAX_QUERY_LENGTH:,} or fewer")
    text, inline = split_filters(" ".join(_UNPRINTABLE.sub(" ", raw).split()))
    quoted = {(minus, " ".join(found)): None for minus, phrase in _PHRASE.findall(text) if (found := words(phrase))}
    if len(quoted) > MAX_PHRASES:
        raise LimitExceeded(f"the query has {len(quoted)} quoted phrases; use up to {MAX_PHRASES}")
    text = " ".join(_PHRASE.sub(lambda match: "" if match[1] else match[0], text).split())
    tokens = [token for token in map(bare, text.split()) if token]
    # Among other words, one such as "defaced" is rarely a hash.
    hashes = [t.lower() for t in tokens if _HASH.fullmatch(t) and (len(tokens) == 1 or not t.isalpha())]
    identifiers = [t for t in tokens if _IDENTIFIER.fullmatch(t) or t.lower() in hashes]
    hosted = [f"github.com/{identifier}" for identifier in identifiers if _REPOSITORY_ITEM.fullmatch(identifier)]
    return Query(
        text=text,
        words=tuple(words(text)),
        phrases=tuple(phrase for minus, phrase in quoted if not minus),
        identifiers=tuple(dict.fromkeys(map(alias_key, identifiers + hosted)))[:MAX_IDENTIFIERS],
        hashes=tuple(dict.fromkeys(hashes))[:MAX_IDENTIFIERS],
        only_identifiers=len(identifiers) == len(tokens) and not any(hash.isalpha() for hash in hashes),
        intent=hinted_intent(text),
        filter=inline,
        barred_phrases=tuple(phrase for minus, phrase in quoted if minus),
        unquoted=_PHRASE.sub(" ", text),
    )


def plan_keywords(query: Query) -> dict[str, KeywordQuery]:
    """The queries for Meilisearch, by the name of the ranking that each gives.

    Meilisearch ranks a raw question so badly that fusing it in lowers the result. So each of these demands all its
    words, and finds either a close match or nothing.
    """
    plan = {}
    terms = content_words(query.words) or list(query.words)
    if 0 < len(terms) <= TEXT_WORDS:
        plan["text"] = KeywordQuery(" ".join(terms))
    if terms:
        plan["names"] = KeywordQuery(" ".join(terms[:KEYWORD_WORDS]), names_only=True)
    if 0 < len(terms) <= KEYWORD_WORDS:
        plan["titles"] = KeywordQuery(" ".join(terms), whole_title=True)
    return plan
