"""Runs all checks that depend on the settings, concurrently."""

import asyncio
from collections.abc import Awaitable
from dataclasses import asdict, replace

from gateway.calls import NoArguments, Result
from gateway.events import Emit
from gateway.monitoring.logs import redact, secrets_of
from gateway.operations.doctor import configuration, indexes, machine, models, stores
from gateway.operations.doctor.findings import Finding, fault
from gateway.operations.doctor.issuer import issuer
from gateway.runtime.config_file import DEFAULT_NAME
from gateway.runtime.services import Services
from gateway.settings import Settings, reveal
from graph.model.records import Scope
from graph.state.metrics import INDEXES


async def doctor(services: Services, scope: Scope, arguments: NoArguments, emit: Emit) -> Result:
    """Runs the checks inside the gateway, for `throughline doctor`."""
    settings, file = services.settings, services.follower.file.path
    if file != settings.data_dir / DEFAULT_NAME:
        settings = settings.model_copy(update={"config": file})
    return {"findings": [asdict(found) for found in await examine(settings, services)]}


async def examine(settings: Settings, running: Services | None = None) -> list[Finding]:
    """`running` is the gateway that this runs in. Without one, local engines are not contacted."""
    checks: dict[str, Awaitable[Finding | list[Finding]]] = {
        "java": asyncio.to_thread(machine.java, settings),
        "memory": asyncio.to_thread(machine.memory, settings),
        "data folder": asyncio.to_thread(lambda: list(machine.folders(settings))),
        "config file": asyncio.to_thread(lambda: list(configuration.config(settings))),
        "embedder": models.embedder(settings),
        "reranker": models.reranker(settings),
        "language model": models.language_model(settings),
        "issuer": issuer(settings),
        "raw store": asyncio.to_thread(stores.raw_store, settings),
        "meilisearch": _meilisearch(settings, running),
        "qdrant": _qdrant(settings, running),
        "neo4j": _neo4j(settings, running),
    }
    groups = await asyncio.gather(*(_catching_errors(name, check) for name, check in checks.items()))
    secrets = secrets_of(settings)
    return [replace(found, detail=redact(found.detail, secrets)) for group in groups for found in group]


async def _catching_errors(name: str, check: Awaitable[Finding | list[Finding]]) -> list[Finding]:
    """One check that breaks must not hide what the others found."""
    try:
        found = await check
    except Exception as error:
        return [fault(name, f"The check failed: {type(error).__name__}: {error}", "Remove that cause, and ask again.")]
    return found if isinstance(found, list) else [found]


async def _meilisearch(settings: Settings, running: Services | None) -> Finding:
    if settings.meilisearch_url:
        return await indexes.meilisearch(settings, settings.meilisearch_url, reveal(settings.meilisearch_key))
    if running is None:
        return indexes.idle_meilisearch(settings)
    url, key = running.engines.meilisearch_url, running.engines.meilisearch_key
    return await indexes.meilisearch(settings, url, key) if url else indexes.no_meilisearch()


async def _qdrant(settings: Settings, running: Services | None) -> Finding:
    if settings.qdrant_url:
        return await indexes.qdrant(settings, settings.qdrant_url)
    if settings.edge_url and (key := reveal(settings.edge_key)):
        return await indexes.shared_edge(settings.edge_url, key)
    return indexes.edge((await running.search.health())["qdrant"] if running else None)


async def _neo4j(settings: Settings, running: Services | None) -> list[Finding]:
    troubles = {}
    if running:
        engines = running.engines
        login = engines.neo4j_url, engines.neo4j_user, engines.neo4j_password, engines.neo4j_database
        troubles = {index: trouble for index in INDEXES if (trouble := running.search.indexer.trouble(index))}
    elif settings.neo4j_url:
        login = settings.neo4j_url, settings.neo4j_user, reveal(settings.neo4j_password) or "", settings.neo4j_database
    else:
        return stores.idle_neo4j(settings)
    return await stores.neo4j(settings, login, configuration.sources(settings), troubles)
