"""Fits the ranking's weights on the tuning half of each set, and writes `search/ranking/weights.json`.

The sets must have been loaded by `python -m benchmarks.search`, with the same arguments. The text's weights come first,
then the graph's on top of them, and last the judgement of whether anything is about a query.
"""

import asyncio
import json
import math
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.search.asking import Asked, everything, searched, tuning_questions
from benchmarks.search.fit_judgement import LOOKS, fit_judgement
from benchmarks.search.sets import WORKPLACE, argument_parser, read_sets
from gateway.runtime.services import Services, open_services
from gateway.settings import Settings
from search.ranking.gains import MARGIN
from search.ranking.signals import name_features
from search.ranking.state import SearchState
from search.ranking.weights import FITTED_FILE, FIXED, WEIGHTS, Features

CANDIDATES = 80
SHARPNESS = 9.0  # Turns scores into odds. It sets their scale, on which a clear first hit has about 1.
MISS, NEAR_TIE = 4.0, 0.05  # What a miss costs beside the surprise, and the gap in score over which it is smoothed.
SHRINKAGE = 0.03
PUBLIC_SHARE = 0.7  # What a public set counts, beside a workplace one.
# No question here needs typos, prefixes or a hit that is not a document, and yet people do.
LEAST = {
    "words": 0.12,
    "text": 0.1,
    "names": 0.2,
    "ranks": 0.03,
    "broader": 0.25,
    "link": 0.1,
    "passage_link": 0.15,
    "bridge_rarity": 0.2,
    "name_as_written": 0.7,  # A named page then seeds the graph, which the fit cannot see.
}
LEAST_WEIGHT = 0.01


class Rankings:
    """The candidates of many searches as arrays, so that any weights can be tried without searching again."""

    def __init__(self, names: Sequence[str], searches: Sequence[tuple[Asked, SearchState]], weights: Features) -> None:
        self.names = names
        rows = [row for asked, search in searches for row in self._rows(asked, search, weights)]
        self._own, self._offered, self._rest, self._top, self._cap, self._gold, self._depth, shares = map(
            np.array, zip(*rows, strict=True)
        )
        self._shares = shares / shares.sum()

    def _rows(self, asked: Asked, search: SearchState, weights: Features) -> list[tuple]:
        """Where every page is needed, each has a row of its own, without the others."""
        scores = {
            id_: sum(part.get(id_, 0) for part in search.parts.values())
            for id_ in search.parts["text"] | search.parts["name"] | search.parts["graph"]
        }
        scores.pop(asked.ids.get(asked.question.own or ""), None)
        ids = sorted(scores, key=lambda id_: (id_ not in asked.gold, -scores[id_]))[:CANDIDATES]
        own, offered = np.zeros((2, CANDIDATES, len(self.names)))
        rest, (top, cap) = np.full(CANDIDATES, -10.0), np.full((2, CANDIDATES), math.inf)
        for place, id_ in enumerate(ids):
            found = dict(search.matches[id_].features) if id_ in search.matches else {}
            found |= name_features(search, id_) if id_ in search.named.weights else {}
            own[place] = [found.get(name, 0) for name in self.names]
            rest[place] = sum(weights[name] * value for name, value in found.items() if name not in self.names)
            if id_ in search.named.weights.keys() - search.named.whole:
                top[place] = max(search.parts["text"].values(), default=math.inf)
            if gain := search.gains.get(id_):
                offered[place], cap[place] = [gain.features.get(name, 0) for name in self.names], gain.seed_score
        gold = np.array([id_ in asked.gold for id_ in ids] + [False] * (CANDIDATES - len(ids)))
        share = (1 if asked.name in WORKPLACE else PUBLIC_SHARE) / math.sqrt(len(asked.labelled.questions))
        depth = int(asked.labelled.measure.partition("@")[2])
        if not asked.labelled.needs_every_page:
            return [(own, offered, rest, top, cap, gold, depth, share)] if gold.any() else []
        each = np.eye(CANDIDATES, dtype=bool)[gold]
        return [
            (own, offered, np.where(gold & ~one, -10, rest), top, cap, one, depth, share / len(each)) for one in each
        ]

    def loss(self, weights: np.ndarray) -> float:
        """How surprising the right pages are, were scores odds, and how often they miss the places that count."""
        own = _raised(self._rest, self._own @ weights, self._top)
        scores = _raised(own, self._offered @ weights, self._cap)
        odds = np.exp(SHARPNESS * (scores - scores.max(axis=1, keepdims=True)))
        right = (odds * self._gold).sum(axis=1) / odds.sum(axis=1)
        gaps = scores - np.where(self._gold, scores, -10).max(axis=1, keepdims=True)
        ahead = (~self._gold * (1 + np.tanh(gaps / NEAR_TIE)) / 2).sum(axis=1)
        missed = (1 + np.tanh(ahead - self._depth + 0.5)) / 2
        return float(self._shares @ (MISS * missed - np.log(right + 1e-3)) + SHRINKAGE * weights @ weights)


def _raised(own: np.ndarray, gain: np.ndarray, cap: np.ndarray) -> np.ndarray:
    """As `Gain.on_top_of` does."""
    return np.maximum(own, np.minimum(own + gain, cap * (1 - MARGIN / (1 + (own + gain).clip(0)))))


def descend(loss: Callable[[np.ndarray], float], start: np.ndarray, least: np.ndarray) -> np.ndarray:
    """Coordinate descent, since a seed's cap on its neighbours leaves no smooth gradient."""
    best, lowest = start, loss(start)
    for step in (0.2, 0.1, 0.05, 0.02, 0.01):
        before = math.inf
        while lowest < before - 1e-5:
            before = lowest
            for move in (*np.eye(len(start)), *-np.eye(len(start))):
                if (found := loss(tried := np.maximum(best + step * move, least))) < lowest:
                    best, lowest = tried, found
    return best


def fit_ranking(names: Sequence[str], searches: Sequence[tuple[Asked, SearchState]], weights: Features) -> Features:
    least = np.array([LEAST.get(name, LEAST_WEIGHT) for name in names])
    start = np.maximum([weights[name] for name in names], least)
    found = descend(Rankings(names, searches, weights).loss, start, least)
    return dict(zip(names, found.round(2).tolist(), strict=True))


async def fit_scores(services: Services, answerable: Sequence[Asked], weights: Features) -> Features:
    weights = dict(weights)
    searches = await searched(services, answerable, "knowledge", weights, everything)
    of_text = sorted(
        {name for _, one in searches for match in one.matches.values() for name in match.features} - FIXED.keys()
    )
    weights |= fit_ranking(of_text, searches, weights)
    of_graph = [name for name in weights if name not in (*of_text, *FIXED) and not name.startswith(LOOKS)]
    for _ in range(2):  # The first round moves the seeds.
        weights |= fit_ranking(of_graph, await searched(services, answerable, "hybrid", weights, everything), weights)
    return weights


async def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--judgement-only", action="store_true", help="keep the weights of the text and the graph")
    given, weights = parser.parse_args(), WEIGHTS
    async with open_services(Settings(data_dir=given.keep / "data")) as services:
        asking = [one async for one in tuning_questions(services, read_sets(given))]
        if not given.judgement_only:
            weights = await fit_scores(services, [one for one in asking if one.gold], weights)
        weights = await fit_judgement(services, asking, weights)
    fitted = {name: weight for name, weight in weights.items() if name not in FIXED}
    FITTED_FILE.write_text(json.dumps(fitted, indent=2, sort_keys=True) + "\n", encoding="utf-8")
    print(fitted)


if __name__ == "__main__":
    asyncio.run(main())
