"""Finds what holds a quoted phrase. The indexes give candidates, and Neo4j checks their text."""

import asyncio
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from graph.model.phrases import UNSPACED
from graph.read.search_listing import Lister
from search.engines.indexes import Match
from search.engines.meili import KEYWORD_WORDS, KeywordQuery
from search.filters import Clause
from search.query.search_filter import SearchFilter
from search.ranking.retrievers import Retrievers
from search.ranking.stages import Stages
from search.text.words import words

MOST_HOLDERS = 1000
LOOSE_CANDIDATES = 200

_UNSPACED = re.compile(f"[{UNSPACED}]")
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]&&[^{UNSPACED}]]"
_GAP = r"[^\p{L}\p{N}\p{M}]"


def pattern(phrase: str) -> str:
    """For Java: any text with these words in a row, in any case, whatever lies between them. They need no escaping."""
    found = words(unicodedata.normalize("NFKC", phrase)) or words(phrase)
    body = found[0]
    for word in found[1:]:
        body += _GAP + ("*+" if _UNSPACED.search(body[-1] + word[0]) else "++") + word
    start = "" if _UNSPACED.match(body[0]) else f"(?<!{_LETTER})"
    end = "" if _UNSPACED.match(body[-1]) else f"(?!{_LETTER})"
    return f"(?isu).*?{start}{body}{end}.*"


@dataclass(frozen=True, slots=True)
class Phrases:
    retrievers: Retrievers
    lister: Lister
    filter: SearchFilter
    as_of: int | None
    stages: Stages

    async def holders(self, phrases: Sequence[str]) -> list[Match]:
        """Those with every phrase in their title or text, each with the chunk that has the longest."""
        longest_first = sorted(phrases, key=len, reverse=True)
        patterns = list(map(pattern, longest_first))
        candidates = await self._candidates(longest_first)
        with self.stages.timed("phrases"):
            found = await self.lister.newest(self.filter, self.as_of, MOST_HOLDERS, candidates, patterns)
        places = {id: place for place, id in enumerate(dict.fromkeys(candidates or ()))}
        # They hold it equally, so the other rankings decide among them.
        return [Match(one.id, one.chunk_id, 1.0) for one in sorted(found, key=lambda one: places.get(one.id, 0))]

    async def _candidates(self, phrases: Sequence[str]) -> list[str] | None:
        """None where no index can be trusted to have them all, so that the whole workspace is read."""
        keyword, sparse, seconds = self.retrievers.keyword, self.retrievers.sparse, self.retrievers.timeout_seconds
        if keyword is None or _UNSPACED.search(phrases[0]):  # Meilisearch may cut such text into other words.
            return None
        where: list[Clause] = self.filter.clauses(self.lister.scope, self.as_of)
        # Meilisearch ends a phrase at a comma or a full stop, so it is asked for the words apart as well.
        start = " ".join(words(phrases[0])[:KEYWORD_WORDS])
        asked = [KeywordQuery(f'"{start}"'), KeywordQuery(" ".join(f'"{word}"' for word in start.split()))]
        nothing: list[Match] = []
        exact, loose = await asyncio.gather(
            self.stages.run("meilisearch", keyword.search(asked, where, MOST_HOLDERS), None, seconds),
            self.stages.run(
                "qdrant_sparse", sparse.search(" ".join(phrases), where, LOOSE_CANDIDATES), nothing, seconds
            ),
        )
        return None if exact is None else [match.entity_id for found in (*exact, loose) for match in found]
