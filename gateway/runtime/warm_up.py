"""Rehearses what callers do first. Neo4j plans a statement when it first meets it, which is slow."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace

from gateway.runtime.services import Services
from graph.model.drafts import Alias, Batch, Claim, DocumentDraft, EntityDraft, Key
from graph.model.errors import ThroughlineError
from graph.model.records import Scope
from graph.state.index_jobs import DENSE, MENTIONS, SPARSE
from search.ranking.feedback_boost import boosts
from search.results import SearchRequest
from search.text.words import words

log = logging.getLogger(__name__)

LONGEST_SECONDS = 20
ASKED_WORDS = 8
POLL_SECONDS = 2.0


async def warm_up(services: Services) -> None:
    """Nothing is stored or logged. An engine that is down or slow is left for real requests to report."""
    if services.settings.warm_up:
        await asyncio.gather(_attempt(_write(services)), _attempt(_usual_search(services)))


async def keep_warm(services: Services) -> None:
    """Rehearses each kind of caller's search, and again when the graph has doubled and Neo4j drops its plans.

    After an import, that is once when its words can be found, and once when the indexer has stopped changing the graph.
    """
    graph = services.graph
    nodes_then: dict[tuple[Scope, bool], int] = {}
    while services.settings.warm_up:
        await asyncio.sleep(POLL_SECONDS)
        with suppress(ThroughlineError):
            if graph.jobs.is_filling or SPARSE in (due := await graph.jobs.due([SPARSE, MENTIONS, DENSE])):
                continue
            nodes = await graph.database.node_count()
            for scope in await _callers(services):
                if nodes >= 2 * nodes_then.get((scope, bool(due)), 0) and await graph.reader(scope).some_text():
                    nodes_then[scope, True] = nodes_then[scope, bool(due)] = nodes
                    await _attempt(_search(services, scope))


async def _attempt(work: Awaitable[None]) -> None:
    try:
        await asyncio.wait_for(work, LONGEST_SECONDS)
    except (ThroughlineError, TimeoutError) as error:
        log.info("Could not warm up: %s", str(error) or "it takes too long")


async def _write(services: Services) -> None:
    author = EntityDraft(Key("person", "manual", "author"), "Author", (Alias("email", "author@example.org"),))
    first = DocumentDraft(Key("doc", "manual", "page"), "Page", "First.", claims=(Claim("AUTHORED_BY", author),))
    batches = [Batch([first])]
    # In an empty graph, Neo4j plans to find an edge by scanning them all, and the first import would keep that plan.
    if await services.graph.reader(Scope(services.settings.workspace, None)).some_text():
        batches.append(Batch([replace(first, text="Second.")]))
    await services.graph.rehearse(batches)


async def _callers(services: Services) -> list[Scope]:
    """The usual kind first. Neo4j has separate plans for a list of groups, an empty list and null."""
    workspace = services.settings.workspace
    kinds = [("anyone",), (), None] if await services.graph.access.has_credentials(workspace) else [None]
    return [Scope(workspace, groups) for groups in kinds]


async def _usual_search(services: Services) -> None:
    await _search(services, (await _callers(services))[0])


async def _search(services: Services, scope: Scope) -> None:
    graph = services.graph
    searcher = replace(services.search.searcher, chat=None)
    reader = graph.reader(scope)
    _, some = await asyncio.gather(searcher.classifier(), reader.some_text())
    if some is None:
        return
    title, text = (" ".join(words(one)[:ASKED_WORDS]) for one in some)
    await asyncio.gather(boosts(graph.feedback(scope), title, 0), reader.entities([title]), reader.unembedded([title]))
    for query in (f"{text} or something else entirely", f"who owns {title}"):
        await searcher.search(scope, SearchRequest(query, rerank=False))
