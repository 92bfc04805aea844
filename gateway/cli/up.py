"""`throughline up`."""

import asyncio
import os
import secrets
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Annotated

import typer

from gateway.cli.importing import SOURCES_HELP, import_sources, locate
from gateway.cli.loop import Interrupted, run
from gateway.cli.options import ConfigPath, DataDir, Workspace
from gateway.cli.session import Session, claim_folder, own_session
from gateway.cli.terminal import complain, note, say, showing_progress
from gateway.events import Emit
from gateway.folder import DataFolder, Owner
from gateway.settings import Settings, WrongCall, load_settings
from graph.errors import ThroughlineError


def up_command(
    sources: Annotated[list[str] | None, typer.Argument(metavar="[SOURCE...]", help=SOURCES_HELP)] = None,
    data_dir: DataDir = None,
    host: Annotated[str | None, typer.Option(metavar="H", help="A loopback address. By default, 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(metavar="N", help="By default, 4000. 0 takes any free port.")] = None,
    workspace: Workspace = None,
    config: ConfigPath = None,
) -> None:
    """Start the engines, serve GraphQL, import the sources meanwhile, and keep those of the config file fresh."""
    from search.loopback import is_loopback

    settings = load_settings(data_dir=data_dir, host=host, port=port, workspace=workspace, config=config)
    if not is_loopback(settings.host):
        raise WrongCall(
            f"The host {settings.host!r} is not a loopback address. The gateway has no credentials, so anyone who "
            "could reach it could read and write everything. Use 127.0.0.1, ::1 or localhost."
        )
    located = [locate(source) for source in sources or []]
    with suppress(Interrupted), showing_progress() as emit:
        run(_serve(settings, located, emit))
    note("Stopped.")


async def _serve(settings: Settings, sources: Sequence[str], emit: Emit) -> None:
    from gateway.server import listen, serving, url_of

    with ExitStack() as held:
        await claim_folder(settings, held, emit, serving=True)
        listener = held.enter_context(listen(settings.host, settings.port))
        from gateway.app import create_app
        from gateway.config import config_file, read_config
        from gateway.services import open_services

        file = config_file(settings)
        read_config(file)
        url, folder = url_of(listener), DataFolder(settings.data_dir)
        token = None if settings.stateless else secrets.token_urlsafe(32)
        async with (
            open_services(settings, emit, owned=True, file=file) as services,
            services.follower.following(),
            serving(create_app(services, token), listener),
        ):
            with ExitStack() as announced:
                if token:
                    folder.announce(Owner(os.getpid(), True, url, token))
                    announced.callback(folder.announce, Owner(os.getpid(), True))
                say(f"Serving GraphQL and GraphiQL at {url}/graphql")
                if sources:
                    await _import(own_session(services, emit), sources, url)
                await asyncio.Event().wait()


async def _import(session: Session, sources: Sequence[str], url: str) -> None:
    """Whatever becomes of the import, the gateway goes on serving."""
    reports = await import_sources(session, sources)
    if all("error" in report for report in reports):
        return
    try:
        await session.perform("wait")
    except ThroughlineError as error:
        complain(str(error))
    else:
        say(f"What was imported is searchable at {url}/graphql")
