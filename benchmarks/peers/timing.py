"""Clients that cost little, interleaved timing, and the figures that come of it."""

import asyncio
import http.client
import itertools
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httptools
import orjson

T = TypeVar("T")


@dataclass(frozen=True)
class Figure:
    """It meets its target if `ours / theirs` is at most that or, for a rate, at least that."""

    work: str
    beside: str
    ours: float
    theirs: float
    target: float | None
    unit: str = "ms"

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def met(self) -> bool:
        return self.target is None or (self.ratio >= self.target if self.unit == "/s" else self.ratio <= self.target)

    def __str__(self) -> str:
        verdict = "" if self.target is None else f"  target {self.target:g}: {'met' if self.met else 'MISSED'}"
        values = f"{self.ours:9.2f} {self.theirs:9.2f} {self.unit:<3}"
        return f"{self.work:<40}{self.beside:<22}{values} {self.ratio:5.2f}{verdict}"


class Client:
    """One connection that is kept open."""

    def __init__(self, url: str, key: str | None = None) -> None:
        self.address = urlsplit(url)
        self.headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        self._connection = http.client.HTTPConnection(self.address.netloc)

    def timed(self, query: str, /, **variables: Any) -> tuple[float, Any]:
        """The milliseconds until the last byte, and the data."""
        body = orjson.dumps({"query": query, "variables": variables})
        try:
            seconds, answer = self._post(body)
        except ConnectionError:  # The server closed it while it was idle.
            self._connection.close()
            seconds, answer = self._post(body)
        parsed = orjson.loads(answer)
        if "errors" in parsed:
            raise RuntimeError(parsed["errors"])
        return seconds * 1000, parsed["data"]

    def _post(self, body: bytes) -> tuple[float, bytes]:
        started = time.perf_counter()
        self._connection.request("POST", self.address.path or "/", body, self.headers)
        answer = self._connection.getresponse().read()
        return time.perf_counter() - started, answer

    def raw(self, query: str, /, **variables: Any) -> bytes:
        body = orjson.dumps({"query": query, "variables": variables})
        headers = self.headers | {"Host": self.address.netloc, "Content-Length": len(body)}
        lines = [f"POST {self.address.path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode() + body


def interleaved(ways: Mapping[str, Callable[[T], float]], inputs: Sequence[T], warming: int) -> dict[str, list[float]]:
    """Each way's time for each input but the first few. They take turns at going first."""
    times: dict[str, list[float]] = {name: [] for name in ways}
    names = list(ways)
    for number, one in enumerate(inputs):
        for name in names[number % len(names) :] + names[: number % len(names)]:
            times[name].append(ways[name](one))
    return {name: found[warming:] for name, found in times.items()}


def p95(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


class _Answer:
    def __init__(self) -> None:
        self.body, self.complete = b"", False

    def on_body(self, part: bytes) -> None:
        self.body += part

    def on_message_complete(self) -> None:
        self.complete = True


async def rate(client: Client, requests: Sequence[bytes], clients: int, seconds: float) -> float:
    """Answers a second, with so many clients that each ask again as soon as they are answered. An error raises."""
    waiting, answered = itertools.cycle(requests), 0

    async def ask() -> None:
        nonlocal answered
        reader, writer = await asyncio.open_connection(client.address.hostname, client.address.port)
        while time.monotonic() < started + seconds:
            writer.write(next(waiting))
            parser = httptools.HttpResponseParser(answer := _Answer())
            while not answer.complete:
                if not (data := await reader.read(2**16)):
                    raise ConnectionError("the server closed a connection")
                parser.feed_data(data)
            if parser.get_status_code() != 200 or b'"errors"' in answer.body:
                raise RuntimeError(answer.body[:500])
            answered += 1
        writer.close()

    started = time.monotonic()
    await asyncio.gather(*(ask() for _ in range(clients)))
    return answered / (time.monotonic() - started)
