import pytest

from search.models.embedders import Choice, LocalEmbedder
from search.ranking.second_look import token_weights, unmatched

RESIGNING = "Leaving\nTell your supervisor two weeks before you resign."
PARKING = "Offices\nTell the front desk two weeks before you need a parking space."


async def lacks(embedder, query, words, text):
    asked, passage = await embedder.token_vectors([query, text])
    return unmatched(asked, token_weights(query, words, asked), passage)


async def test_another_word_for_the_same_thing_leaves_less_unmatched(embedder):
    same, near, far = [
        await lacks(embedder, "when I quit", ["quit"], text) for text in ("I want to quit.", RESIGNING, PARKING)
    ]
    assert same < near < far


@pytest.mark.parametrize("query", ["find the Kluczynski garage", "FIND THE KLUCZYNSKI GARAGE", "İ🙂 the garage"])
async def test_only_the_tokens_of_the_given_words_have_weight(embedder, query):
    (tokens,) = await embedder.token_vectors([query])
    weights = token_weights(query, ["kluczynski", "garage"], tokens)
    weighed = "".join(query[start:end] for (start, end), weight in zip(tokens.spans, weights, strict=True) if weight)
    assert weighed.lower() == query.lower().partition("the ")[2].replace(" ", "")
    assert 0 < weights.sum() < 1


async def test_an_empty_passage_matches_nothing(embedder):
    assert await lacks(embedder, "garage", ["garage"], "") > await lacks(embedder, "garage", ["garage"], PARKING)


async def test_another_embedder_gives_no_token_vectors(embedder, monkeypatch):
    monkeypatch.setattr(embedder, "choice", Choice(query_prefix="query: "))
    assert isinstance(embedder, LocalEmbedder) and await embedder.token_vectors(["garage"]) == []
