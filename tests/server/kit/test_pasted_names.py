import pytest

from tests.support.rehearsing import table_for


@pytest.mark.parametrize(
    ("pasted", "first"),
    [
        ("2 Goblins", "Goblin 1"),
        ("2 Wolves", "Wolf 1"),
        ("2 Harpies", "Harpy 1"),
        ("2 Zombies", "Zombie 1"),
        ("2 Leeches", "Leech 1"),
        ("2 Lizard Men", "Lizard Man 1"),
        ("2 Cyclops", "Cyclops 1"),
        ("Voles, Dire (2)", "Vole, Dire 1"),
        ("Atlas", "Atlas"),
    ],
)
def test_each_of_several_is_named_in_the_singular(pasted, first):
    table = table_for("duel")
    table.command(f'''paste "{pasted}: AC 6, HD 1, #AT 1, D 1-6, MV 120', ML 8" size small''')
    assert table.truth.combatants()[2].name == first
