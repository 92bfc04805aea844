"""Checks a model's answer against the grounds that it was given, a sentence at a time. Pure."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from graph.phrases import words_of
from search.grounds import Ground
from search.highlights import stem
from search.words import STOP_WORDS

TELLING_WORDS = 2  # A sentence with fewer, such as "Yes.", need share none with what it cites.
LONGEST_RANGE = 20

_NUMBERS = r"\d{1,4}(?:\s*[,;–-]\s*\d{1,4})*"
_MARKER = re.compile(rf"`[^`\n]*`|[ \t]?[\[【]\^?({_NUMBERS})[\]】]")  # What stands in code is no marker.
_MARKERS = rf"(?:[ \t]*[\[【]\^?{_NUMBERS}[\]】])*+"
# It ends only once the next has begun, since a marker may follow its full stop.
_SENTENCE = re.compile(
    rf"(?s:.)*?(?:(?<![A-Z\s])(?<!\b[a-z\d])[.!?][\"'”’)*]*{_MARKERS}\s++|[。！？]{_MARKERS}\s*+|\n\s*+)(?=[^\[【])"
)
_PART = re.compile(r"[^\n]+?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Citation:
    ground: Ground
    quote: str  # Its sentence that has the most in common with the first that cites it.


def _stems(text: str) -> set[str]:
    return {stem(word.folded) for word in words_of(text) if word.folded not in STOP_WORDS}


def _numbers(written: str) -> list[int]:
    found: list[int] = []
    for part in re.split("[,;]", written):
        bounds = [int(one) for one in re.findall(r"\d+", part)]
        found += range(bounds[0], bounds[-1] + 1) if 0 < bounds[-1] - bounds[0] <= LONGEST_RANGE else bounds
    return list(dict.fromkeys(found))


class Checker:
    """A citation stands if it names an item that shares a word with its sentence. A sentence whose citations all
    fall goes with them, and nothing is let out until one has stood."""

    def __init__(self, grounds: Sequence[Ground]) -> None:
        self._grounds = {one.number: one for one in grounds}
        self._unread = self._held = self.text = ""
        self.citations: dict[int, Citation] = {}  # In the order of their first use.
        self.dropped = 0

    def take(self, piece: str) -> str:
        """What can now be shown."""
        self._unread += piece
        while match := _SENTENCE.match(self._unread):
            self._held += self._checked(match[0])
            self._unread = self._unread[match.end() :]
        return self._release()

    def end(self, cut_off: bool = False) -> str:
        """Half a sentence may say the opposite of the whole, and is left out."""
        if not cut_off:
            self._held += self._checked(self._unread)
        self._unread = ""
        return self._release()

    def _release(self) -> str:
        if not self.citations:
            return ""
        held = self._held if self.text else self._held.lstrip()
        shown = held.rstrip()
        self._held, self.text = held[len(shown) :], self.text + shown
        return shown

    def _checked(self, sentence: str) -> str:
        said = _stems(_MARKER.sub(lambda match: "" if match[1] else match[0], sentence))
        cited = stood = False

        def mended(match: re.Match[str]) -> str:
            nonlocal cited, stood
            if match[1] is None:
                return match[0]
            numbers = _numbers(match[1])
            kept = [number for number in numbers if self._stands(number, said)]
            cited, stood = True, stood or bool(kept)
            self.dropped += len(numbers) - len(kept)
            return (" " if kept and match[0][0].isspace() else "") + "".join(f"[{number}]" for number in kept)

        checked = _MARKER.sub(mended, sentence)
        return checked if stood or not cited else "\n" * sentence[len(sentence.rstrip()) :].count("\n")

    def _stands(self, number: int, said: set[str]) -> bool:
        ground = self._grounds.get(number)
        if ground is None or (len(said) >= TELLING_WORDS and not said & _stems(ground.block)):
            return False
        if number not in self.citations:
            parts = [part.strip() for part in _PART.findall(ground.text)]
            self.citations[number] = Citation(ground, max(parts, key=lambda one: len(said & _stems(one)), default=""))
        return True
