"""The promises, each judged alone from what the guests sent and heard, and from what is on the disk."""

from collections import Counter
from functools import cache
from hashlib import sha256

from msgspec.structs import replace

from affray_protocol.library import Estimated, LibraryBody
from affray_protocol.messages import Ack, Command, Patch, Reject, Reply, Request, Snapshot
from affray_protocol.views import Battlefield, Clock, Menu, Panel, Ping, Seat, Trouble, piece
from affray_server.engine.audiences import ONLOOKER, plain_viewer
from affray_server.engine.declarations import LOCKED, SEAL, STANCE
from affray_server.engine.events import lines_for
from affray_server.engine.facts import differences, game_facts
from affray_server.engine.field import PORTRAIT, layout_of
from affray_server.engine.reader import Reader
from affray_server.engine.undo import UNDO_POINT, retracted_in
from affray_server.history import event_log
from affray_server.history.codec import LogDecoder
from affray_server.live.links import digest_of
from affray_server.store import StoreUnavailable
from affray_server.views.projection import view_of
from tests.simulation.moves import UNSTORED

# An export leaves out sealed declarations, and so numbers its commits anew.
_NOT_EXPORTED = {each.name for each in (LOCKED, SEAL, STANCE, UNDO_POINT)}


class Broken(AssertionError):
    """A promise is broken. Its first argument names the checker."""


def expect(holds, checker, complaint):
    if not holds:
        raise Broken(checker.__name__, complaint)


def _acknowledged(message):
    return message.id if isinstance(message, Ack) else getattr(message, "ack", "")


def _commits_by_id(world):
    return {command.rpartition(":")[2]: n for command, n in world.log.stored.commands.items()}


def _lines(message):
    return message.log if isinstance(message, Patch | Snapshot) else ()


def nothing_is_lost(world):
    """What was acknowledged is in the log, what was rejected was not, and everything sent is settled."""
    stored = _commits_by_id(world)
    for guest in world.guests:
        settled = set()
        for message, known, _ in guest.heard:
            if id := _acknowledged(message):
                if id not in stored and not _is_unstored(guest.sent[id]):
                    expect(False, nothing_is_lost, f"{guest.sent[id]} was acknowledged, and is gone")
            elif isinstance(message, Reject) and stored.get(message.id, known + 1) <= known:
                expect(False, nothing_is_lost, f"{guest.sent[message.id]} was applied, yet got {message}")
            settled.add(id or getattr(message, "id", ""))
        waiting = [each for id, each in guest.sent.items() if id not in settled]
        expect(guest.failure or not waiting, nothing_is_lost, f"{guest.title} still waits for {waiting}")
    gone = world.saved - world.disk.library.keys()
    expect(not gone, nothing_is_lost, f"the library has lost {sorted(gone)}")


def _is_unstored(message):
    return isinstance(message, Command) and message.answer.action in UNSTORED


def nothing_applies_twice(world):
    """No seat has more commits than it sent messages that could make one, and no remark is made twice."""
    said = Counter(told.line.text for entry in world.log.entries for told in entry.log_lines)
    twice = [text for text, times in said.items() if times > 1 and ": Remark " in text]
    expect(not twice, nothing_applies_twice, f"the log repeats {twice}")
    sent = {id for guest in world.guests for id, each in guest.sent.items() if not isinstance(each, Request)}
    made = Counter(command.rpartition(":")[2] for command in world.log.stored.commands)
    twice = [id for id in sent if made[id] > 1]
    expect(not twice, nothing_applies_twice, f"{twice} made several commits")


def stored_before_seen(world):
    stored, first_told = _commits_by_id(world), _first_told(world)
    for guest in world.guests:
        for message, known, _ in guest.heard:
            early = [line for line in _lines(message) if first_told.get(line, known + 1) > known]
            if stored.get(id := _acknowledged(message), 0) > known:
                early.append(guest.sent[id])
            expect(not early, stored_before_seen, f"{guest.title} heard of {early} before it was stored")


def spectators_lag(world):
    first_told = _first_told(world)
    delays = [0, *(Reader(world.ruleset, state).options.stream_delay for state in world.log.states[1:])]
    for guest in (each for each in world.guests if each.role == "watch"):
        for message, known, at in guest.heard:
            for line in _lines(message):
                # The table's opening is shown at once, and a delay may have been lifted since.
                if 1 < (n := first_told.get(line, 0)) <= known:
                    due = world.log.stored.log[n].at + 1000 * min(delays[n : known + 1])
                    if at < due:
                        expect(False, spectators_lag, f"{line} was shown {due - at} ms early")


def _first_told(world):
    numbered = reversed(list(enumerate(world.log.entries, 1)))
    return {told.line: n for n, entry in numbered for told in entry.log_lines}


def views_are_fresh(world):
    """At rest, every mirror holds what a snapshot drawn anew from the log would."""
    truth, told = world.truth, [told for entry in world.log.entries for told in entry.log_lines]
    retracted = _ever_retracted(world)
    drawn_for = cache(lambda viewer: view_of(world.ruleset, world.log.states[-1], viewer))
    for guest in world.guests:
        expect(not guest.gaps, views_are_fresh, f"{guest.title}: {guest.gaps}")
    for guest in world.present:
        expect(guest.online, views_are_fresh, f"{guest.title} has not got back in")
        you = guest.view["you"]
        bare = ONLOOKER if guest.role == "watch" else plain_viewer(you.role, you.seat)
        viewer = truth.viewer_at(you.seat) if you.seat else bare
        fresh, held = drawn_for(viewer), _stored_part(guest.view)
        stale = {
            key: (held.get(key), fresh.get(key)) for key in held | fresh if held.get(key) != fresh.get(key)
        }
        expect(not stale, views_are_fresh, f"{guest.title} holds the first in place of the second: {stale}")
        # Lines for a character's player come and go with the character. These do not.
        sure = [each for each in lines_for(bare, told) if each not in retracted]
        got = list(filter(set(sure).__contains__, guest.log))
        due = sure[len(sure) - len(got) :] if guest.mirror.more else sure
        if got != due:
            expect(False, views_are_fresh, f"{guest.title}'s log is {got}, and not {due}")


def _ever_retracted(world):
    """The lines of undone commits that showed a covered place. Whoever came later lacks them."""
    spans = {span for state in world.log.states for span in retracted_in(state)}
    entries = (entry for before, last in spans for entry in world.log.entries[before:last])
    return {told.line for entry in entries for told in entry.log_lines}


def _stored_part(view):
    """Who is online, the clock, pings and forecasts only pass. So does trouble, which must be over by now."""
    kept = {
        key: each
        for key, each in view.items()
        if not isinstance(each, Clock | Ping) and not is_a_forecast(key)
    }
    return {key: _as_stored(each) for key, each in kept.items()}


def _as_stored(piece):
    if isinstance(piece, Menu):
        return replace(piece, actions=tuple(each for each in piece.actions if each.id != "dismiss"))
    return replace(piece, online=False) if isinstance(piece, Seat) else piece


def is_a_forecast(key):
    return key.partition("/")[2].startswith("forecast-")


def the_fold_is_the_state(world):
    """At rest, every node's state is the fold of the whole log, and every snapshot that of its part."""
    tables = [table for node in world.nodes if (table := node.registry.live.get(world.table))]
    states = [
        (f"the snapshot at {n}", n, LogDecoder.from_snapshot(world.ruleset, body).state)
        for n, body in world.log.stored.snapshots.items()
    ]
    states += [("a node", len(world.log), table.event_log.latest.state) for table in tables]
    for name, n, state in states:
        odd = next(differences(world.log.states[n], state), None)
        expect(not odd, the_fold_is_the_state, f"{name} has {odd}, unlike the log")


def no_rule_fails(world):
    """Nor does anything else: the server logs no error but the database's, and no client crashes."""
    for record in world.errors:
        if not any(isinstance(each, StoreUnavailable) for each in record.args or ()):
            cause = record.exc_info[1] if record.exc_info else None
            raise Broken(no_rule_fails.__name__, record.getMessage()) from cause
    for guest in world.guests:
        expect("client stopped" not in str(guest.failure), no_rule_fails, guest.failure)
        for message, *_ in guest.heard:  # a forecast tells of its rules' failure, and logs nothing
            shown = [each for key, each in _drawn(message).items() if is_a_forecast(key)]
            for each in (*shown, getattr(message, "body", None)):
                if isinstance(each, Panel | Estimated):
                    expect(" failed" not in each.text, no_rule_fails, each.text)


def replaced_links_are_dead(world):
    """Nobody gets in by a link whose replacing was acknowledged, and at rest nobody is still in by one."""
    live = world.log.stored.links
    for guest in world.guests:
        expect(not (guest.came_too_late and guest.view), replaced_links_are_dead, f"{guest.title} got in")
    for guest in world.present:
        holds = any(digest_of(secret) in live for secret in (guest.link.secret, guest.seat))
        expect(holds, replaced_links_are_dead, f"{guest.title} is still in")


def pictures_are_kept(world):
    """Each that the table shows, or would show after an undo, is its own and whole."""
    named = set()
    for state in world.log.states[1:]:
        table = Reader(world.ruleset, state)
        backdrop = layout_of(table).backdrop
        named.update(table.all(PORTRAIT).values(), [backdrop.picture] if backdrop else [])
    for id in sorted(named):
        whole = sha256(b"".join(world.disk.parts_of(id))).hexdigest() == id
        expect(whole and (world.table, id) in world.disk.picture_uses, pictures_are_kept, f"{id} is gone")


def only_gms_prepare(world):
    """Nobody else is sent a forecast, anything from the library, a covered place or a map's own hash."""
    for guest in (each for each in world.guests if each.role != "gm"):
        for message, *_ in guest.heard:
            drawn = _drawn(message)
            leaks = list(filter(is_a_forecast, drawn))
            if isinstance(message, Reply) and isinstance(message.body, LibraryBody):
                leaks.append(message.body)
            if isinstance(field := drawn.get("field"), Battlefield):
                leaks += [each for each in field.places if each.hidden]
                if field.backdrop and (
                    field.backdrop.hidden or field.backdrop.picture in world.disk.pictures
                ):
                    leaks.append(field.backdrop)
            expect(not leaks, only_gms_prepare, f"{guest.title} was sent {leaks}")


def exports_import(world, original=None):
    """What the server has just exported, it imports. A table that came so holds what its `original` did."""
    expect(not world.refused_imports, exports_import, f"it refused its own file: {world.refused_imports}")
    if original is not None:
        changes = differences(game_facts(original), game_facts(world.log.states[-2]))
        odd = [each for each in changes if each.kind not in _NOT_EXPORTED]
        expect(not odd, exports_import, f"the import has {odd}, unlike the table")


def timers_fire(world):
    """No running clock stays as it is for longer than it had left."""
    gm = world.guests[0]
    if (clock := piece(gm.view, Clock)) and not clock.paused and not piece(gm.view, Trouble):
        since = next(at for message, _, at in reversed(gm.heard) if "clock" in _drawn(message))
        expect(event_log.now() < since + clock.left + 500, timers_fire, f"{clock} ran out, to no effect")


def _drawn(message):
    return getattr(message, "view", None) or getattr(message, "set", {})


def fights_end(world):
    if world.truth.fighting:
        lines = [line.text for line in world.guests[0].log[-8:]]
        expect(False, fights_end, f"the fight goes on, at {world.guests[0].view['phase']}, after {lines}")


AT_REST = (
    no_rule_fails,
    nothing_applies_twice,
    nothing_is_lost,
    stored_before_seen,
    spectators_lag,
    the_fold_is_the_state,
    views_are_fresh,
    replaced_links_are_dead,
    pictures_are_kept,
    only_gms_prepare,
    exports_import,
)
