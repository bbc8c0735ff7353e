"""What a blow does once nothing has stopped it: damage, a fall, and the Exploits' effects."""

from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer, Text
from affray_protocol.views import Cue
from affray_server.engine import (
    THE_GM,
    Change,
    Game,
    Offer,
    Purpose,
    Question,
    Reader,
    Sight,
    Step,
    ask_aside,
    ruling,
)
from affray_server.kit import conditions, effects, powers, rounds
from affray_server.kit.appearances import if_public, in_the_open
from affray_server.kit.entries import changed
from affray_server.kit.forms import LEAVE_IT
from affray_server.kit.sums import Term, spelled
from affray_server.kit.telling import Sum, announce, dice_if_public, tell_cut_short
from affray_server.rulesets.songs_of_loss.blows import Blow, damage, protection
from affray_server.rulesets.songs_of_loss.sheet import BARE_HANDS, SHEET, Sheet, Weapon


def still_coming(reader: Reader, blow: Blow) -> bool:
    """A blow lapses if the GM takes either party away. A thrower who falls stops no explosion."""
    thrown = blow.kind == "explosive" and reader.combatant(blow.attacker) and not reader.hidden(blow.attacker)
    return bool(thrown or in_the_open(reader, blow.attacker)) and in_the_open(reader, blow.target)


class Wound(Step, frozen=True, tag="songs-of-loss.wound"):
    blow: Blow
    force: tuple[Term, ...]
    parried: bool

    def run(self, game: Game) -> None:
        blow = self.blow
        if not still_coming(game, blow):
            tell_cut_short(game, blow.attacker)
            return
        weapon = game.need(SHEET, blow.attacker).weapon_named(blow.weapon) or BARE_HANDS
        if blow.fells:
            _fell(game, blow.attacker, blow.target)
        else:
            self._roll_damage(game, weapon)
        work_feats(game, blow.attacker, blow.target, blow.feats)
        if game.active(blow.target):
            powers.ride(game, blow.attacker, weapon, weapon.name, blow.target)

    def _roll_damage(self, game: Game, weapon: Weapon) -> None:
        who, target = self.blow.attacker, self.blow.target
        purpose = Purpose("Damage", to=[target], after="A hit.")
        sheet, faces = game.need(SHEET, target), game.roll_many(who, self.blow.dice, 10, purpose)
        stopped = protection(sheet, self.blow, parried=self.parried)
        through = damage(sum(faces), self.force + stopped)
        dealt = powers.weapon_damage(game, target, through, weapon.type)
        rolled = f"{len(faces)}d10 {' + '.join(map(str, faces))}".removeprefix("1") + spelled(self.force)
        without_armour = if_public(game, who, f"{rolled}, less any armour")
        working = f"{rolled}{spelled(stopped)} = {_as_taken(sheet, weapon, through, dealt)}"
        announce(
            game,
            "songs-of-loss.damage-dealt",
            f"{game.name(target)} takes {dealt or 'no'} damage.",
            target,
            wounded(game, target, dealt),
            others=[who],
            sums=[Sum(working, [who, target], without_armour)],
            tone="blow",
            cue=Cue("damage", (target,), who, dealt, dice=dice_if_public(game, who, 10, *faces)),
            faces=faces,
            damage=dealt,
        )
        conditions.wake(game, target, dealt)
        fall_if_spent(game, target)


class BlastHidden(Step, frozen=True, tag="songs-of-loss.blast-hidden"):
    """A hidden fighter in a blast rolls the damage itself: a shift in the thrower's dice would betray it."""

    who: str
    force: tuple[Term, ...]
    weapon: Weapon = BARE_HANDS

    def run(self, game: Game) -> None:
        if not game.active(who := self.who):
            return
        sheet, face = game.need(SHEET, who), game.roll(who, 10)
        terms = (*self.force, (-sheet.armor, "armour"))
        through = damage(face, terms)
        dealt = powers.weapon_damage(game, who, through, self.weapon.type)
        working = f"d10 {face}{spelled(terms)} = {_as_taken(sheet, self.weapon, through, dealt)}"
        announce(
            game,
            "songs-of-loss.hidden-caught",
            f"{game.name(who)} is within the blast, and takes {dealt or 'no'} damage.",
            who,
            wounded(game, who, dealt),
            sums=[Sum(working, [THE_GM])],
            tone="blow",
            cue=Cue("damage", (who,), amount=dealt),
            damage=dealt,
        )
        fall_if_spent(game, who)
        if game.active(who):  # as the GM's own, since nobody else's power reaches the hidden
            powers.ride(game, THE_GM, self.weapon, self.weapon.name, who)


def wounded(reader: Reader, who: str, dealt: int) -> Change:
    return changed(reader, who, health_lost=reader.need(SHEET, who).health_lost + dealt)


def _as_taken(target: Sheet, weapon: Weapon, through: int, dealt: int) -> str:
    return f"{through}{powers.how_taken(target, weapon.type).value * (dealt != through)}"


def _fell(game: Game, who: str, henchman: str) -> None:
    sheet = game.need(SHEET, henchman)
    announce(
        game,
        "songs-of-loss.henchman-felled",
        f"{game.name(who)} fells {game.name(henchman)}.",
        henchman,
        SHEET.put(henchman, replace(sheet, health_lost=sum(sheet.bands), status="down")),
        others=[who],
        detail="An Exploit against a henchman needs no damage roll.",
        tone="blow",
        cue=Cue("hit", (henchman,), who, label="Felled"),
    )


def fall_if_spent(game: Game, who: str) -> None:
    sheet = game.need(SHEET, who)
    if sheet.status == "fighting" and not sheet.health_left:
        fallen, text = SHEET.put(who, replace(sheet, status="down")), f"{game.name(who)} is down."
        announce(game, "songs-of-loss.fell", text, who, fallen, tone="blow")


def work_feats(game: Game, who: str, victim: str, feats: tuple[str, ...]) -> None:
    """An attacker's or a defender's."""
    if "disarm" in feats and game.active(victim):
        _disarm(game, who, victim)
    if "trip" in feats and game.active(victim):
        effects.begin(game, victim, effects.Effect("prone"), f"{game.name(victim)} is knocked down.")
    if "stunt" in feats:
        ask_aside(game, WordStunt(THE_GM, who, victim))


def _disarm(game: Game, who: str, victim: str) -> None:
    sheet = game.need(SHEET, victim)
    text = f"{game.name(victim)} holds no weapon to lose."
    if weapon := sheet.weapon:
        sheet = replace(sheet, in_hand=weapon.name, dropped=(*sheet.dropped, weapon.name))
        text = f"{game.name(who)} disarms {game.name(victim)}: the {weapon.name} is on the ground."
    change = SHEET.put(victim, sheet)
    announce(game, "songs-of-loss.disarmed", text, victim, change, others=[who])


class WordStunt(Question, frozen=True, tag="songs-of-loss.word-stunt"):
    """Play goes on while the GM finds the words."""

    who: str
    victim: str

    def stands(self, game: Reader) -> bool:
        return game.combatant(self.who) is not None

    def offer(self, sight: Sight) -> Offer:
        return Offer(
            f"{sight.name(self.who)}'s stunt against {sight.name(self.victim)} succeeds",
            [Action("word", "Describe it", (Text("words", "What happens", 300),)), LEAVE_IT],
            Answer("pass"),
            "If it changes a number, add an effect too.",
        )

    def resolve(self, game: Game, answer: Answer) -> None:
        if answer.action == "word":
            text = f"{game.name(self.who)}'s stunt: {answer.text('words')}"
            ruling(game, "songs-of-loss.stunt-worded", text, about=[self.who])


class EndIfDecided(rounds.EndIfDecided, frozen=True, tag="songs-of-loss.reckon"):
    pass
