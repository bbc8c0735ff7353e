import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from affray_cli.main import assemble
from affray_server.engine.plugins import ruleset_named
from tests.support.server import AFFRAY
from tests.support.workers import eventually, is_alive, needs_proc, workers_of


def forecast(*arguments):
    result = CliRunner().invoke(
        assemble(["forecast"]), ["forecast", *map(str, arguments)], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_seed_repeats_a_forecast_whatever_the_number_of_workers():
    alone = json.loads(forecast("duel", "--fights", 31, "--workers", 1, "--json"))
    assert (
        json.loads(forecast("duel", "--fights", 31, "--workers", 2, "--json", "--seed", alone["seed"]))
        == alone
    )
    assert list(alone["wins"]) == ["Ravens", "Wolves"]
    assert (
        sum(alone["wins"].values()) + alone["draws"]
        == sum(alone["lengths"].values())
        == alone["fights"]
        == 31
    )
    assert len(alone["lengths"]) > 1


def test_it_is_told_for_people_and_names_stay_text(tmp_path):
    duel = ruleset_named("lost-songs").scenarios()["duel"].read_text(encoding="utf-8")
    (file := tmp_path / "duel.toml").write_text(duel.replace("Ravens", "[/red]\\u001b"), encoding="utf-8")
    told = forecast(file, "--fights", 10, "--seed", 1)
    for words in ("Victory for [/red]\\x1b", "95% interval", "Draw", "Goes down", "2 rounds", "not people"):
        assert words in told


def test_it_names_the_powers_that_it_left_out(tmp_path):
    ann = '{ name = "Ann", side = "A", hit_points = 4, spells = ["Wish", "Wish", "Dart, damage 1d6"] }'
    hag = '{ name = "Hag", side = "B", hit_points = 4, count = 2, morale = 12, powers = ["Curse", "Wail"] }'
    (file := tmp_path / "hags.toml").write_text(f'ruleset = "classic"\ncombatants = [{ann}, {hag}]', "utf-8")
    assert json.loads(forecast(file, "--fights", 2, "--workers", 1, "--json"))["left_out"] == [
        {"name": "Ann", "side": "A", "powers": ["Wish"]},
        {"name": "Hag", "side": "B", "powers": ["Curse", "Wail"]},
    ]
    assert "Curse, Wail" in forecast(file, "--fights", 2, "--workers", 1).partition("Left out")[2]


@needs_proc
@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
async def test_niced_workers_end_with_the_command(how):
    command = [*AFFRAY, "forecast", "duel", "--fights", "100000", "--workers", "1"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        try:
            (worker,) = await eventually(lambda: workers_of(process.pid))
            await eventually(lambda: os.getpriority(os.PRIO_PROCESS, worker) >= min(os.nice(0) + 1, 19))
            if how == "Ctrl-C":
                os.killpg(process.pid, signal.SIGINT)
                assert process.communicate()[1] == "affray: The forecast was cancelled.\n"
                assert process.returncode == 130
        finally:
            process.kill()
    await eventually(lambda: not is_alive(worker))


def test_workers_import_nothing_from_the_working_folder(tmp_path):
    for module in ("multiprocessing", "threading", "signal", "msgspec"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('imported from the working folder')")
    script = Path(sys.executable).with_name("affray")
    done = subprocess.run(
        [script, "forecast", "duel", "--fights", "2", "--json"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)["fights"] == 2
