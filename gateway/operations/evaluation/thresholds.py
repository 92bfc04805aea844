"""The pass criteria of an evaluation run: thresholds, and drift from a baseline."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, get_args

from pydantic import ValidationError

from gateway.operations.evaluation.measures import (
    ANSWERS,
    HIT_RATE,
    LABELS,
    LATENCIES,
    NDCG,
    QUALITIES,
    RECALL,
    summarise,
)
from gateway.operations.evaluation.question_fields import tag_key
from gateway.operations.evaluation.suite import Asked, Model, Outcome, Run, Suite
from gateway.settings import WrongCall
from graph.model.errors import InvalidInput
from ingest.parse.tables import column_key
from ingest.text import decode
from search.results import Mode

ROUNDING = 1e-9
_MEASURES = {"hitrate": HIT_RATE, "recall": RECALL, "ndcg": NDCG, "answers": ANSWERS, "answeraccuracy": ANSWERS}


def share(written: str) -> float | None:
    """A number from 0 to 1, which may be written as a percentage."""
    value = _number(written.strip().removesuffix("%"))
    value = value / 100 if written.strip().endswith("%") else value
    return value if 0 <= value <= 1 else None


def _number(written: str) -> float:
    try:
        return float(written)
    except ValueError:
        return math.nan


@dataclass(frozen=True, slots=True)
class Threshold:
    """A minimum for a quality measure, or a maximum for a latency. With no mode, it applies to every mode."""

    written: str
    measure: str
    value: float
    mode: str | None = None
    tag: str | None = None

    @classmethod
    def parse(cls, option: str, written: str) -> Self:
        left, _, right = written.rpartition("=")
        *where, name = (tag_key(part) for part in left.split("."))
        if option == "--min":
            measure, value = _MEASURES.get(column_key(name)), share(right)
            form = "hit-rate, recall, ndcg or answers, and a value from 0 to 1, as in hybrid.recall=0.9"
        else:
            spent = _number(right.strip().removesuffix("ms"))
            measure, value = name if name in LATENCIES else None, spent if spent >= 0 else None
            form = "p50 or p95, and milliseconds, as in p95=300"
        if measure is None or value is None:
            raise WrongCall(f"{option} is {written!r}; write [MODE.][TAG.]MEASURE=VALUE with {form}")
        mode = where.pop(0) if where and where[0] in get_args(Mode) else None
        return cls(f"{option} {written}", measure, value, mode, ".".join(where) or None)

    def check_applies(self, suite: Suite, modes: Sequence[Mode]) -> None:
        """Refuses a threshold that applies to no question, since it would always pass."""
        modes = [mode for mode in modes if self.mode in (None, mode)]
        tagged = [one for one in suite.questions if self.tag is None or self.tag in one.tags]
        if not modes:
            raise WrongCall(f"{self.written} is about a mode that is not being run; add --mode {self.mode}")
        if not tagged:
            raise WrongCall(f"{self.written}: {self.tag!r} is neither a mode nor a tag of the suite")
        if self.measure == ANSWERS:
            measured = any(one.has_answers_in(mode) for one in tagged for mode in modes)
        else:
            measured = any(
                one.hits or (self.measure in LATENCIES and one.is_asked_in(mode)) for one in tagged for mode in modes
            )
        if not measured:
            raise WrongCall(f"{self.written}: no question is scored on {LABELS[self.measure]} there")

    def failures(self, outcomes: Sequence[Outcome]) -> Iterator[str]:
        for mode in dict.fromkeys(one.mode for one in outcomes if self.mode in (None, one.mode)):
            own = [one for one in outcomes if one.mode == mode and (self.tag is None or self.tag in one.tags)]
            got = summarise(own)[self.measure]
            subject = f"{mode}{f', tag {self.tag}' if self.tag else ''}: {LABELS[self.measure]}"
            if got is None:
                continue
            if self.measure in LATENCIES and got > self.value:
                yield f"{subject} is {got:g} ms, above {self.value:g} ms"
            elif self.measure in QUALITIES and got < self.value - ROUNDING:
                yield f"{subject} is {got:.3f}, below {self.value:g}"


class Regression(Model):
    key: str
    question: str
    mode: Mode
    scores: dict[str, tuple[float, float]]  # Those that fell: before and now.


class Drift(Model):
    compared: int  # Outcomes, of which a question has one for each mode.
    not_compared: int
    worse: list[Regression]
    failures: list[str]


def read_baseline(path: Path, modes: Sequence[Mode]) -> Asked:
    try:
        baseline = Run.model_validate_json(decode(path.read_bytes())[0]).questions
    except OSError as error:
        raise WrongCall(f"Could not read the baseline {path}: {error.strerror}; --save-baseline makes one") from error
    except (ValidationError, InvalidInput) as error:
        raise WrongCall(f"{path} is not a baseline; --save-baseline makes one") from error
    if not any(one.mode in modes for one in baseline.outcomes):
        raise WrongCall(f"The baseline {path} has no scores for {' or '.join(modes)}; save it again")
    return baseline


def drift(baseline: Asked, outcomes: Sequence[Outcome], tolerance: float) -> Drift:
    """Compares only questions that are the same in both runs, so a suite can grow. Latency is left to thresholds."""
    earlier = {(one.mode, one.key, one.expects): one for one in baseline.outcomes}
    pairs = [(old, new) for new in outcomes if (old := earlier.get((new.mode, new.key, new.expects)))]
    if not pairs:
        raise WrongCall("The baseline has none of this suite's questions; save it again")
    failures, worse = [], []
    for mode in dict.fromkeys(new.mode for _, new in pairs):
        before, now = (summarise([pair[side] for pair in pairs if pair[1].mode == mode]) for side in (0, 1))
        failures += [
            f"{mode}: {LABELS[name]} fell from {before[name]:.3f} to {now[name]:.3f}, by more than {tolerance:g}"
            for name in QUALITIES
            if before[name] is not None and now[name] is not None and before[name] - now[name] > tolerance + ROUNDING
        ]
    for old, new in pairs:
        fell = {
            name: (old.scores[name], score)
            for name, score in new.scores.items()
            if score < old.scores.get(name, 0) - ROUNDING
        }
        if fell:
            worse.append(Regression(key=new.key, question=new.question, mode=new.mode, scores=fell))
    return Drift(compared=len(pairs), not_compared=len(outcomes) - len(pairs), worse=worse, failures=failures)
