"""Ten times the data beside a tenth of it, and a hub beside an ordinary entity."""

import sys
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.peers.filled import Filled
from benchmarks.peers.searching import Searches
from benchmarks.peers.shapes import SHAPES
from benchmarks.peers.timing import Client, Figure, interleaved, p95

TENTH = "a tenth of the data"
WARMING, ROUNDS, SEARCHES = 200, 300, 100
INDEXING_SECONDS = 30  # A hub's first page starts the building of its indexes.
PAGE = """query($id: ID!) { entity(id: $id) { name relationships {
  nodes { type since from { id name } to { id name } } pageInfo { hasNextPage endCursor } } } }"""
DOCUMENTS = "query($id: ID!) { entity(id: $id) { name documents { nodes { id title } pageInfo { hasNextPage } } } }"
TIMELINE = "query($id: ID!) { entity(id: $id) { name timeline { nodes { at kind relationship { type } } } } }"
OWNERS = "query($id: ID!) { entity(id: $id) { name owners { end { name } relationships { type since } } } }"


def beside_a_tenth(small: Filled, large: Filled) -> Iterator[Figure]:
    with small.stack.gateway() as small_gateway, large.stack.gateway() as large_gateway:
        _wait_for_the_vector_index(large)
        sizes = {"small": (small, small.client(small_gateway)), "large": (large, large.client(large_gateway))}
        for shape in SHAPES:
            ways = {
                name: _asking(client, shape.ours, filled.ids(shape.start, WARMING + ROUNDS))
                for name, (filled, client) in sizes.items()
            }
            times = interleaved(ways, range(WARMING + ROUNDS), WARMING)
            yield Figure(shape.name, TENTH, median(times["large"]), median(times["small"]), 1.3)

        searches = {name: Searches(client) for name, (_, client) in sizes.items()}
        times = interleaved(searches, [small.company.question(number) for number in range(2 * SEARCHES)], SEARCHES)
        for name, search in searches.items():
            search.report(f"HYBRID on {sizes[name][0].company.documents:,} documents")
        yield Figure("HYBRID search, median", TENTH, median(times["large"]), median(times["small"]), 1.3)
        yield Figure("HYBRID search, p95", TENTH, p95(times["large"]), p95(times["small"]), None)

        for work, measure, target in (("import", "graph_seconds", 1.3), ("all indexing", "indexed_seconds", None)):
            ours, theirs = (1000 * getattr(one, measure) / one.company.documents for one in (large, small))
            yield Figure(f"{work}, for each document", TENTH, ours, theirs, target)
        yield from _on_a_hub(large, sizes["large"][1])


def memory(large: Filled) -> Iterator[Figure]:
    """Run it under a memory limit, to see that the import, the indexes and search all work within it."""
    with large.stack.gateway() as gateway:
        _wait_for_the_vector_index(large)
        search = Searches(large.client(gateway))
        times = [search(large.company.question(number)) for number in range(SEARCHES)]
        print(f"Search, median {median(times):.0f} ms, p95 {p95(times):.0f} ms", file=sys.stderr)
        print(
            f"Graph complete in {large.graph_seconds:.0f} s, indexed in {large.indexed_seconds:.0f} s", file=sys.stderr
        )
    for work, measure in (("peak memory", "peak_bytes"), ("the same without mapped files", "peak_own_bytes")):
        yield Figure(work, "4 GB", max(getattr(one, measure) for one in (large, gateway)) / 1e9, 4, 1.0, "GB")


def _wait_for_the_vector_index(filled: Filled) -> None:
    """Qdrant Edge builds it once writes have ended, in a folder of its own."""
    time.sleep(INDEXING_SECONDS + 5)
    while any(filled.stack.folder.glob("qdrant/*.indexing")):
        time.sleep(1)


def _asking(client: Client, query: str, ids: list[str]):
    return lambda number: client.timed(query, id=ids[number % len(ids)])[0]


def _on_a_hub(filled: Filled, client: Client) -> Iterator[Figure]:
    hub = filled.ids("repo", 1)
    print(f"The hub's very first page: {client.timed(PAGE, id=hub[0])[0]:.0f} ms", file=sys.stderr)
    time.sleep(INDEXING_SECONDS)
    listings = {"a first page": PAGE, "documents": DOCUMENTS, "timeline": TIMELINE}
    for work, query, ordinary in (*((*one, "person") for one in listings.items()), ("owners", OWNERS, "component")):
        ways = {"hub": _asking(client, query, hub), "other": _asking(client, query, filled.ids(ordinary, ROUNDS))}
        times = interleaved(ways, range(WARMING + ROUNDS), WARMING)
        work = f"{work}, {filled.company.documents:,} edges"
        yield Figure(work, f"an ordinary {ordinary}", median(times["hub"]), median(times["other"]), 2.0)
