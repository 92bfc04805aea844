"""Asks the tuning questions in process, so that a fit can see the features behind each score."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, replace

from benchmarks.search.labelled import LabelledSet, Question
from gateway.runtime.services import Services
from graph.model.records import Scope
from graph.read.catalog import Catalog, EntityFilter
from search.query.search_filter import SearchFilter
from search.ranking.state import SearchState
from search.ranking.weights import Features
from search.results import Mode, SearchRequest


@dataclass(frozen=True)
class Asked:
    name: str
    labelled: LabelledSet
    question: Question
    ids: dict[str, str]  # Entity ids, by source id.

    @property
    def gold(self) -> set[str]:
        return {self.ids[one] for one in self.question.gold}


async def tuning_questions(services: Services, sets: dict[str, LabelledSet]) -> AsyncIterator[Asked]:
    for name, labelled in sets.items():
        listed = await Catalog(services.database, Scope(name)).page(EntityFilter(), 10**6)
        ids = {one.source_id: one.id for one in listed.items if one.version_id}
        for question in labelled.resolved(list(ids)):
            if question.is_for_tuning:
                yield Asked(name, labelled, question, ids)


async def searched(
    services: Services, asking: Sequence[Asked], mode: Mode, weights: Features, among: Callable[[Asked], SearchFilter]
) -> list[tuple[Asked, SearchState]]:
    searcher = replace(services.search.searcher, tuning=replace(services.search.searcher.tuning, weights=weights))
    return [
        (one, await searcher.rank(Scope(one.name), SearchRequest(one.question.text, mode, filter=among(one))))
        for one in asking
    ]


def everything(asked: Asked) -> SearchFilter:
    return SearchFilter()
