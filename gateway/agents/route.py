"""MCP over streamable HTTP."""

import asyncio
import importlib
from functools import partial

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from gateway.access.origins import is_foreign
from gateway.agents.calling import call_tool
from gateway.callers import caller
from gateway.services import Services
from gateway.web import HttpError
from graph.errors import Forbidden

MOST_BYTES = 2**20  # Room for the longest statement.


class _Endpoint:
    def __init__(self, services: Services) -> None:
        self._services = services

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        services, request = self._services, Request(scope)
        if is_foreign(request.headers, services.settings.cors_origins):  # The protocol asks for this check.
            raise HttpError(403, "THROUGHLINE_CORS_ORIGINS does not name this page's origin", Forbidden.code)
        call = partial(call_tool, services, await caller(services, request))
        await asyncio.to_thread(importlib.import_module, "gateway.agents.server")
        from gateway.agents.server import serve_request

        await serve_request(call, min(MOST_BYTES, services.settings.max_body_bytes), scope, receive, send)


def mcp_route(services: Services) -> Route:
    return Route("/mcp", _Endpoint(services), methods=["POST"])
