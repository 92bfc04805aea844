"""Tells bots from people by what their commits look like. Pure."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from ingest.enrich.people import Signature

FEW_COMMITS, MANY_COMMITS = 3, 20  # To judge an author whose name hints at a bot, and one whose name does not.
TEMPLATES = 3  # A bot words nearly all of its subjects in this many ways.

_HINT = re.compile(r"bot$|\b(?:ci|automation|automated|release[rs]?|jenkins|buildkite|weblate|crowdin|actions)\b", re.I)
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(slots=True)
class _Habits:
    routine: int = 0
    openings: Counter[tuple[str, ...]] = field(default_factory=Counter)  # The first words of each subject.


class BotDetector:
    """Judges an address as a whole, since a person's release script may sign with another name."""

    def __init__(self) -> None:
        self._authors: set[Signature] = set()
        self._habits: dict[str, _Habits] = defaultdict(_Habits)

    def observe(self, author: Signature, subject: str, is_routine: bool) -> None:
        self._authors.add(author)
        habits = self._habits[_address(author)]
        habits.routine += is_routine
        habits.openings[tuple(_WORD.findall(subject[:200].lower())[:2])] += 1

    def bots(self) -> set[Signature]:
        return {one for one in self._authors if one.is_bot or _acts_like_a_bot(one, self._habits[_address(one)])}


def _address(author: Signature) -> str:
    return (author.email or author.name).lower()


def _acts_like_a_bot(author: Signature, habits: _Habits) -> bool:
    commits = habits.openings.total()
    routine = habits.routine / commits
    templated = sum(count for _, count in habits.openings.most_common(TEMPLATES)) / commits
    if _HINT.search(author.name) or _HINT.search(author.email.partition("@")[0]):
        repeats = templated >= 0.8 and commits >= FEW_COMMITS * min(TEMPLATES, len(habits.openings))
        return commits >= FEW_COMMITS and (routine >= 0.8 or repeats)
    return commits >= MANY_COMMITS and routine >= 0.95 and templated >= 0.8
