"""One search as it goes through the pipeline: what it was asked, what it reads with, and what it has found so far."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from graph.model.records import EntityRecord, PathRecord, Scope
from graph.read.traversal import Walker
from graph.store import Graph
from search.models.providers.chat import Chat
from search.query.intents import Intent
from search.query.parser import Query
from search.questions.results import DirectAnswer
from search.ranking.constraints import Constraints
from search.ranking.entity_lookup import NamedEntities
from search.ranking.fusion import Passage, Rankings, TextMatch, best
from search.ranking.gains import Gain
from search.ranking.hydration import Hydration
from search.ranking.query_words import QueryWords
from search.ranking.retrievers import Retrievers
from search.ranking.stages import Stages
from search.ranking.tuning import Reranking, Tuning
from search.ranking.weights import Features
from search.results import SearchRequest

OUTDATED_STATES = ("superseded", "deprecated")


@dataclass(slots=True)
class SearchState:
    graph: Graph
    scope: Scope
    request: SearchRequest
    query: Query
    first: int  # How many hits this page may have.
    constraints: Constraints
    stages: Stages
    retrievers: Retrievers
    walker: Walker
    records: Hydration
    tuning: Tuning
    reranking: Reranking | None
    everyday: Container[str]
    chat: Chat | None
    intent: Intent

    rankings: Rankings = field(default_factory=dict)
    has_backlog: bool = False  # Something waits to be embedded, in any workspace.
    unembedded: set[str] = field(default_factory=set)  # Those in the rankings that wait to be embedded.
    words: QueryWords = field(default_factory=QueryWords)
    matches: dict[str, TextMatch] = field(default_factory=dict)  # By entity id.
    named: NamedEntities = field(default_factory=NamedEntities)
    scores: dict[str, float] = field(default_factory=dict)  # By entity id, from the signals that have run.
    confirmed: set[str] = field(default_factory=set)  # See `search.ranking.confirmation`.
    direct: DirectAnswer | None = None
    subjects: Sequence[str] = ()  # The ids of what its question is about.
    things: list[EntityRecord] = field(default_factory=list)  # The people, teams and systems that it names.
    answers: list[PathRecord] = field(default_factory=list)
    gains: Mapping[str, Gain] = field(default_factory=dict)  # How the graph raised each entity that it did.
    considered: set[str] = field(default_factory=set)  # The ids of the edges that the expansion read.
    parts: dict[str, dict[str, float]] = field(default_factory=dict)  # What went into each part of the explanation.
    copies: dict[str, list[EntityRecord]] = field(default_factory=dict)  # By the hit that stands for them.
    relevance: Features = field(default_factory=dict)  # By which it was judged whether anything is about the query.
    weak: bool = False
    reranked: bool = False

    def passage(self, id: str) -> Passage:
        """The entity's best, or an empty one if its text did not match."""
        return self.matches[id].best if id in self.matches else Passage(None)

    def runners_up(self, id: str) -> list[str]:
        """The ids of the entity's other chunks that matched, best first."""
        return [one.chunk_id for one in self.matches[id].passages[1:] if one.chunk_id] if id in self.matches else []

    def text_scores(self) -> dict[str, float]:
        """The whole scores of the confirmed entities whose text matched."""
        return {id: self.scores[id] for id in self.matches if id in self.confirmed}

    def drop_match(self, id: str) -> None:
        """Takes back what an entity's text earned."""
        del self.matches[id]
        self.scores[id] -= self.parts["text"].pop(id, 0)

    def drop(self, id: str) -> None:
        """Of an entity that has no match."""
        for scores in (self.scores, *self.parts.values()):
            scores.pop(id, None)

    def ranked(self) -> list[str]:
        """The ids of all that may be a hit, best first."""
        copies = {copy.id for found in self.copies.values() for copy in found}
        return [id for id in best(self.scores, len(self.scores)) if id not in copies]

    def is_outdated(self, id: str) -> bool:
        known = self.records.standing.get(id)
        return known is not None and (known.is_replaced or (known.state or "").lower() in OUTDATED_STATES)
