"""Morale: checked at a side's first death and at half its number, and when a critical hit calls for it."""

from collections.abc import Iterable

from affray_protocol.text import in_runs, listed
from affray_server.engine import COMBATANT, EVERYONE, GM, THE_GM, Game, Kind, Life, Purpose, Step
from affray_server.kit.appearances import if_public, in_the_open, visible_fighters
from affray_server.kit.entries import changed
from affray_server.kit.morale import check_morale
from affray_server.kit.severity import helpless
from affray_server.rulesets.classic.plan import ENGAGED, sides
from affray_server.rulesets.classic.sheet import SHEET

FIRST_DEATH, HALF = "the first death", "the loss of half the side"

CHECKED = Kind("classic.morale-checked", tuple[str, ...], audience=GM, life=Life.FIGHT)  # by side


def shake(game: Game, fighters: Iterable[str], cause: str, modifier: int = 0) -> None:
    """The NPCs among `fighters` check, unless helpless. Those of a kind stand or run together."""
    bands: dict[tuple[str, str, int], list[str]] = {}
    for who in fighters:
        if in_the_open(game, who) and not helpless(game, who) and (score := game.need(SHEET, who).morale):
            combatant = game.need(COMBATANT, who)
            bands.setdefault((combatant.side, combatant.breed, score), []).append(who)
    for (_, _, score), band in bands.items():
        purpose = Purpose(f"Morale of {listed(in_runs(map(game.name, band)))}, at {cause}")
        holds, working = check_morale(game, THE_GM, score + modifier, purpose)
        verb = ("stand fast", "stands fast") if holds else ("flee", "flees")
        game.tell(
            "classic.morale-held" if holds else "classic.morale-broke",
            f"Morale, at {cause}: {listed(map(game.name, band))} {verb[len(band) == 1]}.",
            *(changed(game, who, status="fled") for who in band if not holds),
            to=EVERYONE,
            about=band,
            detail=if_public(game, band[0], working),
            gm_detail=working,
            tone="roll",
        )


class Shake(Step, frozen=True, tag="classic.shake"):
    fighters: tuple[str, ...]
    cause: str
    modifier: int = 0  # to the score

    def run(self, game: Game) -> None:
        shake(game, self.fighters, self.cause, self.modifier)


class CountLosses(Step, frozen=True, tag="classic.count-losses"):
    def run(self, game: Game) -> None:
        standing = visible_fighters(game)
        for side in sides(game) if len(sides(game)) > 1 else ():  # the victors check nothing
            members = [
                each.id
                for each in game.combatants()
                if each.side == side and game.get(ENGAGED, each.id) and not (each.hidden or each.benched)
            ]
            lost = [who for who in members if who not in standing]
            reached = {
                FIRST_DEATH: any(game.need(SHEET, who).status == "dead" for who in lost),
                HALF: lost and len(lost) * 2 >= len(members),
            }
            checked = game.get(CHECKED, side) or ()
            if due := [cause for cause, holds in reached.items() if holds and cause not in checked]:
                game.record("classic.losses-counted", CHECKED.put(side, (*checked, *due)))
                shake(game, members, due[-1])
