"""What is offered is what is accepted."""

import pytest

from affray_protocol.answers import checked
from affray_protocol.errors import Refused
from affray_protocol.prompts import Action, Allocate, Answer, Choice, Option, Placement, Slot
from tests.support.offers import DECLARE, DICE, MENU


def dice(*placements):
    return Answer("declare", {"dice": tuple(Placement(*entry.split()) for entry in placements)})


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Answer("fly"), "not on offer"),
        (Answer("redo"), "Nothing was undone."),
        (Answer("end", {"now": True}), "takes no values"),
        (Answer("add", {"name": "x", "age": 3}), "no such field"),
        (Answer("add", {"name": " \n"}), "Name may not be empty"),
        (Answer("add", {"name": 3}), "Name is text"),
        (Answer("add", {"name": "x" * 41}), "may be 40 characters long, and this is 41"),
        (Answer("add", {"name": "x", "hit_points": 100}), "from 1 to 99"),
        (Answer("add", {"name": "x", "hit_points": True}), "from 1 to 99"),
        (Answer("add", {"name": "x", "hidden": "yes"}), "yes or no"),
        (Answer("hide"), "Who: choose Hugin, Snöri"),
        (Answer("hide", {"who": ("ghoul",)}), "^Who: that is not one of the choices.$"),
        (Answer("set", {"who": ("id0", "id1")}), "no more than 1"),
        (Answer("declare", {"dice": "six"}), "list of placements"),
        (Answer("declare", {"dice": ("six",)}), "list of placements"),
        (dice("ten defend"), "no such item or slot"),
        (dice("six defend", "six damage"), "only once"),
        (dice("six soak"), "no shield"),
        (dice("carried counter id0"), r"The 3 \(carried\) can go only to Attack, Damage or Defend"),
        (dice("six attack"), "Attack needs a target"),
        (dice("six attack ghoul"), "^Attack: that is not one of the choices.$"),
        (dice("six defend id0"), "not one of the choices"),
        (dice("six attack id0", "three attack id1"), "Attack has one target"),
        (dice("six counter id0", "three counter id0"), "no more than 1"),
    ],
)
def test_an_illegal_answer_gets_the_rule_that_it_breaks(answer, reason):
    with pytest.raises(Refused, match=reason):
        checked([*MENU, DECLARE], answer)


def test_values_are_tidied_and_filled_in():
    assert checked(MENU, Answer("add", {"name": " Old\r\nGhoul "})).values == {
        "name": "Old Ghoul",
        "side": "",
        "hidden": False,
    }
    assert checked(MENU, Answer("hide", {"who": ("id1", "id1")})).picked("who") == ["id1"]


def test_the_only_open_target_is_implied_and_a_closed_one_is_explained():
    targets = (Option("near", "Near"), Option("far", "Far", disabled="out of reach"))
    pool = Allocate("dice", "Dice", DICE.items, (Slot("attack", "Attack", targets=targets),))
    offer = [
        Action("declare", "Declare", (pool,)),
        Action("aim", "Aim", (Choice("target", "Target", targets),)),
    ]
    assert checked(offer, dice("six attack")) == dice("six attack near")
    with pytest.raises(Refused, match="Far: out of reach"):
        checked(offer, Answer("aim", {"target": "far"}))
