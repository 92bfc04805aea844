"""Decides what a sentence asks. Each choice of names is replaced by X and Y and classified, and the best wins. Pure."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

from search.questions.classifier import NONE, REVERSED, Classifier
from search.questions.dates import Period
from search.questions.kinds import KINDS, PEOPLE, types_of
from search.questions.sentence import Aliases, Name, Sentence

MIN_PROBABILITY = 0.55
MIN_SCORE = 0.2
SURELY_NONE = 0.9
# How much less likely a choice of names is made by each of these.
UNKNOWN_NAME, PAGE_NAME, ORDINARY_NAME, SCOPED = 0.85, 0.9, 0.8, 0.8
UNUSED_NAME, UNUSED_ORDINARY_NAME, UNKNOWN_WORD, CUT_NAME = 0.1, 0.7, 0.7, 0.4

_SCOPE_WORDS = frozenset({"in", "on", "to", "for", "of", "from", "by", "within", "inside", "under", "across"})
_ASKING = frozenset({"who", "what", "which", "why"})  # Unknown words before one of these are no name.
_FOR_PEOPLE = {"changes": "activity", "last_change": "activity"}
_FOR_PEOPLE |= dict.fromkeys(("contributors", "experts", "assignees"), "members")
_FOR_THINGS = {"activity": "changes", "members": "experts", "teams": "owners"}
_FOR_TYPE: dict[tuple[str, ...], str] = {
    ("members", "person"): "teams",
    **{(kind, type_): "assignees" for kind in ("experts", "members") for type_ in ("ticket", "issue")},
}
_OPEN = frozenset({"open", "unresolved", "outstanding", "active", "pending"})
_CLOSED = frozenset({"closed", "merged", "done", "resolved", "finished", "completed"})


@dataclass(frozen=True, slots=True)
class Question:
    kind: str
    x: Name | None = None
    y: Name | None = None
    scope: Name | None = None  # As in "who owns docs in the shop repo", or "what did Ada change in billing".
    period: Period | None = None
    wanted: tuple[str, ...] = ()  # The entity types that it asks for, as "which projects" does.
    is_direct: bool = False  # It asks for direct dependencies only.
    is_open: bool | None = None  # It asks for open work, or for finished work.


class Parsed(NamedTuple):
    question: Question | None  # None for a plain search.
    is_doubtful: bool = False  # It was declined, but may be a question.


def parse_question(sentence: Sentence, aliases: Aliases, classifier: Classifier) -> Parsed:
    names = sentence.names(aliases, classifier.vocabulary)
    odd = {at for at in range(len(sentence.words)) if sentence.is_name_like(at, classifier.vocabulary)}
    best: tuple[float, float, str, Sequence[Name], Name | None] = (0, 0, NONE, (), None)
    for slots, scope in _choices(sentence, names) if sentence.words else ():
        prior = _prior(slots, scope, names, odd)
        if prior > best[0]:
            label, probability = _likeliest(classifier.classify(_masked(sentence, slots, scope)), slots)
            if prior * probability > best[0]:
                best = prior * probability, probability, label, slots, scope
    score, probability, label, slots, scope = best
    if label == NONE or probability < MIN_PROBABILITY or score < MIN_SCORE:
        return Parsed(None, label != NONE or probability < SURELY_NONE)
    rest = [word for word in _masked(sentence, slots, scope) if word.islower()]
    question = with_details(label.removesuffix(REVERSED), slots[::-1] if REVERSED in label else slots, rest, sentence)
    if question and not slots and odd:  # "List all Python services" has a condition that would be passed over.
        return Parsed(None)
    return Parsed(question and replace(question, scope=scope))


def with_details(kind: str, slots: Sequence[Name], words: Sequence[str], sentence: Sentence) -> Question | None:
    """Adds what the other words say. A list of no type is no question."""
    wanted = next((types for word in words if (types := types_of(word)) and word not in ("code", "codebase")), ())
    is_open = True if _OPEN.intersection(words) else False if _CLOSED.intersection(words) else None
    is_direct = not {"direct", "directly", "immediate"}.isdisjoint(words) and not {"indirectly", "transitively"} & {
        *words
    }
    x, y, *_ = *slots, None, None
    return Question(kind, x, y, None, sentence.period, wanted, is_direct, is_open) if wanted or kind != "list" else None


def _choices(sentence: Sentence, names: Sequence[Name]) -> Iterator[tuple[Sequence[Name], Name | None]]:
    """No name, one, two, or one within another."""
    yield from (((one,), None) for one in names)
    for one, other in permutations(names, 2):
        is_greeting = not one.matches and not _ASKING.isdisjoint(map(str.lower, sentence.words[one.span.stop :]))
        if one.span.stop <= other.span.start and (one.matches or other.matches) and not is_greeting:
            yield (one, other), None
        if other.is_certain and not set(one.span) & set(other.span) and _is_after_preposition(sentence, other):
            yield (one,), other
    yield (), None


def _is_after_preposition(sentence: Sentence, name: Name) -> bool:
    return name.span.start > 0 and sentence.words[name.span.start - 1].lower() in _SCOPE_WORDS


def _prior(slots: Sequence[Name], scope: Name | None, names: Sequence[Name], odd: set[int]) -> float:
    taken = {at for one in (*slots, scope) if one for at in one.span}
    left = (one for one in names if one.is_thing and taken.isdisjoint(one.span))
    unused = math.prod(UNUSED_ORDINARY_NAME if one.is_ordinary else UNUSED_NAME for one in left)
    cut = sum(one.span.stop in odd - taken and not one.type_word for one in slots)  # "billing" in "billing printer".
    own = math.prod(_name_prior(one, odd) for one in slots) * (SCOPED if scope else 1)
    return float(own * unused * UNKNOWN_WORD ** len(odd - taken) * CUT_NAME**cut)


def _name_prior(name: Name, odd: set[int]) -> float:
    if name.matches:
        return 1 if name.is_certain else ORDINARY_NAME if name.is_ordinary else PAGE_NAME
    return UNKNOWN_NAME ** max(1, len(odd.intersection(name.span)))


def _masked(sentence: Sentence, slots: Sequence[Name], scope: Name | None) -> list[str]:
    tokens = [sentence.tokens(at) for at in range(len(sentence.words))]
    for at in range(scope.span.start - 1, scope.span.stop) if scope else ():
        tokens[at] = []
    for slot, name in zip("XY", slots, strict=False):
        for at in name.span:
            tokens[at] = [slot] if at == name.span.start else []
    return [token for word in tokens for token in word]


def _likeliest(probabilities: dict[str, float], slots: Sequence[Name]) -> tuple[str, float]:
    """Among the kinds that fit the names. Half of what the others had still counts against the winner."""
    fitting: dict[str, float] = defaultdict(float)
    for label, probability in probabilities.items():
        fitting[_fitted(label, slots) or ""] += probability
    lost = fitting.pop("", 0)
    label = max(fitting, key=fitting.__getitem__)
    return label, fitting[label] / (1 - lost / 2)


def _fitted(label: str, slots: Sequence[Name]) -> str | None:
    """The label itself, or its counterpart for this sort of subject. None if it cannot be meant."""
    if label == NONE:
        return label
    kind, is_reversed = KINDS[label.removesuffix(REVERSED)], label.endswith(REVERSED)
    counts = (0,) if kind.subject == "nothing" else {"never": (1,), "always": (2,), "may": (1, 2)}[kind.second]
    if len(slots) not in counts or (is_reversed and len(slots) < 2):
        return None
    if not slots or not slots[is_reversed].is_certain:
        return label
    types = {one.entity.type for one in slots[is_reversed].matches}
    if (label, *types) in _FOR_TYPE:
        return _FOR_TYPE[label, *types]
    if kind.subject in {"people" if one in PEOPLE else "thing" for one in types}:
        return label
    return (_FOR_THINGS if kind.subject == "people" else _FOR_PEOPLE).get(label)
