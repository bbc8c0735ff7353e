"""What a game's own entries add to a use of a power."""

from msgspec.structs import replace

from affray_server import engine
from tests.support.wizards import Wizards, duel

ORCS = {"name": "Orc A"}, {"name": "Orc B"}


class Sting(engine.Step, frozen=True, tag="hooks-test.sting"):
    target: str = ""

    def run(self, game):
        game.ruleset.harm(game, self.target, 7)


def lost_to(power, *orcs, dice=()):
    table = duel({"name": "Ann", "powers": [power], "dice": dice}, *orcs)
    table.command("start")
    table.answer("Ann", "use Bolt at Orc A and Orc B")
    return [table.sheet(each["name"]).lost for each in orcs]


def test_extra_dice_from_one_hit_hurt_that_target_alone(monkeypatch):
    def attack(self, game, use, target, hit, miss):
        return hit("10") if game.name(target) == "Orc A" else hit()

    monkeypatch.setattr(Wizards, "attack", attack)
    assert lost_to("Bolt, damage 2, targets 2", *ORCS) == [12, 2]


def test_a_games_own_outcomes_reach_those_who_fail_to_save_and_need_no_ruling(monkeypatch):
    plain = Wizards.new_use
    monkeypatch.setattr(Wizards, "new_use", lambda *given: replace(plain(*given), extras=(Sting(),)))
    orcs = ORCS[0] | {"dice": [1]}, ORCS[1] | {"dice": [20]}
    assert lost_to("Bolt, save spells, targets 2", *orcs) == [7, 0]
