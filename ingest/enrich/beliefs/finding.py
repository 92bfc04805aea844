"""What a rule finds, and how sure each kind of cue makes it."""

from typing import NamedTuple

from graph.beliefs.wording import BeliefType
from ingest.parse.markdown import Span

DECLARED = 0.85  # Front matter says so, or a sentence says so of "our" mission.
STRONG = 0.8  # "Our values", "Mission statement", "Acme's vision is to".
PLAIN = 0.7  # "Values", "Travel policy".
WEAK = 0.6  # A name that may be the company's, the mission of one team, a page that only looks like a policy.


class Finding(NamedTuple):
    type: BeliefType
    span: Span | None
    confidence: float
    detector: str
    topic: str | None = None
    text: str = ""  # Where the belief is not worded as its span is, or has none.
