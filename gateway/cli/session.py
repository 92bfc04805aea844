"""How a command reaches the data: through the gateway that owns the folder, or by owning it for a while."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from gateway.calls import CONTROL_PATH, HEARTBEAT_SECONDS, TOKEN_HEADER, Call, Result
from gateway.cli.event_loop import run
from gateway.cli.terminal import showing_progress
from gateway.data_dir import DataFolder, FolderBusy, Owner
from gateway.events import Emit, Event
from gateway.settings import Settings, WrongCall
from graph.model.errors import ThroughlineError, Unavailable

if TYPE_CHECKING:
    from gateway.runtime.services import Services

RETRY_SECONDS = 0.2
SILENCE_SECONDS = 24 * HEARTBEAT_SECONDS


class GatewayLost(Unavailable):
    pass


@dataclass(frozen=True, slots=True)
class Session:
    """`gateway` is the URL of the gateway that does the work, or None when this process does."""

    workspace: str
    gateway: str | None
    send: Callable[[Call], Awaitable[Result]]
    config: Path | None = None

    def in_workspace(self, workspace: str) -> Self:
        return replace(self, workspace=workspace)

    async def perform(self, operation: str, **arguments: Any) -> Result:
        config = self.config and str(self.config)
        return await self.send(Call(operation=operation, workspace=self.workspace, config=config, arguments=arguments))


def own_session(services: "Services", emit: Emit) -> Session:
    from gateway.operations.registry import perform

    return Session(services.settings.workspace, None, partial(perform, services, emit=emit))


def gateway_session(settings: Settings, gateway: Owner, emit: Emit) -> Session:
    return Session(settings.workspace, gateway.url, partial(_send, gateway, emit), settings.config)


@asynccontextmanager
async def open_session(settings: Settings, emit: Emit, *, reads_config: bool = False) -> AsyncIterator[Session]:
    with ExitStack() as held:
        gateway = await claim_folder(settings, held, emit, serving=False)
        if gateway:
            yield gateway_session(settings, gateway, emit)
            return
        from gateway.runtime.config_file import config_file, read_config
        from gateway.runtime.services import open_services

        if reads_config:  # A fault in it is reported before the slow part of a start.
            read_config(config_file(settings))
        async with open_services(settings, emit) as services:
            yield own_session(services, emit)


def run_in_session(
    settings: Settings, work: Callable[[Session], Awaitable[Result]], *, reads_config: bool = False
) -> Result:
    """Runs a command's work in a session, and shows its progress."""

    async def command(emit: Emit) -> Result:
        async with open_session(settings, emit, reads_config=reads_config) as session:
            return await work(session)

    with showing_progress() as emit:
        return run(command(emit))


def perform_once(settings: Settings, operation: str, **arguments: Any) -> Result:
    """For a command that is a single operation."""
    return run_in_session(settings, lambda session: session.perform(operation, **arguments))


async def claim_folder(settings: Settings, held: ExitStack, emit: Emit, *, serving: bool) -> Owner | None:
    """Own the data folder until `held` closes, or return the gateway that does. Waits out any other owner."""
    told = False
    while not settings.stateless:
        try:
            held.enter_context(DataFolder(settings.data_dir).own(serving=serving))
        except FolderBusy as busy:
            owner = busy.owner
            if owner and owner.serving and serving and not _can_join(settings):
                raise Unavailable(f"{busy}. Stop that gateway, or use another --data-dir.") from None
            if owner and owner.url:
                return owner
            if owner and not told:
                emit(Event("note", f"{busy}. Waiting for it to {'start or stop' if owner.serving else 'finish'}."))
                told = True
            await asyncio.sleep(RETRY_SECONDS)
        else:
            break
    return None


def _can_join(settings: Settings) -> bool:
    """A second gateway needs only the first one's Qdrant Edge if the other two stores are servers."""
    return bool(settings.neo4j_url and settings.meilisearch_url)


async def _send(gateway: Owner, emit: Emit, call: Call) -> Result:
    import httpx

    lost = f"Lost the gateway, process {gateway.pid}. What was written is kept; run this again."
    body, headers = json.dumps(call.model_dump()), {TOKEN_HEADER: gateway.token or ""}
    try:
        async with (
            # Plain HTTP on loopback: no proxy may see the token, and no certificates need loading.
            httpx.AsyncClient(trust_env=False, verify=False, timeout=SILENCE_SECONDS) as client,
            client.stream("POST", f"{gateway.url}{CONTROL_PATH}", content=body, headers=headers) as response,
        ):
            async for line in response.aiter_lines():
                match json.loads(line):
                    case {"event": event}:
                        emit(Event(**event))
                    case {"result": dict(result)}:
                        return result
                    case {"error": {"code": code, "message": message}}:
                        raise WrongCall(message) if code == WrongCall.code else ThroughlineError(message)
    except (httpx.TransportError, json.JSONDecodeError) as error:
        raise GatewayLost(lost) from error
    raise GatewayLost(lost)
