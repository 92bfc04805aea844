"""A query's intent, which says what relationships are worth following even if it asks no known question."""

import re
from typing import Literal

Intent = Literal["ownership", "dependency", "alignment", "general"]

_HINTS: tuple[tuple[Intent, re.Pattern[str]], ...] = (
    ("ownership", re.compile(r"\b(?:owns|owned|(?:code)?owners?|ownership|maintainers?|responsible)\b", re.I)),
    ("dependency", re.compile(r"\b(?:depends?|dependenc(?:y|ies)|dependents?|blocked|blockers?|blocking)\b", re.I)),
    ("alignment", re.compile(r"\b(?:aligns?|aligned|alignment|goals?|okrs?)\b", re.I)),
)


def hinted_intent(text: str) -> Intent:
    return next((intent for intent, hint in _HINTS if hint.search(text)), "general")
