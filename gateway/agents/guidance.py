"""Finds the decisions and policies that bear on a path: those that are linked to what holds it, or that name it."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gateway.agents.subjects import Ask
from gateway.graphql.builtin import Json

PAGE_TYPES = ("doc", "page", "spec", "meeting")
MOST_WORDS = 10  # Meilisearch reads no more.
LEAD = 60  # Code points that a quote may have before the name.

# Names that say nothing of what a file is about.
_COMMON = re.compile(
    "src|source|libs?|pkg|packages|crates|internal|cmd|apps?|main|mod|index|init|tests?|docs?|utils?|common|core|api"
    "|new|old|base|types?|errors?|readme|java|com|org|.?"
)
_DECIDES = re.compile(
    r"(?<![a-z])(adrs?|rfcs?|decisions?|designs?|proposals?|polic(y|ies)|guidelines?|conventions?|standards?"
    r"|architecture)(?![a-z])",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*\n|\n(?=\s*[-*#|])")


@dataclass(frozen=True, slots=True)
class Guidance:
    decisions: list[Json]  # Documents, each with a `quote`.
    policies: list[Json]  # Beliefs and statements.
    degraded: list[str]


async def guidance(ask: Ask, path: str, repository: str, places: Sequence[Json]) -> Guidance:
    """`places` hold the path, the nearest first. A search always finds something, so a hit must also name the path."""
    linked = [belief for place in places for belief in place["beliefs"]]
    names = _names(path, repository, [place["name"] for place in places if place["type"] != "repo"])
    words = list(dict.fromkeys(word for name in names for word in re.findall(r"[^\W_]+", name)))
    if not (words := [word[:100] for word in words if not _COMMON.fullmatch(word)][:MOST_WORDS]):
        return Guidance([], _once(linked), [])
    found = await ask("BriefTexts", words=" ".join(words), pages=PAGE_TYPES)
    patterns = [_pattern(name) for name in names]
    held = [one for hit in found["held"]["hits"] if (one := hit["belief"] or hit["statement"])]
    ranked = [(named[0], one) for one in held if (named := _naming(one.get("text") or one["content"], patterns))]
    return Guidance(
        _decisions(found["pages"]["hits"], path, patterns),
        _once([*linked, *(one for _, one in sorted(ranked, key=lambda pair: pair[0]))]),
        sorted({*found["pages"]["degraded"], *found["held"]["degraded"]}),
    )


def _names(path: str, repository: str, holders: Sequence[str]) -> list[str]:
    """What a text might call it, the most exact first. All of a repository's pages have that one's name."""
    *folders, file = path.lower().split("/")
    names = [path.lower(), posixpath.splitext(file)[0].strip("_"), *reversed(folders), *map(str.lower, holders)]
    own = repository.lower().rpartition("/")[2]
    return [names[0], *(name for name in dict.fromkeys(names[1:]) if name != own and not _COMMON.fullmatch(name))]


def _pattern(name: str) -> re.Pattern[str]:
    """`rate_limit` is also written `rate-limit`, `rate limit` and `RateLimit`."""
    spelled = "[-_ ]?".join(map(re.escape, re.split(r"[-_ ]+", name)))
    return re.compile(rf"(?<![^\W_]){spelled}s?(?![^\W_])", re.IGNORECASE)


def _naming(text: str, patterns: Sequence[re.Pattern[str]]) -> tuple[int, str] | None:
    """The rank of the most exact name that a text has, and the sentence that has it."""
    sentences = _SENTENCE_END.split(text)
    for rank, pattern in enumerate(patterns):
        matches = [(sentence, match) for sentence in sentences if (match := pattern.search(sentence))]
        if matches:
            sentence, match = min(matches, key=lambda pair: pair[0].lstrip().startswith("#"))  # Prose before headings.
            start = sentence.find(" ", match.start() - LEAD, match.start()) + 1 if match.start() > LEAD else 0
            return rank, f"…{sentence[start:]}" if start else sentence
    return None


def _decisions(hits: Iterable[Json], path: str, patterns: Sequence[re.Pattern[str]]) -> list[Json]:
    """A page counts if it is of a kind that decides things, or if it gives the whole path."""
    ranked = []
    for hit in hits:
        page = hit["document"]
        if not (page and hit["chunk"]) or page["sourceId"].endswith(f":{path}"):
            continue
        if named := _naming(hit["chunk"]["text"], patterns):
            place = page["sourceId"].rpartition(":")[2]
            decides = page["type"] in ("spec", "meeting") or _DECIDES.search(f"{page['title']} {place}")
            if decides or (named[0] == 0 and "/" in path and "changelog" not in place.lower()):
                ranked.append((named[0], page | {"quote": named[1]}))
    return [page for _, page in sorted(ranked, key=lambda pair: pair[0])]


def _once(policies: Iterable[Json]) -> list[Json]:
    return list({one["id"]: one for one in policies}.values())
