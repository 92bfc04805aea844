"""One belief for a policy: the sentence that comes nearest to being its rule."""

import re
from collections.abc import Iterator

from ingest.enrich.beliefs import phrases, rules, topics
from ingest.enrich.beliefs.cues import is_illustration
from ingest.enrich.beliefs.finding import DECLARED, WEAK, Finding
from ingest.enrich.beliefs.outline import Outline, Section
from ingest.enrich.beliefs.phrases import any_of
from ingest.parse.markdown import BLANK, Span

MOST_CODE = 0.1  # The share of a section that may be code. With more, it is about software.
MAX_SENTENCES = 200  # That are weighed, from the start of a policy.
OPENING_SENTENCES = 6  # Are taken to be on the subject, if they or the name speak of a workplace matter.
ON_TOPIC = 2  # Added to the weight of a sentence that uses a word of the policy's name.
LEAST_WEIGHT = 3.5  # Of the rule of a section that is called a policy.
LEAST_WEIGHT_UNCALLED = 4.75  # Where only its folder or its subject suggests one.

_WORKPLACE = any_of(rf"{rules.STAFF}|employer|employment|(?:the|our) company|workplace|harassment|payroll|HR")
_RULE_HEADING = re.compile(
    r"\W*(?:\d+\W+)?(?:the |our )?(?:polic(?:y|ies)(?: statement)?|rules?|summary|tl;?dr)\W*", re.IGNORECASE
)
_ASIDE_HEADING = any_of(
    r"scope|background|definitions?|history|faqs?|questions|exceptions?|enforcement|related|contacts?|compliance|how"
    r"|procedures?|process|steps?|violations?"
)
_EDITION = re.compile(r"\([^()]*\)|\b(?:v|version )\d[\d.]*|\b20\d\d\b|^\W*\d[\d.]*\s|[*_]", re.IGNORECASE)


def from_policy(outline: Outline, section: Section, name: str, confidence: float, detector: str) -> Finding | None:
    """A `WEAK` policy is not called one, so it needs a firm rule on its own subject."""
    name = " ".join(_EDITION.sub("", phrases.plain(name)).split()).strip(" -–—:") or name
    if confidence < DECLARED and not _governs_people(outline[section.start, section.end], name):
        return None
    if confidence <= WEAK and topics.names_a_guide(name):
        return None
    subject, is_matter = topics.stems(name), topics.is_of_the_workplace(name)
    weighed: list[tuple[float, Span]] = []
    for number, (span, place) in zip(range(MAX_SENTENCES), _sentences(outline, section), strict=False):
        sentence = phrases.plain(outline[span])
        own, on_topic = rules.weight(sentence), bool(subject & topics.stems(sentence))
        opens_a_matter = number < OPENING_SENTENCES and (is_matter or topics.is_of_the_workplace(sentence))
        is_general = on_topic or own > rules.FIRM or rules.EVERYONE.search(sentence)  # It says what or whom it is for.
        if own and ((confidence > WEAK and is_general) or (own >= rules.FIRM and (on_topic or opens_a_matter))):
            # A policy tends to state its rule first and its details after.
            weighed.append((own + place + ON_TOPIC * on_topic - min(number, 24) / 8, span))
    weight, best = max(weighed, key=lambda one: one[0], default=(0, None))
    if confidence >= DECLARED:
        best = best or next((span for span, _ in _sentences(outline, section)), None)
    elif weight < (LEAST_WEIGHT if confidence > WEAK else LEAST_WEIGHT_UNCALLED):
        return None
    if not best:
        return None
    rule = phrases.plain(outline[best])
    says_its_subject = not subject or subject & topics.stems(rule) or topics.is_of_the_workplace(rule)
    return Finding("policy", best, confidence, detector, name, rule if says_its_subject else f"{name}: {rule}")


def _sentences(outline: Outline, section: Section, place: int = 0) -> Iterator[tuple[Span, int]]:
    """Each statement, with what its heading and its emphasis add to its weight."""
    for block in section.blocks:
        if block.kind in ("row", "header", "subitem"):
            continue
        lead = phrases.bold_lead(outline, block.span)
        is_labelled = lead and ":" in outline[lead[0][1] - 1, lead[1][0]]
        for span in phrases.sentences(outline, lead[1] if lead and is_labelled else block.span):
            if not phrases.introduces(outline, span) and phrases.is_statement(outline[span], rules.FEWEST_WORDS):
                yield span, place + 2 * outline.text.endswith("**", block.start, span[0]) * (not is_labelled)
    for child in section.children:
        if not is_illustration(child.name):
            is_aside = place < 0 or "?" in child.name or _ASIDE_HEADING.search(child.name)
            yield from _sentences(outline, child, -3 if is_aside else 2 if _RULE_HEADING.fullmatch(child.name) else 0)


def _governs_people(text: str, name: str) -> bool:
    if topics.is_of_software(name) or text.count(BLANK) > MOST_CODE * len(text):
        return False
    return topics.is_of_the_workplace(name) or bool(_WORKPLACE.search(text))
