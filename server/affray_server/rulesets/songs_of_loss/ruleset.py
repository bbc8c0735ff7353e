"""Songs of Loss, as the engine sees it."""

from collections.abc import Iterable
from importlib.resources import files
from math import inf
from types import MappingProxyType

from msgspec.structs import replace

from affray_protocol.views import Card, Order
from affray_server.engine import THE_GM, Change, Game, Portrait, Reader, Sight, Step
from affray_server.engine.ruleset import Monster
from affray_server.kit import positions, powers
from affray_server.kit.appearances import how_hurt
from affray_server.kit.conditions import NAMES
from affray_server.kit.creature_files import monsters_in
from affray_server.kit.rounds import round_of
from affray_server.rulesets.songs_of_loss import using
from affray_server.rulesets.songs_of_loss.defending import STANDING_ANSWERS, Defend
from affray_server.rulesets.songs_of_loss.henchmen import AddHenchmen, Paste
from affray_server.rulesets.songs_of_loss.points import purse_of
from affray_server.rulesets.songs_of_loss.portrait import DOWN, portrait
from affray_server.rulesets.songs_of_loss.round import NewRound
from affray_server.rulesets.songs_of_loss.saves import Save, save_trial
from affray_server.rulesets.songs_of_loss.sheet import HENCHMAN, OPTIONS, SHEET, Sheet, Weapon
from affray_server.rulesets.songs_of_loss.track import Reorder, counting_down, track
from affray_server.rulesets.songs_of_loss.trials import HINDRANCES
from affray_server.rulesets.songs_of_loss.wounds import EndIfDecided, fall_if_spent, wounded


class SongsOfLoss(powers.PowerGame[Sheet]):
    id = "songs-of-loss"
    name = "Songs of Loss"
    about = "Initiative counts down as action points: dare Exploits, and keep something back to parry with."
    sheet = SHEET
    options = OPTIONS
    unit = "m"
    example = Sheet(melee=9, dodge=7, shooting=6, armor=3, weapons=(Weapon("sabre", damage=5, speed=3),))
    monster_marks = MappingProxyType({"rank": "npc"})
    commands = (*powers.PowerGame.commands, *positions.COMMANDS, Reorder(), AddHenchmen(), Paste())
    standing_answers = {Defend.topic: STANDING_ANSWERS}  # noqa: RUF012 (read only)
    conditions = (*HINDRANCES, *NAMES)
    showcase = "quayside"
    save_die = 10

    def bestiary(self) -> Iterable[Monster]:
        return monsters_in(files(__package__) / "creatures.toml", self.rating)

    def rating(self, sheet: Sheet) -> tuple[str, float]:
        return "Skill", max(sheet.melee, sheet.shooting)

    def portrait(self, sheet: Sheet) -> Portrait:
        return portrait(sheet)

    def outward(self, reader: Reader, who: str, sheet: Sheet) -> Iterable[Change]:
        return [*positions.outward(who, sheet), HENCHMAN.put(who, sheet.rank == "henchman")]

    def harmed(self, sheet: Sheet, amount: int) -> Sheet:
        return replace(sheet, health_lost=max(min(sheet.health_lost, sum(sheet.bands)) + amount, 0))

    def rest(self, sheet: Sheet) -> Sheet:
        return replace(
            sheet, health_lost=0, tokens=None, in_hand="", dropped=(), position=0, status="fighting"
        )

    def opening(self) -> Step:
        return NewRound()

    def joined(self, game: Game, who: str) -> None:
        fall_if_spent(game, who)

    def revised(self, game: Game, who: str, before: Sheet) -> None:
        sheet = game.need(SHEET, who)
        if sheet.status == "down" and sheet.health_left and not before.health_left:
            game.record("songs-of-loss.recovered", SHEET.put(who, replace(sheet, status="fighting")), who=who)
        elif before.status != "fighting" == sheet.status and not sheet.health_left:
            spared = replace(sheet, health_lost=sum(sheet.bands) - 1)  # or it would fall again at once
            game.record("songs-of-loss.recovered", SHEET.put(who, spared), who=who)
        fall_if_spent(game, who)
        if game.need(SHEET, who).status != before.status and not game.hidden(who):
            game.then(EndIfDecided())

    def ended(self, game: Game) -> None:
        super().ended(game)
        sheets = ((each.id, game.need(SHEET, each.id)) for each in game.combatants())
        gathered = (SHEET.put(who, replace(sheet, dropped=())) for who, sheet in sheets if sheet.dropped)
        game.record("songs-of-loss.weapons-gathered", *gathered)

    def burst_range(self, reader: Reader, use: powers.Use) -> float:
        return using.entry(reader, use.who, use.power.name).range or inf

    def has_acted(self, reader: Reader, who: str) -> bool:
        purse = purse_of(reader, who)
        return purse.round == round_of(reader) and (purse.acted or not purse.can_act)

    def can_affect(self, reader: Reader, use: powers.Use, target: str) -> bool:
        """Healing also reaches those who are down."""
        combatant = reader.combatant(target)
        if use.power.heals and combatant and not combatant.benched and how_hurt(reader, target) == DOWN:
            return True
        return reader.active(target)

    def save(self, game: Game, use: powers.Use, target: str, made: Step, failed: Step) -> Step:
        return Save(target, use.power.save, use.save_modifier, made, failed)

    def save_chance(self, reader: Reader, use: powers.Use, target: str) -> float | None:
        if reader.get(SHEET, target) is None:
            return None
        test = save_trial(reader, target, use.power.save, use.save_modifier)
        return test.chance if test else 0

    def hurt(self, game: Game, use: powers.Use, target: str, damage: int) -> None:
        """The fight must not end in mid-blast, so the action that brought this about ends it."""
        if use.who == THE_GM:
            self.harm(game, target, damage)
        else:
            game.record("songs-of-loss.harmed", wounded(game, target, damage), who=target, damage=damage)
            fall_if_spent(game, target)

    def card(self, sight: Sight, card: Card) -> Card:
        card = super().card(sight, card)
        return replace(card, stats=card.stats + positions.whereabouts(sight, card.id, "m"))

    def turn_order(self, sight: Sight) -> Order | None:
        return track(sight) if counting_down(sight) else None
