"""This process's Prometheus metrics. Every label takes its values from the code, never from a request."""

from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from search.results import SearchResult

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)
_counter = partial(Counter, registry=REGISTRY)
_gauge = partial(Gauge, registry=REGISTRY, multiprocess_mode="livesum")
_timer = partial(Histogram, registry=REGISTRY, buckets=SECONDS)

REQUESTS = _counter("throughline_requests", "Requests answered.", ["route", "method", "code"])
REQUEST_SECONDS = _timer("throughline_request_seconds", "How long requests took, streams aside.", ["route"])
IN_FLIGHT = _gauge("throughline_requests_in_flight", "Requests and streams being served.")
ERRORS = _counter("throughline_errors", "Requests that met an error of this code.", ["code"])
ERRORS.labels("INTERNAL")  # A series that begins at 1 shows no increase, so the first would raise no alert.
SEARCHES = _counter("throughline_searches", "Searches answered.", ["mode"])
STAGE_SECONDS = _timer("throughline_search_stage_seconds", "How long each stage of a search took.", ["stage"])
DEGRADED = _counter("throughline_search_degraded", "Searches that ran without this part.", ["part"])


def count_search(mode: str, result: SearchResult) -> None:
    SEARCHES.labels(mode).inc()
    for stage, milliseconds in result.timings.items():
        STAGE_SECONDS.labels(stage).observe(milliseconds / 1000)
    for part in result.degraded:
        DEGRADED.labels(part).inc()
