"""Fits the judgement of whether anything is about a query."""

import math
import random
from collections.abc import Sequence

import numpy as np

from benchmarks.search.asking import Asked, everything, searched
from benchmarks.search.sets import DOCS
from gateway.runtime.services import Services
from search.query.search_filter import SearchFilter
from search.ranking.relevance import DOUBTED
from search.ranking.state import SearchState
from search.ranking.weights import WEIGHTS, Features, weighed

SMALL_WORKSPACES = (5, 15, 60)  # Documents. The judgement must hold where little has been imported, too.
# Of the answerable questions, those that may get no hits: in a small workspace, where a few weak hits are soon read,
# and in a whole one.
LOST_SHARES = 0.008, 0.01
LOOKS = "about_", "look_"  # How the features of the judgement begin: those of its first look, and of its second.


async def fit_judgement(services: Services, asking: Sequence[Asked], weights: Features) -> Features:
    first, second = LOOKS
    groups = {everything: asking, a_few: [one for one in asking if one.name in DOCS]}
    lost = [round(share * sum(bool(one.gold) for one in groups[a_few])) for share in LOST_SHARES]
    sure = {**weights, f"{first}base": math.inf}  # Which spares the second looks.
    searches = {among: await searched(services, own, "hybrid", sure, among) for among, own in groups.items()}
    weights = {**weights, **_regression(first, [one for own in searches.values() for one in own], lost)}
    again = []
    for among, own in searches.items():
        doubted = [asked for asked, one in own if one.relevance and weighed(one.relevance, weights) < DOUBTED]
        again += await searched(services, doubted, "hybrid", weights, among)
    if not any(f"{second}base" in one.relevance for _, one in again):  # Only the default embedder gets a second look.
        return weights
    return {**weights, **_regression(second, again, lost)}


def a_few(asked: Asked) -> SearchFilter:
    chance = random.Random(asked.question.text)
    others = chance.sample(sorted(asked.ids.values()), min(len(asked.ids), chance.choice(SMALL_WORKSPACES)))
    return SearchFilter(only=frozenset([*sorted(asked.gold)[:1], *others]))


def _regression(look: str, searches: Sequence[tuple[Asked, SearchState]], lost: Sequence[int]) -> Features:
    """A logistic regression, moved so that 0 is the score below which few answerable questions fall, at any size.

    `look` is how the names of its features begin, and `lost` how many may fall in small workspaces and in whole ones.
    """
    names = [name for name in WEIGHTS if name.startswith(look)]
    judged = [(asked, search) for asked, search in searches if names[0] in search.relevance]
    values = np.array([[search.relevance[name] for name in names] for _, search in judged])
    answerable = np.array([bool(asked.gold) for asked, _ in judged])
    found = np.zeros(len(names))
    for _ in range(30):
        odds = 1 / (1 + np.exp(-values @ found))
        curvature = (values.T * odds * (1 - odds)) @ values + 0.05 * np.eye(len(names))
        found -= np.linalg.solve(curvature, values.T @ (odds - answerable) + 0.05 * found)
    size = values[:, names.index(f"{look}size")]
    counted = answerable & np.array([asked.name in DOCS for asked, _ in judged])
    is_small = np.array([bool(search.request.filter) for _, search in judged])
    groups = counted & is_small, counted & ~is_small
    for _ in range(10):  # One line through the two groups' thresholds, each at its usual size.
        thresholds = [np.sort(values[group] @ found)[count] for group, count in zip(groups, lost, strict=True)]
        slope, base = np.polyfit([size[group].mean() for group in groups], thresholds, 1) / 2
        found[[names.index(f"{look}size"), names.index(f"{look}base")]] -= slope, base
    return dict(zip(names, found.round(2).tolist(), strict=True))
