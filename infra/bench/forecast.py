"""Times `affray forecast`, start-up and all, and what a running forecast does to a live table's replies.

.venv/bin/python infra/bench/forecast.py [SCENARIO [FIGHTS]]
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

from affray_protocol.client import Client
from affray_protocol.prompts import Answer
from affray_protocol.views import Panel, pieces

AFFRAY = [sys.executable, "-m", "affray_cli"]
COMMANDS = 300


def time_forecast(scenario: str = "duel", fights: str = "1000") -> None:
    before = os.times()
    command = [*AFFRAY, "forecast", scenario, "--fights", fights, "--seed", "1", "--json"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    _, _, user, system, elapsed = (now - then for now, then in zip(os.times(), before, strict=True))
    print(f"{fights} fights of {scenario}: {elapsed:.1f} s, {user + system:.1f} CPU s")


async def time_replies(gm: Client, when: str) -> None:
    waits = []
    for _ in range(COMMANDS):
        start = time.perf_counter()
        await gm.command(Answer("say", {"text": "Hail!"}))
        waits.append((time.perf_counter() - start) * 1000)
        await asyncio.sleep(0.01)
    percentiles = statistics.quantiles(waits, n=100)
    print(f"A stored command, {when}: median {percentiles[49]:.1f} ms, p95 {percentiles[94]:.1f} ms")


async def time_table(link: str) -> None:
    async with Client(link) as gm:
        await time_replies(gm, "alone")
        await gm.command(Answer("forecast", {"fights": 2000}))
        await gm.until(lambda: pieces(gm.view, Panel)[0].bars)
        await time_replies(gm, "during a forecast")


def time_server() -> None:
    with tempfile.TemporaryDirectory() as data:
        serve = [*AFFRAY, "serve", "--port", "0", "--data", data, "--json"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                server.stdout.readline()
                links = subprocess.check_output([*AFFRAY, "new", "goblins", "--data", data, "--json"])
                asyncio.run(time_table(json.loads(links)["gm"]))
            finally:
                server.terminate()


if __name__ == "__main__":
    time_forecast(*sys.argv[1:])
    time_server()
