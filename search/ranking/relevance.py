"""Judges whether anything that was found is about the query at all. Scores cannot say: some hit is always the best.

The surest sign that nothing is about it is a word that carries the query's meaning, and that each of the best hits
lacks. That counts for more in a large workspace, where a subject that is covered would have been named somewhere.
"""

import asyncio
import math
import statistics
from collections.abc import Iterable, Mapping, Sequence

from search.ranking import fusion, second_look
from search.ranking.entity_linking import CAPITALISED
from search.ranking.state import SearchState
from search.ranking.weights import Features, weighed
from search.text.languages import ENGLISH, language_of
from search.text.spelling import folded, typos
from search.text.terms import Forms, query_words, text_terms
from search.text.words import words

READ_PASSAGES = 5
NEAREST_FEW = 10
WEIGHED_WORDS = 16
FEWEST_FITTED, MOST_FITTED = 2, 10  # Words. The weights say nothing about a query's length beyond these.
LARGE = 3000  # Chunks. Beyond this, a missing word says no more.
SMALL = 100  # Chunks. Among so few, one that has none of the words is seldom near in meaning by chance.
SHORTEST_TYPO = SHORTEST_PART = 5
INFLECTIONS = ("ing", "ed", "ly")  # Such words tell of a situation, and pages tell of it in others.
STUB_WORDS, NEAR_STUB = 10, 0.6
# On the scale of the fitted judgement, where 0 is the least at which hits are shown.
SURE = 1.7
DOUBTED = 2.0  # A first verdict below this gets a second look.
MOSTLY = 0.75  # So does any, if the best hits lack this share of the words.
# One hit is weak if it is short of all of these.
NEAR, COVERED, RAISED = 0.75, 0.6, 0.25

Words = Mapping[str, Sequence[Forms]]  # Those of a query, each with its terms.


async def judge(search: SearchState) -> float:
    """Below 0 nothing is about the query, and below SURE that is in doubt."""
    scores = search.text_scores()
    if not scores or search.answers or search.named.whole or search.query.only_identifiers:
        return math.inf
    if any(search.matches[id].is_exact for id in scores):
        return math.inf
    best = fusion.best(scores, READ_PASSAGES)
    await search.records.load(best)
    asked = dict(list(query_words(search.query.text).items())[:WEIGHED_WORDS])
    lacking = {id: _missing(search, asked, id) for id in best}
    missing = [word for word in asked if all(word in own for own in lacking.values())]
    by_words = SURE * (2 - 2 * len(missing) / (len(asked) or 1))
    is_whole = not all(lacking.values())  # One hit has every word. That they are all somewhere proves little.
    if is_whole or search.stages.degraded & {"qdrant_dense", "qdrant_sparse", "partial_embeddings"}:
        return by_words
    weighing = _weigh(search, asked, lacking, missing)
    verdict = await search.stages.run("relevance", weighing, None, search.retrievers.timeout_seconds, "qdrant_dense")
    if verdict is None:
        return by_words
    if len(missing) == len(asked):
        most = _by_meaning_alone(search, best[0])
        is_a_synonym = most > 0 and search.relevance["about_size"] <= _size(SMALL) and not _is_foreign(search, asked)
        return max(verdict, 0) if is_a_synonym else min(verdict, most)
    return max(verdict, 0) if search.named.written else verdict


def is_weak(search: SearchState, id: str) -> bool:
    match, gain = search.matches.get(id, fusion.TextMatch()), search.gains.get(id)
    if match.is_exact or search.named.weights.get(id, 0) >= CAPITALISED or (gain and gain.score >= RAISED):
        return False
    return not any(one.nearness >= NEAR or one.coverage >= COVERED for one in match.passages)


def _by_meaning_alone(search: SearchState, id: str) -> float:
    """The most that can be said of a hit with none of the query's words. A stub is a little near to everything."""
    nearness = search.passage(id).nearness
    if nearness < (NEAR_STUB if len(words(search.records.text(id))) < STUB_WORDS else fusion.FAR):
        return -math.inf
    return math.inf if nearness >= NEAR else 0


def _missing(search: SearchState, asked: Words, id: str) -> list[str]:
    text = search.records.text(id)
    held = {*text_terms(text), *(term for one in search.matches[id].passages[:2] for term in one.terms)}
    missing = []
    for word, terms in asked.items():
        found = [not held.isdisjoint(forms) for forms in terms]
        if not (found[0] or (len(found) > 1 and all(found[1:])) or _is_misspelt(search, word, text)):
            missing.append(word)
    is_enough = _is_foreign(search, asked) and (len(missing) < len(asked) or _has_compound(text, missing))
    return [] if is_enough else missing


def _is_foreign(search: SearchState, asked: Words) -> bool:
    """There, compounds, endings and pairs of characters often miss, and the default embedder says little."""
    return language_of(words(search.query.text.lower())) not in (None, ENGLISH) or not folded("".join(asked)).isascii()


def _has_compound(text: str, parts: Iterable[str]) -> bool:
    """Whether a word of the text holds one of the parts, as "Urlaubsantrag" holds "Urlaub"."""
    plain = folded(text)
    return any(len(part) >= SHORTEST_PART and folded(part) in plain for part in parts)


def _is_misspelt(search: SearchState, word: str, text: str) -> bool:
    typed = folded(word)
    if len(typed) < SHORTEST_TYPO or typed in search.everyday:
        return False
    return any(typos(typed, other) is not None for other in set(folded(text).split()))


async def _weigh(
    search: SearchState, asked: Words, lacking: Mapping[str, Sequence[str]], missing: Sequence[str]
) -> float:
    search.relevance = await _features(search, asked, lacking, missing)
    verdict = weighed(search.relevance, search.tuning.weights)
    is_clear = verdict >= DOUBTED and len(missing) < MOSTLY * len(asked)
    if is_clear or not (closer := await second_look.features(search, list(lacking), verdict)):
        return verdict
    search.relevance = {**search.relevance, **closer}
    return weighed(closer, search.tuning.weights)


async def _features(
    search: SearchState, asked: Words, lacking: Mapping[str, Sequence[str]], missing: Sequence[str]
) -> Features:
    """`lacking` has the words that each of the best hits lacks, and `missing` those that all do."""
    nearness, chunks = await asyncio.gather(
        search.retrievers.word_nearness(search.query, list(asked)),
        search.retrievers.sparse.count(search.constraints.where),
    )
    size = _size(chunks)
    by_meaning = {word: max(near, 0.01) ** 2 for word, near in zip(asked, nearness, strict=True)}
    unknown = math.log(2 * chunks + 2)  # The IDF of a word that no passage has.
    by_rarity = {word: near * (search.words.idf(text_terms(word)) or unknown) for word, near in by_meaning.items()}
    sparse, dense = (search.rankings.get(name, ()) for name in fusion.BY_VECTOR)
    agreed = {one.entity_id for one in sparse[:READ_PASSAGES]} & {one.entity_id for one in dense[:READ_PASSAGES]}
    nearest, first = [one.score for one in dense[:NEAREST_FEW]] or [0], next(iter(lacking))
    length = min(max(len(asked), FEWEST_FITTED), MOST_FITTED)
    nowhere = (word for word in missing if search.words.idf(asked[word][0]) is None)
    return {
        "about_base": 1.0,
        "about_size": size,
        "about_length": math.log(1 + length),
        "about_fewness": 1 / length,
        "about_inflected": sum(word.endswith(INFLECTIONS) for word in asked),
        "about_word_nearness": size * statistics.fmean(nearness),
        "about_best": size * search.parts["text"][first],
        "about_brevity": size * search.matches[first].features.get("brevity", 0),
        "about_agreement": size * len(agreed) / READ_PASSAGES,
        "about_lead": nearest[0] - statistics.fmean(nearest),
        "about_page_coverage": max(search.matches[id].features.get("page_coverage", 0) for id in lacking),
        "about_words_and_meaning": max(
            search.passage(id).nearness * (1 - _share(own, by_rarity)) for id, own in lacking.items()
        ),
        "about_unknown": size * _share(nowhere, by_meaning),
        "about_missing_name": any(_is_written_as_name(word, search.query.text) for word in lacking[first]),
    }


def _size(chunks: int) -> float:
    return math.log(min(chunks, LARGE) + 1, LARGE + 1)


def _share(some: Iterable[str], weights: Mapping[str, float]) -> float:
    return sum(weights[word] for word in some) / sum(weights.values())


def _is_written_as_name(word: str, query: str) -> bool:
    """The capital that opens a query does not count."""
    return any(map(str.isupper, word[query.startswith(word) :]))
