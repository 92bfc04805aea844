"""Fusion: what the retrievers found, as the features of each entity and the order of its passages."""

import math
import statistics
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from graph.model.records import Standing
from search.engines.indexes import Match
from search.ranking import proximity
from search.ranking.query_words import QueryWords
from search.ranking.weights import Features, weighed

SCORED_ENTITIES, SCORED_CHUNKS = 50, 150  # Of each vector index.
RANK_OFFSET = 5
FAR = 0.35  # A nearness below this is no reason to show an entity.
EXTRA_CHUNKS = 2  # Added to a document's length, so that one of a single chunk does not count as matching throughout.
MEANING_SCALE = 2  # Brings a passage's `meaning` to about the range of its `words`.
LONG_DOCUMENT = 200  # Chunks. The more a document has, the likelier that one matches by chance.
COMMIT_SHARE = 0.8  # A commit's one line matches a query more closely than any page, and explains less.
BY_VECTOR = ("sparse", "dense")
WITH_A_PHRASE = ("phrases", "quoted")

Rankings = Mapping[str, Sequence[Match]]  # Each has one match an entity, best first.


@dataclass(slots=True)
class Passage:
    chunk_id: str | None
    words: float = 0.0  # Its BM25 score above the floor, as a share of the best.
    meaning: float = 0.0  # Its nearness above the floor.
    nearness: float = 0.0  # See `search.models.calibration`.
    coverage: float = 0.0
    terms: Mapping[int, float] = field(default_factory=dict)
    proximity: Features = field(default_factory=dict)

    @property
    def features(self) -> Features:
        return {"words": self.words, "meaning": self.meaning, "coverage": self.coverage, **self.proximity}


@dataclass(slots=True)
class TextMatch:
    features: dict[str, float] = field(default_factory=dict)
    passages: list[Passage] = field(default_factory=list)  # The best first.
    is_exact: bool = False  # It has all of the query's words, give or take a typo.
    is_unembedded: bool = False

    @property
    def best(self) -> Passage:
        return self.passages[0] if self.passages else Passage(None)

    def shares(self, weights: Features) -> dict[str, float]:
        """The score of each passage as a share of the best's, by chunk id."""
        scores = {one.chunk_id: weighed(one.features, weights) for one in self.passages if one.chunk_id}
        most = max(scores.values(), default=0)
        return {id: score / most if place and most else 1.0 for place, (id, score) in enumerate(scores.items())}


def floor(matches: Sequence[Match]) -> float:
    """The score that is worth nothing: that of the last which every search reads, however many hits it asks for."""
    chunks = sorted((chunk.score for match in matches for chunk in match.chunks), reverse=True)
    last = [*chunks[SCORED_CHUNKS - 1 :][:1], *(match.score for match in matches[SCORED_ENTITIES - 1 :][:1])]
    return max(last, default=0.0)


def rank_worth(rank: int) -> float:
    return (RANK_OFFSET + 1) / (RANK_OFFSET + 1 + rank)


def scored_chunks(matches: Sequence[Match]) -> list[Match]:
    """Each entity's best chunk, and its others down to the floor."""
    lowest = floor(matches)
    return [chunk for match in matches for chunk in match.chunks if chunk is match or chunk.score >= lowest]


def fuse(
    rankings: Rankings,
    words: QueryWords,
    standing: Mapping[str, Standing],
    unembedded: Container[str],
    weights: Features,
) -> dict[str, TextMatch]:
    """By entity id. Words and meaning count where one passage has both, not where each is in another.

    An entity without a `standing` is taken to be of the usual length.
    """
    found: dict[str, TextMatch] = defaultdict(TextMatch)
    for id, passages in _passages(rankings, words).items():
        match, known = found[id], standing.get(id)
        match.is_unembedded = known is not None and id in unembedded and not any(one.nearness for one in passages)
        match.passages = passages
        for passage in passages:
            if known and (text := known.texts.get(passage.chunk_id or "")):
                passage.proximity = proximity.features(words, f"{known.name}\n{text}")
    _stand_in_for_embeddings(list(found.values()))
    usual_length = statistics.median([known.chunks for known in standing.values()] or [1])
    for id, match in found.items():
        if len(match.passages) > 1:
            match.passages.sort(key=lambda one: -weighed(one.features, weights))
        length = max(standing[id].chunks if id in standing else usual_length, len(match.passages))
        match.features |= {
            **match.best.features,
            "breadth": len(match.passages) / (length + EXTRA_CHUNKS),
            "second": max((one.words + MEANING_SCALE * one.meaning for one in match.passages[1:]), default=0),
            "brevity": max(0, 1 - math.log(length, LONG_DOCUMENT)),
            "page_coverage": words.coverage({term for one in match.passages for term in one.terms}),
        }
    for name, matches in rankings.items():
        for rank, one in enumerate(matches):
            if name != "dense" or one.entity_id in found:
                _add_rank(found[one.entity_id], name, one, rank_worth(rank))
    for id in found.keys() & {id for id, known in standing.items() if known.type == "commit"}:
        found[id].features = {name: value * COMMIT_SHARE for name, value in found[id].features.items()}
    return dict(found)


def _passages(rankings: Rankings, words: QueryWords) -> dict[str, list[Passage]]:
    found: dict[str, dict[str | None, Passage]] = defaultdict(dict)
    sparse, dense = (scored_chunks(rankings.get(name, ())) for name in BY_VECTOR)
    sparse_floor, dense_floor = (floor(rankings.get(name, ())) for name in BY_VECTOR)
    for chunk in sparse:
        share = max(0, chunk.score - sparse_floor) / sparse[0].score
        passage = Passage(chunk.chunk_id, words=share, coverage=words.coverage(chunk.terms), terms=chunk.terms)
        found[chunk.entity_id][chunk.chunk_id] = passage
    for chunk in dense:
        if chunk.score >= FAR or chunk.entity_id in found:
            passage = found[chunk.entity_id].setdefault(chunk.chunk_id, Passage(chunk.chunk_id))
            passage.nearness, passage.meaning = chunk.score, max(0, chunk.score - dense_floor)
    return {id: list(passages.values()) for id, passages in found.items()}


def _stand_in_for_embeddings(matches: Sequence[TextMatch]) -> None:
    """What waits to be embedded is taken to match as well by meaning as it does by words."""
    most = max((one.meaning for match in matches for one in match.passages), default=0)
    for match in matches:
        for one in match.passages if match.is_unembedded else ():
            one.meaning = most * one.words


def _add_rank(match: TextMatch, ranking: str, found: Match, worth: float) -> None:
    if ranking in BY_VECTOR:
        match.features["ranks"] = match.features.get("ranks", 0) + worth * (2 if match.is_unembedded else 1)
    else:
        match.features[ranking] = 1.0 if ranking in WITH_A_PHRASE else worth  # All hold a phrase equally.
        match.is_exact = True
    if found.chunk_id and (ranking in WITH_A_PHRASE or not match.passages):
        own = next((one for one in match.passages if one.chunk_id == found.chunk_id), Passage(found.chunk_id))
        match.passages = [own, *(one for one in match.passages if one is not own)]


def combined(*scores: Mapping[str, float]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for part in scores:
        for id, score in part.items():
            total[id] += score
    return dict(total)


def best(scores: Mapping[str, float], limit: int) -> list[str]:
    """The ids with the highest scores, in an order that does not vary."""
    return sorted(scores, key=lambda id: (-scores[id], id))[:limit]


def ranks(rankings: Rankings) -> dict[str, dict[str, int]]:
    """For each entity, its place from 1 in each ranking that has it."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for name, matches in rankings.items():
        for rank, match in enumerate(matches, 1):
            found[match.entity_id][name] = rank
    return found
