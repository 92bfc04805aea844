import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.answers.citations import Checker
from search.answers.context import HEADINGS, PromptItem, fit
from search.answers.token_estimates import estimate_tokens

GROUNDS = [
    PromptItem("passage", "Leave", "Parents get twelve weeks. It is paid in full.", number=1),
    PromptItem("passage", "休暇", "育児休暇は十二週間です。", number=2),
    PromptItem("passage", "휴가", "육아 휴직은 십이 주입니다.", number=4),
]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Leave is paid in full.[1] It lasts 12 weeks [1][3].", "Leave is paid in full.[1] It lasts 12 weeks [1]."),
        (
            "Parents get:\n- twelve weeks [1-2]\n- a brand new car [1]\n- pay [^1]",
            "Parents get:\n- twelve weeks [1]\n\n- pay [1]",
        ),
        ("Use `weeks[7]`, e.g. for parents [1].", "Use `weeks[7]`, e.g. for parents [1]."),
        ("十二週間です【2】。月は遠い[9]。", "十二週間です[2]。"),
        ("Yes [1].", "Yes [1]."),
        ("Nobody knows. Really [5].", ""),
        ("I don't know [1].", ""),
        ("I don't know.\n\n[1][2]", ""),
        ("The moon is cheese.\n\nSources: [1]", ""),
        ("Parents get leave.\n\nSources: [1]", "Parents get leave.\n\nSources: [1]"),
        ("It is twelve weeks [Source 1] in the EU. Salaries double [9].", "It is twelve weeks [1] in the EU."),
        ("Ask J. Doe in HR. Salaries double [9]. It is paid [ 1 ].", "It is paid [1]."),
        ("It is paid [1]. You also get a car.", "It is paid [1]."),
        ("It is paid [1]. [Note] Salaries double [9].", "It is paid [1]."),
        ("月は遠いところです[2]。", ""),
        ("달은 치즈다 [4].", ""),
        ("휴직은 십이 주다 [4].", "휴직은 십이 주다 [4]."),
        ("Use weeks[0] [1].\n```\ny = b[7]\n```\nNo more [9].", "Use weeks[0] [1].\n```\ny = b[7]\n```"),
    ],
)
@pytest.mark.parametrize("size", [1, 4, 1000])
def test_however_an_answer_arrives_the_same_is_shown(said, shown, size):
    checker = Checker(GROUNDS)
    pieces = [checker.take(said[at : at + size]) for at in range(0, len(said), size)]
    assert "".join([*pieces, checker.end()]) == checker.text == shown


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(list(HEADINGS)), st.text("ab 1.\n語é", max_size=600)), max_size=30),
    st.integers(50, 1500),
)
def test_grounds_never_pass_their_budget(items, budget):
    assert estimate_tokens(fit([PromptItem(kind, "A label", text) for kind, text in items], budget).text) <= budget
