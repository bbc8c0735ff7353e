"""`affray backup`, on a store that is being played on."""

import asyncio
import json
from pathlib import Path

import pytest

from affray_protocol.errors import AffrayError
from affray_server.cli.backup import backup
from tests.server.store.support import commit, open_tables, opened


@pytest.fixture
async def live(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AFFRAY_DATA", "live")
    async with opened(None, Path("live")) as store:
        await store.create_table("a", "be67", "", [commit("a", 1)], [])
        yield store


async def test_a_backup_taken_during_play_holds_all_that_was_acknowledged(live, capsys):
    await open_tables(live, "b")
    Path("restored").mkdir()
    file = Path("restored/affray.sqlite")
    copying = asyncio.create_task(asyncio.to_thread(backup, file, as_json=True))
    played = [commit("a", 1)]
    while not copying.done():
        played.append(commit("a", len(played) + 1))
        assert await live.append(played[-1])
    await copying

    report = json.loads(capsys.readouterr().out)
    assert report["tables"] == 2
    assert list(file.parent.iterdir()) == [file]
    assert file.stat().st_mode & 0o777 == 0o600
    async with opened(None, file.parent) as restored:
        assert await restored.commits("a") == played[: report["commits"]] != []


async def test_an_older_backup_is_replaced_only_by_force(live, capsys):
    file = Path("friday.sqlite")
    file.write_text("last week")
    with pytest.raises(AffrayError, match="--force"):
        backup(file)
    assert file.read_text() == "last week"
    backup(file, force=True)
    assert "Copied 1 table (1 commit)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "data", "words"),
    [
        ("live/affray.sqlite", None, "the store itself"),
        ("live/affray.sqlite-wal", None, "the store itself"),
        ("live", None, "is a folder"),
        ("nowhere/copy", None, "No such file or directory"),
        ("copy", Path("mistyped"), "no SQLite store"),
    ],
)
async def test_a_mistake_is_named_and_changes_nothing(live, file, data, words):
    with pytest.raises(AffrayError, match=words):
        backup(Path(file), data, force=True)
    assert list(Path().iterdir()) == [Path("live")]
    assert await live.commits("a") == [commit("a", 1)]


async def test_a_postgres_host_is_not_handed_a_stale_sqlite_file(live, monkeypatch):
    monkeypatch.setenv("AFFRAY_DATABASE_URL", "postgresql://127.0.0.1/affray")
    with pytest.raises(AffrayError, match="pg_dump"):
        backup(Path("copy"))
