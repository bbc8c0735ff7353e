"""Damage on its way to a victim: the GM's word on a lethal critical, Funk, the wound, and the rewards."""

from random import Random

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Suggestion
from affray_server.engine import (
    COMBATANT,
    EVERYONE,
    THE_GM,
    AnyStep,
    Game,
    Kind,
    Life,
    Offer,
    Question,
    Reader,
    Sight,
    Step,
    ask_aside,
    ruling,
)
from affray_server.kit import effects, severity
from affray_server.kit.appearances import has_public_sheet
from affray_server.kit.effects import Effect
from affray_server.kit.severity import Row
from affray_server.kit.telling import announce, tell_cut_short
from affray_server.rulesets.be67 import glory
from affray_server.rulesets.be67.funk import Funded, offer_funk
from affray_server.rulesets.be67.plan import PLAN
from affray_server.rulesets.be67.sheet import SHEET, Sheet
from affray_server.rulesets.be67.standing import EXHAUSTED, breed_of
from affray_server.rulesets.be67.wounds import Morale, Succumb, foremost, wound

TERROR = 4  # the top row's penalty to morale
ELATED = Kind("be67.elated", bool, audience=EVERYONE, life=Life.FIGHT)  # +1d6 on its next initiative
_NO_CRITICAL = Row(0, "")
_DISGUISE = severity.row(1)  # to all but the GM, the secret row passes for this one
_FELLS_A_MEMBER = 3  # the lowest row that takes one of a group out of the fight


class Blow(Struct, frozen=True):
    by: str
    victim: str
    damage: int
    severity: int = 0
    encore: AnyStep | None = None  # the bonus attack, should the row give one
    members: int = 1  # of a group, who each take the damage
    wakes: bool = True  # not if it comes with the sleep

    @property
    def row(self) -> Row:
        return severity.row(self.severity) if self.severity else _NO_CRITICAL


def deal(game: Game, blow: Blow) -> None:
    against_character = not game.need(SHEET, blow.victim).npc
    # Were the GM asked about the secret row and not about its disguise, the wait would tell them apart.
    doubtful = blow.row.lethal or (blow.row == _DISGUISE and not has_public_sheet(game, blow.by))
    game.then(Confirm(THE_GM, blow) if against_character and doubtful else Soften(blow))


class Confirm(Question, frozen=True, tag="be67.confirm"):
    blow: Blow

    def stands(self, game: Reader) -> bool:
        return game.active(self.blow.victim)

    def offer(self, sight: Sight) -> Offer:
        actions = [
            Action("confirm", "It stands"),
            Action("spare", "Spare them", hint="Only the damage counts."),
        ]
        victim = sight.name(self.blow.victim)
        if self.blow.row == _DISGUISE:
            why = "You are asked so that the players cannot tell it from severity 7."
            return Offer(f"Severity 1 would exhaust {victim}", actions, Answer("spare"), why)
        title = f"Severity {self.blow.severity} would kill {victim}"
        return Offer(title, actions, Answer("spare"))

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        return Suggestion(Answer("confirm"), "The roll stands.")

    def resolve(self, game: Game, answer: Answer) -> None:
        spared, victim = answer.action == "spare", self.blow.victim
        text = f"The GM {'waives' if spared else 'confirms'} the critical on {game.name(victim)}."
        ruling(game, "be67.critical-ruled", text, about=[victim])
        game.then(Soften(replace(self.blow, severity=0) if spared else self.blow))


class Soften(Step, frozen=True, tag="be67.soften"):
    blow: Blow

    def run(self, game: Game) -> None:
        victim, damage = self.blow.victim, self.blow.damage
        if not game.active(victim):
            return
        sheet = game.need(SHEET, victim)
        if _kills_outright(self.blow.row, sheet):
            game.then(Land(self.blow))
            return
        to_live = damage - sheet.left[sheet.foremost] + 1
        deadly = to_live > 0
        occasion = f"{damage} damage {'would kill' if deadly else 'to'} {game.name(victim)}"
        offer_funk(
            game, victim, occasion, Land(self.blow), setback=damage > 0, grave=deadly, gap=max(to_live, 0)
        )


class Land(Funded, frozen=True, tag="be67.land"):
    blow: Blow

    def run(self, game: Game) -> None:
        blow, victim, row = self.blow, self.blow.victim, self.blow.row
        if not game.active(victim):
            tell_cut_short(game, blow.by)
            return
        before, damage = game.need(SHEET, victim), max(blow.damage - self.funk, 0)
        left, caught = before.left[before.foremost], foremost(before, blow.members)
        if self.funk:
            text = f"With Funk, {game.name(victim)} takes {damage} damage."
            announce(game, "be67.damage-funked", text, victim, tone="blow")
        if row.kills:
            text = row.text.format(victim=_victim(game, victim, before))
            announce(game, "be67.critical-kill", text, victim, tone="blow")
        killed = damage >= left or _kills_outright(row, before)
        shaken = wound(
            game,
            victim,
            max(damage, left) if _kills_outright(row, before) else damage,
            blow.members,
            wakes=blow.wakes,
        )
        if not killed and not before.is_group:
            _maim(game, row, victim, blow.by)
        excess = max(damage - max(before.left[each] for each in caught), 0)
        if excess:
            text = f"That leaves {excess} Environmental Damage."
            announce(game, "be67.environmental-damage", text, victim, tone="blow")
        if _earns_glory(game, blow):
            after = game.need(SHEET, victim).left
            instant = any(before.left[each] == before.hit_points[each] and not after[each] for each in caught)
            _reward(game, blow, blow.damage * len(caught), excess, instant=instant)
        _aftershock(game, blow, shaken=shaken)


def _earns_glory(game: Game, blow: Blow) -> bool:
    """A character gains nothing by catching its own side in a blast."""
    killer, victim = game.combatant(blow.by), game.need(COMBATANT, blow.victim)
    return killer is not None and killer.side != victim.side and not game.need(SHEET, blow.by).npc


def _kills_outright(row: Row, victim: Sheet) -> bool:
    return row.kills or (victim.is_group and row.number >= _FELLS_A_MEMBER)


def _victim(game: Game, who: str, sheet: Sheet) -> str:
    return f"One of {game.name(who)}" if sheet.is_group else game.name(who)


def _maim(game: Game, row: Row, victim: str, by: str) -> None:
    if row.exhausts or row.secret:
        effects.begin(game, victim, Effect(EXHAUSTED), _DISGUISE.text.format(victim=game.name(victim)))
    if row.condition:
        plan = game.get(PLAN, victim)
        severity.afflict(
            game, row, victim, roller=by, death=Succumb(victim), acted=not plan or plan.done, by=by
        )


def _reward(game: Game, blow: Blow, xp: int, excess: int, *, instant: bool) -> None:
    who, row = blow.by, blow.row
    glory.gain_xp(game, who, xp, double=row.double_xp)
    if instant:
        glory.give_award(game, who, glory.INSTANT_KILL)
    if row.edge:
        glory.learn_edge(game, who, breed_of(game, blow.victim), lasting=row.edge == "lasting")
    if row.described:
        game.then(glory.describing(game, who, excess))
    elif excess:  # an everyday kill holds nobody up
        ask_aside(game, glory.describing(game, who, excess))
    if row.nickname:
        game.then(glory.Nickname(who))


def _aftershock(game: Game, blow: Blow, *, shaken: bool) -> None:
    row, present = blow.row, game.combatant(blow.by) is not None
    if row.fame and present:
        text = f"{game.name(blow.by)} has time for a victory dance, and +1d6 on the next initiative."
        announce(game, "be67.elated", text, blow.by, ELATED.put(blow.by, True))
    if row.shakes:
        onlookers = (
            blow.victim,
            *severity.witnesses(game, blow.victim, (each.id for each in game.allies(blow.victim))),
        )
        game.then(*(Morale(each, TERROR if row.fame else 0) for each in onlookers))
    elif shaken:
        game.then(Morale(blow.victim))
    if row.bonus_attack and blow.encore:
        game.then(blow.encore)
