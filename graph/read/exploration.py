"""Open-ended traversals: the neighbourhood of some entities, and the paths between two."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product, zip_longest

from cypher import Direction
from graph.model.records import EdgeRecord, PathRecord
from graph.read.reach import Reach
from graph.read.traversal import FAN_OUT, FRONTIER, Walker

HOP_BUDGET = 10_000  # Edges read in one hop, over the whole frontier.
FEWEST_PER_NODE = 20
MOST_EDGES = 2000
HUB_PAIRS = 100
PATHS_COMPARED = 1000
STEPS_TRIED = 200_000


@dataclass(frozen=True, slots=True)
class Neighborhood:
    ids: list[str]  # Nearest first.
    edges: list[EdgeRecord]
    truncated: bool


@dataclass(frozen=True, slots=True)
class Route:
    """The edges that a walk may take."""

    types: tuple[str, ...] | None = None
    min_confidence: float = 0.0


def _edges_per_node(frontier: Sequence[str]) -> int:
    return max(FEWEST_PER_NODE, min(FAN_OUT, HOP_BUDGET // len(frontier)))


async def neighborhood(
    walker: Walker, seeds: Sequence[str], route: Route, direction: Direction, hops: int, most_nodes: int
) -> Neighborhood:
    """The nodes of a frontier take turns to add a neighbour, so that a hub does not crowd out the rest."""
    nodes = dict.fromkeys(seeds[:most_nodes])
    edges: dict[str, EdgeRecord] = {}
    frontier, truncated = list(nodes), len(seeds) > most_nodes
    for _ in range(hops):
        if not frontier:
            break
        found = await walker.hop(frontier, route.types, direction, _edges_per_node(frontier), route.min_confidence)
        truncated |= any(hop.truncated for hop in found.values())
        turns = zip_longest(*(found[id_].steps for id_ in frontier if id_ in found))
        frontier = []
        for step in (step for turn in turns for step in turn if step and step.edge.id not in edges):
            is_new = step.end_id not in nodes
            if len(edges) == MOST_EDGES or (is_new and len(nodes) == most_nodes):
                truncated = True
                continue
            edges[step.edge.id] = step.edge
            if is_new:
                nodes[step.end_id] = None
                frontier.append(step.end_id)
    return Neighborhood(list(nodes), list(edges.values()), truncated)


@dataclass(slots=True)
class _Side:
    """One end of a bidirectional search."""

    frontier: dict[str, int]  # With the degree of each.
    reached: set[str]
    hubs: list[str]  # Nodes that have more edges than were read.
    is_cut: bool = False  # A bound left some of its edges unread.


async def paths(walker: Walker, start: str, end: str, route: Route, max_hops: int, first: int) -> list[PathRecord]:
    return (await search_paths(walker, start, end, route, max_hops, first)).paths


async def search_paths(walker: Walker, start: str, end: str, route: Route, max_hops: int, first: int) -> Reach:
    """The shortest paths that visit no entity twice, ties broken by confidence. Edge direction is ignored."""
    if start == end or not first:
        return Reach([], True)
    sides = [_Side({id_: 0}, {id_}, []) for id_ in (start, end)]
    edges: dict[str, EdgeRecord] = {}
    found = Reach([], True)
    for length in range(1, max_hops + 1):
        # Going on from the cheaper side lets a path pass through a hub without reading the hub's edges.
        if open_sides := [side for side in sides if side.frontier]:
            side = min(open_sides, key=lambda one: sum(one.frontier.values()))
            edges |= await _advance(walker, side, route, ends={start, end} - side.reached)
            pairs = _unread_pairs(sides)
            between = await walker.between(pairs, route.types) if pairs else []
            edges |= {edge.id: edge for edge in between if edge.confidence >= route.min_confidence}
        found = _shortest(list(edges.values()), start, end, length, first)
        if len(found.paths) >= first:
            break
    # A side that was read to its end has met every edge that could be on a path.
    is_read = not any(side.is_cut for side in sides) or any(not (side.is_cut or side.frontier) for side in sides)
    return Reach(found.paths, found.complete and is_read)


def _unread_pairs(sides: Sequence[_Side]) -> list[tuple[str, str]]:
    """Pairs of high-degree nodes, one from each side. Their edges are read only in part, so a link may be missed."""
    one, other = ([*side.hubs, *(id_ for id_, degree in side.frontier.items() if degree > FAN_OUT)] for side in sides)
    return list(islice(product(one, other), HUB_PAIRS))


async def _advance(walker: Walker, side: _Side, route: Route, ends: set[str]) -> dict[str, EdgeRecord]:
    frontier = sorted(side.frontier, key=lambda id_: (side.frontier[id_], id_))[:FRONTIER]
    hops = await walker.hop(frontier, route.types, "both", _edges_per_node(frontier), route.min_confidence)
    steps = [step for hop in hops.values() for step in hop.steps]
    side.hubs += [id_ for id_, hop in hops.items() if hop.truncated]
    side.is_cut |= bool(side.hubs) or len(frontier) < len(side.frontier)
    passed = side.reached | ends
    side.frontier = {one.end_id: one.end_degree for one in steps if one.end_id not in passed}
    side.reached.update(side.frontier)
    return {step.edge.id: step.edge for step in steps}


def _shortest(edges: Sequence[EdgeRecord], start: str, end: str, longest: int, first: int) -> Reach:
    around: dict[str, list[EdgeRecord]] = defaultdict(list)
    for edge in sorted(edges, key=lambda one: (-one.confidence, one.id)):
        around[edge.from_id].append(edge)
        around[edge.to_id].append(edge)
    distance, level = {end: 0}, {end}
    for hops in range(1, longest + 1):
        level = {edge.other(id_) for id_ in level for edge in around[id_]} - distance.keys()
        distance |= dict.fromkeys(level, hops)
    found: list[PathRecord] = []
    complete = True
    for length in range(1, longest + 1):
        walks = _walks(around, distance, (start,), (), length)
        tried = islice(filter(None, islice(walks, STEPS_TRIED)), PATHS_COMPARED)
        same_length = [PathRecord(end, walk) for walk in tried]
        complete &= next(walks, None) is None
        found += sorted(same_length, key=lambda path: -path.confidence)
        if len(found) >= first:
            break
    return Reach(found[:first], complete)


def _walks(
    around: Mapping[str, list[EdgeRecord]],
    distance: Mapping[str, int],
    nodes: tuple[str, ...],
    walk: tuple[EdgeRecord, ...],
    left: int,
) -> Iterator[tuple[EdgeRecord, ...]]:
    """Walks that arrive in exactly `left` more hops. Each dead end yields an empty one, so that work can be capped."""
    if distance.get(nodes[-1]) == 0:
        yield () if left else walk
        return
    for edge in around[nodes[-1]]:
        far = edge.other(nodes[-1])
        if distance.get(far, left) < left and far not in nodes:
            yield from _walks(around, distance, (*nodes, far), (*walk, edge), left - 1)
        else:
            yield ()
