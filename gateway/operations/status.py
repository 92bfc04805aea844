"""What a workspace holds, and how the engines are."""

from pydantic import BaseModel

from gateway.calls import Result
from gateway.events import Emit
from gateway.services import Services
from graph.records import Scope


class StatusArguments(BaseModel):
    pass


async def status(services: Services, scope: Scope, arguments: StatusArguments, emit: Emit) -> Result:
    record = await services.graph.status(scope)
    return {
        "workspace": scope.workspace,
        "documents": record.documents,
        "entities": record.entities,
        "relationships": record.relationships,
        "unindexedChunks": record.unindexed_chunks,
        "backlog": dict(record.backlog),
        "engines": await services.health(),
    }
