"""The GraphQL schema. `scripts/export_schema.py` writes it to `schema.graphql`."""

from strawberry.tools import merge_types

from gateway.schema.answers import AnswerQuery
from gateway.schema.belief_roots import BeliefMutation, BeliefQuery
from gateway.schema.changes import ChangeQuery
from gateway.schema.corrections import CorrectionMutation
from gateway.schema.erasure import ErasureMutation, SourceQuery
from gateway.schema.exploration import ExplorationQuery
from gateway.schema.feedback import FeedbackMutation, FeedbackQuery
from gateway.schema.finding import SuggestQuery
from gateway.schema.imports import ImportQuery
from gateway.schema.mutations import CoreMutation
from gateway.schema.ontology import OntologyMutation, OntologyQuery
from gateway.schema.permissions import needing
from gateway.schema.precision import PrecisionMutation, PrecisionQuery
from gateway.schema.queries import CoreQuery
from gateway.schema.references import Subgraph
from gateway.schema.retrievals import RetrievalQuery
from gateway.schema.review import ReviewMutation, ReviewQuery
from gateway.schema.search import SearchQuery
from gateway.schema.sql_rows import SqlRowQuery
from gateway.schema.statement_roots import StatementMutation, StatementQuery
from gateway.schema.subscriptions import Subscription
from gateway.schema.syncing import SyncMutation, SyncQuery
from gateway.schema.uploads import UploadMutation

QUERIES = (
    SearchQuery,
    SuggestQuery,
    AnswerQuery,
    CoreQuery,
    ExplorationQuery,
    BeliefQuery,
    StatementQuery,
    ReviewQuery,
    PrecisionQuery,
    ChangeQuery,
    RetrievalQuery,
    FeedbackQuery,
    SourceQuery,
    SqlRowQuery,
    SyncQuery,
    ImportQuery,
    OntologyQuery,
)
MUTATIONS = (
    CoreMutation,
    CorrectionMutation,
    BeliefMutation,
    StatementMutation,
    ReviewMutation,
    PrecisionMutation,
    FeedbackMutation,
    ErasureMutation,
    SyncMutation,
    UploadMutation,
    OntologyMutation,
)

schema = Subgraph(
    query=needing("reader", merge_types("Query", QUERIES)),
    mutation=needing("writer", merge_types("Mutation", MUTATIONS)),
    subscription=needing("reader", Subscription),
    federation_version="2.9",  # The newest that both Apollo's and Hive's composers accept.
)
