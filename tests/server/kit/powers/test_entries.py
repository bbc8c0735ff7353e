"""Entries and sheets, apart from any fight."""

import msgspec
import pytest

from affray_protocol.errors import Refused
from affray_server.kit.powers import Creature, Power, Riders


def test_a_rider_may_be_of_another_type_than_its_weapon():
    assert Riders(type="silver", extra="1d6").rider("Dagger").type == "silver"
    assert Riders(type="silver", extra="1d6", extra_type="poison").rider("Dagger").type == "poison"
    with pytest.raises(Refused, match="Dagger's extra type"):
        Riders(extra_type="poison").vet_riders("Dagger")


def test_only_a_limited_power_is_counted():
    sheet = Creature().after_using(Power("Gaze")).after_using(Power("Breath", uses=3))
    assert sheet.used == {"Breath": 1}


def test_the_longest_name_that_a_released_sheet_could_hold_still_loads():
    assert msgspec.convert({"name": "x" * 200}, Power).name == "x" * 200
