"""One search as it goes through the pipeline: what it was asked, what it reads with, and what it has found so far."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from graph.model.records import PathRecord, Scope
from graph.read.traversal import Walker
from graph.store import Graph
from search.models.providers.chat import Chat
from search.query.intents import Intent
from search.query.parser import Query
from search.questions.results import DirectAnswer
from search.ranking.constraints import Constraints
from search.ranking.entity_lookup import NamedEntities
from search.ranking.expansion import Gain
from search.ranking.fusion import Rankings
from search.ranking.hydration import Hydration
from search.ranking.retrievers import Retrievers
from search.ranking.stages import Stages
from search.ranking.tuning import Reranking, Tuning
from search.results import SearchRequest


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
    named: NamedEntities = field(default_factory=NamedEntities)
    scores: Mapping[str, float] = field(default_factory=dict)  # By entity id, from the signals that have run.
    direct: DirectAnswer | None = None
    subjects: Sequence[str] = ()  # The ids of what its question is about.
    answers: list[PathRecord] = field(default_factory=list)
    gains: Mapping[str, Gain] = field(default_factory=dict)  # How the graph raised each entity that it did.
    considered: set[str] = field(default_factory=set)  # The ids of the edges that the expansion read.
    reranked: bool = False
