import io
import re
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from affray_protocol.errors import AffrayError
from affray_protocol.requests import FileText
from affray_server.textfiles import decode, read

TEXT = "Snöri’s troll\nMV 120’ – ½\n"
WIDE = ("utf-16-le", "utf-16-be")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_every_way_of_saving_reads_alike(encoding, ending):
    decoded = decode(TEXT.replace("\n", ending).encode(encoding))
    assert decoded.text == TEXT
    assert bool(decoded.warning) == (encoding == "windows-1252")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff")))
@example("")
@example("2d6▸kh3")
@example("███│█░░░░")
@example("# coding: cp1252\nSnöri")
def test_unicode_is_never_misread_however_short_or_odd(text):
    for data in (text.encode(), text.encode("utf-8-sig"), *(f"\ufeff{text}".encode(each) for each in WIDE)):
        assert decode(data) == FileText(text)


@pytest.mark.parametrize("text", ["é", "Zoë\n", "Orc,6,1,½\n", "Ça va?", "«ÉÀ»", "±½×¾"])
def test_a_short_windows_file_is_read_right(text):
    assert decode(text.encode("windows-1252")).text == text


def test_a_russian_windows_file_is_not_garbled_in_silence():
    decoded = decode("Гоблин: AC 6".encode("windows-1251"), "orcs.txt")
    assert decoded.text == "Ãîáëèí: AC 6"
    assert re.match(r"orcs\.txt is not Unicode.*Windows-1252.*save it as UTF-8", decoded.warning)


def test_the_last_letter_of_a_huge_file_counts():
    text = "orc\n" * 3_000_000 + "Snöri"
    for encoding in ("utf-8", "windows-1252"):
        assert decode(text.encode(encoding)).text[-6:] == "\nSnöri"


def test_files_may_be_joined_end_to_end():
    assert decode(TEXT.encode("utf-8-sig") * 2 + b"\x1a") == FileText(TEXT * 2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04\x14\x00", ".xlsx"),
        (b"SQLite format 3\0\x10\0", "To restore a backup"),
        (b"%PDF-1.7", "a PDF"),
        (b"{\\rtf1 goblin}", "rich text"),
        (bytes(range(256)), "a binary file"),
        (bytes(100), "a binary file"),
        (TEXT.encode("utf-16")[:-1], "damaged"),
        (TEXT.encode("utf-16-le"), "Save it as plain text in UTF-8"),
        (TEXT.encode("utf-32"), "Save it as plain text in UTF-8"),
    ],
)
def test_what_is_not_text_is_named(data, cause):
    with pytest.raises(AffrayError, match=cause):
        decode(data)


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert read(Path("-")) == TEXT


def test_a_file_may_reach_the_limit_but_not_pass_it(tmp_path):
    (file := tmp_path / "orcs.txt").write_text("orcs")
    assert read(file, limit=4) == "orcs"
    with pytest.raises(AffrayError, match=r"orcs\.txt is too large"):
        read(file, limit=3)


@pytest.mark.parametrize(
    ("name", "cause"), [("lost.txt", "no file"), (".", "is a folder"), ("x" * 300, "cannot be read")]
)
def test_a_path_that_cannot_be_read_is_named(tmp_path, name, cause):
    with pytest.raises(AffrayError, match=cause):
        read(tmp_path / name)
