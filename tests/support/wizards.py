"""The smallest game with powers: all take a turn in the open, and a save is a d20 against the sheet's."""

from collections import deque
from typing import Annotated

from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Suggestion
from affray_server import engine
from affray_server.content.scenarios import RosterEntry, Scenario
from affray_server.content.sheets import read_sheet
from affray_server.engine import EVERYONE, RUNNING, Kind, Life, Offer, Portrait
from affray_server.kit import conditions, effects, portraits, powers, rounds
from affray_server.offline.rehearsal import ScriptedRandomSource
from affray_server.offline.table import OfflineTable


class Wizard(powers.Creature, frozen=True, kw_only=True):
    life: int = 30
    ward: int = 11
    hit_dice: int = 1
    npc: bool = False
    lost: Annotated[int, RUNNING] = 0

    def vet(self):
        self.vet_powers(self.powers, WIZARDS.saves)


SHEET = Kind("wizards.sheet", Wizard, audience=engine.keepers, life=Life.CAMPAIGN)


class Round(engine.Step, frozen=True, tag="wizards.round"):
    def run(self, game):
        effects.tick(game, "round-end")
        if not engine.end_if_decided(game):
            rounds.begin_round(game)
            game.then(*(Act(each.id) for each in game.fighters()), powers.Regenerate(), Round())


class Act(engine.Question, frozen=True, tag="wizards.act"):
    def stands(self, game):
        return game.active(self.actor) and not conditions.helpless(game, self.actor)

    def offer(self, sight):
        sheet = sight.need(SHEET, self.actor)
        actions = [powers.power_action(sight, self.actor, sheet.ready(sheet.powers)), Action("pass", "Pass")]
        return Offer("Your move", actions, Answer("pass"))

    def check(self, sight, answer):
        if use := powers.use_in(sight, self.actor, answer):
            powers.check_use(sight, use)

    def preview(self, sight, answer):
        use = powers.use_in(sight, self.actor, answer)
        return powers.preview_use(sight, use) if use else ()

    def suggest(self, sight, rng):
        sheet = sight.need(SHEET, self.actor)
        best = powers.best_use(sight, self.actor, sheet.ready(sheet.powers))
        return best.suggestion(sight) if best else Suggestion(Answer("pass"))

    def resolve(self, game, answer):
        if use := powers.use_in(game, self.actor, answer):
            game.then(powers.UsePower(use))


class Wizards(powers.PowerGame[Wizard]):
    id, name, about = "wizards", "Wizards", ""
    sheet, example, saves = SHEET, Wizard(), ("spells", "death")
    options = Kind("wizards.options", engine.Options, audience=EVERYONE, life=Life.CAMPAIGN)

    def portrait(self, sheet):
        meter = portraits.hit_points(sheet.life - sheet.lost, sheet.life)
        return Portrait((meter,), npc=sheet.npc, out=sheet.lost >= sheet.life)

    def harm(self, game, who, amount):
        sheet = game.need(SHEET, who)
        lost = min(max(sheet.lost + amount, 0), sheet.life)
        game.record("wizards.harmed", SHEET.put(who, replace(sheet, lost=lost)))

    def rest(self, sheet):
        return replace(sheet, lost=0)

    def opening(self):
        return Round()

    def hit_dice(self, sheet):
        return sheet.hit_dice

    def save_target(self, sheet, save):
        return sheet.ward


WIZARDS = Wizards()


def duel(*lineup, kind=OfflineTable, **options):
    """Each is a sheet with a `name` and perhaps its `dice`. Orcs are monsters, and the rest one party."""
    dice, entries = ScriptedRandomSource(), []
    for each in map(dict, lineup):
        name, hidden = each.pop("name"), each.pop("hidden", False)
        orc = name.startswith("Orc")
        dice.dice[name + " (hidden)" * hidden] = deque(each.pop("dice", ()))
        entries.append(
            (RosterEntry(name, "Orcs" if orc else "Party", hidden), read_sheet(Wizard, {"npc": orc} | each))
        )
    return kind(Scenario(WIZARDS, "Wizards", "", engine.Options(**options), entries, {}), dice)
