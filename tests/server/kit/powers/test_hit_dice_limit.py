from tests.support.wizards import duel


def test_a_creature_of_too_many_hit_dice_is_unaffected():
    doze = "Doze, damage 1, targets 9 hd, most_hit_dice 4"
    table = duel(
        {"name": "Ann", "powers": [doze]}, {"name": "Orc A", "hit_dice": 4}, {"name": "Orc B", "hit_dice": 5}
    )
    table.command("start")
    table.answer("Ann", "use Doze at foes")
    assert (table.sheet("Orc A").lost, table.sheet("Orc B").lost) == (1, 0)
