"""Each checker can fail: with its fault planted in the server, it is the one that objects."""

import asyncio

import pytest
from msgspec.structs import replace

from affray_server.commands import rulings, talk
from affray_server.engine import declarations, fog
from affray_server.engine.audiences import EVERYONE
from affray_server.engine.field import POSITION
from affray_server.engine.game import Game
from affray_server.engine.plugins import ruleset_named
from affray_server.engine.reader import Reader
from affray_server.history import event_log
from affray_server.history.event_log import EventLog
from affray_server.history.redaction import Redactor
from affray_server.kit.powers import odds
from affray_server.live.broadcast import Broadcaster
from affray_server.live.table import LiveTable
from affray_server.net import pictures, reissuing
from affray_server.views.projection import Projection
from tests.simulation import checkers, fights
from tests.simulation.fights import fight
from tests.simulation.store import MemoryLibrary, MemoryPictures, MemoryStore
from tests.simulation.world import Log, World

CLASSIC = ruleset_named("classic")


def instead(owner, name):
    """Makes a fault of a function that stands in for `name`, and is handed the real one first."""

    def fault(stand_in):
        def plant(monkeypatch):
            real = getattr(owner, name)
            monkeypatch.setattr(owner, name, lambda *given, **named: stand_in(real, *given, **named))

        plant.__name__ = stand_in.__name__
        return plant

    return fault


@instead(MemoryStore, "find_command")
async def a_refusal_passes_for_a_repeat(real, *_):
    return 1


@instead(World, "restart")
def a_crash_loses_the_last_commit(real, world):
    stored = world.log.stored
    if len(world.nodes) == 1 and ":" in (last := stored.log[len(stored.log)]).command:
        del stored.log[last.n], stored.commands[last.command]
        world.log = Log(stored, world.ruleset)
    return real(world)


@instead(MemoryLibrary, "save")
async def a_library_entry_is_lost(real, *_):
    return True


@instead(talk, "_speak")
def a_remark_is_applied_twice(real, *given, **named):
    real(*given, **named)
    real(*given, **named)


@instead(EventLog, "append")
def a_repeat_gets_a_new_id(real, self, command, *rest):
    return real(self, f"{self.latest.n}/{command}", *rest)


@instead(MemoryStore, "append")
async def a_write_is_not_waited_for(real, self, commit):
    stored = self._stored(commit.table)
    if commit.n in stored.log or commit.command in stored.commands:
        return False
    asyncio.get_running_loop().call_later(0.0001, stored.add, commit)
    return True


@instead(Broadcaster, "_open_spectator_feed")
async def a_new_spectator_starts_in_the_present(real, self):
    spectators = await real(self)
    spectators.delay = 0
    spectators.release()
    return spectators


@instead(Projection, "advance")
def a_patch_drops_nothing(real, *given):
    return replace(real(*given), dropped=[])


@instead(event_log, "encode_snapshot")
def a_snapshot_forgets_the_dice(real, ruleset, state, key_commits):
    return real(ruleset, {kind: facts for kind, facts in state.items() if kind != "dice-drawn"}, key_commits)


@instead(type(CLASSIC), "harm")
def a_rule_raises(real, *_):
    raise ZeroDivisionError


@instead(LiveTable, "_on_expiry")
def time_is_never_up(real, *_):
    pass


@instead(Game, "tell")
def the_end_is_never_recorded(real, self, event, *given, **named):
    if event != "fight.ended":
        real(self, event, *given, **named)


@instead(Game, "tell")
def a_line_is_told_whoever_it_is_about(real, *given, **named):
    return real(*given, **named | {"about": ()})


@instead(declarations.LOCKED, "put")
def a_declaration_is_not_sealed(real, *given, to):
    return real(*given, to=EVERYONE)


@instead(rulings, "sheet_audience")
def a_ruling_tells_the_figure(real, *_):
    return EVERYONE


@instead(odds, "shrugs_off")
def a_preview_knows_of_an_immunity(real, reader, *given):
    return real(Reader(reader.ruleset, reader._state), *given)


@instead(talk, "_speak")
def all_talk_is_public(real, game, event, text, to, *rest, **figures):
    return real(game, event, text, EVERYONE, *rest, **figures)


@instead(pictures, "covered_boxes")
def a_map_is_sent_uncut(real, layout):
    return ()


@instead(fog, "_open_part")
def the_whole_field_is_sent(real, reader, layout):
    return layout


@instead(reissuing, "_swap_links")
def an_old_link_lives_on(real, table, new, ends, asker):
    return real(table, new, lambda old: False, asker)


@instead(MemoryPictures, "add")
async def a_picture_has_no_owner(real, self, owner, *rest):
    await real(self, "nobody", *rest)


@instead(Redactor, "_event")
def an_export_leaves_out_where_fighters_stand(real, self, event):
    changes = tuple(each for each in event.changes if each.kind != POSITION.name)
    return real(self, event._replace(changes=changes))


FAULTS = [
    (a_crash_loses_the_last_commit, "storm", "nothing_is_lost"),
    (a_library_entry_is_lost, "long", "nothing_is_lost"),
    (a_remark_is_applied_twice, "storm", "nothing_applies_twice"),
    (a_map_is_sent_uncut, "covered-place", "secrets_stay_secret"),
    (the_whole_field_is_sent, "covered-place", "secrets_stay_secret"),
    (the_whole_field_is_sent, "storm", "only_gms_prepare"),
    (an_old_link_lives_on, "upgraded", "replaced_links_are_dead"),
    (a_picture_has_no_owner, "long", "pictures_are_kept"),
    (an_export_leaves_out_where_fighters_stand, "imported", "exports_import"),
    (a_refusal_passes_for_a_repeat, "storm", "nothing_is_lost"),
    (a_repeat_gets_a_new_id, "storm", "nothing_applies_twice"),
    (a_write_is_not_waited_for, "storm", "stored_before_seen"),
    (a_new_spectator_starts_in_the_present, "storm", "spectators_lag"),
    (a_patch_drops_nothing, "storm", "views_are_fresh"),
    (a_snapshot_forgets_the_dice, "storm", "the_fold_is_the_state"),
    (a_rule_raises, "storm", "no_rule_fails"),
    (time_is_never_up, "storm", "timers_fire"),
    (the_end_is_never_recorded, "storm", "fights_end"),
    (a_line_is_told_whoever_it_is_about, "hidden-fighter", "secrets_stay_secret"),
    (a_declaration_is_not_sealed, "locked-declaration", "secrets_stay_secret"),
    (a_ruling_tells_the_figure, "monster-numbers", "secrets_stay_secret"),
    (a_preview_knows_of_an_immunity, "monster-powers", "secrets_stay_secret"),
    (all_talk_is_public, "private-talk", "secrets_stay_secret"),
    (all_talk_is_public, "bystanders", "secrets_stay_secret"),
]


@pytest.mark.parametrize(("plant", "kind", "checker"), FAULTS)
@pytest.mark.slow
def test_a_planted_fault_is_found(monkeypatch, plant, kind, checker):
    plant(monkeypatch)
    monkeypatch.setattr(fights, "LONG_STORM", 150)
    monkeypatch.setattr(checkers, "AT_REST", [each for each in checkers.AT_REST if each.__name__ == checker])
    with pytest.raises(checkers.Broken) as broken:
        for seed in range(25):
            fight(seed, CLASSIC, kind)
    assert broken.value.args[0] == checker
