"""Readiness for a proxy, and Prometheus metrics. Nothing here names a table or a person."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from http import HTTPStatus

from msgspec import Struct
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from affray_protocol.views import Role
from affray_server.net.http import plain_text, response_of
from affray_server.store import Store


class Counters(Struct):
    commits: int = 0
    commit_ms: int = 0  # spent waiting for the store, in all
    conflicts: int = 0
    refusals: int = 0
    rule_failures: int = 0
    turned_away: int = 0


COUNTERS = Counters()

PATIENCE = 2.0  # seconds, so that a proxy gets an answer even when the database gives none


class Readiness:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.draining = False

    async def check(self) -> bool:
        try:
            async with asyncio.timeout(PATIENCE):
                return not self.draining and await self._store.ping()
        except TimeoutError:
            return False


_COUNTER_HELP = {
    "conflicts": "Commits whose place in the log or whose command was already taken.",
    "refusals": "Commands and requests that were refused.",
    "rule_failures": "Commands and requests on which a ruleset failed.",
    "turned_away": "Connections that were ended with a reason.",
}


class Metrics(Collector):
    def __init__(self, connections: Callable[[], list[list[Role]]], readiness: Readiness) -> None:
        """`connections` gives the role of each socket, for each table in memory."""
        self._connections, self._readiness, self._ready = connections, readiness, False
        self._collectors = CollectorRegistry()
        self._collectors.register(self)
        ProcessCollector(registry=self._collectors)

    async def respond(self, _: ServerConnection, request: Request) -> Response:
        if (request.method, request.path.partition("?")[0]) != ("GET", "/metrics"):
            return plain_text(HTTPStatus.NOT_FOUND, "This port serves only GET /metrics.")
        self._ready = await self._readiness.check()
        return response_of(HTTPStatus.OK, CONTENT_TYPE_LATEST, generate_latest(self._collectors), {})

    def collect(self) -> Iterator[Metric]:
        tables = self._connections()
        yield GaugeMetricFamily("affray_ready", "1 if /readyz says so.", self._ready)
        yield GaugeMetricFamily("affray_tables", "Tables in memory.", len(tables))
        present = Counter[str](role for roles in tables for role in roles)
        connections = GaugeMetricFamily("affray_connections", "Sockets at tables.", labels=["role"])
        for role in ("gm", "player", "spectator"):
            connections.add_metric([role], present[role])
        yield connections
        yield SummaryMetricFamily(
            "affray_commit_seconds", "Waits for the store.", COUNTERS.commits, COUNTERS.commit_ms / 1000
        )
        for name, about in _COUNTER_HELP.items():
            yield CounterMetricFamily(f"affray_{name}", about, getattr(COUNTERS, name))
