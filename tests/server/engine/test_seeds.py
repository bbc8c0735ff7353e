"""Committed dice and declarations at the table: how they derive, and what they give away."""

import secrets
from collections import Counter
from unittest.mock import Mock

import pytest

from affray_protocol.errors import Refused
from affray_protocol.fairness import commitment_to, derived_face
from affray_protocol.views import Declaration, pieces
from affray_server.commands.campaign import OPENED
from affray_server.engine import random_source
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.plugins import rulesets
from affray_server.engine.seeds import COMMITMENT, SEED
from affray_server.engine.undo import UNDO_POINT
from affray_server.offline import conformance
from affray_server.offline.recording import RecordingTable
from affray_server.offline.table import GAME_MASTER
from tests.support.fair import CommittingSource, audited, export_of, fair_table, stir
from tests.support.rehearsing import table_for


def test_the_example_in_the_manual():
    """Both figures are openssl's."""
    assert commitment_to("5eed") == "253e2c69fc07d2cf6f83c79b0bf81b9122c816573477986ca87c6ef907a52a53"
    assert derived_face("5eed", "ab" * 16, "Hugin", 0, 6) == 5


# The 99.9th percentile of chi-squared, with one degree of freedom fewer than sides.
@pytest.mark.parametrize(("sides", "limit"), [(2, 10.83), (6, 20.52), (20, 43.82), (100, 148.23)])
@pytest.mark.parametrize("varied", ["number", "stirred", "seed"])
def test_derived_dice_are_uniform(sides, limit, varied):
    throws, usual = 10_000, {"seed": "5eed", "stirred": "", "stream": "Hugin", "number": 0, "sides": sides}
    faces = Counter(
        derived_face(**usual | {varied: n if varied == "number" else f"{n:x}"}) for n in range(throws)
    )
    assert set(faces) == set(range(1, sides + 1))
    assert sum((count - throws / sides) ** 2 / (throws / sides) for count in faces.values()) < limit


def first_dice(*randomness):
    table = fair_table()
    for name, each in zip(("Hugin", "Snöri"), randomness, strict=False):
        stir(table, table.sit(name), each)
    table.command("start")
    return table.entries[-1].rolls


def test_every_seats_randomness_changes_the_dice():
    one, other = "0" * 32, "1" * 32
    assert first_dice(one) == first_dice(one)
    assert len({first_dice(*each) for each in ((), [one], [other], [one, one], [one, other])}) == 5


def test_stirring_shows_to_nobody_and_is_no_step():
    table = fair_table(kind=RecordingTable)
    hugin = table.sit("Hugin")
    for typed in ("start", "harm Hugin 1", "undo"):
        table.command(typed)
    table.watch_everybody()
    table.clear_sent()
    mark = table.truth.get(UNDO_POINT)
    stir(table, hugin)
    assert not any(watcher.sent for watcher in table.watchers.values())
    assert table.truth.get(UNDO_POINT) == mark
    assert "stir" not in [action.id for action in table.menu(hugin)]
    table.command("redo")


def test_a_seat_stirs_once_and_only_the_seed_in_use():
    table = fair_table()
    hugin = table.sit("Hugin")
    stir(table, hugin)
    stir(table, hugin)  # as a client does that missed the acknowledgement
    assert not table.entries[-1].events
    for by, randomness, commitment, cause in [
        (hugin, "cd" * 16, None, "already"),
        (GAME_MASTER, "cd" * 16, "0" * 64, "not the commitment"),
        (ONLOOKER, "cd" * 16, None, "Only players and GMs"),
        *(
            (GAME_MASTER, bad, None, "32 hexadecimal")
            for bad in ("", "ab" * 17, "AB" * 16, "ab" * 16 + "\n", 7)
        ),
    ]:
        with pytest.raises(Refused, match=cause):
            stir(table, by, randomness, commitment)


def test_a_seeded_table_commits_to_nothing():
    table = table_for("duel")
    table.command("start")
    assert "seeds" not in table.view(ONLOOKER)
    with pytest.raises(Refused, match="not the commitment"):
        stir(table, GAME_MASTER)


def test_a_seed_is_published_only_by_opening_its_fight_and_is_never_used_again():
    table = fair_table()

    def after(*commands):
        for typed in commands:
            table.command(typed)
        assert table.truth.sight(GAME_MASTER).get(SEED, table.truth.need(COMMITMENT)) is None
        return [(each.fight, each.published) for each in table.view(ONLOOKER)["seeds"].spent]

    first = table.truth.need(COMMITMENT)
    assert after("start") == []
    assert table.truth.need(COMMITMENT) == first
    assert after("end", "undo", "end") == [(1, False), (1, False)]
    assert after("start", "end", "open 1") == [(1, True), (1, True), (2, False)]
    assert after("undo 4") == [(1, True), (1, True), (2, False)]
    assert table.truth.fighting


def locking(*answers):
    table = fair_table(kind=RecordingTable)
    table.sit("Hugin")
    table.command("start")
    table.command("hold")
    table.watch_everybody()
    seen = []
    for typed in answers:
        table.clear_sent()
        table.answer("Hugin", typed)
        seen.append(list(table.watchers[GAME_MASTER.seat].sent))
    return table, seen


def test_answering_again_shows_a_new_commitment_and_nothing_else():
    table, (_, again) = locking("pass", "pass")
    (key, piece), (_, prompt), end = again
    assert (prompt.revision, prompt.answer) == (piece.commitment, None)
    assert (key, piece.text, end) == (f"declaration/{table.id_of('Hugin')}", "", "end of patch")
    first = next(each for each in pieces(locking("pass")[0].view(ONLOOKER), Declaration) if each.commitment)
    assert len({first.commitment, piece.commitment}) == 2


@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda ruleset: ruleset.id)
def test_no_commitment_betrays_a_hidden_fighter(ruleset, monkeypatch):
    monkeypatch.setattr(conformance, "SeededRandomSource", CommittingSource)
    first = conformance._scenarios(ruleset)[:1]
    monkeypatch.setattr(conformance, "_scenarios", lambda *_: first)
    conformance.check_hidden_fighters(ruleset, 1)


def campaign(fights):
    table = fair_table()
    for typed in ("start", "end", "undo", "end", *["start", "end"] * (fights - 1)):
        table.command(typed)
    return table


@pytest.mark.slow
def test_a_fight_of_any_age_is_opened_and_verified_while_the_state_stays_small():
    table = campaign(103)
    secret = [fact.value for state in table.states.values() for fact in state.get(SEED.name, {}).values()]
    assert not any(seed in str(export_of(table)) for seed in [secret[0], secret[-1]])
    table.command("open earlier 1")
    with pytest.raises(Refused, match="Fight 1 is open already"):
        table.command("open earlier 1")
    shown = table.view(ONLOOKER)["seeds"]
    assert ([each.fight for each in shown.spent], shown.published_earlier) == (list(range(54, 104)), 2)
    assert set(table.truth.all(SEED)) == {shown.commitment, *(each.commitment for each in shown.spent)}
    report = audited(export := export_of(table))
    assert report.ok and report.recomputed
    assert [each.state for each in report.seeds] == ["published"] * 2 + ["secret"] * 103
    assert [seed for seed in dict.fromkeys(secret) if seed in str(export)] == list(dict.fromkeys(secret))[:2]


def test_an_old_fight_that_is_open_without_its_seed_is_a_fault_until_the_next_opening():
    table = campaign(52)
    table.play(GAME_MASTER, lambda game: game.record("fight.opened", OPENED.set((2,))))
    export = export_of(table)
    assert [each.text for each in audited(export).faults] == [
        "Fight 2 was opened, but its seed was not published."
    ]
    table.command("open")
    assert [each.fight for each in audited(export_of(table)).seeds if each.state == "published"] == [2, 52]


def test_the_system_is_seldom_asked_for_ids_and_secrets_and_none_comes_twice(monkeypatch):
    """A worker thread that asked for each would keep the event loop from the GIL."""
    monkeypatch.setattr(random_source, "secrets", system := Mock(wraps=secrets))
    source = random_source.SystemRandomSource()
    tokens, salts = {source.token("") for _ in range(320)}, {source.secret("") for _ in range(320)}
    assert (len(tokens), len(salts), len(system.mock_calls)) == (320, 320, 20)
    assert {len(bytes.fromhex(each)) for each in salts} == {32}
