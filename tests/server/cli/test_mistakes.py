"""What a newcomer is likely to type."""

import gzip
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from affray_cli.main import assemble
from affray_protocol.errors import AffrayError
from tests.support.server import ServerProcess


def run(*arguments, **options):
    done = CliRunner().invoke(assemble(list(arguments)), arguments, catch_exceptions=False, **options)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("data"), env={"AFFRAY_DATABASE_URL": ""}) as server:
        yield server


@pytest.mark.parametrize(("name", "unpacked"), [("ford.json", bytes), ("ford.json.gz", gzip.decompress)])
def test_an_export_replaces_an_export_but_not_a_scenario(server, name, unpacked):
    link, file = server.new_table()["gm"], Path(name)
    file.write_text('{"ruleset": "be67"}')
    with pytest.raises(AffrayError, match="--force"):
        run("export", link, name)
    assert file.read_text() == '{"ruleset": "be67"}'
    run("export", link, name, "--force")
    run("export", server.new_table("barrow")["gm"], name)
    assert json.loads(unpacked(file.read_bytes()))["ruleset"] == "classic"


def test_a_dash_is_a_pipe_and_not_a_file(server):
    exported = run("export", server.new_table()["gm"], "-")
    assert list(Path().iterdir()) == []
    assert json.loads(run("verify", "-", "--json", input=exported))["ok"]
    links = json.loads(run("import", "-", "--server", server.host_link, "--json", input=exported))
    assert list(links) == ["gm", "players", "watch"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["convert", "Orc AC 6, HD 1, #AT 1, MV 120'"], "affray convert -"),
        (["serve", "--public-url", "https://example.org/affray"], r"no path.*Use https://example\.org\.$"),
        (["new", "--data", "mistyped"], "No server has run"),
    ],
)
def test_a_mistake_gets_advice_and_leaves_nothing_behind(arguments, advice):
    with pytest.raises(AffrayError, match=advice):
        run(*arguments)
    assert list(Path().iterdir()) == []
