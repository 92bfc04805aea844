"""Asks a suite's questions, one at a time. They are not logged, and feedback does not affect their ranking."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from gateway.operations.evaluation.measures import ANSWERS, Expected, score_answers, score_hits
from gateway.operations.evaluation.name_lookup import Names
from gateway.operations.evaluation.suite import MOST_NAMES, Asked, Outcome, Question, UnclearName
from gateway.runtime.services import Services
from graph.model.errors import InvalidInput, LimitExceeded
from graph.model.ids import digest
from graph.model.records import EntityRecord, Scope
from search.results import Mode, SearchRequest, SearchResult

SHOWN = 3  # How many hits, and how many matches of an ambiguous name, the report shows.

Meanings = Mapping[str, Sequence[EntityRecord]]


@dataclass(frozen=True, slots=True)
class QuestionRunner:
    services: Services
    scope: Scope
    first: int
    rerank: bool | None

    async def ask_all(
        self, questions: Sequence[Question], modes: Sequence[Mode], on_progress: Callable[[int, int], None]
    ) -> Asked:
        written = (name for one in questions for name in (*one.hits, *(one.answers or ())))
        names = await Names.look_up(self.services.graph.reader(self.scope), written)
        hits = {one.key: names.resolve(one.hits, one.as_of) for one in questions}
        answers = {one.key: names.resolve(one.answers or (), one.as_of) for one in questions}
        work = [(one, mode) for mode in modes for one in questions if one.is_asked_in(mode)]
        outcomes: list[Outcome] = []
        for question, mode in work:
            on_progress(len(outcomes), len(work))
            if not outcomes or outcomes[-1].mode != mode:  # A first search loads models and plans statements.
                await self._search(question, mode)
            outcomes.append(await self._ask(question, mode, hits[question.key], answers[question.key]))
        doubts = [
            UnclearName(key=one.key, name=name, matches=[_shown(entity) for entity in entities[:SHOWN]])
            for one in questions
            for name, entities in (hits[one.key] | answers[one.key]).items()
            if len(entities) != 1 and (entities or not re.fullmatch(r"yes|no|\d+", name, re.IGNORECASE))
        ]
        return Asked(
            first=self.first,
            rerank=self.rerank,
            outcomes=outcomes,
            unresolved=[doubt for doubt in doubts if not doubt.matches],
            ambiguous=[doubt for doubt in doubts if doubt.matches],
        )

    async def _search(self, question: Question, mode: Mode) -> tuple[SearchResult, str | None]:
        request = SearchRequest(question.text, mode, self.first, self.rerank, question.as_of)
        try:
            return await self.services.search.searcher.search(self.scope, request), None
        except (InvalidInput, LimitExceeded) as error:
            return SearchResult(), str(error)

    async def _ask(self, question: Question, mode: Mode, hits: Meanings, answers: Meanings) -> Outcome:
        started = time.perf_counter()
        result, error = await self._search(question, mode)
        milliseconds = (time.perf_counter() - started) * 1000
        scores, missing_hits = dict[str, float](), list[str]()
        missing_answers, unexpected = list[str](), list[str]()
        if hits:
            scores, missing_hits = score_hits(_ids(hits), [hit.entity.id for hit in result.hits], self.first)
        if question.has_answers_in(mode):
            right, missing_answers, unexpected = await _score_answer(question, answers, result)
            scores |= right
        ends = await self.services.graph.reader(self.scope).entities(unexpected) if unexpected else {}
        expects = digest(
            question.text, question.as_of, sorted(question.hits), question.answers and sorted(question.answers)
        )
        return Outcome(
            key=question.key,
            question=question.text,
            mode=mode,
            expects=expects,
            tags=question.tags,
            scores=dict.fromkeys(scores, 0.0) if error else scores,
            milliseconds=round(milliseconds, 1),
            found=[_shown(hit.entity) for hit in result.hits[:SHOWN]],
            missing_hits=missing_hits,
            missing_answers=missing_answers,
            unexpected_answers=[_shown(ends[id_]) if id_ in ends else id_ for id_ in unexpected],
            degraded=result.degraded,
            error=error,
        )


async def _score_answer(
    question: Question, answers: Meanings, result: SearchResult
) -> tuple[dict[str, float], list[str], list[str]]:
    """The expected answer is a list of names, a yes or no, or a count."""
    found = result.direct_answer.found if result.direct_answer else None
    (only, *others) = [one.lower() for one in question.answers or [""]]
    if found and not others and (only in ("yes", "no") or only.isdecimal()) and not any(answers.values()):
        given = str(found.total.value) if only.isdecimal() else {True: "yes", False: "no", None: ""}[found.holds]
        return {ANSWERS: float(given == only)}, [only] * (given != only), [given] * (given not in (only, ""))
    items = await found.items(MOST_NAMES + 1) if found else []
    return score_answers(_ids(answers), [one.path.end_id for one in items])


def _ids(meanings: Meanings) -> Expected:
    return {name: {entity.id for entity in entities} for name, entities in meanings.items()}


def _shown(entity: EntityRecord) -> str:
    """The entity's name in the form that a suite accepts."""
    return f"{entity.type}:{entity.name}"
