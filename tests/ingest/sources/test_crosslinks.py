import pytest

from graph.model.drafts import Alias
from ingest.sources.crosslinks import target_of, targets
from ingest.sources.notion.ids import notion_alias
from ingest.sources.slack.records import slack_alias
from tests.graph.drafting import doc

PAGE = "0123456789abcdef0123456789abcdef"


@pytest.mark.parametrize(
    ("url", "alias"),
    [
        ("https://github.com/Acme/Shop/pull/7/files#diff-1", Alias("item", "github.com/acme/shop#7")),
        ("https://www.github.com/acme/shop.git", Alias("repo_url", "github.com/acme/shop")),
        ("https://linear.app/acme/issue/ENG-42/fix-it", Alias("ticket_key", "ENG-42")),
        (f"https://www.notion.so/acme/Plan-{PAGE}?pvs=4", notion_alias(PAGE)),
        (f"https://acme.notion.site/{'f' * 32}?v={'e' * 32}&p={PAGE}", notion_alias(PAGE)),
        (
            "https://acme.slack.com/archives/C01AB/p1700000000000100?cid=C01AB",
            slack_alias("C01AB", "1700000000.000100"),
        ),
        ("https://wiki.acme.test/plan#top", Alias("url", "https://wiki.acme.test/plan")),
    ],
)
def test_a_url_names_its_item_in_any_form(url, alias):
    assert target_of(url).alias == alias


def test_code_and_punctuation_are_no_part_of_a_link():
    text = "See ENG-1, `ENG-2`, lib-ENG-3, GPL-3.0 and (https://acme.test/a)."
    assert [text[slice(*span)] for _, span in targets(text)] == ["ENG-1", "https://acme.test/a"]


@pytest.mark.parametrize("order", [1, -1])
async def test_a_link_joins_two_sources_whichever_came_first_and_shows_nothing_until_then(ws, order):
    note = doc("note", "ENG-42 is about UTF-8; see https://wiki.acme.test/plan.")
    commit = doc("commit", "Do ENG-42", type="commit")
    ticket = doc("ticket", type="ticket", aliases=(Alias("ticket_key", "eng-42"),))
    plan = doc("plan", url="https://wiki.acme.test/plan/")
    for number, draft in enumerate([note, commit, ticket, plan][::order], 1):
        await ws.write(draft)
        assert await ws.reader.totals() == (number, number)
    assert await ws.neighbours(note, "REFERENCES") == ["plan", "ticket"]
    assert await ws.neighbours(commit, "IMPLEMENTS") == ["ticket"]
    assert await ws.reader.resolve("UTF-8") == []
