"""Surprise: a round in which some must save, or have no Tokens and no action.

A unit springs one by the `surprise` on its sheet, which the round then clears.
"""

from msgspec.structs import replace

from affray_server.engine import EVERYONE, Game, Step
from affray_server.kit.telling import announce
from affray_server.rulesets.be67.plan import HAND, initiative
from affray_server.rulesets.be67.rolls import Save
from affray_server.rulesets.be67.sheet import SHEET, SUPERNATURAL


class SpringSurprise(Step, frozen=True, tag="be67.spring-surprise"):
    def run(self, game: Game) -> None:
        sheets = {each: game.need(SHEET, each.id) for each in game.fighters() if not each.hidden}
        penalties = {each: sheet.surprise for each, sheet in sheets.items() if sheet.surprise is not None}
        if not penalties:
            return
        game.tell(
            "be67.surprise-sprung",
            "It is a surprise round.",
            *(
                SHEET.put(each.id, replace(sheets[each], surprise=None, concealed=False))
                for each in penalties
            ),
            to=EVERYONE,
            about=(),
        )
        for victim in game.fighters():
            if not (attackers := [each for each in penalties if each.side != victim.side]):
                continue
            penalty, speed = max(penalties[each] for each in attackers), initiative(game, victim.id)
            failure: Step = CaughtOut(victim.id)
            if any(sheets[each].concealed and initiative(game, each.id) < speed for each in attackers):
                failure = Save(victim.id, SUPERNATURAL, -penalty, failure, "to spot the hidden danger")
            game.then(Save(victim.id, SUPERNATURAL, -penalty, failure, "to see it coming"))


class CaughtOut(Step, frozen=True, tag="be67.caught-out"):
    who: str

    def run(self, game: Game) -> None:
        if hand := game.get(HAND, self.who):
            text = f"{game.name(self.who)} is surprised: no Tokens and no action."
            caught = HAND.put(self.who, replace(hand, surprised=True))
            announce(game, "be67.surprised", text, self.who, caught)
