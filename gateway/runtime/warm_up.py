"""Rehearses what callers do first. Neo4j plans a statement when it first meets it, which is slow."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import replace

from gateway.runtime.services import Services
from graph.model.drafts import Alias, Batch, Claim, DocumentDraft, EntityDraft, Key
from graph.model.errors import ThroughlineError
from graph.model.records import Scope
from search.ranking.feedback_boost import boosts
from search.results import SearchRequest
from search.text.words import words

log = logging.getLogger(__name__)

LONGEST_SECONDS = 20
ASKED_WORDS = 8


async def warm_up(services: Services) -> None:
    """Nothing is stored or logged. An engine that is down or slow is left for real requests to report."""
    if services.settings.warm_up:
        await asyncio.gather(_attempt(_write(services)), _attempt(_search(services)))


async def _attempt(work: Awaitable[None]) -> None:
    try:
        await asyncio.wait_for(work, LONGEST_SECONDS)
    except (ThroughlineError, TimeoutError) as error:
        log.info("Could not warm up: %s", str(error) or "it takes too long")


async def _write(services: Services) -> None:
    author = EntityDraft(Key("person", "manual", "author"), "Author", (Alias("email", "author@example.org"),))
    first = DocumentDraft(Key("doc", "manual", "page"), "Page", "First.", claims=(Claim("AUTHORED_BY", author),))
    await services.graph.rehearse([Batch([first]), Batch([replace(first, text="Second.")])])


async def _search(services: Services) -> None:
    """A caller with groups has plans of their own."""
    graph, workspace = services.graph, services.settings.workspace
    scope = Scope(workspace, () if await graph.access.has_credentials(workspace) else None)
    searcher = replace(services.search.searcher, chat=None)
    reader = graph.reader(scope)
    _, some = await asyncio.gather(searcher.classifier(), reader.some_text())
    if some is None:
        return
    title, text = (" ".join(words(one)[:ASKED_WORDS]) for one in some)
    await asyncio.gather(boosts(graph.feedback(scope), title, 0), reader.entities([title]), reader.unembedded([title]))
    for query in (f"{text} or something else entirely", f"who owns {title}"):
        await searcher.search(scope, SearchRequest(query, rerank=False))
