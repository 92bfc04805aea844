"""Engines that outlive a gateway, so that several gateways and the peers can all be given the same ones."""

import asyncio
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, AsyncExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import neo4j

from benchmarks.harness import Gateway, running
from gateway.engines.stack import Engines, open_engines
from gateway.settings import Settings

ROOT = Path(__file__).parents[2]
PAGE_CACHE_MB = 768  # The smaller company fills a third of it.


@dataclass(frozen=True)
class Stack:
    folder: Path
    engines: Engines
    settings: Mapping[str, str]

    @property
    def login(self) -> dict[str, str]:
        return {"NEO4J_URL": self.engines.neo4j_url, "NEO4J_PASSWORD": self.engines.neo4j_password}

    def gateway(self, **settings: object) -> AbstractContextManager[Gateway]:
        engines = self.engines
        given = self.login | {"MEILISEARCH_URL": engines.meilisearch_url, "MEILISEARCH_KEY": engines.meilisearch_key}
        given |= {"RATE_PER_MINUTE": 10**8, **self.settings, **settings}
        beside = [supervisor.pid for supervisor in engines.local.values() if supervisor.pid]
        return running(self.folder, {f"THROUGHLINE_{name}": str(value) for name, value in given.items()}, beside)

    def driver(self) -> neo4j.Driver:
        login = "neo4j", self.engines.neo4j_password
        return neo4j.GraphDatabase.driver(self.engines.neo4j_url, auth=login, notifications_min_severity="OFF")


@contextmanager
def stack(folder: Path, settings: Mapping[str, str] | None = None) -> Iterator[Stack]:
    loop, held = asyncio.new_event_loop(), AsyncExitStack()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    opening = held.enter_async_context(open_engines(Settings(data_dir=folder, neo4j_page_cache_mb=PAGE_CACHE_MB)))
    try:
        yield Stack(folder, asyncio.run_coroutine_threadsafe(opening, loop).result(), settings or {})
    finally:
        asyncio.run_coroutine_threadsafe(held.aclose(), loop).result()
        loop.call_soon_threadsafe(loop.stop)


@contextmanager
def started(*command: object, **environment: str) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        [*map(str, command)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(*command: object, **environment: str) -> Iterator[str]:
    """The URL that a server prints once it is listening."""
    with started(*command, **environment) as process:
        if not (url := process.stdout.readline().strip()).startswith("http://"):
            raise RuntimeError(f"{command} did not start")
        yield url


def serving_module(name: str, **environment: str) -> AbstractContextManager[str]:
    return serving(sys.executable, "-m", f"benchmarks.peers.{name}", PYTHONPATH=str(ROOT), **environment)
