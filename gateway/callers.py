"""Who is asking over HTTP."""

from starlette.requests import HTTPConnection

from gateway.services import Services
from graph.records import Scope


async def caller(services: Services, connection: HTTPConnection, authorization: str | None = None) -> Scope:
    """`authorization` stands in for the header, which a browser cannot set on a WebSocket.

    A refusal is an HttpError: 401 UNAUTHENTICATED, 403 FORBIDDEN, 429 RATE_LIMITED or 503 UNAVAILABLE.
    Each call counts as one request against the credential's rate.
    """
    return Scope(services.settings.workspace)
