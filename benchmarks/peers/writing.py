"""Small writes: from many clients, during an import, and just after a start. The local embedder works meanwhile."""

import itertools
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import uvloop

from benchmarks.harness import Gateway, running
from benchmarks.peers.company import Company
from benchmarks.peers.searching import Searches
from benchmarks.peers.timing import Client, Figure, interleaved, p95, rate

UPSERT = "mutation($input: [DocumentInput!]!) { upsertDocuments(input: $input) { outcomes { action } } }"
CLIENTS, SPELLS, SPELL_SECONDS, MOST_A_SECOND = 16, 3, 3, 1000
WRITES, PAUSE_SECONDS = 100, 0.1
IMPORTED = 6000
SETTINGS = {"THROUGHLINE_RATE_PER_MINUTE": str(10**8)}


class Writes:
    """Each is a new document with an author."""

    def __init__(self) -> None:
        self._numbers = itertools.count()

    def _input(self) -> list[dict[str, object]]:
        number = next(self._numbers)
        words, author = Company(1).words(number), f"writer-{number % 50}"
        document = {"sourceId": f"note-{number}", "title": " ".join(words[:4]), "text": " ".join(words[4:24])}
        return [document | {"author": {"id": author, "displayName": author}}]

    def one(self, client: Client) -> float:
        return client.timed(UPSERT, input=self._input())[0]

    def paced(self, client: Client) -> list[float]:
        return [time.sleep(PAUSE_SECONDS) or self.one(client) for _ in range(WRITES)]

    def rate(self, client: Client, clients: int) -> float:
        requests = [client.raw(UPSERT, input=self._input()) for _ in range(SPELL_SECONDS * MOST_A_SECOND)]
        return uvloop.run(rate(client, requests, clients, SPELL_SECONDS))


def small_writes() -> Iterator[Figure]:
    writes = Writes()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "data"
        with running(folder, SETTINGS) as gateway:
            client = Client(gateway.url)

            def spell(clients: int) -> float:
                gateway.wait_until_indexed()  # Or it would pay for the spell before.
                return writes.rate(client, clients)

            ways = {"one": lambda _: spell(1), "many": lambda _: spell(CLIENTS)}
            rates = interleaved(ways, range(1 + SPELLS), 1)
            yield Figure(
                f"writes from {CLIENTS} clients", "one client", *map(median, reversed(rates.values())), 5, "/s"
            )
            gateway.wait_until_indexed()
        with running(folder, SETTINGS) as gateway:
            yield from _after_a_start(gateway, writes)
            yield _during_an_import(gateway, writes, Company(IMPORTED).write(Path(scratch) / "company.jsonl"))


def _after_a_start(gateway: Gateway, writes: Writes) -> Iterator[Figure]:
    client = Client(gateway.url)
    search = Searches(client)
    first, *searched = (search(" ".join(Company(1).words(number)[6:12])) for number in range(WRITES))
    yield Figure("the first search after a start", "a warm one", first, median(searched), 3)
    first, *written = writes.paced(client)
    yield Figure("the first write after a start", "a warm one", first, median(written), 3)
    print(f"The start took {gateway.start_seconds:.1f} s", file=sys.stderr)


def _during_an_import(gateway: Gateway, writes: Writes, path: Path) -> Figure:
    client = Client(gateway.url)
    idle = writes.paced(client)
    before = gateway.query("{ status { documents } }")["documents"]
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(gateway.command, "import", path, "--no-wait")
        while not importing.done() and gateway.query("{ status { documents } }")["documents"] == before:
            time.sleep(0.5)
        busy = writes.paced(client)
        if importing.done():
            raise RuntimeError("the import ended before the writes did") from importing.exception()
    print(f"The longest write during the import took {max(busy):.0f} ms", file=sys.stderr)
    return Figure("a write during an import, p95", "idle", p95(busy), p95(idle), 5)
