"""Recognises, in English, the questions that the graph answers directly."""

import re
from dataclasses import dataclass
from typing import Literal

from search.words import bare, content_words, words

Intent = Literal["ownership", "dependency", "alignment", "general"]
Ask = Literal["owners", "owned", "dependents", "dependencies", "blockers", "alignment"]


@dataclass(frozen=True, slots=True)
class Question:
    ask: Ask
    names: tuple[str, ...]  # What its subject may be called, from the most literal reading to the barest.
    kind: str | None = None  # The entity type that it names, as "the billing service" does.


_INTENTS: dict[Ask, Intent] = {
    "owners": "ownership",
    "owned": "ownership",
    "dependents": "dependency",
    "dependencies": "dependency",
    "blockers": "dependency",
    "alignment": "alignment",
}

_PARTS = {
    "WHO": r"(?:who|(?:which|what) (?:teams?|groups?|squads?|person|people|engineers?))",
    "WHAT": r"(?:who|what|(?:which|what) (?:other )?\w+)(?: else)?",
    "GOAL": r"(?:company |team )?(?:goals?|okrs?|objectives?)",
    "IS": r"(?:['’]s|['’]re| is| are| was| were)(?: currently| now)?",
    "DOES": r"(?:does|do|did)",
    "OWNER": r"(?:code ?owners?|owners?|maintainers?|ownership)",
    "NEED": r"(?:depends?(?: on| upon)|depended on|rel(?:y|ies|ied) on|uses?|used|needs?|requires?|imports?|calls?)",
    "LIST": r"(?:(?:who|what)(?:['’]s| is| are| was| were) )?(?:all )?(?:the )?(?:current )?",
    "X": r"(?P<subject>.+)",
}

# The first that fits wins, so the narrower phrasings come first.
_PHRASINGS: tuple[tuple[Ask, str], ...] = (
    ("owners", r"{WHO}(?: currently| now)? (?:owns?|owned|maintains?|maintained|looks? after|takes? care of) {X}"),
    ("owners", r"{WHO}{IS} (?:responsible for|accountable for|in charge of|maintaining|looking after) {X}"),
    ("owners", r"{WHO} (?:do|should|can) (?:i|we) (?:ask|contact|ping|talk to|speak to) (?:about|for|regarding) {X}"),
    ("owners", r"{WHO} to (?:ask|contact|ping|talk to) (?:about|for|regarding) {X}"),
    ("owners", r"{WHO}{IS} {X} (?:owned|maintained) by"),
    ("owners", r"{WHO} {DOES} {X} belong to"),
    ("owners", r"{LIST}{OWNER} (?:of|for) {X}"),
    ("owners", r"whose (?:is|are) {X}"),
    ("owners", r"{X} (?:is|are) (?:owned|maintained) by (?:whom|{WHO})"),
    ("owned", r"{WHAT} {DOES} {X} (?:own|maintain|look after)"),
    ("owned", r"{WHAT}{IS} (?:owned|maintained) by {X}"),
    ("owned", r"{WHAT}{IS} {X} responsible for"),
    ("alignment", r"(?:which|what) {GOAL} {DOES} {X} (?:support|serve|advance|align (?:with|to)|contribute to)"),
    ("alignment", r"(?:which|what) {GOAL}{IS} {X} (?:aligned (?:with|to)|supporting|serving|contributing to)"),
    ("alignment", r"(?:how|what) {DOES} {X} (?:align (?:with|to)|contribute to)(?: (?:our |the )?{GOAL})?"),
    ("alignment", r"what{IS} {X} aligned (?:with|to)"),
    ("alignment", r"{LIST}{GOAL} (?:of|for|behind) {X}"),
    ("blockers", r"{WHAT}(?: blocks?| blocked|{IS} (?:blocking|holding up)) {X}"),
    ("blockers", r"(?:{WHAT}|why){IS} {X} (?:blocked(?: by| on)?|waiting (?:on|for))"),
    ("blockers", r"{LIST}blockers? (?:of|for|on) {X}"),
    ("dependencies", r"{WHAT} {DOES} {X} {NEED}"),
    ("dependencies", r"{WHAT}{IS} {X} dependent on"),
    ("dependencies", r"{LIST}dependenc(?:y|ies) (?:of|for) {X}"),
    ("dependents", r"{WHAT}(?: {NEED}|{IS} (?:using|dependent on|depending on|relying on|downstream of)) {X}"),
    ("dependents", r"{WHAT}(?: would| will)? breaks? (?:if|when) (?:i|we|you) (?:change|remove|delete|update) {X}"),
    ("dependents", r"{WHAT}(?: would| will)? breaks? (?:if|when) {X} (?:(?:goes|is|went) down|fails|changes|breaks)"),
    ("dependents", r"{LIST}(?:dependents?|dependants?|consumers|reverse dependencies) of {X}"),
    ("owners", r"{LIST}{X}(?<!code) {OWNER}"),
    ("owners", r"{LIST}{X} {OWNER}"),
    ("dependencies", r"{LIST}{X} dependencies"),
    ("dependents", r"{LIST}{X} dependents"),
)
_PATTERNS = tuple((ask, re.compile(phrasing.format(**_PARTS), re.IGNORECASE)) for ask, phrasing in _PHRASINGS)

_PREAMBLE = re.compile(
    r"^(?:(?:hey|hi|please|(?:can|could) you|(?:do you|(?:does )?anyone) know|tell me|show(?: me)?|list|find),? )+",
    re.IGNORECASE,
)
_AFTERTHOUGHT = re.compile(r"(?:,? (?:right now|now|today|currently|these days|please))+$|['’]s$", re.IGNORECASE)
_ARTICLE = re.compile(r"^(?:the|our|my|this|that|an?) ", re.IGNORECASE)

# Words that say what sort of thing a name belongs to, and the entity type that each suggests.
_KINDS = {
    **{kind: kind for kind in ("service", "component", "repo", "project", "team", "file", "ticket", "issue", "doc")},
    **dict.fromkeys(("package", "module", "library", "crate", "directory", "folder", "code"), "component"),
    "repository": "repo",
    "document": "doc",
    "app": "service",
    "system": "service",
}

# Without a known phrasing, these still say which edges are worth following.
_HINTS: tuple[tuple[Intent, re.Pattern[str]], ...] = (
    ("ownership", re.compile(r"\b(?:owns|owned|(?:code)?owners?|ownership|maintainers?|responsible)\b", re.I)),
    ("dependency", re.compile(r"\b(?:depends?|dependenc(?:y|ies)|dependents?|blocked|blockers?|blocking)\b", re.I)),
    ("alignment", re.compile(r"\b(?:aligns?|aligned|alignment|goals?|okrs?)\b", re.I)),
)


def recognise(text: str) -> Question | None:
    """The question that a line of single-spaced text asks, if it is one of ours."""
    sentence = _PREAMBLE.sub("", text).rstrip(" ?!.？")
    for ask, pattern in _PATTERNS:
        if found := pattern.fullmatch(sentence):
            return _question(ask, found["subject"])
    return None


def classify(text: str, question: Question | None) -> Intent:
    if question:
        return _INTENTS[question.ask]
    return next((intent for intent, hint in _HINTS if hint.search(text)), "general")


def _question(ask: Ask, subject: str) -> Question:
    whole = bare(_AFTERTHOUGHT.sub("", bare(subject)))
    name = bare(_ARTICLE.sub("", whole))
    readings = [subject, bare(subject), whole, *_spellings(name)]
    parts, kind = name.split(" "), None
    if len(parts) > 1:
        for word, rest in ((parts[-1], parts[:-1]), (parts[0], parts[1:])):
            if kind := _KINDS.get(word.casefold()):
                core = bare(" ".join(rest))
                if content_words(words(core)):
                    readings += _spellings(core)
                break
    return Question(ask, tuple(dict.fromkeys(filter(None, readings))), kind)


def _spellings(name: str) -> list[str]:
    """Code joins the words of a name in several ways."""
    return [name] if "/" in name else [name.replace(" ", joint) for joint in (" ", "-", "_", "")]
