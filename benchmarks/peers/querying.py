"""GraphQL over HTTP: one client's wait, and what 32 clients get through."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from statistics import median

import uvloop

from benchmarks.peers.filled import Filled
from benchmarks.peers.shapes import SHAPES, Shape, common_form
from benchmarks.peers.stack import serving, serving_module
from benchmarks.peers.timing import Client, Figure, interleaved, rate

PEER, FLOOR = "@neo4j/graphql", "one Cypher statement"
WARMING, ROUNDS = 200, 300
CLIENTS, SPELLS, SPELL_SECONDS = 32, 4, 5


def _peer(filled: Filled, script: Path, processes: int) -> AbstractContextManager[str]:
    return serving("node", script, processes, NODE_ENV="production", **filled.stack.login)


def latency(filled: Filled, script: Path) -> Iterator[Figure]:
    with (
        filled.stack.gateway() as gateway,
        _peer(filled, script, 1) as peer,
        serving_module("floor", **filled.stack.login) as floor,
    ):
        clients = {"ours": filled.client(gateway), PEER: Client(peer), FLOOR: Client(floor)}
        medians = {shape.name: _medians(shape, clients, filled.ids(shape.start, WARMING + ROUNDS)) for shape in SHAPES}
    for other, target in ((PEER, 1.0), (FLOOR, 1.7)):
        for name, found in medians.items():
            yield Figure(name, other, found["ours"], found[other], target)
    ours, theirs = (sum(found[name] for found in medians.values()) for name in ("ours", PEER))
    yield Figure("all four", PEER, ours, theirs, 0.8)


def _medians(shape: Shape, clients: dict[str, Client], ids: list[str]) -> dict[str, float]:
    queries = {"ours": shape.ours, PEER: shape.theirs, FLOOR: shape.name}
    for id_ in ids[:25]:
        ours, *others = (common_form(client.timed(queries[name], id=id_)[1]) for name, client in clients.items())
        if any(other != ours for other in others):
            raise RuntimeError(f"the answers to {shape.name} differ for {id_}")
    ways = {name: lambda id_, name=name: clients[name].timed(queries[name], id=id_)[0] for name in clients}
    return {name: median(times) for name, times in interleaved(ways, ids, WARMING).items()}


def throughput(filled: Filled, script: Path) -> Iterator[Figure]:
    processes = os.cpu_count() or 1
    with filled.stack.gateway(WORKERS=processes) as gateway, _peer(filled, script, processes) as url:
        asked = [(shape, filled.ids(shape.start, 100)[at]) for at in range(100) for shape in SHAPES]
        ours, theirs = filled.client(gateway), Client(url)
        requests = {
            ours: [ours.raw(shape.ours, id=id_) for shape, id_ in asked],
            theirs: [theirs.raw(shape.theirs, id=id_) for shape, id_ in asked],
        }
        ways = {
            name: lambda _, client=client: uvloop.run(rate(client, requests[client], CLIENTS, SPELL_SECONDS))
            for name, client in (("ours", ours), (PEER, theirs))
        }
        rates = interleaved(ways, range(1 + SPELLS), 1)
    yield Figure(f"the mix, from {CLIENTS} clients", PEER, median(rates["ours"]), median(rates[PEER]), 1.0, "/s")
