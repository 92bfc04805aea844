"""The GraphQL schema. `scripts/export_schema.py` writes it to `schema.graphql`."""

import strawberry
from strawberry.tools import merge_types

from gateway.schema.mutations import CoreMutation
from gateway.schema.queries import CoreQuery
from gateway.schema.search import SearchQuery

schema = strawberry.federation.Schema(
    query=merge_types("Query", (SearchQuery, CoreQuery)),
    mutation=merge_types("Mutation", (CoreMutation,)),
    federation_version="2.9",  # The newest that both Apollo's and Hive's composers accept.
)
