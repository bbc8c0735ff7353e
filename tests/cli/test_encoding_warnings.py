"""Whatever reads a file that is not Unicode says so, and keeps its standard output clean."""

import json
from pathlib import Path

import pytest

from tests.support.server import ServerProcess, affray, in_process

DUEL = (Path(__file__).parents[2] / "examples/hugin-and-snori.toml").read_text(encoding="utf-8")
ORC = "Gnöll: AC 6, HD 1, #AT 1, MV 120', ML 8\n"
WARNING = "is not Unicode, so it was read as Western European text (Windows-1252)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("data")) as server:
        yield server


def warned(done):
    assert (done.returncode, done.stderr.count(WARNING)) == (0, 1), done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("command", "text", "name"),
    [
        ("rehearse", DUEL, "Snöri"),
        ("forecast --fights 2", DUEL, "Snöri"),
        ("convert --size big", ORC, "Gnöll"),
    ],
    ids=["rehearse", "forecast", "convert"],
)
def test_a_command_warns_on_standard_error(tmp_path, command, text, name):
    (file := tmp_path / "saved.txt").write_text(text, encoding="cp1252")
    assert name in str(json.loads(warned(in_process(*command.split(), file, "--json"))))


def test_new_verify_and_import_warn_too(server, tmp_path):
    (file := tmp_path / "duel.toml").write_text(DUEL, encoding="cp1252")
    links = json.loads(warned(in_process("new", file, "--server", server.host_link, "--json")))
    export = in_process("export", links["gm"], "-").stdout
    (file := tmp_path / "duel.json").write_text(export, encoding="cp1252")
    assert json.loads(warned(in_process("verify", file, "--json")))["ok"]
    assert json.loads(warned(in_process("import", file, "--server", server.host_link, "--json")))["gm"]


def test_piped_lines_are_warned_of_once(server):
    lines = "say Snöri\nsay Zoë\n"
    done = affray("join", server.new_table()["gm"], "--json", input=lines, encoding="cp1252")
    last = json.loads(warned(done).encode("cp1252").splitlines()[-1])
    assert [line["text"] for line in last["log"][-2:]] == ["GM: Snöri", "GM: Zoë"]


def test_a_file_named_in_a_line_is_warned_of(server, tmp_path):
    (file := tmp_path / "duel.toml").write_text(DUEL.replace("Snöri", "Zoë"), encoding="cp1252")
    assert "Zoë" in warned(affray("join", server.new_table("")["gm"], input=f"upload @{file}\n"))
