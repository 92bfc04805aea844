"""Reading bodies and writing JSON, for every route."""

import json
from collections.abc import Mapping

import orjson
from starlette.requests import Request
from starlette.responses import Response

from graph.errors import LimitExceeded


class HttpError(Exception):
    def __init__(
        self, status: int, message: str, code: str = "BAD_REQUEST", headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.headers = status, code, headers

    def response(self, media_type: str = "application/json") -> Response:
        errors = [{"message": str(self), "extensions": {"code": self.code}}]
        return json_response({"errors": errors}, self.status, media_type, self.headers)


def json_response(
    content: object, status: int = 200, media_type: str = "application/json", headers: Mapping[str, str] | None = None
) -> Response:
    try:
        body = orjson.dumps(content)
    except orjson.JSONEncodeError:  # Metadata may hold an integer of more than 64 bits.
        body = json.dumps(content).encode()
    return Response(body, status, headers, f"{media_type}; charset=utf-8")


async def read_body(request: Request, limit: int) -> bytes:
    too_large = HttpError(413, f"the body is larger than {limit:,} bytes; send less at a time", LimitExceeded.code)
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > limit:
            raise too_large
    return bytes(body)


async def read_json(request: Request, limit: int) -> object:
    """A browser sends no JSON to another site without asking first, so the content type also guards against forms."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HttpError(415, "the Content-Type must be application/json")
    try:
        return orjson.loads((await read_body(request, limit)).removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise HttpError(400, f"the body is not valid JSON in UTF-8: {error}") from error
