import pytest

from affray_protocol.errors import AffrayError
from tests.support.rehearsing import rehearse

SHEET = {"health": [5, 10, 6], "endurance": [8, 8, 5], "combat_dice": 2, "armor_class": 12, "attack": 10}


def duel(ann, bo, **more):
    return rehearse(
        "lost-songs",
        SHEET | {"name": "Ann", "side": "A"} | ann,
        SHEET | {"name": "Bo", "side": "B"} | bo,
        **more,
    )


def test_it_keeps_all_that_happened_before_a_missing_die_within_the_same_command():
    table = duel(
        {"dice": [4, 5], "answers": ["attack 4 at Bo damage 5"]},
        {"dice": [2, 3], "answers": ["pass"], "health_lost": 17},
    )
    assert (table.sheet("Bo").health_lost, table.sheet("Bo").status) == (22, "down")
    assert table.stopped == "Bo has no more dice."


def test_it_stops_where_the_answers_run_out():
    table = duel({"dice": [4, 5]}, {"dice": [2, 3], "answers": ["pass", "pass"]})
    assert (table.stopped, table.lines[-1].text) == ("Ann has no more answers.", "Bo declares: pass")


def test_the_gms_rulings_come_when_they_are_due():
    rulings = ["before start: set Bo attack 1", "harm Ann 1", "before Ann: heal Ann 1", "round 2: harm Bo 4"]
    table = duel(
        {"dice": [4, 5] * 2, "answers": ["pass"]},
        {"dice": [2, 3] * 2, "answers": ["pass"]},
        gm={"answers": rulings},
    )
    story = [line.text for line in table.lines if line.tone in ("heading", "ruling", "declaration")]
    assert story == [
        "The GM sets Bo's attack to 1 (was 10).",
        "The fight begins.",
        "Round 1",
        "The GM deals 1 damage to Ann.",
        "Bo declares: pass",
        "The GM heals Ann by 1.",
        "Ann declares: pass",
        "Round 2",
        "The GM deals 4 damage to Bo.",
    ]


@pytest.mark.parametrize(
    ("bo", "message"),
    [
        (
            {"dice": [2, 3], "answers": ["damage 2 3"]},
            'Bo answers "damage 2 3": 2 damage dice need 2 attack dice.',
        ),
        ({"dice": [2, 3], "answers": ["defend 6"]}, "There is no 6 left to place. Dice left: 2 and 3."),
        ({"dice": [2, 7]}, "[rehearsal.Bo] die 2: a d6 cannot show 7."),
    ],
)
def test_a_mistake_in_the_script_fails_it_with_the_reason(bo, message):
    with pytest.raises(AffrayError) as raised:
        duel({"dice": [4, 5]}, bo)
    assert message in str(raised.value)
