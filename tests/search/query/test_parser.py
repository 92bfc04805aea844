import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph.model.errors import LimitExceeded
from search.engines.meili import KEYWORD_WORDS, KeywordQuery
from search.query.parser import MAX_QUERY_LENGTH, parse, plan_keywords


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("how much leave do I get", "general"),
        ("can I bring my own laptop", "general"),
        ("ownership changes last spring", "ownership"),
        ("circular dependency in the build", "dependency"),
        ("quarterly OKRs", "alignment"),
    ],
)
def test_a_word_can_hint_at_an_intent(text, intent):
    assert parse(text).intent == intent


def test_identifiers_are_picked_out_of_a_sentence():
    query = parse("Was (#12) or ENG-42 defaced by 3F2A9C1, acme/api#7 or https://example.com/a/?")
    assert query.identifiers == ("#12", "eng-42", "3f2a9c1", "acme/api#7", "example.com/a", "github.com/acme/api#7")
    assert query.hashes == ("3f2a9c1",)
    assert not query.only_identifiers


def test_meilisearch_is_never_sent_a_raw_question():
    plan = plan_keywords(parse("Why did we move the billing jobs from cron to a queue?"))
    assert plan == {
        "names": KeywordQuery("move billing jobs cron queue", names_only=True),
        "titles": KeywordQuery("move billing jobs cron queue", whole_title=True),
    }


def test_a_name_made_of_stop_words_is_still_looked_for():
    assert plan_keywords(parse("The Who"))["names"].text == "The Who"


def test_words_keep_their_combining_marks():
    assert parse("छुट्टी नीति?").words == ("छुट्टी", "नीति")


def test_the_length_limit_is_stated():
    assert parse("x" * MAX_QUERY_LENGTH).words
    with pytest.raises(LimitExceeded, match="2,000"):
        parse("x" * (MAX_QUERY_LENGTH + 1))


@given(st.lists(st.text() | st.sampled_from(["who owns", "the", "service", '"', "\ud800", "#1", "owner"])))
def test_any_text_parses_to_something_that_the_engines_take(parts):
    query = parse(" ".join(parts)[:MAX_QUERY_LENGTH])
    assert b"\0" not in query.text.encode()
    for planned in plan_keywords(query).values():
        assert '"' not in planned.text
        assert len(planned.text.split()) <= KEYWORD_WORDS
