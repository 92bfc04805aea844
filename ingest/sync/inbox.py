"""Webhooks: an event is verified and stored before it is answered, and is processed from the store."""

import asyncio
import json
import logging
from collections.abc import Generator, Mapping
from dataclasses import dataclass, replace

import orjson

from graph.model import times
from graph.model.errors import InvalidInput, Unavailable
from graph.model.ids import digest, entity_id, own_id
from graph.model.records import Scope
from graph.secrets.masking import mask_json
from graph.state.deliveries import Delivery, EventContents
from graph.state.leases import hold_lease
from ingest.connector import Checkpoint, Context, Item, Reading
from ingest.payloads import Json
from ingest.pipeline.importer import import_reading
from ingest.pipeline.touched import TouchedRecords
from ingest.service import Event, Reply
from ingest.sync.sources import ConfiguredSource
from ingest.sync.syncing import SyncResources, options_for
from ingest.text import clean

RETRY_GROWTH = 4
LONGEST_RETRY_SECONDS = 3600
LONGEST_LABEL = 200  # An event's id and type come from headers, which a signature may not cover.

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class DeliveryPolicy:
    attempts: int = 8
    retention_days: float = 30  # How long a repeated delivery is recognised.
    first_retry_seconds: float = 5

    def retry_at(self, failures: int, now: int) -> int | None:
        """None once it has failed often enough."""
        pause = min(self.first_retry_seconds * RETRY_GROWTH ** min(failures - 1, 20), LONGEST_RETRY_SECONDS)
        return None if failures >= self.attempts else now + int(pause * times.SECOND)


def verify(source: ConfiguredSource, headers: Mapping[str, str], body: bytes) -> Event | Reply:
    """Blocks. Raises Forbidden for a wrong signature, InvalidInput for no event, and Unavailable with no secret."""
    assert source.service and source.service.webhook
    try:
        secret = source.config.webhook_secret()
    except InvalidInput as error:
        raise Unavailable(str(error)) from error
    assert secret
    try:
        return source.service.webhook.accept(secret, headers, body, times.now())
    except (RecursionError, ValueError) as error:  # It is not JSON, or is nested too deeply.
        raise InvalidInput(f"the body is not an event of the kind {source.config.kind}") from error


class Inbox:
    def __init__(self, resources: SyncResources, policy: DeliveryPolicy) -> None:
        self._resources, self._policy, self._deliveries = resources, policy, resources.storage.graph.deliveries

    async def store(self, source: ConfiguredSource, event: Event) -> bool:
        """Returns False for a repeated delivery."""
        id_, type_ = clean(event.id), clean(event.type)[:LONGEST_LABEL]
        delivery = Delivery(
            own_id(*source.place, id_), source.name, source.config.kind, id_[:LONGEST_LABEL], type_, event.received_at
        )
        body = await asyncio.to_thread(mask_json, event.body)
        return await self._deliveries.add(source.workspace, delivery, _text(body), source.config.origin)

    async def drain(self, source: ConfiguredSource, wait: bool = True) -> bool:
        """Process the source's events that are due. Without `wait`, False if another process is doing so."""
        async with hold_lease(self._resources.storage.graph.jobs, f"webhooks {digest(*source.place)}", wait) as held:
            for delivery in await self._deliveries.due(*source.place) if held else ():
                await self._process(source, delivery)
        return held

    async def _process(self, source: ConfiguredSource, delivery: Delivery) -> None:
        bodies = await self._deliveries.bodies([delivery.id], source.workspace)
        if not bodies:  # It was erased meanwhile.
            return
        attempt = _Attempt(self._resources, source, delivery)
        error = await attempt.run(bodies[delivery.id])
        if error is not None:
            await attempt.mark()
        if error is None or await self._deliveries.is_erased(source.workspace, attempt.contents()):
            await self._deliveries.finish(delivery.id)
            return
        retry_at = self._policy.retry_at(delivery.attempts + 1, times.now())
        await self._deliveries.fail(delivery.id, error, retry_at)
        if retry_at is None:
            logger.warning("An event of %s keeps failing, and is now a dead letter: %s", source.name, error)


class _Attempt:
    def __init__(self, resources: SyncResources, source: ConfiguredSource, delivery: Delivery) -> None:
        self._resources, self._source, self._delivery = resources, source, delivery
        self._touched = TouchedRecords(frozenset(filter(None, [source.config.origin])))
        self._read = False
        self._failed: list[str] = []

    async def run(self, body: str) -> str | None:
        """Processes the event. Returns the cause of failure, or None."""
        source = self._source

        def open_(context: Context) -> Reading:
            return Reading(source.name, source.config.kind, "", self._items(body, context))

        options = replace(options_for(source), on_checkpoint=self.mark, on_failure=self._failed.append)
        scope = Scope(source.workspace, actor=f"webhook:{source.name}")
        try:
            await import_reading(self._resources.storage, scope, open_, self._resources.work_dir, options)
        except Exception as error:
            return source.explain(error)
        return source.safe("; ".join(self._failed)) if self._failed else None

    def contents(self) -> EventContents:
        subjects = {entity_id(self._source.workspace, key) for key in self._touched.keys}
        understood = self._read and bool(subjects or not self._failed)
        return EventContents(subjects, self._touched.origins, self._touched.sources, understood)

    async def mark(self, _: Json | None = None) -> None:
        await self._resources.storage.graph.deliveries.mark(self._delivery.id, self.contents())

    def _items(self, body: str, context: Context) -> Generator[Item]:
        config, service, delivery = self._source.config, self._source.service, self._delivery
        if config.kind != delivery.kind or not (service and service.webhook):
            raise InvalidInput(
                f"it came for the kind {delivery.kind}, and {config.name} now has the kind {config.kind}"
            )
        event = Event(delivery.event_id, delivery.type, json.loads(body), delivery.received_at)
        items = list(self._touched.follow(service.webhook.read(config, event, context, self._resources.transport)))
        self._read = True
        yield Checkpoint({})  # Saves the event's subjects first, so that a running listing does not prune them.
        yield from items


def _text(body: Json) -> str:
    try:
        return orjson.dumps(body, default=dict).decode()
    except orjson.JSONEncodeError:  # A huge integer, half of a surrogate pair, or deep nesting.
        return json.dumps(body, default=dict)
