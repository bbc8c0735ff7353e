"""Classic d20, as the engine sees it."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from types import MappingProxyType

from msgspec.structs import replace

from affray_protocol.text import fold
from affray_protocol.views import Card, Order, Turn
from affray_server.engine import THE_GM, Game, Portrait, Reader, Sight, Step
from affray_server.engine.ruleset import Monster
from affray_server.kit import basic_fantasy, effects, severity
from affray_server.kit.conditions import wake
from affray_server.kit.entries import changed
from affray_server.kit.initiative import highest_first
from affray_server.kit.old_school import DRAINS
from affray_server.kit.powers import Power, PowerGame, Use
from affray_server.kit.rounds import back_from_flight
from affray_server.kit.tide_mill import tide_mill
from affray_server.rulesets.classic.bestiary import sheet_of
from affray_server.rulesets.classic.draining import Drain, drain
from affray_server.rulesets.classic.dying import is_dying
from affray_server.rulesets.classic.encounter_rolls import Morale, Reaction, Surprise
from affray_server.rulesets.classic.entries import Weapon
from affray_server.rulesets.classic.experience import note_removal, plan_sharing
from affray_server.rulesets.classic.figures import PRIMED, is_like
from affray_server.rulesets.classic.hindrances import CONDITIONS, ENTANGLED
from affray_server.rulesets.classic.making import Make
from affray_server.rulesets.classic.monsters import PasteMonsters
from affray_server.rulesets.classic.plan import ACTED, ENGAGED, INITIATIVE, has_acted, sides
from affray_server.rulesets.classic.portrait import portrait, without_fatigue
from affray_server.rulesets.classic.round import NewRound, engage
from affray_server.rulesets.classic.rulings import Critical, Reorder
from affray_server.rulesets.classic.sheet import OPTIONS, SHEET, Sheet
from affray_server.rulesets.classic.tables import SAVES
from affray_server.rulesets.classic.upgrades import UPGRADES
from affray_server.rulesets.classic.wounds import ApplyConsequences, die, die_if_spent, hurt, wounded


class Classic(PowerGame[Sheet]):
    id = "classic"
    name = "Classic d20"
    about = "The old-school round: declare in secret, roll for sides, and fear the Critical Countdown."
    sheet = SHEET
    options = OPTIONS
    unit, cell = "ft", 5.0
    example = Sheet(hit_points=8, armor_class=5, weapons=(Weapon("Sword", "1d8"),))
    monster_marks = MappingProxyType({"morale": 7})
    commands = (
        *PowerGame.commands,
        PasteMonsters(),
        Make(),
        Reorder(),
        Critical(),
        Drain(),
        Surprise(),
        Reaction(),
        Morale(),
    )
    conditions = CONDITIONS
    disabling = (*PowerGame.disabling, ENTANGLED)
    harmful_effects = tuple(DRAINS)
    saves = SAVES
    least_roll = 1
    upgrades = UPGRADES
    showcase = "toll-bridge"
    adventure = tide_mill(files(__package__) / "tide_mill.toml")

    def bestiary(self) -> Iterable[Monster]:
        return basic_fantasy.bestiary(sheet_of)

    def portrait(self, sheet: Sheet) -> Portrait:
        return portrait(sheet)

    def card(self, sight: Sight, card: Card) -> Card:
        if not sight.need(OPTIONS).fatigue:
            card = without_fatigue(card, sight.get(SHEET, card.id))
        return super().card(sight, card)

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
        # Editing somebody who stays out must not end the fight before the round does.
        if not (
            before.status == sheet.status != "fighting" and before.hit_points_left == sheet.hit_points_left
        ):
            game.then(ApplyConsequences(who))

    def leaving(self, game: Game, who: str) -> None:
        note_removal(game, who)

    def ended(self, game: Game) -> None:
        """Those still standing get their breath back, and the insights that came into play are used up."""
        dying = [each.id for each in game.fighters() if is_dying(game, each.id)]
        super().ended(game)
        plan_sharing(game, dying)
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
            done = bool(sight.get(ACTED, side))
            members = tuple(each.id for each in sight.combatants() if each.side == side)
            turns.append(Turn(side, value=value, note=note, done=done, members=members))
        return highest_first("Initiative by side", turns)

    # Powers

    def entries(self, sheet: Sheet) -> Sequence[Power]:
        return (*sheet.known_spells, *sheet.powers)

    def rating(self, sheet: Sheet) -> tuple[str, float]:
        return "HD", sheet.dice.dice or 0.5

    def hit_dice(self, sheet: Sheet) -> float:
        return max(sheet.dice.dice, 1)

    def has_acted(self, reader: Reader, who: str) -> bool:
        return reader.fighting and has_acted(reader, who)

    def can_affect(self, reader: Reader, use: Use, target: str) -> bool:
        """Only the GM harms or heals those who are out."""
        return reader.active(target) or (use.roller == THE_GM and bool(use.power.damage or use.power.heals))

    def save_target(self, sheet: Sheet, save: str) -> int:
        return sheet.save_targets[save]

    def hurt(self, game: Game, use: Use, target: str, damage: int) -> None:
        if use.who == THE_GM:
            self.harm(game, target, damage)
        else:
            hurt(game, target, damage)
            die_if_spent(game, target, use.who)

    def mend(self, game: Game, use: Use, target: str, amount: int) -> None:
        if use.roller == THE_GM:
            self.harm(game, target, -amount)
        else:
            game.record("classic.healed", wounded(game, target, -amount))
        if use.who != THE_GM:
            for bleeding in (severity.BLEEDING_OUT, severity.BLEEDING_INSIDE):
                effects.lift(game, target, bleeding)

    def slay(self, game: Game, use: Use, target: str) -> None:
        die(game, target, f"{game.name(target)} dies.", killer=use.who)

    def afflict(self, game: Game, use: Use, target: str, rounds: int) -> None:
        if not (levels := DRAINS.get(fold(use.power.effect))):
            super().afflict(game, use, target, rounds)
        elif not game.need(SHEET, target).is_immune(DRAINS):
            drain(game, target, levels, use.who)
