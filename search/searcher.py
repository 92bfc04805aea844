"""The search pipeline: parse, fan out, fuse, expand through the graph, hydrate."""

import asyncio
import logging
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from graph.errors import InvalidInput, LimitExceeded, Unavailable
from graph.records import EntityRecord, PathRecord, Scope, When
from graph.store import Graph
from search import expansion, fusion, naming
from search.expansion import Gain
from search.filters import visible
from search.fusion import Rankings
from search.hydration import Hydration
from search.meili import KeywordIndex
from search.query import Query, parse, plan_keywords
from search.questions import Ask, Question
from search.results import Hit, SearchRequest, SearchResult
from search.vector_indexes import DenseIndex, SparseIndex

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_HITS = 1000  # Meilisearch returns no more.
DEPTH = 50  # Entities asked of each ranking, at the least.
SPARE_HITS = 20  # Candidates read beyond those asked for, in case some turn out to be stale or placeholders.
TEXT_SEEDS = 5
NAMED_SEEDS = 10
EDGES_PER_SEED = 50
ANSWER_HOPS = 2
MIN_ANSWERS = 50  # Answers are not cut below this, however few hits are asked for.
GRAPH_SECONDS = 20.0  # Neo4j takes seconds to plan its first statements, and a search must wait for it anyway.
RESOLVED_HASHES = 3  # Each costs a look-up of its own.


@dataclass(frozen=True, slots=True)
class _Named:
    """The entities that a query names."""

    entities: Mapping[str, EntityRecord] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    subjects: Sequence[str] = ()  # Those that its question is about.


class Searcher:
    def __init__(
        self, graph: Graph, keyword: KeywordIndex | None, sparse: SparseIndex, dense: DenseIndex, leg_seconds: float
    ) -> None:
        self.graph = graph
        self.keyword = keyword
        self.sparse = sparse
        self.dense = dense
        self.leg_seconds = leg_seconds

    async def search(self, scope: Scope, request: SearchRequest) -> SearchResult:
        """A source that fails or is late is left out, and named in `degraded`. Only Neo4j cannot be done without."""
        if not 0 <= request.first <= MAX_HITS:
            error = InvalidInput if request.first < 0 else LimitExceeded
            raise error(f"first is {request.first}; use a value from 0 to {MAX_HITS}")
        query = parse(request.query)
        return await _Search(self, scope, request, query).run() if query.text else SearchResult()


class _Search:
    def __init__(self, sources: Searcher, scope: Scope, request: SearchRequest, query: Query) -> None:
        self._sources = sources
        self._request = request
        self._query = query
        self._where = visible(scope, request.as_of)
        self._reader = sources.graph.reader(scope)
        self._walker = sources.graph.walker(scope, When(as_of=request.as_of))
        self._records = Hydration(self._reader, request.as_of)
        self._uses_graph = request.mode != "knowledge"
        self._depth = max(DEPTH, request.first)
        self._degraded = {"rerank"} if request.rerank else set()

    async def run(self) -> SearchResult:
        rankings, named = await asyncio.gather(
            self._rankings(), self._leg("graph", self._named(), _Named(), essential=True)
        )
        self._records.remember(named.entities.values())
        # Stale matches go before the graph is seeded, so that they bring in no neighbours either.
        shortlist = fusion.best(fusion.combined(fusion.fuse(rankings), named.weights), self._depth + SPARE_HITS)
        rankings = await self._records.confirm(rankings, shortlist if rankings else ())
        scores = fusion.combined(fusion.fuse(rankings), named.weights)

        answers: list[PathRecord] = []
        gains: dict[str, Gain] = {}
        if self._uses_graph:
            answers, gains = await asyncio.gather(
                self._leg("graph", self._answers(named.subjects), answers),
                self._leg("graph", self._expand(scores, named), gains),
            )
            gains = expansion.strongest([*expansion.answered(answers).items(), *gains.items()])
            scores = fusion.combined(scores, {id: gain.score for id, gain in gains.items()})
        hits = await self._hits(scores, fusion.best_chunks(rankings), gains)
        return SearchResult(hits, answers, sorted(self._degraded))

    async def _leg(self, name: str, work: Awaitable[T], otherwise: T, *, essential: bool = False) -> T:
        seconds = GRAPH_SECONDS if name == "graph" else self._sources.leg_seconds
        try:
            async with asyncio.timeout(seconds):
                return await work
        except TimeoutError:
            log.warning("Searching without %s, which took over %s s", name, seconds)
        except Exception as error:
            if essential:
                raise
            log.warning("Searching without %s: %s", name, error, exc_info=not isinstance(error, Unavailable))
        self._degraded.add(name)
        return otherwise

    async def _rankings(self) -> Rankings:
        if self._request.mode == "graph" or not self._query.words:
            return {}
        nothing: Rankings = {}
        legs = {"meilisearch": self._keyword(), "qdrant_sparse": self._sparse(), "qdrant_dense": self._dense()}
        found = await asyncio.gather(*(self._leg(name, leg, nothing) for name, leg in legs.items()))
        return {name: matches for rankings in found for name, matches in rankings.items()}

    async def _keyword(self) -> Rankings:
        if self._sources.keyword is None:
            self._degraded.add("meilisearch")
            return {}
        plan = plan_keywords(self._query)
        found = await self._sources.keyword.search(list(plan.values()), self._where, self._depth)
        return dict(zip(plan, found, strict=True))

    async def _sparse(self) -> Rankings:
        return {"sparse": await self._sources.sparse.search(self._query.text, self._where, self._depth)}

    async def _dense(self) -> Rankings:
        if self._query.only_identifiers:  # They have no meaning to be near to.
            return {}
        return {"dense": await self._sources.dense.search(self._query.text, self._where, self._depth)}

    async def _named(self) -> _Named:
        query, question = self._query, self._query.question if self._uses_graph else None
        as_of = self._request.as_of
        matches, commits = await asyncio.gather(
            self._reader.match_aliases(naming.keys_to_look_up(query, inner_names=self._uses_graph), as_of=as_of),
            asyncio.gather(
                *(self._reader.resolve(hash, "commit", as_of=as_of) for hash in query.hashes[:RESOLVED_HASHES])
            ),
        )
        aliases = naming.by_key([match for match in matches if self._records.exists(match.entity)])
        identified = [commit for found in commits for commit in found if self._records.exists(commit)]
        subjects = naming.subjects(question, aliases) if question else []
        if question and not subjects and (paths := _paths(question)):
            # A path that is no entity of its own belongs to the nearest component around it.
            around = await self._reader.resolve(paths[-1], as_of=as_of)
            subjects = [found for found in around if self._records.exists(found)]

        weights = naming.named_weights(query, aliases) | {commit.id: naming.IDENTIFIED for commit in identified}
        for subject in subjects:
            weights[subject.id] = max(weights.get(subject.id, 0), naming.WHOLE)
        entities = [*(match.entity for match in matches), *identified, *subjects]
        return _Named({entity.id: entity for entity in entities}, weights, [subject.id for subject in subjects])

    async def _answers(self, subjects: Sequence[str]) -> list[PathRecord]:
        if self._query.question is None or not subjects:
            return []
        limit = max(MIN_ANSWERS, self._request.first)
        paths = await self._walk(self._query.question.ask, list(subjects), limit)
        by_last_edge: dict[str, PathRecord] = {}  # Namesakes inside one container reach its owners by the same edge.
        for subject in subjects:
            for path in paths.get(subject, ()):
                by_last_edge.setdefault(path.edges[-1].id, path)
        return list(by_last_edge.values())[:limit]

    async def _walk(self, ask: Ask, ids: list[str], limit: int) -> Mapping[str, Sequence[PathRecord]]:
        match ask:
            case "owners":
                return await self._walker.owners(ids, limit)
            case "owned":
                hops = await self._walker.hop(ids, ["OWNED_BY"], "in", limit)
                return {id: [PathRecord(step.end_id, (step.edge,)) for step in hop.steps] for id, hop in hops.items()}
            case "dependents":
                return await self._walker.dependents(ids, ANSWER_HOPS, limit)
            case "dependencies":
                return await self._walker.dependencies(ids, ANSWER_HOPS, limit)
            case "blockers":
                return await self._walker.blockers(ids, ANSWER_HOPS, limit)
            case "alignment":
                return await self._walker.alignment(ids, limit)

    async def _expand(self, scores: Mapping[str, float], named: _Named) -> dict[str, Gain]:
        route = expansion.ROUTES[self._query.intent]
        # Once a question's subject is known, the owners or dependents of other hits would only mislead.
        seeds = named.subjects or [*fusion.best(named.weights, NAMED_SEEDS), *fusion.best(scores, TEXT_SEEDS)]
        frontier = {id: Gain(scores[id]) for id in seeds}
        gains: dict[str, Gain] = {}
        for _ in range(route.hops):
            if not frontier:
                break
            hops = await self._walker.hop(list(frontier), route.types, "both", EDGES_PER_SEED)
            reached = expansion.spread(frontier, hops, route)
            gains = expansion.strongest([*gains.items(), *reached.items()])
            onward = {id: gain.score for id, gain in reached.items() if id not in seeds}
            frontier = {id: reached[id] for id in fusion.best(onward, NAMED_SEEDS)}
        return gains

    async def _hits(
        self, scores: Mapping[str, float], chunks: Mapping[str, str], gains: Mapping[str, Gain]
    ) -> list[Hit]:
        ids = fusion.best(scores, self._request.first + SPARE_HITS)
        await self._records.load([id for id in ids if self._records.shown(id, chunks.get(id)) is None])
        hits = [
            Hit(scores[id], *shown, rationale=gains[id].edges if id in gains else ())
            for id in ids
            if (shown := self._records.shown(id, chunks.get(id)))
        ]
        return hits[: self._request.first]


def _paths(question: Question) -> list[str]:
    """The readings of its subject that may be a path. What has owners may be a folder at the top, with no slash."""
    single = [name for name in question.names if " " not in name]
    return [name for name in single if "/" in name] or (single if question.ask == "owners" else [])
