import pytest

from graph.model.records import Standing
from search.engines.indexes import Match
from search.ranking import proximity
from search.ranking.fusion import best, fuse
from search.ranking.query_words import QueryWords
from search.ranking.weights import WEIGHTS, weighed
from search.text.terms import query_terms


def fused(rankings, waiting=()):
    ids = {match.entity_id for matches in rankings.values() for match in matches}
    standing = {id: Standing(id, {}, 2, "doc", None, False) for id in ids}
    return fuse(rankings, QueryWords(), standing, waiting, WEIGHTS)


def scores(rankings, **options):
    return {id: weighed(match.features, WEIGHTS) for id, match in fused(rankings, **options).items()}


def test_a_clear_lead_in_one_ranking_outweighs_a_narrow_one_in_the_other():
    sparse = [Match("a", score=20), Match("b", score=6), Match("c", score=5)]
    dense = [Match("b", score=1.01), Match("a", score=1), Match("c", score=0.5)]
    assert best(scores({"sparse": sparse, "dense": dense}), 3) == ["a", "b", "c"]


def test_words_and_meaning_count_most_in_one_passage():
    sparse = [Match("split", "s1", 10), Match("whole", "w", 9)]
    dense = [Match("split", "s2", 1), Match("whole", "w", 0.9)]
    matches = fused({"sparse": sparse, "dense": dense})
    assert weighed(matches["whole"].best.features, WEIGHTS) > weighed(matches["split"].best.features, WEIGHTS)
    assert (matches["split"].features["words"], matches["split"].features["meaning"]) == (0, 1)


def test_the_chunk_that_matched_is_shown_rather_than_the_one_that_carries_the_title():
    rankings = {"names": [Match("a", "first"), Match("b", "only")], "dense": [Match("a", "fifth", 1)]}
    assert {id: match.best.chunk_id for id, match in fused(rankings).items()} == {"a": "fifth", "b": "only"}


def test_what_is_merely_the_nearest_is_no_match():
    assert fused({"dense": [Match("near", "n", 0.9), Match("far", "f", 0.1)]}).keys() == {"near"}


def test_a_keyword_match_that_waits_to_be_embedded_is_not_held_back():
    rankings = {"sparse": [Match("new", "n", 10), Match("old", "o", 6)], "dense": [Match("old", "o", 1)]}
    assert (best(scores(rankings), 1), best(scores(rankings, waiting=["new"]), 1)) == (["old"], ["new"])


def test_asking_for_more_hits_does_not_change_the_scores():
    sparse = [Match(f"n{n}", f"c{n}", 500 - n) for n in range(400)]
    few, many = scores({"sparse": sparse[:50]}), scores({"sparse": sparse})
    assert few == {id: many[id] for id in few}


def test_a_rare_word_covers_more_of_the_query():
    (rare, *_), (common, *_) = query_terms("the quokka cluster")
    chunks = [Match("a", score=7.5, terms={rare: 1.5, common: 1.5}), Match("b", score=2, terms={common: 2})]
    words = QueryWords.of("the quokka cluster", chunks)
    assert (words.coverage({rare}), words.coverage({common})) == pytest.approx((0.8, 0.2))


def test_words_count_more_side_by_side_than_in_one_sentence_and_there_than_far_apart():
    words = QueryWords([(forms, 1.0) for forms in query_terms("rotating the signing keys")])
    filler = " ".join(f"word{n}" for n in range(20))
    texts = ("We rotate signing keys.", "Keys that we rotate need signing.", f"Rotate {filler} signing {filler} keys.")
    assert [proximity.features(words, text) for text in texts] == [
        {"pairs": 1, "together": 1},
        {"pairs": 0, "together": 1},
        {"pairs": 0, "together": pytest.approx(1 / 3)},
    ]
