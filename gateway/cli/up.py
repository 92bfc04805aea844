"""`throughline up`."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    nullcontext,
    suppress,
)
from functools import partial
from importlib import import_module
from socket import socket
from typing import TYPE_CHECKING, Annotated

import typer

from gateway.cli.audiences import AudienceOption, given_audience
from gateway.cli.event_loop import Interrupted, run
from gateway.cli.importing import import_sources, locate
from gateway.cli.listening import check_host, check_host_early, control_listeners
from gateway.cli.options import ConfigPath, DataDir, Workspace
from gateway.cli.session import Session, claim_folder, own_session
from gateway.cli.terminal import complain, note, say, showing_progress, use_gateway_logging
from gateway.data_dir import DataFolder, Owner
from gateway.events import Emit
from gateway.runtime.workers import prepare_for_workers, running_workers
from gateway.settings import Settings, load_settings
from graph.db.tasks import in_background
from graph.model.errors import ThroughlineError

if TYPE_CHECKING:
    from gateway.runtime.services import Services


def up_command(
    sources: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE...]")] = None,
    data_dir: DataDir = None,
    host: Annotated[
        str | None, typer.Option(metavar="H", help="By default, 127.0.0.1. Others need an API key.")
    ] = None,
    port: Annotated[int | None, typer.Option(metavar="N", help="By default, 4000. 0 takes any free port.")] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="The number of server processes. By default, 1.")
    ] = None,
    workspace: Workspace = None,
    config: ConfigPath = None,
    audience: AudienceOption = None,
) -> None:
    """Start the engines, serve the UI and the API, import the sources, and keep those of the config file fresh."""
    settings = load_settings(
        data_dir=data_dir, host=host, port=port, workers=workers, workspace=workspace, config=config
    )
    use_gateway_logging(settings)
    check_host_early(settings)
    located = [locate(source, settings) for source in sources or []]
    options = {"audience": given_audience(audience)}
    with suppress(Interrupted), showing_progress() as emit:
        run(_serve(settings, located, options, emit))
    note("Stopped.")


async def _serve(settings: Settings, sources: Sequence[str], options: Mapping[str, object], emit: Emit) -> None:
    from gateway.http.server import listen, url_of

    with ExitStack() as held:
        if owner := await claim_folder(settings, held, emit, serving=True):
            note(f"Using the Qdrant Edge of the gateway at {owner.public_url}, which owns the data folder.")
            settings = settings.model_copy(update={"edge_url": owner.url, "edge_key": None})
        prepare_for_workers(settings, held)
        listener = held.enter_context(listen(settings.host, settings.port))
        port = listener.getsockname()[1]
        if settings.workers > 1:  # Bound exclusively first, to detect another gateway on the same port.
            listener.close()
            listener = held.enter_context(listen(settings.host, port, shared=True))
        listeners = [listener, *control_listeners(settings, held)]
        from gateway.runtime.config_file import config_file, read_config
        from gateway.runtime.services import open_services
        from gateway.ui.pages import building_meanwhile

        file = config_file(settings)
        read_config(file)
        url, folder = url_of(listener), DataFolder(settings.data_dir)
        token = None if settings.stateless else secrets.token_urlsafe(32)
        async with (
            building_meanwhile(settings, emit),
            open_services(settings, emit, file=file, meanwhile=partial(import_module, "gateway.http.app")) as services,
            check_host(services),
            _warmed_up(services, has_sources=bool(sources)),
            services.follower.following(),
            _serving(services, token, listeners),
            AsyncExitStack() as announced,
        ):
            if token:
                folder.announce(Owner(os.getpid(), True, url_of(listeners[-1]), token, url))
                announced.callback(folder.announce, Owner(os.getpid(), True))
            if settings.extract and services.llm.extractor:
                await announced.enter_async_context(services.llm.extractor.following())
            await announced.enter_async_context(running_workers(services, port, url_of(listeners[-1])))
            say(f"Serving the web UI at {url}/, MCP at {url}/mcp, and GraphQL and GraphiQL at {url}/graphql")
            if sources:
                await _import(own_session(services, emit), sources, options, url)
            await asyncio.Event().wait()


@asynccontextmanager
async def _warmed_up(services: "Services", has_sources: bool) -> AsyncIterator[None]:
    """An import does not wait for it, since Neo4j has little to do while a source is first read."""
    from gateway.runtime.warm_up import keep_warm, warm_up

    if not has_sources:
        await warm_up(services)
    async with in_background(warm_up(services)) if has_sources else nullcontext(), in_background(keep_warm(services)):
        yield


def _serving(services: "Services", token: str | None, listeners: Sequence[socket]) -> AbstractAsyncContextManager[None]:
    from gateway.http.app import create_app
    from gateway.http.shutdown import serving_gracefully

    return serving_gracefully(create_app(services, token), services, *listeners)


async def _import(session: Session, sources: Sequence[str], options: Mapping[str, object], url: str) -> None:
    """Reports a failed import without stopping the gateway."""
    reports = await import_sources(session, sources, options)
    if all("error" in report for report in reports):
        return
    try:
        await session.perform("wait", embeddings=False)
        say(f"Ask your questions at {url}/. Search by meaning improves while embedding goes on.")
        await session.perform("wait")
    except ThroughlineError as error:
        complain(str(error))
    else:
        say(f"What was imported is searchable at {url}/")
