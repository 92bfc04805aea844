"""Who is asking over HTTP."""

from starlette.requests import HTTPConnection

from gateway.services import Services
from graph.records import Scope


async def caller(services: Services, request: HTTPConnection) -> Scope:
    """The guard lets only this machine in, so it is the operator, in the gateway's workspace."""
    return Scope(services.settings.workspace)
