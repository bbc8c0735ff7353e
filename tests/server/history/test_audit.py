"""An honest export verifies, and one in which a die or a declaration was changed does not."""

import copy
import json
import re
from contextlib import suppress
from functools import cache
from random import Random

import pytest

from affray_protocol.errors import AffrayError, Refused
from affray_server.commands import moves
from affray_server.engine.kinds import FIGHT
from affray_server.engine.plugins import rulesets
from affray_server.engine.seeds import COMMITMENT, SEED
from affray_server.offline.random_play import random_command
from affray_server.offline.table import GAME_MASTER
from tests.support.evening import let_bots_answer, spoil
from tests.support.fair import audited, export_of, fair_table, stir
from tests.support.rehearsing import table_for


@cache
def evening():
    table = fair_table()
    for name in ("Hugin", "Snöri"):
        table.command(f"set {name} health 500 10 6")
    hugin, snori = table.sit("Hugin"), table.sit("Snöri")
    commitment = table.truth.need(COMMITMENT)
    stir(table, hugin)
    table.command("start")
    let_bots_answer(table, 2)
    table.command("undo")
    stir(table, snori, "cd" * 16)
    table.command("roll 2d20 show secret", hugin)
    table.command("roll 3d6 show gm", hugin)
    table.command("roll 2d8+1 for luck", snori)
    let_bots_answer(table, 3)
    for typed in ("options physical_dice everybody", "roll 2d6 faces 4 2", "reorder Hugin 9", "end", "open"):
        table.command(typed)
    return table, commitment, export_of(table)


def forged():
    """A copy to edit, by somebody who knows to take out the checksums."""
    document = copy.deepcopy(evening()[2]) | {"sha256": ""}
    for commit in document["commits"]:
        del commit["checks"]
    return document


def events(document, name):
    return [(c["n"], each) for c in document["commits"] for each in c["events"] if each["name"] == name]


def faults(document, *given):
    return [f"{each.commit}: {each.text}" for each in audited(document, *given).faults]


def test_an_honest_evening():
    table, commitment, document = evening()
    found = audited(document, commitment)
    rolled = sum(roll.number >= 0 for entry in table.entries for roll in entry.rolls)
    assert (found.ok, found.recomputed, found.uncommitted) == (True, rolled - 2, 0)  # less Hugin's secret two
    assert (found.seeds[0].given, found.seeds[0].private, found.seeds[1].state) == (True, 3, "secret")
    assert 0 < found.seeds[0].undone < found.recomputed
    assert found.seeds[0].remarks[0] == "Hugin added randomness before the first roll."
    assert [each.text for each in found.physical] == ["GM (free, open): d6=4 d6=2"]
    assert any("initiative" in each.text for each in found.rulings)
    assert faults(forged(), commitment) == []


def test_every_die_that_is_changed_or_dropped_is_named():
    document = forged()
    for commit in document["commits"]:
        rolls = commit.get("rolls", [])
        for place, roll in enumerate(rolls):
            if roll["number"] >= 0:
                commit["rolls"] = [*rolls[:place], roll | {"face": roll["face"] % 6 + 1}, *rolls[place + 1 :]]
                named = f"{commit['n']}: Die {roll['number']} of {roll['stream']} (a d{roll['sides']}) shows"
                assert any(each.startswith(named) for each in faults(document))
                commit["rolls"] = rolls[:place] + rolls[place + 1 :]
                assert any(roll["stream"] in each for each in faults(document))
                commit["rolls"] = rolls


def lock_in(document):
    changes = (change for _, event in events(document, "declaration.locked") for change in event["changes"])
    return next(change["value"] for change in changes if change["kind"] == "locked")


def reveal_in(document):
    return events(document, "declaration.revealed")[0][1]


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda d: lock_in(d).update(answer={"action": "pass"}), "locked does not match its commitment"),
        (lambda d: lock_in(d).update(salt=""), "locked does not match its commitment"),
        (lambda d: reveal_in(d)["figures"]["unsealed"].update(answer="{}"), "not the one that was locked"),
        (lambda d: reveal_in(d)["figures"].pop("unsealed"), "not the one that stood locked"),
        (lambda d: reveal_in(d)["line"].update(text="Hugin declares: nothing"), "told otherwise"),
        (lambda d: events(d, "talk.rolled")[1][1]["figures"].update(total=99), "not what the dice of Snöri"),
        (lambda d: events(d, "talk.rolled")[1][1]["line"].update(text="17"), "not what the dice of Snöri"),
        (lambda d: events(d, "dice.published")[0][1]["changes"][0].update(value="0"), "not the one that was"),
        (lambda d: events(d, "dice.published")[0][1].pop("changes"), "its seed was not published"),
        (lambda d: events(d, "dice.stirred")[0][1].pop("changes"), "but the seed gives"),
    ],
)
def test_a_forgery_is_named(edit, named):
    edit(document := forged())
    assert any(named in each for each in faults(document)), faults(document)


def test_an_edit_that_only_the_rules_could_tell_is_placed_by_its_checks():
    document = copy.deepcopy(evening()[2]) | {"sha256": ""}
    commit = next(each for each in document["commits"] if each.get("rolls"))
    event = next(each for each in reversed(commit["events"]) if "line" in each)
    event["line"]["text"] = "Hugin rolls 6 6 6."
    assert faults(document) == [
        f'{commit["n"]}: Its event {event["name"]}, "Hugin rolls 6 6 6.", is not as it was exported.'
    ]


def test_a_commitment_that_was_seen_must_be_opened():
    table, _, document = evening()
    assert faults(document, reveal_in(document)["figures"]["unsealed"]["commitment"]) == []
    assert "Nothing in this export answers" in faults(document, "0" * 64)[0]
    assert "has not been opened" in faults(document, table.truth.need(COMMITMENT))[0]


def test_an_export_holds_only_published_seeds_and_shows_no_change_of_mind():
    table, twin = fair_table(), fair_table()
    for each in (table, twin):
        each.sit("Hugin")
        for typed in ("start", "end", "start", "hold"):
            each.command(typed)
    for each in (twin, table, table, table):
        each.answer("Hugin", "pass")
    assert export_of(table) == export_of(twin)
    for typed in ("force", "force", "open"):
        table.command(typed)
    text = json.dumps(export_of(table))
    assert len(set(re.findall('"salt": "([0-9a-f]+)"', text))) == 1
    assert [seed in text for seed in table.truth.all(SEED).values()] == [True, False]


def test_a_seeded_tables_dice_are_said_to_be_uncommitted():
    table = table_for("duel")
    table.command("start")
    found = audited(export_of(table))
    assert (found.recomputed, found.seeds, found.uncommitted) == (0, (), len(table.entries[-1].rolls))


@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda ruleset: ruleset.id)
def test_no_honest_game_is_accused_however_the_gm_meddles(ruleset):
    table, rng = fair_table(next(iter(ruleset.scenarios())), ruleset.id), Random(5)
    table.sit(table.truth.combatants()[0].name)
    table.command("start")
    for _ in range(100):
        try:
            if (luck := rng.random()) < 0.7 and table.due():
                table.let_bot_answer(*rng.choice(table.due()))
            elif luck < 0.8:
                table.command(rng.choice(["undo 2", "redo", "start"]))
            else:
                table.play(GAME_MASTER, moves.run_command(random_command(table.menu(GAME_MASTER), rng)))
        except Refused:
            pass
    for typed in ("end", *["open"] * table.truth.need(FIGHT).number):
        with suppress(Refused):
            table.command(typed)
    found = audited(export_of(table))
    assert (found.faults, found.uncommitted) == ((), 0)
    assert found.recomputed


def test_no_damage_crashes_it():
    for seed in range(60):
        spoil(document := forged(), Random(seed))
        with suppress(AffrayError):
            assert audited(document).seeds
