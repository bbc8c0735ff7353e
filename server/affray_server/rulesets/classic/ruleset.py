"""Classic d20, as the engine sees it."""

from types import MappingProxyType

from msgspec.structs import replace

from affray_protocol.views import Order, Turn
from affray_server.engine import Game, Portrait, Reader, Sight, Step, WayOut
from affray_server.kit import portraits, severity
from affray_server.kit.conditions import wake
from affray_server.kit.entries import changed
from affray_server.kit.initiative import highest_first
from affray_server.kit.rounds import RoundGame, back_from_flight
from affray_server.rulesets.classic.experience import note_removal, plan_sharing
from affray_server.rulesets.classic.figures import PRIMED, is_like
from affray_server.rulesets.classic.monsters import PasteMonsters
from affray_server.rulesets.classic.plan import ACTED, ENGAGED, INITIATIVE, sides
from affray_server.rulesets.classic.portrait import portrait
from affray_server.rulesets.classic.round import NewRound, engage
from affray_server.rulesets.classic.rulings import Critical, Reorder
from affray_server.rulesets.classic.sheet import OPTIONS, SHEET, Sheet, Weapon
from affray_server.rulesets.classic.wounds import ApplyConsequences, wounded


class Classic(RoundGame[Sheet]):
    id = "classic"
    name = "Classic d20"
    about = "The old-school round: declare in secret, roll for sides, and fear the Critical Countdown."
    sheet = SHEET
    options = OPTIONS
    example = Sheet(hit_points=8, armor_class=5, weapons=(Weapon("Sword", "1d8"),))
    monster_marks = MappingProxyType({"morale": 7})
    commands = (*RoundGame.commands, PasteMonsters(), Reorder(), Critical())
    conditions = severity.CONDITIONS
    showcase = "toll-bridge"

    def portrait(self, sheet: Sheet) -> Portrait:
        return portrait(sheet)

    def way_out(self, sheet: Sheet) -> WayOut:
        return portraits.way_out(sheet.status)

    def harm(self, game: Game, who: str, amount: int) -> None:
        before = game.need(SHEET, who)
        game.record("classic.harmed", wounded(game, who, amount), who=who, damage=amount)
        wake(game, who, amount)
        if amount < 0 and before.status == "down":
            game.record("classic.recovered", changed(game, who, status="fighting"), who=who)
        self.revised(game, who, before)

    def rest(self, sheet: Sheet) -> Sheet:
        if sheet.status == "dead":
            return sheet
        return replace(
            sheet, hit_points_lost=0, endurance_lost=0, rounds_fought=0, spells_cast=(), status="fighting"
        )

    def returning(self, reader: Reader, who: str) -> Sheet:
        """The exhausted have their breath back, and so return like those who retreated."""
        sheet = reader.need(SHEET, who)
        fresh = replace(sheet, status="fled", rounds_fought=0) if sheet.status == "exhausted" else sheet
        back = back_from_flight(reader, who, fresh)
        return back if back.status == "fighting" else sheet

    def opening(self) -> Step:
        return NewRound()

    def joined(self, game: Game, who: str) -> None:
        if game.fighting:
            engage(game, who)

    def revised(self, game: Game, who: str, before: Sheet) -> None:
        sheet, was_dead = game.need(SHEET, who), before.status == "dead"
        # A curse on its hit points that runs out raises nobody.
        healed = sheet.hit_points_lost < before.hit_points_lost and before.hit_points_left <= 0
        if was_dead and sheet.status == "dead" and healed and sheet.hit_points_left > 0:
            game.record("classic.recovered", changed(game, who, status="fighting"), who=who)
        elif was_dead and sheet.status != "dead" and sheet.hit_points_left <= 0:
            # Else it would die again at once of the wounds that the GM has just overruled.
            spared = changed(game, who, hit_points_lost=sheet.hit_points - 1)
            game.record("classic.recovered", spared, who=who)
        game.then(ApplyConsequences(who))

    def leaving(self, game: Game, who: str) -> None:
        note_removal(game, who)

    def ended(self, game: Game) -> None:
        """Those still standing get their breath back, and the insights that came into play are used up."""
        super().ended(game)
        plan_sharing(game)  # after the deaths that the fight's end brings
        met = [each for each in game.combatants() if game.get(ENGAGED, each.id) and not each.hidden]
        for each in met:
            sheet = game.need(SHEET, each.id)
            insights = list(sheet.insights)
            for kind in game.get(PRIMED, each.id) or ():
                if kind in insights and any(is_like(foe.breed, kind) for foe in met if foe.side != each.side):
                    insights.remove(kind)
            fought = sheet.rounds_fought if sheet.status == "exhausted" else 0
            game.record(
                "classic.fight-left", changed(game, each.id, insights=tuple(insights), rounds_fought=fought)
            )

    def turn_order(self, sight: Sight) -> Order:
        turns = []
        for side in sides(sight):
            value = sight.get(INITIATIVE, side)
            note = "yet to roll" if value is None else ""
            turns.append(Turn(side, value=value, note=note, done=bool(sight.get(ACTED, side))))
        return highest_first("Initiative by side", turns)
