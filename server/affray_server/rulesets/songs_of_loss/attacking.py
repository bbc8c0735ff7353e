"""An attack, from the roll to the defence that it waits for, and on to the wound."""

from affray_protocol.views import Cue
from affray_server.engine import Game, Purpose, Step
from affray_server.kit import conditions
from affray_server.kit.appearances import in_the_open
from affray_server.kit.sums import Term
from affray_server.kit.telling import announce, dice_if_public
from affray_server.rulesets.songs_of_loss import exploits
from affray_server.rulesets.songs_of_loss.blows import (
    Attack,
    Blow,
    attack_trial,
    barred_defences,
    blows_of,
    force,
    in_blast,
)
from affray_server.rulesets.songs_of_loss.defending import DEFENDED, Defend
from affray_server.rulesets.songs_of_loss.points import purse_of
from affray_server.rulesets.songs_of_loss.sheet import SHEET
from affray_server.rulesets.songs_of_loss.trials import attempt
from affray_server.rulesets.songs_of_loss.wounds import BlastHidden, EndIfDecided, Wound, still_coming

_VERBS = {"melee": "attacks", "missile": "shoots at", "gun": "fires at", "explosive": "throws at"}


class Strike(Step, frozen=True, tag="songs-of-loss.strike"):
    attack: Attack

    def run(self, game: Game) -> None:
        attack, who, target = self.attack, self.attack.attacker, self.attack.target
        if not in_the_open(game, who) or not in_the_open(game, target):
            return
        if condition := conditions.restraint(game, who, target):
            conditions.lose_action(game, "songs-of-loss.action-lost", who, condition)
            return
        test = attack_trial(game, attack)
        outcome = attempt(game, who, test, Purpose(f"Attack with {attack.weapon.name}", [target]))
        how = "; ".join(filter(None, [attack.weapon.name, exploits.in_words(game, attack.exploits)]))
        dice = dice_if_public(game, who, 10, *outcome.faces)
        announce(
            game,
            f"songs-of-loss.attack-{'hit' if outcome.succeeds else 'missed'}",
            f"{game.name(who)} {_VERBS[attack.weapon.kind]} {game.name(target)} ({how})"
            f"{', on target' if outcome.succeeds else ' and misses'}.",
            who,
            others=[target, *attack.exploits.further],
            sums=[outcome.working],
            detail=f"against {test.difficulty}",
            tone="roll",
            cue=Cue("hit", (target,), who, label="On target", dice=dice)
            if outcome.succeeds
            else Cue("miss", (target,), who, dice=dice),
            target=target,
            total=outcome.total,
            difficulty=test.difficulty,
        )
        if outcome.succeeds:
            weight = force(game.need(SHEET, who), attack.weapon)
            game.then(
                *(
                    BlastHidden(each, weight, attack.weapon)
                    for each in in_blast(game, attack)
                    if game.hidden(each)
                )
            )
            game.then(*(Threaten(blow, weight) for blow in blows_of(game, attack)), EndIfDecided())


class Threaten(Step, frozen=True, tag="songs-of-loss.threaten"):
    """Asks for a defence, if there can be one."""

    blow: Blow
    force: tuple[Term, ...]

    def run(self, game: Game) -> None:
        blow, who = self.blow, self.blow.target
        if not still_coming(game, blow):
            return
        barred = barred_defences(game, blow)
        if not purse_of(game, who).left:
            _helpless(game, who, "has no points left to defend with")
        elif conditions.helpless(game, who):
            _helpless(game, who, "cannot defend")
        elif all(barred.values()):
            _helpless(game, who, "has no defence", f"{barred['parry']} {barred['dodge']}")
        else:
            game.then(Defend(who, blow))
        game.then(Land(blow, self.force))


def _helpless(game: Game, who: str, plight: str, why: str = "") -> None:
    text = f"{game.name(who)} {plight}."
    announce(game, "songs-of-loss.undefended", text, who, detail=why)


class Land(Step, frozen=True, tag="songs-of-loss.land"):
    """A step of its own, so that the blow lands even if the question of a defence lapses."""

    blow: Blow
    force: tuple[Term, ...]

    def run(self, game: Game) -> None:
        defended = game.get(DEFENDED, self.blow.target)
        game.record("songs-of-loss.defence-settled", DEFENDED.drop(self.blow.target))
        if defended != "stopped":
            game.then(Wound(self.blow, self.force, parried=defended == "parry failed"))
