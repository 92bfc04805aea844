"""The search pipeline. `Searcher.rank` lists its stages."""

import asyncio
from collections.abc import Awaitable, Callable, Container
from dataclasses import dataclass, field
from pathlib import Path

from graph.model import times
from graph.model.errors import InvalidInput, LimitExceeded
from graph.model.records import Scope, When
from graph.read.experts import Expert
from graph.read.reader import Reader
from graph.state.index_jobs import DENSE
from graph.store import Graph
from search.models.providers.chat import Chat
from search.query.parser import parse
from search.questions.classifier import Classifier, trained_classifier
from search.questions.sentence import Sentence
from search.ranking import confirmation, fusion, proximity, relevance
from search.ranking.constraints import Constraints
from search.ranking.direct_answers import answer_question, topic_experts
from search.ranking.entity_linking import CAPITALISED
from search.ranking.entity_lookup import look_up
from search.ranking.fusion import Rankings
from search.ranking.gains import Gain
from search.ranking.hydration import Hydration
from search.ranking.named_things import named_things
from search.ranking.query_words import QueryWords
from search.ranking.retrievers import Retrievers
from search.ranking.signals import SIGNALS
from search.ranking.stages import Stages
from search.ranking.state import SearchState
from search.ranking.tuning import Reranking, Tuning
from search.results import SEEN_LENGTH, Explanation, Hit, SearchRequest, SearchResult

MAX_HITS = 1000  # Over all pages. Meilisearch returns no more.
SPARE_HITS = 20  # Candidates read beyond those asked for, in case some turn out to be stale or placeholders.


@dataclass(frozen=True, slots=True)
class Searcher:
    graph: Graph
    retrievers: Retrievers
    everyday: Container[str] = ()  # The words that are common in the language.
    tuning: Tuning = field(default_factory=Tuning)
    reranking: Reranking | None = None
    chat: Chat | None = None  # It reads the questions that the classifier declines.
    cache_dir: Path | None = None  # Where the trained classifier is kept.
    _classifier: list[Classifier] = field(default_factory=list)  # Once it is loaded.

    async def search(self, scope: Scope, request: SearchRequest) -> SearchResult:
        """A source that fails or is late is left out, and named in `degraded`. Only Neo4j is required."""
        search = await self.rank(scope, request)
        if not search.query.text:
            return await _newest(search)
        with search.stages.timed("total"):
            ids = await _page(search)
        return _result(search, ids)

    async def rank(self, scope: Scope, request: SearchRequest) -> SearchState:
        """The search with every candidate scored, before a page of them is read."""
        search = await self._parse(scope, request)
        if search.query.text:
            with search.stages.timed("total"):
                await _retrieve(search, self.graph.reader(scope), self.classifier)
                await _fuse(search)
                await _score(search)
                await _judge(search)
        return search

    async def classifier(self) -> Classifier:
        if not self._classifier:
            self._classifier.append(await asyncio.to_thread(trained_classifier, self.cache_dir))
        return self._classifier[0]

    async def experts(self, scope: Scope, request: SearchRequest) -> list[Expert]:
        """The people who know about the request's query."""
        search = await self._parse(scope, request)
        return await topic_experts(search, search.query.text, request.first)

    async def _parse(self, scope: Scope, request: SearchRequest) -> SearchState:
        if not 0 <= request.first <= MAX_HITS:
            error = InvalidInput if request.first < 0 else LimitExceeded
            raise error(f"first is {request.first}; use a value from 0 to {MAX_HITS}")
        query, stages = parse(request.query), Stages(self.retrievers.timeout_seconds)
        with stages.timed("total"):
            constraints = await Constraints.of(self.graph, self.retrievers, scope, request, query, stages)
        first = max(0, min(request.first, MAX_HITS - len(request.seen)))
        walker = self.graph.walker(scope, When(as_of=request.as_of))
        records = Hydration(self.graph.reader(scope), request.as_of, constraints.archived)
        return SearchState(
            self.graph,
            scope,
            request,
            query,
            first,
            constraints,
            stages,
            self.retrievers.for_one_search(),
            walker,
            records,
            self.tuning,
            self.reranking,
            self.everyday,
            self.chat,
            query.intent,
        )


async def _retrieve(search: SearchState, reader: Reader, load_classifier: Callable[[], Awaitable[Classifier]]) -> None:
    """Asks the engines for text matches, and Neo4j for what the query names and for its answer, at once."""
    request, query = search.request, search.query

    async def by_text() -> Rankings:
        if request.mode == "graph" or not query.words:
            return {}
        return await search.constraints.rankings(search.retrievers, query, _depth(search), search.stages)

    async def by_name() -> None:
        sentence = None if request.mode == "knowledge" else Sentence(query.text, times.now())
        with search.stages.timed("names"):
            search.named = await look_up(reader, query, sentence, request.as_of)
        vocabulary: Container[str] = ()
        if sentence:
            classifier = await load_classifier()  # Training it is no lateness of the graph's.
            await search.stages.graph("answers", answer_question(search, sentence, classifier), None)
            vocabulary = classifier.vocabulary
        search.things = named_things(search, sentence, vocabulary)

    search.rankings, _, backlog = await asyncio.gather(by_text(), by_name(), search.graph.jobs.due([DENSE]))
    search.has_backlog = bool(backlog)
    if backlog:
        search.unembedded = await reader.unembedded(
            {one.entity_id for found in search.rankings.values() for one in found}
        )
    search.records.remember(search.named.entities.values())


async def _fuse(search: SearchState) -> None:
    """The likeliest matches are confirmed and read first, since their length and their wording count too."""
    offered, records = search.rankings, search.records
    chunks = fusion.scored_chunks(offered.get("sparse", ()))
    search.words = QueryWords.of(search.query.text, chunks)
    with search.stages.timed("hydrate"):
        ids = {*confirmation.shortlist(offered), *search.named.weights, *search.unembedded}
        texts = proximity.to_read(one for one in chunks if one.entity_id in ids)
        search.rankings = await records.confirm(offered, ids, texts)
    search.matches = fusion.fuse(
        search.rankings, search.words, records.standing, search.unembedded, search.tuning.weights
    )
    search.confirmed = ids & (records.standing.keys() | search.named.weights.keys())
    records.show({id: chunk for id in search.confirmed if (chunk := search.passage(id).chunk_id)})
    if any(match.is_unembedded for match in search.matches.values()):
        search.stages.degraded.add("partial_embeddings")


async def _score(search: SearchState) -> None:
    for signal in SIGNALS:
        await confirmation.confirm_best(search, signal.reads)
        added = await signal.add(search)
        search.scores = fusion.combined(search.scores, added)
        search.parts[signal.part] = fusion.combined(search.parts.get(signal.part, {}), added)


async def _judge(search: SearchState) -> None:
    """Where no text is about the query, only the people and things that it names are left."""
    verdict = await relevance.judge(search)
    search.weak = verdict < relevance.SURE
    is_wanting = search.has_backlog and "dense" in search.rankings and (search.weak or not search.scores)
    if is_wanting and await search.graph.reader(search.scope).awaits_embedding():
        search.stages.degraded.add("partial_embeddings")
    if verdict < 0:
        named = search.named
        things = (id for id, weight in named.weights.items() if weight >= CAPITALISED)
        kept = {id for id in things if not named.entities[id].version_id}
        search.scores = {id: score for id, score in search.scores.items() if id in kept}


async def _page(search: SearchState) -> list[str]:
    """The page's ids, and one more if there is one. It filters again, since the graph adds unfiltered entities."""
    unseen = [id for id in search.ranked() if id[:SEEN_LENGTH] not in search.request.seen]
    ids: list[str] = []
    step = search.first + 1  # Nearly always enough, where there is no filter.
    with search.stages.timed("hydrate"):
        while unseen and len(ids) <= search.first:
            part, unseen = await search.constraints.admitted(unseen[:step]), unseen[step:]
            await confirmation.confirm(search, part)
            await search.records.load(part := [id for id in part if id in search.scores])
            ids += [id for id in part if search.records.shown(id)]
            step = search.first + SPARE_HITS
        await search.records.replace_blank_chunks({id: search.runners_up(id) for id in ids})
    return ids


def _result(search: SearchState, ids: list[str]) -> SearchResult:
    ranks = fusion.ranks(search.rankings)

    def hit(id: str) -> Hit:
        shown, gain = search.records.shown(id), search.gains.get(id, Gain(0))
        assert shown is not None
        shares = {name: part.get(id, 0.0) for name, part in search.parts.items()}
        return Hit(
            search.scores[id],
            *shown,
            gain.edges,
            Explanation(ranks.get(id, {}), bridge=gain.bridge, **shares),
            search.matches[id].shares(search.tuning.weights) if id in search.matches else {},
            search.weak or relevance.is_weak(search, id),
            tuple(search.copies.get(id, ())),
        )

    return SearchResult(
        hits=[hit(id) for id in ids[: search.first]],
        answers=search.answers,
        direct_answer=search.direct,
        named=search.things,
        missing_paths=[one for one in search.direct.asked.x.paths if not one.exists] if search.direct else [],
        degraded=sorted(search.stages.degraded),
        intent=search.intent,
        has_more=_has_more(search, ids),
        reranked=search.reranked,
        weak=search.weak and bool(ids),
        timings=search.stages.timings,
        considered=tuple(sorted(search.considered)),
    )


async def _newest(search: SearchState) -> SearchResult:
    """For a query of filters alone."""
    if not search.constraints.filter:
        return SearchResult()
    with search.stages.timed("total"):
        listed = await search.constraints.newest(_depth(search))
        ids = [one.id for one in listed if one.id[:SEEN_LENGTH] not in search.request.seen]
        search.records.show({one.id: one.chunk_id for one in listed if one.chunk_id})
        await search.records.load(ids[: search.first])
        await search.records.replace_blank_chunks(dict.fromkeys(ids, ()))
    hits = [Hit(0.0, *shown) for id in ids[: search.first] if (shown := search.records.shown(id))]
    return SearchResult(hits, has_more=_has_more(search, ids), timings=search.stages.timings)


def _depth(search: SearchState) -> int:
    return min(MAX_HITS, max(fusion.SCORED_ENTITIES, len(search.request.seen) + search.first + 1))


def _has_more(search: SearchState, ids: list[str]) -> bool:
    return len(ids) > search.first and len(search.request.seen) + search.first < MAX_HITS
