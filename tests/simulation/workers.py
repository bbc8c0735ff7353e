"""The server's worker processes, for forecasts and pictures. Their real work is done on the virtual loop."""

import asyncio
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import msgspec

from affray_protocol.errors import AffrayError
from affray_server.library import verdict
from affray_server.live import forecasts
from affray_server.net import estimates
from affray_server.offline.forecast import pool
from affray_server.pictures import process, worker

JOB_SECONDS = 0.2
ESTIMATED_FIGHTS = verdict.FEWEST_SHOWN


class ForecastWorkers(Executor):
    """They take one job after another."""

    def __init__(self, *_):
        self._loop, self._timers = asyncio.get_running_loop(), []

    def submit(self, work, *arguments):
        def run():
            try:
                future.set_result(work(*arguments))
            except Exception as error:
                future.set_exception(error)

        future, free_at = Future(), max([self._loop.time(), *(each.when() for each in self._timers[-1:])])
        self._timers.append(self._loop.call_at(free_at + JOB_SECONDS, run))
        return future

    def shutdown(self, *_, **__):
        for each in self._timers:
            each.cancel()


@contextmanager
def _picture_worker(job, file, output):
    file.seek(0)
    try:
        outcome, data = worker._do(job, file.read())
    except AffrayError as error:
        outcome, data = str(error), b""
    output.writelines([msgspec.json.encode(outcome), b"\n", data])
    yield SimpleNamespace(wait=lambda seconds: None, returncode=0)


@contextmanager
def without_processes():
    with (
        patch.object(pool, "ProcessPoolExecutor", ForecastWorkers),
        patch.object(forecasts, "cores", lambda: 2),  # or a seed would run otherwise on another machine
        patch.object(verdict, "FIGHTS", ESTIMATED_FIGHTS),
        patch.object(estimates, "FIGHTS", ESTIMATED_FIGHTS),
        patch.object(process, "_worker", _picture_worker),
    ):
        yield
