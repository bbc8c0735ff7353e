"""Files in and out, and standard input however it was saved."""

import pytest

from affray_cli.files import read_upload, save
from affray_cli.keyboard import split_lines
from affray_protocol.encoding import decode
from affray_protocol.errors import Refused
from affray_protocol.messages import MAX_FRAME
from affray_protocol.views import Download


@pytest.mark.parametrize(
    ("offered", "saved"),
    [
        ("../../up.csv", "up.csv"),
        ("C:\\up.csv", "up.csv"),
        (".profile", "profile"),
        ("..", "download"),
        ("NUL.txt", "_NUL.txt"),
        ("a\0:b", "a__b"),
    ],
)
def test_a_download_stays_in_the_current_folder(offered, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(Download(offered, "Snöri\r\n"))
    assert (tmp_path / saved).read_bytes() == "Snöri\r\n".encode()


def test_nothing_is_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [save(Download("a.csv", text)).name for text in "12"] == ["a.csv", "a-2.csv"]
    assert (tmp_path / "a.csv").read_text() == "1"


def test_an_upload_that_cannot_be_sent_says_why(tmp_path):
    (tmp_path / "big").write_bytes(b"x" * MAX_FRAME)
    for name, cause in [("big", "too large"), ("missing", "no file"), (".", "no file")]:
        with pytest.raises(Refused, match=cause):
            read_upload(str(tmp_path / name))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_input_reads_alike_however_it_was_saved(encoding):
    data = "attack 6 at Snöri\r\n\r\npass".encode(encoding)
    chunks = (data[start : start + 3] for start in range(0, len(data), 3))
    assert [decode(line, "").text for lines in split_lines(chunks) for line in lines] == [
        "attack 6 at Snöri",
        "pass",
    ]
