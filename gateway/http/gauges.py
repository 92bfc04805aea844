"""The figures that are read from the stores when Prometheus asks."""

import asyncio
import logging
import time
from collections.abc import Iterable, Mapping

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily

from gateway.runtime.services import Services
from graph.model.errors import ThroughlineError
from graph.state.metrics import read_metrics

log = logging.getLogger(__name__)

FRESH_SECONDS = 10.0
READ_SECONDS = 8.0  # Under the 10 s that Prometheus waits by default.


class Gauges:
    """A Prometheus collector that reads the stores at most once in FRESH_SECONDS."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._reading = asyncio.Lock()
        self._stale_at = 0.0
        self._read: list[Metric] = []

    def collect(self) -> Iterable[Metric]:
        return self._read

    async def refresh(self) -> None:
        async with self._reading:
            if time.monotonic() >= self._stale_at:
                health, stored = await asyncio.gather(self._services.health(), self._stored())
                self._read = [_each("engine_up", "Whether the engine answers this gateway.", "engine", health), *stored]
                self._stale_at = time.monotonic() + FRESH_SECONDS

    async def _stored(self) -> list[Metric]:
        """Empty while Neo4j does not answer, since stale figures would look current."""
        try:
            async with asyncio.timeout(READ_SECONDS):
                stored, failures = await read_metrics(self._services.database), await self._sync_failures()
        except (ThroughlineError, TimeoutError) as error:
            log.info("The metrics lack the graph's figures: %s", str(error) or "Neo4j was too slow")
            return []
        return [
            _each("index_backlog_chunks", "Chunks that wait for the index.", "index", stored.backlog),
            _each("review_items", "Review items that wait for a person.", "kind", stored.review_items),
            _one("beliefs_active", "Active beliefs.", stored.active_beliefs),
            _one("belief_churn_ratio", "The highest weekly churn of any workspace.", stored.churn),
            _one("beliefs_unattended", "Beliefs superseded with no person's decision.", stored.unattended_beliefs),
            _one("webhook_events_waiting", "Webhook events that are yet to be processed.", stored.waiting_events),
            _one("dead_letters", "Webhook events that kept failing.", stored.dead_letters),
            _each("sync_failures", "The most runs in a row that a source of the kind has failed.", "kind", failures),
        ]

    async def _sync_failures(self) -> dict[str, int]:
        sources = [source for source in self._services.follower.sources() if source.is_polled]
        states = await self._services.graph.sync_states.read([source.place for source in sources])
        most: dict[str, int] = {}
        for source, state in zip(sources, states, strict=True):
            most[source.config.kind] = max(most.get(source.config.kind, 0), state.failures)
        return most


def _one(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"throughline_{name}", meaning, value)


def _each(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"throughline_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
