"""With no credentials, the gateway serves this machine alone, and no web page from elsewhere.

Webhooks are the exception: each is signed, so it may come through a tunnel or a proxy.
"""

import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from graph.errors import Forbidden
from search.loopback import is_loopback

POLICY_VIOLATION = 1008
WEBHOOK_PATH = re.compile(r"/webhooks/[A-Za-z0-9_-]+/?")
# A proxy may put our own address in the Host header. It then gives itself away by one of these.
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "cf-connecting-ip")


def refusal(headers: Headers) -> str | None:
    """Why a request with these headers is refused, if it is. Any port will do, so that a tunnel works."""
    host = headers.get("host", "").lower()
    try:
        address = urlsplit(f"//{host}")
        local = address.netloc == host and "@" not in host and is_loopback(address.hostname or "")
    except ValueError:
        local = False
    if not local:
        return "The Host header must name localhost or a loopback address, since this gateway has no credentials"
    if any(name in headers for name in PROXY_HEADERS):
        return "Only webhooks may come through a proxy, since this gateway has no credentials"
    origin = headers.get("origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        return "Requests from pages of another origin are refused, since this gateway has no credentials"
    return None


class LocalOnly:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        signed = scope.get("method") == "POST" and WEBHOOK_PATH.fullmatch(scope["path"])
        reason = None if signed or scope["type"] == "lifespan" else refusal(Headers(scope=scope))
        if reason is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose(POLICY_VIOLATION, reason)(scope, receive, send)
        else:
            errors = [{"message": reason, "extensions": {"code": Forbidden.code}}]
            await JSONResponse({"errors": errors}, status_code=403)(scope, receive, send)
