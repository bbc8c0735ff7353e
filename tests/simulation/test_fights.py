"""The quick run. `make soak` is the long one."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from affray_server.engine.plugins import rulesets
from tests.simulation.checkers import Broken
from tests.simulation.fights import KINDS, blame, fight

GAMES = len(rulesets())
# Every kind of fight in every ruleset, and more storms.
SEEDS = [GAMES * place + game for place in sorted({1, 2, *map(KINDS.index, KINDS)}) for game in range(GAMES)]


@pytest.mark.slow
def test_the_promises_hold_in_fights_where_everything_happens():
    tally = Counter()
    for seed in SEEDS:
        try:
            tally += fight(seed).tally
        except Exception as error:
            pytest.fail(blame(seed, None, error))
    faults = {"restart", "drop", "repeat", "failed read", "failed write", "lost reply"}
    assert faults | {"undo", "redo", "hide", "join", "secrets"} <= tally.keys()


def test_the_command_in_a_failure_repeats_the_very_same_fight():
    world = fight(3)
    again = blame(3, None, Broken("a checker", "its complaint")).partition("To repeat it: ")[2].split()
    env = os.environ | {"PYTHONHASHSEED": "1"}
    said = subprocess.run([sys.executable, *again[1:]], capture_output=True, text=True, check=True, env=env)
    assert world.fingerprint in said.stdout
    assert world.fingerprint != fight(3 + GAMES).fingerprint
