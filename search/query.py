"""Parses a query, and plans what Meilisearch is asked."""

import re
from dataclasses import dataclass, field

from graph.aliases import alias_key
from graph.errors import LimitExceeded
from search.meili import KeywordQuery
from search.narrowing import SearchFilter
from search.questions import Intent, Question, classify, recognise
from search.words import bare, content_words, words

MAX_QUERY_LENGTH = 2000  # Code points: more than the embedder reads.
MAX_IDENTIFIERS = 20
KEYWORD_WORDS = 10  # Meilisearch ignores any more.
TEXT_WORDS = 4  # A longer query is a question, which BM25 ranks far better than Meilisearch does.

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_PHRASE = re.compile(r'["“]([^"“”]+)["”]')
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
    text: str  # On one line, single-spaced.
    words: tuple[str, ...]
    phrases: tuple[str, ...]
    identifiers: tuple[str, ...]  # As alias keys.
    hashes: tuple[str, ...]  # The identifiers that may be the start of a commit's hash.
    only_identifiers: bool
    intent: Intent
    question: Question | None
    filter: SearchFilter = field(default_factory=SearchFilter)


def parse(raw: str) -> Query:
    if len(raw) > MAX_QUERY_LENGTH:
        raise LimitExceeded(f"the query has {len(raw):,} characters; shorten it to {MAX_QUERY_LENGTH:,} or fewer")
    text = " ".join(_UNPRINTABLE.sub(" ", raw).split())
    tokens = [token for token in map(bare, text.split()) if token]
    # Among other words, one such as "defaced" is rarely a hash.
    hashes = [t.lower() for t in tokens if _HASH.fullmatch(t) and (len(tokens) == 1 or not t.isalpha())]
    identifiers = [t for t in tokens if _IDENTIFIER.fullmatch(t) or t.lower() in hashes]
    hosted = [f"github.com/{identifier}" for identifier in identifiers if _REPOSITORY_ITEM.fullmatch(identifier)]
    question = recognise(text)
    return Query(
        text=text,
        words=tuple(words(text)),
        phrases=tuple(" ".join(found) for phrase in _PHRASE.findall(text) if (found := words(phrase))),
        identifiers=tuple(dict.fromkeys(map(alias_key, identifiers + hosted)))[:MAX_IDENTIFIERS],
        hashes=tuple(dict.fromkeys(hashes))[:MAX_IDENTIFIERS],
        only_identifiers=len(identifiers) == len(tokens) and not any(hash.isalpha() for hash in hashes),
        intent=classify(text, question),
        question=question,
    )


def plan_keywords(query: Query) -> dict[str, KeywordQuery]:
    """The queries for Meilisearch, by the name of the ranking that each gives.

    Meilisearch ranks a raw question so badly that fusing it in lowers the result. So each of these demands all its
    words, and finds either a close match or nothing.
    """
    plan = {}
    if query.phrases:
        plan["phrases"] = KeywordQuery(" ".join(f'"{phrase}"' for phrase in query.phrases))
    terms = content_words(query.words) or list(query.words)
    if 0 < len(terms) <= TEXT_WORDS and not query.phrases:
        plan["text"] = KeywordQuery(" ".join(terms))
    if terms:
        plan["names"] = KeywordQuery(" ".join(terms[:KEYWORD_WORDS]), names_only=True)
    if 0 < len(terms) <= KEYWORD_WORDS:
        plan["titles"] = KeywordQuery(" ".join(terms), whole_title=True)
    return plan
