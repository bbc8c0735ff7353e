import csv
import re
from fractions import Fraction
from itertools import combinations_with_replacement

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affray_protocol.errors import Refused
from affray_server.rulesets.demon_lord import encounters
from affray_server.rulesets.demon_lord.encounters import Figures, exact_table, splits, whole_table

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
WAYS = [1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]


def check(table, minimum, average, maximum):
    column = [row.difficulty for row in table]
    assert [row.roll for row in table] == list(range(2, 13))
    assert column[::5] == [minimum, average, maximum]
    assert column == sorted(column)
    assert sum(ways * difficulty for ways, difficulty in zip(WAYS, column, strict=True)) == 36 * average
    assert encounters.weighted_mean(table) == average
    assert all(row.per_monster * 7 == row.difficulty * 2 for row in table)


@pytest.mark.parametrize("make", [exact_table, whole_table])
@pytest.mark.parametrize(
    ("tier", "thresholds"),
    [
        ("Starting", (4, 16, 31)),
        ("novice", (11, 31, 51)),
        ("expert", (31, 51, 126)),
        ("master", (51, 126, 201)),
    ],
)
def test_tiers_take_each_threshold_less_one(make, tier, thresholds):
    check(make(encounters.tier(tier)), *(threshold - 1 for threshold in thresholds))


def test_a_midway_average_gives_a_straight_line():
    assert [row.difficulty for row in exact_table(Figures(10, 30, 50))] == list(range(10, 51, 4))


@seeded
@given(st.integers(0, 500), st.integers(0, 3000), st.integers(0, 3000))
def test_figures_in_tenths_give_a_table_or_the_averages_that_would(least, below, above):
    tenths = (least, least + below, least + below + above)
    minimum, average, maximum = (figure / 10 for figure in tenths)
    if max(below, above) <= 15 * min(below, above):
        check(exact_table(Figures(minimum, average, maximum)), *(Fraction(figure, 10) for figure in tenths))
        return
    with pytest.raises(Refused) as refusal:
        Figures(minimum, average, maximum)
    for named in re.search(r"an average from ([\d.]+) to ([\d.]*\d)", str(refusal.value)).groups():
        assert exact_table(Figures(minimum, float(named), maximum))[5].difficulty == Fraction(named)


def whole_pulls(gap):
    sides = combinations_with_replacement(range(gap + 1), 4)
    return {gap + 5 * a + 4 * b + 3 * c + 2 * d for a, b, c, d in sides}


@pytest.mark.parametrize("above", range(1, 16))
def test_whole_numbers_are_found_just_when_a_full_search_finds_them(above):
    for below in {1, 2, above}:
        figures = (0, below, below + above)
        if whole_pulls(below) & whole_pulls(above):
            check(whole_table(Figures(*figures)), *figures)
        else:
            with pytest.raises(Refused, match="No table in whole numbers") as refusal:
                whole_table(Figures(*figures))
            offered = int(str(refusal.value).split()[-1].rstrip("."))
            check(whole_table(Figures(0, offered, below + above)), 0, offered, below + above)


@seeded
@given(st.integers(3, 5000), st.integers(0, 40) | st.integers(0, 70_000), st.booleans())
@pytest.mark.slow
def test_whole_numbers_fail_only_one_or_three_short_of_the_limit(near, slack, leans_low):
    far = max(near, 15 * near - slack)
    figures = (2, 2 + (near if leans_low else far), 2 + near + far)
    if 15 * near - far in (1, 3):  # every change to a side moves its pull by 2, or by 4 or more
        with pytest.raises(Refused, match="No table in whole numbers"):
            whole_table(Figures(*figures))
        return
    table = whole_table(Figures(*figures))
    check(table, *figures)
    assert all(row.difficulty.denominator == 1 for row in table)


@pytest.mark.parametrize("make", [exact_table, whole_table])
def test_a_flat_table(make):
    check(make(Figures(5, 5, 5)), 5, 5, 5)


@pytest.mark.parametrize(
    ("figures", "says"),
    [
        ((3, 4, 30), "from 4.6875 to 28.3125 (in whole numbers, 5 to 28)"),
        ((3, 40, 30), "from 4.6875 to 28.3125"),
        ((30, 15, 3), "swap them"),
        ((-1, 15, 30), "minimum is -1"),
        ((3, float("nan"), 30), "average is nan"),
        ((3, 15, float("inf")), "maximum is inf"),
        ((3, 15.5, 30), "round them"),
    ],
)
def test_refusals_name_the_fix(figures, says):
    with pytest.raises(Refused, match=re.escape(says)):
        whole_table(Figures(*figures))


def test_monsters_have_real_difficulties():
    assert [encounters.nearest_difficulty(Fraction(n)) for n in (0, 3, 4, 18, 9000)] == [1, 1, 5, 25, 1500]
    assert [str(split) for split in splits(Fraction(30))] == ["3×10", "6×5", "1×25 + 1×5"]
    assert splits(Fraction(0)) == []


@settings(seeded, max_examples=50)
@given(st.integers(1, 12_000))
def test_splits_come_near(total):
    suggested = splits(Fraction(total))
    assert suggested
    assert all(abs(split.total - total) <= total / 5 for split in suggested)


def test_rolling_makes_up_the_row_from_the_gms_creatures():
    table, faces = exact_table(Figures(3, 15, 30)), iter([6, 6, 1, 2])
    met = encounters.roll_encounter(table, {"Rat": 1, "Wolf": 10, "Ghoul": 10}, lambda sides: next(faces))
    assert (met.row.roll, met.creatures, met.difficulty) == (12, {"Ghoul": 3}, 30)
    assert encounters.roll_encounter(exact_table(Figures(0, 5, 10)), {"Rat": 1}, lambda _: 1).creatures == {}
    with pytest.raises(Refused, match="at least one creature"):
        encounters.roll_encounter(table, {}, lambda _: 1)


def test_markdown_and_csv():
    lines = encounters.cells(exact_table(Figures(10, 30, 50)), with_monsters=True)
    assert encounters.as_markdown(lines).splitlines()[2].startswith("| 2 | 10 | 2.86 | 1 | 2×5 or 1×10")
    rows = list(csv.DictReader(encounters.as_csv(lines).splitlines()))
    assert [row["Difficulty"] for row in rows] == [str(n) for n in range(10, 51, 4)]
    assert encounters.as_csv(lines).isascii()
