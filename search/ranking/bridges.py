"""Bridges lead from a good hit to passages that share a rare name with it and have the query terms that it lacks.

They find a second hop even where no entity has that name. They are made for one search and never stored.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Container, Mapping, Sequence

from dateutil.parser import parserinfo

from search.engines.indexes import Match
from search.engines.vector_indexes import SparseIndex
from search.filters import AnyOf, Clause
from search.ranking.expansion import FULL_SCORE, Offer
from search.ranking.hydration import Hydration
from search.results import Bridge
from search.text.terms import text_terms, text_vector
from search.text.words import STOP_WORDS

RANK_OFFSET = 2
CANDIDATES = 12
KEPT = 6
FEWEST_TERMS = 4  # A shorter query asks for one thing.

_CALENDAR = parserinfo()
_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-ſΑ-ΩА-Я][\w'’-]*+"
_NAME = re.compile(
    rf"\b[a-zA-Z][a-zA-Z0-9]*+_\w++|\b{_CAPITALISED}(?:(?: (?:of|de|von|van|the|la|del|da))* {_CAPITALISED})*"
)
_SENTENCE_START = re.compile(r"(?:\A|[.!?:\n#*>-])\s*\Z")


def names_in(text: str, everyday: Container[str]) -> list[str]:
    """Runs of capitalised words, and names from code."""
    found = []
    for match in _NAME.finditer(text):
        words = match[0].split()
        while words and words[0].lower() in STOP_WORDS:
            del words[0]
        opens = len(words) == len(match[0].split()) and _SENTENCE_START.search(
            text[max(0, match.start() - 4) : match.start()]
        )
        if len(words) > 1 or (words and _may_be_a_name(words[0]) and not (opens and words[0].lower() in everyday)):
            found.append(" ".join(words))
    return list(dict.fromkeys(found))


def _may_be_a_name(word: str) -> bool:
    return len(word) > 1 and _CALENDAR.month(word) is None and _CALENDAR.weekday(word) is None


class Bridges:
    def __init__(self, sparse: SparseIndex, everyday: Container[str]) -> None:
        self._sparse, self._everyday = sparse, everyday

    async def offers(
        self, query: str, seeds: Mapping[str, float], where: Sequence[Clause], records: Hydration
    ) -> list[Offer]:
        asked = frozenset(text_vector(query))
        if len(asked) < FEWEST_TERMS:
            return []
        found = await asyncio.gather(*(self._candidates(seed, asked, where, records) for seed in seeds))
        passages = await records.passages([match for _, matches in found for match in matches])
        offers: list[Offer] = []
        for (seed, score), (names, matches) in zip(seeds.items(), found, strict=True):
            bridged = [(one, name) for one in matches if one in passages and (name := _shared(names, *passages[one]))]
            sharers = Counter(name for _, name in bridged)
            for rank, (match, name) in enumerate(bridged[:KEPT]):
                strength = min(score, FULL_SCORE) * RANK_OFFSET / (RANK_OFFSET + rank)
                rarity = 1 / sharers[name]
                offers.append(Offer(match.entity_id, "bridge", strength, seed, (), Bridge(name, seed), match, rarity))
        return offers

    async def _candidates(
        self, seed: str, asked: frozenset[int], where: Sequence[Clause], records: Hydration
    ) -> tuple[Collection[str], list[Match]]:
        """The names in the seed's passage, and the passages that may share one."""
        if (shown := await records.shown_passage(seed)) is None:
            return (), []
        own, text = text_terms(shown[0]), shown[1]
        unsaid = asked.difference(text_vector(f"{shown[0]}\n{text}"))
        found = ((name, text_terms(name)) for name in names_in(text, self._everyday))
        names = {name: terms for name, terms in found if terms - asked and terms - own}
        if not (unsaid and names):
            return (), []
        wanted = unsaid | (frozenset().union(*names.values()) - asked)
        matches = await self._sparse.search_terms(wanted, where, CANDIDATES, AnyOf("entity_id", (seed,), negated=True))
        return names, matches


def _shared(names: Collection[str], title: str, text: str) -> str | None:
    return max((name for name in names if name in title or name in text), key=len, default=None)
