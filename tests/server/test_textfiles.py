import io
from pathlib import Path

import pytest

from affray_protocol.errors import AffrayError
from affray_server.textfiles import decode, read

TEXT = "Snöri’s troll\nMV 120’ – ½\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "windows-1252"]
)
def test_every_way_of_saving_reads_alike(encoding, ending):
    assert decode(TEXT.replace("\n", ending).encode(encoding)) == TEXT


def test_a_file_may_mix_encodings():
    assert decode(TEXT.encode("utf-8-sig") + TEXT.encode("windows-1252") + b"\x1a") == TEXT * 2


def test_an_empty_file_is_empty_text():
    assert decode(b"") == ""


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04\x14\x00", ".xlsx"),
        (b"SQLite format 3\0\x10\0", "To restore a backup"),
        (b"%PDF-1.7", "a PDF"),
        (b"{\\rtf1 goblin}", "rich text"),
        (bytes(range(256)), "a binary file"),
        (bytes(100), "a binary file"),
        (TEXT.encode("utf-16")[:-1], "cut short"),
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
