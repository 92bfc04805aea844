"""Answers "who knows about" for what is no entity: a file, a folder or a topic."""

from collections import Counter

from graph.model.records import PathRecord
from graph.read import experts
from search.query.parser import Query, parse
from search.ranking.graph_answers import EXPERTS
from search.ranking.state import SearchState

TOPIC_DEPTH = 300  # Documents about a topic that are counted.
MIN_RELEVANCE = 0.5  # Of the best match's score. A document with only some of the topic's words falls below it.


async def experts_without_entity(search: SearchState) -> list[PathRecord]:
    """Each is reached by their authorship or review of the latest work that counted."""
    question, named = search.query.question, search.named
    assert question is not None
    if named.paths:
        work: Counter[str] = Counter()
        for changes in (await search.walker.repo_paths.changes(named.paths)).values():
            work.update(experts.credits_of(changes))
        found = (await experts.ranked({"": work}, search.walker, EXPERTS))[""]
    elif all(named.entities[id].type in ("doc", "page", "package", "commit") for id in named.subjects):
        found = await topic_experts(search, parse(question.names[0]), EXPERTS)
    else:
        return []
    return [PathRecord(one.person.id, (one.examples[0],)) for one in found]


async def topic_experts(search: SearchState, topic: Query, first: int) -> list[experts.Expert]:
    """Only documents with the topic's words count, since some document is always nearest in meaning."""
    if not topic.words:
        return []
    rankings = await search.constraints.rankings(search.retrievers, topic, TOPIC_DEPTH, search.stages)
    matches = rankings.get("sparse") or rankings.get("text") or ()
    best = max((one.score for one in matches), default=0)
    relevance = {one.entity_id: one.score / best if best else 1.0 for one in matches}
    credits = await search.walker.credits(id for id, share in relevance.items() if share >= MIN_RELEVANCE)
    work = {id: credit * relevance[id] ** 2 for id, credit in credits.items() if credit}
    return (await experts.ranked({"": work}, search.walker, first))[""]
