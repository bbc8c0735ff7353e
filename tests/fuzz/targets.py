"""What each parser must do with any input: refuse it in words, or give something that the rest can use."""

import asyncio
import io
import os
import re
from collections.abc import Callable
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from affray_protocol.errors import AffrayError
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview, ReadLine
from affray_protocol.spelling import spell_answer
from affray_protocol.views import Prompt, commands, pieces
from affray_server import dice, statlines, textfiles
from affray_server.commands import moves, previews
from affray_server.commands.typed_lines import read_line
from affray_server.content.maps import with_map
from affray_server.content.scenario_writer import write_scenario
from affray_server.content.scenarios import built_in, empty_scenario, read_scenario
from affray_server.content.sheets import as_text, revised
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.field import BARE
from affray_server.engine.plugins import ruleset_named, rulesets
from affray_server.engine.prompts import bots_suggestion, open_prompts
from affray_server.engine.random_source import SeededRandomSource
from affray_server.history.export_file import ExportReader, ExportWriter
from affray_server.history.export_source import ExportSource
from affray_server.history.importing import read_export
from affray_server.library.entries import as_entry, lists_of
from affray_server.library.files import read_library, write_library
from affray_server.library.sources import read_pasted
from affray_server.offline.random_play import random_answer
from affray_server.offline.sample_powers import with_sample_powers
from affray_server.offline.table import GAME_MASTER, OfflineTable
from affray_server.pictures.jobs import Picture
from affray_server.pictures.vtt import VttFile
from affray_server.store.address import read_address
from affray_server.store.url_options import read_options
from tests.support.pictures import vtt

ROOT = Path(__file__).parents[2]
GAMES = rulesets()
MOST_PLAYED = 12  # combatants; a crowd would only slow the fuzzer


class Target(NamedTuple):
    read: Callable[[bytes], None]  # raises for a fault
    samples: Callable[[], list[bytes]]  # to start from


TARGETS: dict[str, Target] = {}


def target(samples, *, binary=False):
    def register(read):
        TARGETS[read.__name__.replace("_", "-")] = Target(
            read if binary else lambda data: read(data.decode(errors="ignore")),
            lambda: [each if isinstance(each, bytes) else each.encode() for each in samples()],
        )

    return register


@contextmanager
def may_refuse():
    """A refusal ends the block. A rule's failure is an `AffrayError` too, but is a fault."""
    try:
        yield
    except moves.RuleFailure:
        raise
    except AffrayError as refusal:
        assert str(refusal).encode()  # half an emoji could not be sent


def _unless_refused(read, *given):
    with may_refuse():
        return read(*given)


def _files(*patterns):
    return [file.read_text("utf-8") for pattern in patterns for file in sorted(ROOT.glob(pattern))]


def _game_for(text):
    """By its length, so that an input stays plain text."""
    return GAMES[len(text) % len(GAMES)]


def _for_every_game(texts):
    return [text + " " * spaces for text in texts for spaces in range(len(GAMES))]


@cache
def _small_fight(game):
    scenario = built_in(next(iter(game.scenarios())), game.id)
    by_side = {entry.side: (entry, sheet) for entry, sheet in scenario.combatants if not entry.hidden}
    return scenario._replace(combatants=list(by_side.values()))


def _play(scenario, answers=4):
    """Opens a table and plays a little. It must be fit to store and to show."""
    if sum(entry.count for entry, _ in scenario.combatants) > MOST_PLAYED:
        return None
    with may_refuse():
        table = OfflineTable(scenario, SeededRandomSource(0))
        with may_refuse():
            table.play(GAME_MASTER, moves.run_command(Answer("start")))
        for _ in range(answers):
            if open_prompts(table.truth):
                table.play(GAME_MASTER, _bots_move)
        _show(table)
        return table


def _bots_move(game):
    id, asked = open_prompts(game)[0]
    suggestion = bots_suggestion(game.sight(game.by), asked.question, game.random_source)
    moves.answer_prompt(id, suggestion.answer)(game)


def _show(table):
    table.commits()
    try:
        table.reload()
    except AffrayError as error:
        raise AssertionError("what was stored cannot be read") from error
    for viewer in (GAME_MASTER, ONLOOKER):
        table.view(viewer)


# Dice and typed lines

_DICE = ("3d6+2", "4d6kh3", "d20 adv", "2d6! # fire", "(1d4+1)*10", "d%", "5d10cs>7", "d20+1 2 boons")


@target(lambda: [*_DICE, "2d6ro<2", "d6 echo", "4dF", "1w6/2 [half]", "6d6dl2-1d4x3"])
def dice_notation(text):
    if not (expression := _unless_refused(dice.parse, text)):
        return
    rng = Random(1)
    for roller in (lambda sides: sides, lambda sides: 1, lambda sides: rng.randint(1, sides)):
        assert expression.minimum <= dice.roll(expression, roller).total <= expression.maximum
    assert dice.parsed(str(expression)).whole == expression.whole  # as a roll is stored, and then verified


@cache
def _gms_view(game):
    return _play(with_sample_powers(_small_fight(game)), answers=0).view(GAME_MASTER)


def _typed_lines():
    for game in GAMES:
        view, rng = _gms_view(game), Random(0)
        for actions in (commands(view), *(each.actions for each in pieces(view, Prompt))):
            for action in actions:
                line = spell_answer(actions, random_answer([action], rng))
                yield next(each for each in _for_every_game([line]) if _game_for(each) is game)


@target(_typed_lines)
def typed_grammar(text):
    view = _gms_view(_game_for(text))
    read = read_line(view, ReadLine(text, pieces(view, Prompt)[0].id))
    assert read.ready or read.problem or not text.strip()


# Pasted monsters

_STAT_LINES = ("tests/server/statlines/samples/*", "examples/*.txt")


def _stat_lines():
    pages = _files(*_STAT_LINES)
    return [*pages, *(line for page in pages for line in page.splitlines() if len(line) > 60)]


@target(_stat_lines)
def stat_lines(text):
    """The last line also serves as a correction of every field."""
    dialects = [None, *statlines.Dialect]
    with may_refuse():
        bestiary = statlines.parse(text, dialects[len(text) % len(dialects)])
        assert all(line.cause for line in bestiary.unread)
        for entry in bestiary.entries[:3]:
            assert entry.name
            statlines.specials_of(entry), statlines.defences_of(entry)
            fields = [each for each in statlines.Field if each is not statlines.Field.DIALECT]
            statlines.correct(entry, dict.fromkeys(fields, text.rpartition("\n")[2][:80]))


def _paste(game, text):
    table, answer = OfflineTable(empty_scenario(game), SeededRandomSource(0)), Answer("paste", {"text": text})
    if not (read := _unless_refused(read_pasted, table.truth, game, text)):
        return
    for member in read.entry.members[:MOST_PLAYED]:
        read_scenario(member.sheet)  # the builder sends it back
    if sum(each.count for each in read.entry.members) <= MOST_PLAYED:
        with may_refuse():
            previews.preview(table.truth.sight(GAME_MASTER), Preview(answer))
            table.play(GAME_MASTER, moves.run_command(answer))
            _show(table)


@target(lambda: _for_every_game(_stat_lines()))
def paste_boxes(text):
    """Stat lines and henchmen, as each game turns them into its own sheets."""
    _paste(_game_for(text), text)


@target(lambda: _files("tests/server/rulesets/demon_lord/samples/*.txt"))
def demon_lord_blocks(text):
    _paste(ruleset_named("demon-lord"), text)


@target(lambda: _files("tests/server/rulesets/demon_lord/samples/*.json"))
def foundry_actors(text):
    _paste(ruleset_named("demon-lord"), text)


# Powers, spells and weapons, as they are typed on a sheet


def _entry_lines():
    for game in GAMES:
        scenarios = (with_sample_powers(built_in(name, game.id)) for name in game.scenarios())
        sheets = [sheet for scenario in scenarios for _, sheet in scenario.combatants]
        entries = (each for sheet in sheets for kind in lists_of(game) for each in getattr(sheet, kind.field))
        for line in _for_every_game(dict.fromkeys(map(as_text, entries))):
            if _game_for(line) is game:
                yield line


@target(_entry_lines)
def powers(text):
    scenario = _small_fight(game := _game_for(text))
    (entry, sheet), *others = scenario.combatants
    for kind in lists_of(game):
        if armed := _unless_refused(revised, sheet, {kind.field: text}):
            entries = getattr(armed, kind.field)
            assert getattr(revised(sheet, {kind.field: as_text(entries)}), kind.field) == entries
            _play(scenario._replace(combatants=[(entry, armed), *others]), answers=6)


# Files

_SCENARIOS = ("examples/*-*.toml", "server/affray_server/rulesets/*/scenarios/*.toml")


@target(lambda: _files(*_SCENARIOS), binary=True)
def scenarios(data):
    if not (scenario := _unless_refused(lambda: read_scenario(textfiles.decode(data).text))):
        return
    game, options, field = scenario.ruleset, scenario.options, scenario.field
    again = read_scenario(write_scenario(game, scenario.combatants, scenario.title, options, field))
    assert (again.combatants, again.options, again.field) == (scenario.combatants, options, field)
    _play(scenario)


@target(lambda: _files("examples/library.toml", "examples/*-and-*.toml"))
def libraries(text):
    if library := _unless_refused(read_library, text):
        again = read_library(write_library(library.entries, library.pictures))
        assert list(map(as_entry, again.entries)) == list(map(as_entry, library.entries))


def _exports():
    """Without their checksums, which would turn every edit away."""
    for game in GAMES:
        writer = ExportWriter(game, file := io.BytesIO())
        for entry in _play(_small_fight(game), answers=2).entries:
            writer.add(0, entry)
        writer.finish(())
        yield re.sub(rb'("sha256": ")\w+', rb"\1", file.getvalue())


@target(_exports, binary=True)
def exports(data):
    with may_refuse():
        file = ExportReader(ExportSource(io.BytesIO(data), 1 << 20))
        asyncio.run(read_export(file, "table", SeededRandomSource))
        for _, parts in file.pictures():
            list(parts)


def _maps():
    walls, doors = [[(1, 1), (7, 1), (7, 5)], [(-2, 3), (4, 3)]], [[(4, 3), (5, 3)]]
    return [vtt(walls=walls, doors=doors, image=b"pixels", objects_line_of_sight=[[{"x": 2, "y": 2}]])]


@target(_maps, binary=True)
def universal_vtt(data):
    """All but the picture, which Pillow decodes."""
    with may_refuse():
        file = VttFile(data)
        file.picture()
        layout = with_map(BARE, Picture("0" * 64, 6, 80, 60, file.plan(80, 60)), 5, 0)
        try:
            written = write_scenario(GAMES[0], [], field=layout)
            assert read_scenario(written).field == layout
        except AffrayError as error:
            raise AssertionError("the map cannot be kept in a scenario") from error


_URLS = (
    "postgres://ann:hunter2@db.example:5432/affray?sslmode=require&connect_timeout=10&schema=play",
    "postgresql+asyncpg://ann@[::1]:5432,b.example/affray?keepalives_idle=30&connection_limit=9&ssl=true",
    "postgresql:///affray?host=%2Frun%2Fpostgresql&port=5433&channel_binding=prefer&service=play",
    "postgres://db.example/affray?sslrootcert=system&sslcert=a.pem&sslcrl=b&ssl_min_protocol_version=TLSv1.3",
)


@target(lambda: _URLS)
def database_urls(text):
    """It only reads: nothing is connected to."""
    with may_refuse(), patch.dict(os.environ, PGSERVICEFILE=os.devnull):
        read_options(read_address(text).options)
