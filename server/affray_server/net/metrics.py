"""Prometheus metrics. All is read when somebody scrapes, and nothing names a table or a person."""

from collections import Counter
from collections.abc import Iterator
from http import HTTPStatus

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from affray_server.net.hall import Hall
from affray_server.net.http import plain_text, response_of
from affray_server.net.readiness import Readiness
from affray_server.net.tally import TALLY

_COUNTERS = {
    "conflicts": "Commits whose place in the log or whose command was already taken.",
    "refusals": "Commands and requests that were refused.",
    "rule_failures": "Commands and requests on which a ruleset failed.",
    "turned_away": "Connections that were ended with a reason.",
}


class Metrics(Collector):
    def __init__(self, hall: Hall, readiness: Readiness) -> None:
        self._hall, self._readiness, self._ready = hall, readiness, False
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    async def respond(self, _: ServerConnection, request: Request) -> Response:
        if (request.method, request.path.partition("?")[0]) != ("GET", "/metrics"):
            return plain_text(HTTPStatus.NOT_FOUND, "This port serves only GET /metrics.")
        self._ready = await self._readiness.check()
        return response_of(HTTPStatus.OK, CONTENT_TYPE_LATEST, generate_latest(self._registry), {})

    def collect(self) -> Iterator[Metric]:
        tables = self._hall.live.values()
        yield GaugeMetricFamily("affray_ready", "1 if /readyz says so.", self._ready)
        yield GaugeMetricFamily("affray_tables", "Tables in memory.", len(tables))
        present = Counter[str](each.role for table in tables for each in table.stage.connections())
        connections = GaugeMetricFamily("affray_connections", "Sockets at tables.", labels=["role"])
        for role in ("gm", "player", "spectator"):
            connections.add_metric([role], present[role])
        yield connections
        yield SummaryMetricFamily(
            "affray_commit_seconds", "Waits for the store.", TALLY.commits, TALLY.commit_ms / 1000
        )
        for name, about in _COUNTERS.items():
            yield CounterMetricFamily(f"affray_{name}", about, getattr(TALLY, name))
