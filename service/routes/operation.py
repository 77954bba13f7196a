"""Health checks and Prometheus metrics."""

from collections.abc import Iterator

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from service.bodies import NO_WORKER, Health, Readiness
from service.dependencies import Service
from service.http_errors import Problem, documented
from worker.store.counters import Figures, figures
from worker.store.database import DISK_FULL
from worker.store.tables import Status
from worker.store.workers import LIVE_SLOTS

health_router = APIRouter(tags=["operation"])
metrics_router = APIRouter(tags=["operation"])


@health_router.get("/healthz")
async def check_health() -> Health:
    """The process is alive."""
    return Health()


@health_router.get("/readyz", responses=documented(503))
def check_readiness(service: Service) -> Readiness:
    """200 if experiments can be accepted, which takes only the database."""
    if service.database.is_full():
        raise Problem(503, DISK_FULL)
    slots = service.database.scalar(LIVE_SLOTS)
    return Readiness(worker_slots=slots, message=None if slots else NO_WORKER)


class _Metrics(Collector):
    def __init__(self, now: Figures) -> None:
        self._now = now

    def collect(self) -> Iterator[Metric]:
        now = self._now
        stored = GaugeMetricFamily("manyarms_experiments", "Stored experiments", labels=["status"])
        for status in Status:
            stored.add_metric([status], now.experiments[status])
        yield stored
        for name, description, value in (
            ("queue_depth", "Chunks that wait for a worker", now.pending_chunks),
            ("running_chunks", "Chunks that a worker has leased", now.leased_chunks),
            ("live_workers", "Workers that have reported within a lease", len(now.worker_slots)),
            ("worker_slots", "Chunks that the live workers can run at once", sum(now.worker_slots)),
        ):
            yield GaugeMetricFamily(f"manyarms_{name}", description, value)
        yield CounterMetricFamily(
            "manyarms_chunk_retries", "Chunks offered again after their worker died", now.retries
        )
        yield HistogramMetricFamily(
            "manyarms_chunk_seconds",
            "Time to compute a chunk",
            [(floatToGoString(bound), count) for bound, count in now.chunks_within.items()],  # type: ignore[no-untyped-call]
            now.chunk_seconds,
        )


@metrics_router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(service: Service) -> PlainTextResponse:
    """Figures for the whole deployment, in Prometheus's text format."""
    text = generate_latest(_Metrics(figures(service.database)))
    return PlainTextResponse(text, media_type=CONTENT_TYPE_LATEST)
