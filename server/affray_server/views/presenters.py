"""Renders each piece of a view from one viewer's facts."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec.structs import replace

from affray_protocol import views
from affray_protocol.prompts import Action
from affray_protocol.views import Piece, Side, Tag
from affray_server.commands.menu import groups_of
from affray_server.commands.moves import may_use
from affray_server.commands.seats import SOLO_SEAT_ID
from affray_server.engine import audiences
from affray_server.engine.actors import is_combatant
from affray_server.engine.autopilot import is_locked, left_to_bot, on_autopilot
from affray_server.engine.command import Command
from affray_server.engine.declarations import HELD, LOCKED, PAST, SEAL, STANCE, revision
from affray_server.engine.facts import Kind
from affray_server.engine.field import PORTRAIT
from affray_server.engine.kinds import (
    CLOCK,
    CLOSED,
    COMBATANT,
    CONTROL,
    DAMAGE,
    FIGHT,
    FORECAST,
    ONLINE,
    PING,
    READ_ONLY,
    SEAT,
    SHARING,
    TITLE,
    TROUBLE,
)
from affray_server.engine.prompts import AWAITED, PROMPT, actor_name, player_of
from affray_server.engine.reader import Sight
from affray_server.engine.seeds import seeds_piece
from affray_server.views.field import field_piece, token_piece
from affray_server.views.scene import scene_panel

Presenter = Callable[[Sight, str], Piece | None]  # given the part of the key after the slash


def _table(sight: Sight, _: str) -> Piece:
    fight, options, ruleset = sight.need(FIGHT), sight.options, sight.ruleset
    notes = {
        "Allies see each other's locked declarations.": options.allies_see_declarations,
        "The GM sees locked declarations.": options.gm_sees_declarations,
        f"Spectators see the table {options.stream_delay} seconds late.": options.stream_delay,
        "The table is locked to newcomers.": sight.get(CLOSED),
    }
    return views.TableInfo(
        sight.need(TITLE),
        ruleset.id,
        ruleset.name,
        fight.status,
        fight.outcome,
        fight.winner,
        tuple(note for note, holds in notes.items() if holds),
    )


def _you(sight: Sight, _: str) -> Piece:
    if participant := sight.get(SEAT, sight.seat):
        controls = tuple(each.id for each in sight.combatants() if sight.controls(each.id))
        return views.You(participant.role, sight.seat, participant.name, controls, sight.seat == SOLO_SEAT_ID)
    return views.You("player" if sight.belongs_to(audiences.PLAYERS) else "spectator")


def _roster(sight: Sight, _: str) -> Piece:
    sides: dict[str, list[str]] = {}
    for each in sight.combatants():
        sides.setdefault(each.side, []).append(each.id)
    return views.Roster(tuple(Side(name, tuple(ids)) for name, ids in sides.items()))


def _phase(sight: Sight, _: str) -> Piece:
    awaited = tuple(sorted(sight.all(AWAITED).values()))
    return replace(sight.ruleset.phase(sight), awaited=awaited, held=bool(sight.get(HELD)))


def _panel(sight: Sight, key: str) -> Piece | None:
    return sight.get(FORECAST, key) if key else sight.ruleset.panel(sight) or scene_panel(sight)


def _trouble(sight: Sight, _: str) -> Piece | None:
    text = sight.get(TROUBLE) or sight.get(DAMAGE, "gm") or sight.get(DAMAGE) or sight.get(SHARING)
    return views.Trouble(text) if text else None


def _clock(sight: Sight, _: str) -> Piece | None:
    clock = sight.get(CLOCK)
    return views.Clock(*clock) if clock else None


def _seat(sight: Sight, id: str) -> Piece | None:
    participant = sight.get(SEAT, id)
    return (
        views.Seat(id, participant.name, participant.role, bool(sight.get(ONLINE, id)))
        if participant
        else None
    )


def _card(sight: Sight, who: str) -> Piece | None:
    combatant = sight.combatant(who)
    if combatant is None:
        return None
    portrait, seat = sight.cached(Sight.portrait, who), sight.get(CONTROL, who)
    tags = portrait.tags
    if combatant.benched:
        tags = (Tag("benched"), *tags)  # the first says why it is out
    if on_autopilot(sight, who):
        tags += (Tag("bot", "The bot plays it."),)
    card = views.Card(
        who,
        combatant.name,
        combatant.side,
        group=combatant.breed if combatant.name != combatant.breed else "",
        player=sight.need(SEAT, seat).name if seat else "",
        npc=portrait.npc,
        hidden=combatant.hidden or combatant.unseen,
        out=portrait.out or combatant.benched,
        meters=portrait.meters,
        stats=portrait.stats,
        tags=tags,
        details=portrait.details,
        notes=portrait.notes if portrait.notes and sight.belongs_to(audiences.keepers(who)) else "",
        picture=sight.get(PORTRAIT, who) or "",
    )
    return sight.ruleset.card(sight, card)


def _declaration(sight: Sight, who: str) -> Piece | None:
    stance = sight.get(STANCE, who)
    if stance is None:
        return None
    name = stance.speaker or sight.name(who)
    if stance.state == "revealed":
        return views.Declaration(who, name, "revealed", stance.text, past=bool(sight.get(PAST)))
    state: Literal["thinking", "awaited", "locked"] = "locked"
    if stance.state == "open":
        state = "awaited" if sight.get(AWAITED, who) else "thinking"
    locked = sight.get(LOCKED, who)
    text = locked.question.describe(sight, locked.answer) if locked else ""
    return views.Declaration(who, name, state, text, stance.text, sight.get(SEAL, who) or "")


def _prompt(sight: Sight, id: str) -> Piece | None:
    asked = sight.get(PROMPT, id)
    if asked is None or asked.suspended or sight.get(READ_ONLY):
        return None
    actor, offer = asked.question.actor, sight.cached(asked.question.offer)
    player = player_of(sight, actor)
    locked = sight.get(LOCKED, actor) if asked.mode == "sealed" else None
    mine = sight.belongs_to(audiences.seat(player) if player else audiences.GM)
    bot = left_to_bot(sight, asked)
    return views.Prompt(
        id,
        actor if is_combatant(actor) else "",
        actor_name(sight, asked.question),
        offer.title,
        tuple(offer.actions),
        offer.text,
        offer.default,
        mine=mine and not bot,
        awaited=asked.awaited,
        sealed=asked.mode == "sealed",
        locked=is_locked(sight, asked),
        answer=locked.answer if locked else None,
        order=int(asked.mode in ("aside", "lingering")),
        bot=bot,
        revision=revision(sight, actor) if asked.mode == "sealed" else "",
    )


def _menu(sight: Sight, group: str) -> Piece | None:
    groups = groups_of(sight.ruleset)
    offered = [sight.cached(_on_menu, each) for each in groups[group] if may_use(sight, each)]
    actions = tuple(filter(None, offered))
    if sight.get(READ_ONLY):
        actions = tuple(each for each in actions if each.preview_only)
    return views.Menu(actions, list(groups).index(group)) if actions else None


def _on_menu(sight: Sight, command: Command) -> Action | None:
    action = None if command.barred(sight) else command.action(sight)
    return action if action and not action.disabled else None


PRESENTERS: dict[str, Presenter] = {
    "table": _table,
    "you": _you,
    "roster": _roster,
    "phase": _phase,
    "order": lambda sight, _: sight.ruleset.order(sight),
    "board": lambda sight, _: sight.ruleset.board(sight),
    "panel": _panel,
    "trouble": _trouble,
    "clock": _clock,
    "seeds": seeds_piece,
    "menu": _menu,
    "seat": _seat,
    "card": _card,
    "declaration": _declaration,
    "prompt": _prompt,
    "field": field_piece,
    "token": token_piece,
    "ping": lambda sight, id: sight.get(PING, id),
}
# The pieces of which there is one for each fact of some kind.
ONE_FOR_EACH: dict[str, Kind[Any]] = {
    "seat": SEAT,
    "card": COMBATANT,
    "token": COMBATANT,
    "ping": PING,
    "declaration": STANCE,
    "prompt": PROMPT,
    "panel": FORECAST,  # besides the ruleset's own
}
