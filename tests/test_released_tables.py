"""What each release stored and exported opens, shows the same, and plays on: tests/fixtures/*/games.

Every test runs on a real server three times: on the SQLite file, on the Postgres dump, and on the exports.
Old lines and numbers are compared. Menus, tags and the wording of cards are free to change.
"""

import asyncio
import json
from contextlib import ExitStack
from pathlib import Path

import pytest

from affray_protocol.client import Client
from affray_protocol.requests import Proof, Prove
from affray_protocol.transfers import download_export
from tests.support import released
from tests.support.postgres import fresh_database
from tests.support.released import after_each, connected, number_on, play, position, whole_log
from tests.support.server import affray, card, is_over, order

GAMES = ("lost-songs", "be67", "classic", "demon-lord", "songs-of-loss", "snowball")
FOLDERS = sorted((Path(__file__).parent / "fixtures").glob("format-*/games"))
each_game = pytest.mark.parametrize("game", GAMES)


@pytest.fixture(scope="module", params=FOLDERS, ids=lambda folder: folder.parent.name)
def folder(request):
    return request.param


class Tables:
    """One release's tables, on today's server."""

    def __init__(self, folder, server, how):
        self.folder, self.server, self.how = folder, server, how

    async def open(self, game):
        """Its links by viewer, its notes, and what the release showed when it was opened this way."""
        notes = released.notes_on(self.folder, game)
        if self.how == "stored":
            links = released.stored_links(self.server, notes)
        else:
            links = await released.imported_links(self.server, released.export_of(self.folder, game))
        return links, notes, notes[self.how]


@pytest.fixture(scope="class", params=["sqlite", "postgres", "exports"])
def tables(request, folder, tmp_path_factory):
    """A class shares them, so no two of its tests may change the same table."""
    data, database = tmp_path_factory.mktemp("data"), None
    with ExitStack() as stack:
        if request.param == "sqlite":
            released.restore_sqlite(folder, data)
        elif request.param == "postgres":
            database = stack.enter_context(fresh_database(request.getfixturevalue("postgres_server")))
            asyncio.run(released.restore_postgres(folder, database))
        server = stack.enter_context(released.server_for(folder, data, database))
        yield Tables(folder, server, "imported" if request.param == "exports" else "stored")
        assert "Traceback" not in server.errors


def assert_same_cards(now, then, where):
    """A card may gain a number, or give one a new label. It may not lose or change one."""
    assert sorted(now) == sorted(then), where
    for name, old in then.items():
        numbers = now[name]["numbers"]
        relabelled = [value for label, value in numbers.items() if label not in old["numbers"]]
        found = {
            label: numbers.get(label, value if value in relabelled else "missing")
            for label, value in old["numbers"].items()
        }
        assert now[name] | {"numbers": found} == old, f"{name}, {where}"


def assert_same_position(now, then, where):
    assert_same_cards(now["cards"], then["cards"], where)
    assert now | {"cards": None} == then | {"cards": None}, where


async def assert_same_after_each(gm, steps):
    for number, (typed, then) in enumerate(steps, 1):
        await order(gm, typed)
        assert_same_position(position(gm), then, f"after command {number}, {typed}")


def assert_same_steps(now, then, where):
    assert [step["lines"] for step in now] == [step["lines"] for step in then], where
    for new, old in zip(now, then, strict=True):
        assert_same_cards(new["cards"], old["cards"], f"{where}, at {old['lines'][0][0]!r}")


def assert_opened_alike(now, then, log, where):
    """It may give the viewer's own line in place of the GM's. What both heard is there, in order."""
    new, old = ([line for step in steps for line in step["lines"]] for steps in (now, then))
    assert [line for line in new if line not in old and line not in log] == [], where
    remaining = iter(new)
    assert [line for line in old if line in log and line not in remaining] == [], where


def stored_lines(lines, log):
    """Without those that an import adds at the end, which are today's to word."""
    return lines[: max(place for place, line in enumerate(lines, 1) if line in log)]


def stored_steps(steps, log):
    return steps[: max(place for place, step in enumerate(steps, 1) if step["lines"][-1] in log)]


def verified(export, commitments, env):
    done = affray("verify", export, "--json", *(f"--commitment={each}" for each in commitments), env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def dice_checked(report):
    return sum(seed["dice"] for seed in report["seeds"] if seed["state"] == "published")


@each_game
class TestLooking:
    async def test_each_viewer_has_the_same_log_and_figures(self, tables, game):
        links, notes, shown = await tables.open(game)
        async with connected(links) as clients:
            for viewer, client in clients.items():
                then = shown["viewers"][viewer]
                assert "trouble" not in client.view
                log = await whole_log(client)
                if tables.how == "stored":
                    assert log == then["log"], viewer
                else:
                    stored = notes["stored"]["viewers"][viewer]["log"]
                    assert stored_lines(log, stored) == stored_lines(then["log"], stored), viewer
                assert_same_position(position(client), then["position"], viewer)

    async def test_each_replay_has_the_same_lines_and_figures(self, tables, game):
        links, notes, shown = await tables.open(game)
        async with connected(links) as clients:
            for viewer, client in clients.items():
                log = notes["stored"]["viewers"][viewer]["log"]
                fights = zip(await released.replays(client), shown["viewers"][viewer]["replays"], strict=True)
                for number, (now, then) in enumerate(fights, 1):
                    where = f"in {viewer}'s replay of fight {number}"
                    assert (now["outcome"], now["opened"]) == (then["outcome"], then["opened"]), where
                    if then["opened"] and viewer != "GM":
                        assert_opened_alike(now["steps"], then["steps"], log, where)
                    elif tables.how == "imported" and not then["outcome"]:
                        assert_same_steps(*(stored_steps(each["steps"], log) for each in (now, then)), where)
                    else:
                        assert_same_steps(now["steps"], then["steps"], where)


@each_game
@pytest.mark.slow
class TestRewinding:
    async def test_redo_and_undo_reach_across_the_releases_commits(self, tables, game):
        links, _, shown = await tables.open(game)
        async with Client(links["GM"]) as gm:
            await assert_same_after_each(gm, shown["rewinding"])


@each_game
@pytest.mark.slow
class TestRuling:
    async def test_an_effect_that_ends_takes_back_just_what_it_gave_and_the_library_is_whole(
        self, tables, game
    ):
        links, notes, shown = await tables.open(game)
        async with Client(links["GM"]) as gm:
            for effect, step in zip(notes["effects"], shown["lifting"], strict=True):
                in_force = number_on(gm, effect["who"], effect["label"])
                await assert_same_after_each(gm, [step])
                assert number_on(gm, effect["who"], effect["label"]) == in_force - effect["by"], effect
            for typed, then in shown["calling"]:
                await order(gm, typed)
                cards = released.figures(gm.view)  # the side that a newcomer joins is today's to choose
                sided = {name: each | {"side": cards[name]["side"]} for name, each in then["cards"].items()}
                assert_same_cards(cards, sided, typed)
            ((_, undone),) = await after_each(gm, [f"undo {len(shown['lifting']) + len(shown['calling'])}"])
            assert_same_position(undone, shown["viewers"]["GM"]["position"], "once all that is undone")
            await order(gm, "end")
            for effect in notes["effects"]:
                in_force = undone["cards"][effect["who"]]["numbers"][effect["label"]]
                ended = 0 if effect["until"] == "lifted" else effect["by"]
                assert number_on(gm, effect["who"], effect["label"]) == in_force - ended, effect


@pytest.mark.slow
class TestPlayingOn:
    async def test_every_table_plays_to_its_end_across_a_restart_and_verifies(self, tables, tmp_path):
        """All in one test, so that one restart serves them all."""
        opened = {game: await tables.open(game) for game in GAMES}
        before = {game: await self.play_a_little(links) for game, (links, _, _) in opened.items()}
        tables.server.restart()
        for game, (links, notes, _) in opened.items():
            async with connected(links) as clients:
                gm = clients["GM"]
                assert (await whole_log(gm), position(gm)) == before[game], game
                await self.finish(clients, notes)
                if tables.how == "stored":  # an export has neither the seed in use nor what is sealed
                    proof = await gm.request(Prove(notes["commitments"]["current"]), Proof)
                    assert {each.commitment for each in proof.declarations} & set(notes["locked"]), game
                    assert len(proof.stirs) == 3, game
                (tmp_path / game).write_bytes((await download_export(gm))[1])

        def check(game):
            notes = opened[game][1]
            given = notes["commitments"]
            witnessed = given.values() if tables.how == "stored" else [given["opened"]]
            report = verified(tmp_path / game, witnessed, tables.server.env)
            assert dice_checked(report) > dice_checked(notes["verified"]), game

        await asyncio.gather(*(asyncio.to_thread(check, game) for game in GAMES))

    async def play_a_little(self, links):
        async with connected(links) as clients:
            await play(clients, 4)
            return await whole_log(clients["GM"]), position(clients["GM"])

    async def finish(self, clients, notes):
        gm = clients["GM"]
        if card(gm, notes["hidden"]).hidden:
            await order(gm, f'reveal "{notes["hidden"]}"')
        await play(clients)
        assert is_over(gm), gm.view["table"].ruleset
        lasting = {name for each in released.figures(gm.view).values() for name in each["effects"]}
        assert lasting == {each["name"] for each in notes["effects"] if each["until"] == "lifted"}
        await order(gm, "open")


@each_game
@pytest.mark.slow
def test_the_releases_export_verifies(folder, game, tmp_path):
    notes, env = released.notes_on(folder, game), released.with_plug_in(folder, tmp_path)
    report = verified(released.export_of(folder, game), [notes["commitments"]["opened"]], env)
    assert dice_checked(report) == dice_checked(notes["verified"]) > 0
