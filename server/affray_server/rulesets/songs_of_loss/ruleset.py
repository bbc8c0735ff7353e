"""Songs of Loss, as the engine sees it."""

from collections.abc import Iterable
from types import MappingProxyType

from msgspec.structs import replace

from affray_protocol.views import Card, Order
from affray_server.engine import Change, Game, Portrait, Reader, Sight, Step, WayOut
from affray_server.kit import portraits, positions
from affray_server.kit.conditions import NAMES
from affray_server.kit.rounds import RoundGame, back_from_flight
from affray_server.rulesets.songs_of_loss.defending import STANDING_ANSWERS, Defend
from affray_server.rulesets.songs_of_loss.henchmen import AddHenchmen, Paste
from affray_server.rulesets.songs_of_loss.portrait import portrait
from affray_server.rulesets.songs_of_loss.round import NewRound
from affray_server.rulesets.songs_of_loss.sheet import HENCHMAN, OPTIONS, SHEET, Sheet, Weapon
from affray_server.rulesets.songs_of_loss.track import Reorder, counting_down, track
from affray_server.rulesets.songs_of_loss.trials import HINDRANCES
from affray_server.rulesets.songs_of_loss.wounds import EndIfDecided, fall_if_spent


class SongsOfLoss(RoundGame[Sheet]):
    id = "songs-of-loss"
    name = "Songs of Loss"
    about = "Initiative counts down as action points: dare Exploits, and keep something back to parry with."
    sheet = SHEET
    options = OPTIONS
    example = Sheet(melee=9, dodge=7, shooting=6, armor=3, weapons=(Weapon("sabre", damage=5, speed=3),))
    monster_marks = MappingProxyType({"rank": "npc"})
    commands = (*RoundGame.commands, *positions.COMMANDS, Reorder(), AddHenchmen(), Paste())
    standing_answers = {Defend.topic: STANDING_ANSWERS}  # noqa: RUF012 (read only)
    conditions = (*HINDRANCES, *NAMES)
    showcase = "quayside"

    def portrait(self, sheet: Sheet) -> Portrait:
        return portrait(sheet)

    def way_out(self, sheet: Sheet) -> WayOut:
        return portraits.way_out(sheet.status)

    def outward(self, reader: Reader, who: str, sheet: Sheet) -> Iterable[Change]:
        return [*positions.outward(who, sheet), HENCHMAN.put(who, sheet.rank == "henchman")]

    def harmed(self, sheet: Sheet, amount: int) -> Sheet:
        return replace(sheet, health_lost=max(min(sheet.health_lost, sum(sheet.bands)) + amount, 0))

    def rest(self, sheet: Sheet) -> Sheet:
        return replace(
            sheet, health_lost=0, tokens=None, in_hand="", dropped=(), position=0, status="fighting"
        )

    def returning(self, reader: Reader, who: str) -> Sheet:
        return back_from_flight(reader, who, reader.need(SHEET, who))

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
        if not game.hidden(who):
            game.then(EndIfDecided())

    def ended(self, game: Game) -> None:
        super().ended(game)
        sheets = ((each.id, game.need(SHEET, each.id)) for each in game.combatants())
        gathered = (SHEET.put(who, replace(sheet, dropped=())) for who, sheet in sheets if sheet.dropped)
        game.record("songs-of-loss.weapons-gathered", *gathered)

    def card(self, sight: Sight, card: Card) -> Card:
        card = super().card(sight, card)
        return replace(card, stats=card.stats + positions.whereabouts(sight, card.id, "m"))

    def turn_order(self, sight: Sight) -> Order | None:
        return track(sight) if counting_down(sight) else None
