"""Comparing words generously, and showing them safely."""

import unicodedata

import pytest

from affray_protocol.text import counted, fold, hint, listed, printable


@pytest.mark.parametrize(
    ("name", "typed"),
    [("Snöri", "SNORI"), ("Sno\u0308ri", "snori"), ("O’Hara", "o'hara"), ("O´Hara", "o'hara"),
     ("Þǿr", "thor"), ("Straße", "strasse"), (" Orc\u00a0 ２", "orc 2"), ("𝐀nn", "ann")],
)  # fmt: skip
def test_names_fold_to_what_a_keyboard_types(name, typed):
    assert fold(name) == fold(typed) == typed.lower()


def test_no_control_character_is_printable():
    shown = printable("".join(map(chr, range(0xE000))))
    assert not {unicodedata.category(letter) for letter in shown} & {"Cc", "Cs", "Zl", "Zp"}
    assert printable("\x1b[2JSnöri's <axe> [red]x") == "\\x1b[2JSnöri's <axe> [red]x"


def test_sentences():
    assert [listed("ABC"[:n]) for n in range(4)] == ["", "A", "A and B", "A, B and C"]
    assert [counted(n, "die", "dice") for n in range(3)] == ["0 dice", "1 die", "2 dice"]
    assert hint("snorri", ["Hugin", "Snöri"]) == 'Did you mean "Snöri"?'
    assert hint("x", ["Hugin", "Snöri"]) == "Choose from Hugin or Snöri."
    assert hint("x", []) == "There is nothing to choose from."
