import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affray_server.dice import DiceError, boons, echo, maximum_damage, parse, roll
from tests.support.dice_notation import expressions


def showing(*faces):
    left = iter(faces)
    return lambda sides: next(left)


def top_face(sides):
    return sides


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        *[
            (typed, "1d20")
            for typed in ("d20", "1D20", "/r d20", "!r 1d20", "/roll 1 d 20", "\ufeffｄ２０\n")
        ],
        ("1d20\u00a0+ 4", "1d20 + 4"),
        ("2W6", "2d6"),
        ("1d4 − 1", "1d4 - 1"),
        *[(typed, "2d6 * 10") for typed in ("2d6×10", "2d6 x 10", "2d6X10")],
        ("(1d8+4)*2", "(1d8 + 4) * 2"),
        ("d%", "1d100"),
        *[(typed, "4d6kh3") for typed in ("4d6dl1", "4d6 DL 1", "4d6d1", "4d6k3")],
        ("2d20kh", "2d20kh1"),
        ("3d6dh1", "3d6kl2"),
        ("1d20+1 adv", "2d20kh1 + 1"),
        ("d20+d4 with disadvantage", "2d20kl1 + 1d4"),
        ("7d10 cs ≥ 6", "7d10cs>=6"),
        ("2d6ro1", "2d6ro=1"),
        ("d20+2 2 boons 1 bane", "1d20 + 2 with 1 boon"),
        ("d20 with a boon and 3 banes", "1d20 with 2 banes"),
        ("d20 + 2 boons", "1d20 with 2 boons"),
        ("2d20kh 2 boons", "2d20kh1 with 2 boons"),
        ("d20 1 boon, 1 bane", "1d20"),
        ("d20+3 echo", "1d20 echo + 3"),
    ],
)
def test_dice_are_read_as_people_type_them(typed, read):
    assert str(parse(typed)) == read


@pytest.mark.parametrize(
    ("typed", "faces", "working"),
    [
        ("2d6+4", [3, 5], "2d6 (3, 5) + 4 = 12"),
        ("2+3*d4-1", [2], "2 + 3 * 1d4 (2) - 1 = 7"),
        ("10-2-3", [], "10 - 2 - 3 = 5"),
        ("-d6/2", [3], "-1d6 (3) / 2 = -2"),
        ("d66", [3, 5], "1d66 (35) = 35"),
        ("d1", [1], "1d1 (1) = 1"),
        ("2d20kl1", [17, 4], "2d20kl1 (17 dropped, 4) = 4"),
        ("4d6dl1", [2, 6, 2, 3], "4d6kh3 (2, 6, 2 dropped, 3) = 11"),
        ("2d6!", [6, 6, 1, 2], "2d6! (6+6+1, 2) = 15"),
        ("2d6ro<3", [2, 1, 3], "2d6ro<3 (2→1, 3) = 4"),
        ("3d10cs>=6", [6, 5, 10], "3d10cs>=6 (6✓, 5, 10✓) = 2"),
        ("d10!cs>=8", [10, 9], "1d10!cs>=8 (10✓+9✓) = 2"),
        ("d20+2 3 banes 1 boon", [11, 2, 5], "1d20 (11) + 2 with 2 banes (2, 5) = 8"),
        ("d20 echo", [20, 12, 3], "1d20 echo (20+12+3) = 35"),
        ("1d10[piercing] ice knife", [7], "1d10 (7) [piercing] = 7"),
    ],
)
def test_the_working_shows_every_die(typed, faces, working):
    rolled = roll(typed, showing(*faces))
    assert rolled.working == working
    assert rolled.total == int(working.split()[-1])
    assert [face for _, face in rolled.faces] == faces


@pytest.mark.parametrize(
    "comment",
    ["ice knife", "dagger", "dodge", "kick", "xbow", "wisdom", "disarm", "rope", "Snöri's <axe> – 2nd"],
)
def test_a_comment_is_kept_as_typed(comment):
    rolled = roll(f"d20 {comment}", top_face)
    assert (rolled.expression, rolled.comment) == ("1d20", comment)


def test_anything_may_follow_a_hash():
    assert parse("d20 # my +1 sword, adv").comment == "my +1 sword, adv"


@pytest.mark.parametrize(
    ("pointed", "cause"),
    [
        ("(1d6+3+▸)", "a number or dice"),
        ("2d▸", "how many sides"),
        ("d1▸!", "for ever"),
        ("▸99999999d6", "at most 1,000 dice"),
        ("600d6+▸600d6", "at most 1,000 dice"),
        ("▸", "a number or dice"),
        ("▸fireball", "a number or dice"),
        ("d▸0", "sides"),
        ("▸0d6", "at least one"),
        ("d20 ▸d4", "put +"),
        ("(d6▸", "close the bracket"),
        ("d6▸)", "never opened"),
        ("d6▸[fire", "close this label"),
        ("2d6▸kh3", "no more than the 2"),
        ("d6▸q", "this is not"),
        ("d6▸.5", "this is not"),
        ("d20 ▸>= 15", "this is not"),
        ("4d6kh2▸cs>3", "not both"),
        ("d6/▸(d4-1)", "divide"),
        ("2d6 ▸adv", "single die"),
        ("d7 ▸echo", "echo follows"),
        ("d20▸+2 boon", "a number each"),
        ("d20 ▸101 banes", "at most 100"),
        ("1d8 slashing ▸+ 1d6 fire", "lost in the comment"),
        ("d20 stealth ▸adv", "lost in the comment"),
        ("9999999*▸9999999", "keep totals within"),
        ("(" * 13 + "▸(1", "deep"),
    ],
)
def test_a_refusal_points_at_the_place_and_rolls_nothing(pointed, cause):
    with pytest.raises(DiceError) as refusal:
        roll(pointed.replace("▸", ""), showing())
    assert f'"{pointed}" (column {pointed.index("▸") + 1})' in str(refusal.value)
    assert cause in str(refusal.value)


def test_a_refusal_is_one_short_printable_line():
    with pytest.raises(DiceError, match="at most 300 characters") as refusal:
        parse("\x1b[2J\n" * 100_000)
    assert str(refusal.value).isprintable()
    assert len(str(refusal.value)) < 250


def test_the_longest_expression_rolls():
    assert roll("+".join("1" * 150), top_face).total == 150


def test_explosions_stop():
    assert roll("d6!", top_face).total == parse("d6!").maximum == 6 * 21


def test_echo_walks_down_the_dice():
    assert echo(20, top_face) == [20, 12, 10, 8, 6, 4]
    assert echo(12, showing(12, 9)) == [12, 9]
    assert echo(20, showing(12)) == [12]
    with pytest.raises(DiceError, match="d7 cannot echo"):
        echo(7, top_face)


def test_only_the_highest_boon_or_bane_counts():
    assert boons(2, showing(2, 5)) == (5, [2, 5])
    assert boons(-3, showing(2, 5, 1)) == (-5, [2, 5, 1])
    assert boons(0, showing()) == (0, [])


@pytest.mark.parametrize(
    ("typed", "least", "most", "damage"),
    [("2d6+1", 3, 13, 13), ("d8-d4", -3, 7, 7), ("d66", 11, 66, 66), ("d20 echo", 1, 60, 20), ("3", 3, 3, 3)],
)
def test_bounds(typed, least, most, damage):
    assert (parse(typed).minimum, parse(typed).maximum, maximum_damage(typed)) == (least, most, damage)


PIECES = [*"dw0126%!()+-*/x[]#<>= ,k", "d6", "d20", "999", "kh", "dl", "ro", "cs", " adv", " echo", " boons"]


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | expressions)
def test_any_text_is_refused_or_rolls_within_its_bounds_and_reads_back_the_same(typed):
    try:
        expression = parse(typed)
    except DiceError as refusal:
        assert "▸" in str(refusal)
        return
    dice = random.Random(1)
    for roller in (top_face, lambda sides: 1, lambda sides: dice.randint(1, sides)):
        assert expression.minimum <= roll(expression, roller).total <= expression.maximum
    assert parse(str(expression)).whole == expression.whole
