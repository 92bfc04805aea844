"""One belief for a policy: the sentence that comes nearest to being its rule."""

import re

from ingest.enrich.beliefs import phrases
from ingest.enrich.beliefs.finding import DECLARED, Finding
from ingest.enrich.beliefs.outline import Outline, Section
from ingest.parse.markdown import BLANK, Span

MOST_CODE = 0.1  # The share of a section that may be code. With more, it is about software.
MAX_SENTENCES = 200  # That are weighed, from the start of a policy.


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


_STAFF = (
    "employees?|staff|team ?members?|teammates?|colleagues?|co-?workers?|contractors?|personnel|new hires"
    "|(?:your|their|line) managers?"
)
_WORKPLACE = _any_of(rf"{_STAFF}|employer|employment|(?:the|our) company|workplace|harassment|payroll|HR")
_WORKPLACE_TOPIC = _any_of(
    "leave|vacation|holidays?|time off|PTO|travel|expenses?|remote(?:ly)? work(?:ing)?|hybrid work(?:ing)?|from home"
    "|conduct|ethics|harassment|alcohol|gifts?|refunds?|hiring|compensation|acceptable use|conflicts? of interest"
    "|whistleblow\\w+|dress|overtime|parental|on-call|spending|social media|information security|data protection"
)
_SOFTWARE_TOPIC = _any_of(
    "retry|retries|restart|cach(?:e|ing)|eviction|content security|origin|CORS|IAM|bucket|pod|pull|referrer|routing"
    "|scheduling|scaling|backoff|lifecycle|firewall"
)
_PEOPLE = _any_of(rf"{_STAFF}|you|your|we|our|everyone|anyone|nobody|no one|members|customers|company|managers?")
_BINDS = _any_of(
    "must|shall|may not|may only|cannot|never|(?:is|are) (?:required|expected|not (?:allowed|permitted)|forbidden)"
    "|prohibit(?:s|ed)|(?:do|does|will) not (?:tolerate|discriminate|allow|permit)|responsibility of|requires?"
)
_GRANTS = _any_of(
    "(?:is|are) (?:entitled|eligible|encouraged|free to|allowed|permitted|reimbursed)|offers?|provides?"
    "|reimburses?|gets?|receives?"
    "|accrues?|may|can (?:take|work|expense|spend|claim)|(?:has|have|reserves) (?:the|a) right|(?:is"
    "|are) at.will|we (?:have|treat|use|pay)"
)
_URGES = _any_of("should|will|need to|needs to|(?:is|are) (?:committed|responsible|subject)|expects?|do not|don['’]t")
_ABOUT_ITSELF = _any_of(
    r"(?:this|these|the following) (?:\w+ )?(?:polic(?:y|ies)|document|page|code|section)|violat\w+|questions"
    r"|last (?:updated|reviewed)"
)
_LEANS_ON_ANOTHER = re.compile(
    r"(?:If|When|Once|After|With|More|This|That|These|Those|They|It (?!is the)|However|But|And|So|Also"
    r"|Otherwise|For (?:example|instance))\b"
)
_RULE_HEADING = re.compile(
    r"\W*(?:\d+\W+)?(?:the |our )?(?:polic(?:y|ies)(?: statement)?|rules?|summary|tl;?dr)\W*", re.IGNORECASE
)
_ASIDE_HEADING = _any_of(
    "purpose|scope|background|definitions?|history|faqs?|exceptions?|enforcement|related|contacts?"
)
_EDITION = re.compile(r"\([^()]*\)|\b(?:v|version )\d[\d.]*|\b20\d\d\b|^\W*\d[\d.]*\s|[*_]", re.IGNORECASE)


def from_policy(outline: Outline, section: Section, name: str, confidence: float, detector: str) -> Finding | None:
    if confidence < DECLARED and not _governs_people(outline[section.start, section.end], name):
        return None
    weighed: list[tuple[float, Span]] = []
    for part in section.walk():
        place = 0 if part is section else _heading_weight(part.name)
        for block in part.blocks:
            if block.kind not in ("row", "header") and len(weighed) < MAX_SENTENCES:
                for span in phrases.sentences(outline, block.span):
                    weight = _weight(outline, span, block.span)
                    # A policy tends to state its rule first and its details after.
                    weighed.append((weight and weight + place - min(len(weighed), 20) / 8, span))
    weight, span = max(weighed, key=lambda one: one[0], default=(0, (0, 0)))
    if weight <= 0 and confidence >= DECLARED:
        weight, span = next(((1, one) for _, one in weighed if phrases.is_statement(outline[one], 5)), (0, span))
    topic = " ".join(_EDITION.sub("", name).split()).strip(" -–—:")
    return Finding("policy", span, confidence, detector, topic or name) if weight > 0 else None


def _heading_weight(name: str) -> int:
    return 2 if _RULE_HEADING.fullmatch(name) else -3 if _ASIDE_HEADING.search(name) else 0


def _governs_people(text: str, name: str) -> bool:
    if _SOFTWARE_TOPIC.search(name) and not _WORKPLACE_TOPIC.search(name):
        return False
    return text.count(BLANK) <= MOST_CODE * len(text) and bool(_WORKPLACE_TOPIC.search(name) or _WORKPLACE.search(text))


def _weight(outline: Outline, span: Span, block: Span) -> float:
    """How much a sentence reads like a rule. Zero if it states none."""
    sentence = outline[span]
    introduces = outline.text[span[1] : span[1] + 1] == ":"
    if introduces or not phrases.is_statement(sentence, 5) or sentence[0].islower():
        return 0
    force = 4 if _BINDS.search(sentence) else 3.5 if _GRANTS.search(sentence) else 2 if _URGES.search(sentence) else 0
    if not force:
        return 0
    stressed = outline.text.endswith("**", block[0], span[0])
    weight = 1 + force + 2 * stressed + bool(_PEOPLE.search(sentence))
    return weight - 3 * bool(_ABOUT_ITSELF.search(sentence)) - 2 * bool(_LEANS_ON_ANOTHER.match(sentence))
