"""Writing a workspace out. The command saves the text, so the file is its user's and not the gateway's."""

from pydantic import BaseModel, Field

from gateway.calls import Result
from gateway.events import Emit, task
from gateway.services import Services
from gateway.settings import WrongCall
from graph.records import Scope
from ingest.exports import EXPORTERS, export


class ExportArguments(BaseModel):
    format: str
    origin: str | None = Field(default=None, min_length=1)


async def export_workspace(services: Services, scope: Scope, arguments: ExportArguments, emit: Emit) -> Result:
    if arguments.format not in EXPORTERS:
        raise WrongCall(f"The gateway has no format {arguments.format!r}. If it is an older release, restart it.")
    with task(emit, "Exporting"):
        return {"text": await export(services.graph, scope, arguments.format, arguments.origin)}
