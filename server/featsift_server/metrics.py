"""Prometheus metrics."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from featsift_server.errors import RequestError, Unavailable
from featsift_server.records import State
from featsift_server.service import Service
from featsift_server.storage import runs


class RunCounts(Collector):
    def __init__(self, service: Service) -> None:
        self._database = service.database

    def collect(self) -> Iterator[GaugeMetricFamily]:
        family = GaugeMetricFamily("featsift_runs", "Runs in the database, by state.", labels=["state"])
        with suppress(RequestError):
            counts = runs.count_by_state(self._database)
            for state in State:
                family.add_metric([state], counts.get(state, 0))
        yield family


@contextmanager
def exposing(service: Service) -> Iterator[Callable[[str, str, float], None]]:
    """Serves them on the host that gRPC listens on, and gives the function that counts a call."""
    config, registry = service.config, CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(RunCounts(service))
    calls = Counter("featsift_calls", "Finished calls.", ["method", "code"], registry=registry)
    times = Histogram("featsift_call_seconds", "How long calls took.", ["method"], registry=registry)
    Gauge("featsift_busy_workers", "Runs at work here.", registry=registry).set_function(
        lambda: service.dispatcher.busy_workers
    )
    Gauge("featsift_watchers", "Open WatchRun streams.", registry=registry).set_function(lambda: service.feeds.watchers)

    def observe(method: str, code: str, seconds: float) -> None:
        calls.labels(method, code).inc()
        times.labels(method).observe(seconds)

    host = "127.0.0.1" if config.listen.startswith("unix:") else config.listen.rpartition(":")[0].strip("[]")
    try:
        server, _ = start_http_server(config.metrics_port or 0, host, registry)
    except OSError as error:
        raise Unavailable(
            "CANNOT_LISTEN", f"cannot serve metrics on port {config.metrics_port}: {error.strerror}"
        ) from None
    try:
        yield observe
    finally:
        server.shutdown()
        server.server_close()
