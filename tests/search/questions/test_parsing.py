import pytest

from graph.model import times
from graph.model.records import AliasMatch, EntityRecord
from search.questions.classifier import trained_classifier
from search.questions.kinds import KINDS
from search.questions.parsing import parse_question
from search.questions.sentence import Sentence

# Each is about billing, in whatever role.
PHRASINGS = {
    "owners": """
        who owns billing | Who owns the billing service? | who currently maintains billing | whos the owner of billing
        which team runs billing | who manages billing? | who is in charge of billing | who's on call for billing
        who do I talk to about billing | who should i ping re billing
        who to contact for billing | owner of billing | billing owner
        billing's maintainers | who is the DRI for billing | point of contact for billing | whose service is billing
        which team does billing belong to | billing is owned by which team? | does anyone own billing
        quick question: who owns billing again? | any idea who looks after billing | codeowners for billing
        can someone tell me who the owner of billing is | who is billing maintained by these days?
    """,
    "owned": """
        what does billing own | which services does the billing team own? | what's owned by billing
        services owned by team billing | what is billing responsible for | show me everything owned by billing
        which repos belong to billing | list what billing owns
    """,
    "members": """
        who is on team billing | who's in the billing team? | members of billing | billing team members
        who belongs to billing | who else is on the billing squad | people in billing | who are the members of billing
    """,
    "teams": "what team is billing on | which teams is billing a member of? | which team does billing work in",
    "experts": """
        who knows about billing | who knows the most about billing? | who works on billing | who's working on billing
        who has worked on billing | who is the expert on billing | billing experts | who can help me with billing
        who can I ask for help with billing | who is familiar with billing | who knows billing
    """,
    "assignees": "who is assigned to billing | who's billing assigned to | assignee of billing | who is fixing billing",
    "assigned": "what is assigned to billing | tickets assigned to billing | what's billing working on right now",
    "dependents": """
        what depends on billing | who uses billing? | which services call billing | what else relies on billing
        services that depend on billing | what's downstream of billing | who is still using billing
        does anything depend on billing | where is billing used | consumers of billing | billing dependents
        reverse dependencies of billing | billing reverse dependencies
    """,
    "impact": """
        what would break if we remove billing | what is affected if billing goes down | blast radius of billing
        which teams will be impacted by changing billing
    """,
    "reviewers": "who should review changes to billing",
    "contributors": "top contributors to billing",
    "dependencies": """
        what does billing depend on | which services does billing call? | what does billing need to run
        billing dependencies | billing's deps | what are the dependencies of billing | what's upstream of billing
        what is billing built on | on what does billing depend | what dependencies does billing have
        billing depends on what? | tell me what billing depends on
    """,
    "blockers": """
        what blocks billing | what's holding up billing | why is billing stuck | what is billing waiting on
        is billing blocked? | is anything blocking billing | any blockers for billing | what is billing blocked by
    """,
    "blocked": """
        what does billing block | what is billing blocking? | what's blocked by billing | tickets blocked by billing
        which tickets are waiting on billing | what would billing unblock
    """,
    "alignment": """
        which goal does billing support | what OKR does billing ladder up to | which objective is billing tied to
        how does billing align with our goals | does billing support any goal? | is billing aligned with our strategy
        why are we doing billing | what's the goal of billing | what does billing contribute to
        which company goals are supported by billing | billing supports which goal
    """,
    "supporters": """
        which projects support goal billing | what contributes to the billing goal? | what's aligned with billing
        projects supporting billing | which tickets roll up to the billing OKR | what are we doing to achieve billing
        what work is linked to the goal of billing
    """,
}
CASES = [
    (ask, text.strip())
    for ask, lines in PHRASINGS.items()
    for text in lines.replace("\n", "|").split("|")
    if text.strip()
]


def parsed(text, **types):
    aliases = {
        name: [AliasMatch(name, "canonical_name", EntityRecord(name, type_, name, "test", name, 0, 0))]
        for name, type_ in ({"billing": "service", "ledger": "service"} | types).items()
    }
    return parse_question(Sentence(text, times.now()), aliases, trained_classifier()).question


@pytest.mark.parametrize(("kind", "text"), CASES)
def test_a_wording_is_read_with_its_subject(kind, text):
    question = parsed(text, billing="team" if KINDS[kind].subject == "people" else "service")
    assert (question.kind, question.x.written.lower()) == (kind, "billing")


@pytest.mark.parametrize("text", ["does billing depend on ledger?", "is the ledger a dependency of billing"])
def test_two_names_keep_their_roles_in_either_order(text):
    question = parsed(text)
    assert (question.kind, question.x.written, question.y.written) == ("depends", "billing", "ledger")


def test_a_question_says_what_sort_of_thing_it_names_and_asks_for():
    question = parsed("which projects support goal churn", churn="goal")
    assert (question.x.type_word, question.wanted) == ("goal", ("project",))


@pytest.mark.parametrize(
    "text",
    [
        "how do I file expenses",
        "what is the parental leave policy",
        "who is Ada Lovelace",
        "billing outage",
        "how does billing round amounts",
        "list all Fortran services",
        "who " * 500,
    ],
)
def test_other_queries_ask_nothing_of_the_graph(text):
    assert parsed(text) is None


def test_every_kind_has_examples():
    assert {label.partition(":")[0] for label in trained_classifier().labels} == {*KINDS, "none"}
