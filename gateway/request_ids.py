"""The id of the request being served: in its response's X-Request-Id, its errors and its lines of the log."""

import re
import uuid
from contextvars import ContextVar

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HEADER = "X-Request-Id"
SANE = re.compile(r"[A-Za-z0-9._:=+/@-]{1,128}")  # A proxy's id is kept only if it is safe to repeat and to log.

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class RequestIds:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get(HEADER, "")
        chosen = given if SANE.fullmatch(given) else uuid.uuid4().hex

        async def labelled(message: Message) -> None:
            if message["type"] in ("http.response.start", "websocket.accept"):
                message.setdefault("headers", [])
                MutableHeaders(scope=message)[HEADER] = chosen
            await send(message)

        token = request_id.set(chosen)
        try:
            await self._app(scope, receive, labelled)
        finally:
            request_id.reset(token)
