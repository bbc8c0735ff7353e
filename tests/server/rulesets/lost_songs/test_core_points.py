import pytest

from tests.support.lost_songs import GOBLIN, QUALITIES, ann, begun, bo, camp, card, cy, detail, fighter, log


def stats(table, name):
    return {stat.label: stat.value for stat in card(table, name).stats}


def test_muscle_adds_to_a_melee_blow_as_previewed():
    table = begun(ann([3, 2, 1], core={"muscle": 2}), bo())
    assert table.preview("Ann", "attack 3 damage 2").lines[0].startswith("Attack 15 against 15, 4 damage")
    table.answer("Ann", "attack 3 damage 2")
    assert detail(table, "Ann hits Bo for 4") == "attack 12 + 3 = 15 against 15; damage 2 + 2 (core)"


def test_a_shot_has_finesse_and_not_muscle():
    table = begun(ann([4, 2, 1], core={"muscle": 3, "finesse": 1}, ranged=True), bo(position=5))
    table.answer("Ann", "attack 4 damage 2")
    assert detail(table, "Ann shoots Bo for 2") == "attack 11 + 4 = 15 against 15; damage 2"


def test_finesse_adds_to_armour_class_and_the_bot_reckons_with_it():
    table = begun(ann([5, 2, 1] * 2), bo([1] * 6, core={"finesse": 1}))
    table.answer("Ann", "attack 5 damage 2")
    assert detail(table, "Ann misses") == "attack 10 + 5 = 15 against 16"
    table.let_bot_answer(*table.prompt_of("Ann"))
    assert "Ann declares: delay 5 2" in log(table)


@pytest.mark.parametrize(
    ("quality", "save", "sums"),
    [
        ("muscle", "withstand", "Withstand save: 9 + 10 + 2 (core) = 21"),
        ("finesse", "finesse", "Finesse save: 9 + 15 + 2 (core) = 26"),
        ("grit", "stomach", "Stomach save: 9 + 10 + 2 (core) = 21"),
        ("nerve", "magic", "Wits save: 9 + 7 + 2 (core) = 18"),
        ("nerve", "provocation", "Nerve save: 9 + 6 + 2 (core) = 17"),
        ("wyrd", "wyrd", "Wyrd save: 9 + 4 + 2 (core) = 15"),
        ("wits", "magic", "Wits save: 9 + 7 = 16"),
    ],
)
def test_saves(quality, save, sums):
    table = camp(ann([9], **QUALITIES, core={quality: 2}))
    table.command(f"save Ann {save}")
    assert detail(table, "save") == f"{sums} against 20"


def test_grit_counts_in_the_save_on_falling_and_in_a_called_save():
    table = camp(ann([8], core={"grit": 2}), cy([8], core={"grit": 2}))
    table.command("harm Ann 36")
    table.command("check Cy grit 20 save")
    table.answer("Cy", "try")
    assert (table.sheet("Ann").status, log(table)[-1]) == ("down", "Cy succeeds in the Grit save.")


def test_grit_adds_to_health_for_the_new_level_alone():
    table = camp(ann([2, 5] + [2] * 6, **QUALITIES, level=2, core={"grit": 2}))
    table.command("advance Ann")
    table.answer("Ann", "grit")
    assert table.sheet("Ann").health == (20 + 2 + 3, 10, 6)


@pytest.mark.parametrize(("status", "outcome"), [("fighting", "fighting"), ("down", "fled")])
def test_wyrd_steadies_an_ally_while_its_owner_fights(status, outcome):
    thrall = fighter("Thrall", "Ravens", [2, 2, 4, 5], **GOBLIN)
    table = begun(ann([2, 3, 4], core={"wyrd": 2}, status=status), thrall, bo())
    table.command("harm Thrall 10")
    assert table.sheet("Thrall").status == outcome


def test_a_bonus_is_never_written_into_the_sheet_and_so_counts_once():
    table = camp(ann([2] * 8, **QUALITIES, level=3, core={"muscle": 2, "finesse": 1}))
    table.command("advance Ann")
    table.answer("Ann", "muscle")
    table.command("outfit Ann armor 2")
    table.command("rest Ann")
    table.reload()
    assert (table.sheet("Ann").attack, table.sheet("Ann").armor_class) == (10, 17)
    assert stats(table, "Ann") == {"Attack": "13", "AC": "18"}
