"""The rules that run on every document, whichever way it came."""

from graph.beliefs.rules import BeliefRules
from graph.drafts import Annotator
from ingest.beliefs import belief_annotator
from ingest.crosslinks import with_links


def annotator(rules: BeliefRules) -> Annotator:
    with_beliefs = belief_annotator(rules)
    return lambda draft: with_beliefs(with_links(draft))
