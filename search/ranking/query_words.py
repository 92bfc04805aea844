"""A query's words, each weighed by how rare it is among the passages that the caller searches."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from search.engines.indexes import Match
from search.text.terms import Forms, query_terms

LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class QueryWords:
    weights: Sequence[tuple[Forms, float]] = ()  # Only the words that some passage has.

    @classmethod
    def of(cls, query: str, chunks: Sequence[Match]) -> Self:
        """Qdrant does not give IDFs. But each score is a sum of IDFs times known weights, so they can be solved."""
        terms = sorted({term for chunk in chunks for term in chunk.terms})
        if not terms:
            return cls()
        held = np.array([[chunk.terms.get(term, 0.0) for term in terms] for chunk in chunks])
        solved = np.linalg.lstsq(held, np.array([chunk.score for chunk in chunks]), rcond=1e-4)[0]
        idf = dict(zip(terms, solved.clip(LEAST_WEIGHT).tolist(), strict=True))
        found = ((forms, [idf[term] for term in forms if term in idf]) for forms in query_terms(query))
        return cls([(forms, min(own)) for forms, own in found if own])

    @cached_property
    def terms(self) -> frozenset[int]:
        return frozenset(term for forms, _ in self.weights for term in forms)

    def idf(self, terms: Collection[int]) -> float | None:
        """That of the rarest word with any of these terms. None if no passage has one."""
        return max((weight for forms, weight in self.weights if not set(terms).isdisjoint(forms)), default=None)

    def coverage(self, terms: Collection[int]) -> float:
        """The share of the query that these terms match."""
        return sum([self._shares[at] for at in {at for term in terms for at in self._places.get(term, ())}])

    @cached_property
    def _shares(self) -> list[float]:
        total = sum(weight for _, weight in self.weights)
        return [weight / total for _, weight in self.weights]

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        """The words that each term matches."""
        places = defaultdict(list)
        for at, (forms, _) in enumerate(self.weights):
            for term in forms:
                places[term].append(at)
        return places
