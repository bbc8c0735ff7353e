"""The benchmark of a round: its arithmetic, and one small run against real servers."""

import sys

import pytest

from affray_protocol.errors import AffrayError
from rounds import Trial, installed, measure, summary


def test_one_disturbed_repeat_does_not_count():
    repeats = [Trial(readings, 1, 100) for readings in ([0, 2, 6], [10, 52, 56], [0, 2, 96])]
    found = summary([repeats, [Trial([0, 3], 2, 400)]])
    assert found == {"rounds": 3, "commands": 3, "round_ms": 3, "command_ms": 3, "commit_bytes": 200}


def test_repeats_that_played_differently_are_refused():
    with pytest.raises(AffrayError, match="two different fights"):
        summary([[Trial([0, 1], 1, 1, ["hit"]), Trial([0, 1], 1, 1, ["miss"])]])


def test_what_is_neither_a_command_nor_a_commit_is_refused(tmp_path):
    with pytest.raises(AffrayError, match="not an affray command"):
        installed("no-such-thing", tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")
@pytest.mark.slow
async def test_two_servers_of_one_version_play_the_same_fight():
    program = [sys.executable, "-m", "affray_cli"]
    found = await measure({"this": program, "against": program}, "duel", seeds=1, repeats=1)
    assert found["same_fights"]
    assert found["ratio"]["commands"] == found["ratio"]["rounds"] == 1
    assert found["this"]["commands"] > found["this"]["rounds"] > 0
    assert found["this"]["round_ms"] > 0
    assert found["this"]["commit_bytes"] > 0
