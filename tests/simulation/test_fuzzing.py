"""The soak's fuzz run: each parser's own property test, again and again, with other seeds."""

import random
from types import SimpleNamespace

import hypothesis
import pytest

from tests.protocol import test_codec as frames
from tests.protocol import test_typed as typed
from tests.server.content import test_scenarios as scenarios
from tests.server.dice import test_notation as dice
from tests.server.history import test_export_and_import as exports
from tests.server.rulesets.songs_of_loss import test_henchmen as henchmen
from tests.server.statlines import test_any_text as stat_lines
from tests.support.server import venue

pytestmark = [pytest.mark.soak, pytest.mark.parametrize("seed", range(100, 125))]


def reseeded(seed):
    return lambda own: random.Random(f"{seed}/{own}")


def test_frames(seed, monkeypatch):
    monkeypatch.setattr(frames, "random", SimpleNamespace(Random=reseeded(seed)))
    for messages, decode in frames.BOTH_WAYS:
        frames.test_any_frame_is_read_or_refused(messages, decode)


def test_typed_answers(seed, monkeypatch):
    monkeypatch.setattr(typed, "random", SimpleNamespace(Random=reseeded(seed)))
    for actions in typed.OFFERS:
        typed.test_any_line_is_read_or_refused(actions)
        typed.test_a_spelled_answer_reads_back(actions)


def test_stat_lines(seed):
    for each in range(4):
        stat_lines.test_damaged_text_and_wild_corrections(f"{seed}/{each}")


@pytest.mark.parametrize(
    "test",
    [
        dice.test_any_text_is_refused_or_rolls_within_its_bounds_and_reads_back_the_same,
        henchmen.test_any_text_gives_henchmen_or_a_cause_and_never_a_crash,
        scenarios.test_a_damaged_scenario_opens_or_is_refused_but_never_crashes,
    ],
    ids=["dice", "henchman lines", "scenarios"],
)
def test_with_hypothesis(seed, test):
    hypothesis.seed(seed)(test)()


async def test_exports(seed, store, monkeypatch, caplog):
    monkeypatch.setattr(exports, "Random", reseeded(seed))
    async with venue(store) as house:
        await exports.test_no_damage_crashes_the_server_or_leaves_a_table_that_cannot_open(house, caplog)


@pytest.fixture
def database():
    """SQLite alone."""
