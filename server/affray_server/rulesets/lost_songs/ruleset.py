"""Lost Songs, as the engine sees it."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from types import MappingProxyType

from msgspec.structs import replace

from affray_protocol.views import Board, Card, Die, Order, Panel, Stat
from affray_server.engine import GLIMPSE, THE_GM, Change, Game, Portrait, Reader, Sight, Step
from affray_server.engine.ruleset import Monster
from affray_server.kit import basic_fantasy, positions, powers
from affray_server.kit.tide_mill import tide_mill
from affray_server.rulesets.lost_songs import figures, outcomes, saves
from affray_server.rulesets.lost_songs.aftermath import CheckTracks, EndIfSettled, note_strain, sink_further
from affray_server.rulesets.lost_songs.bestiary import sheet_of
from affray_server.rulesets.lost_songs.characters.advancing import Advance
from affray_server.rulesets.lost_songs.characters.checks import CallForCheck
from affray_server.rulesets.lost_songs.characters.draining import DrainPool
from affray_server.rulesets.lost_songs.characters.making import Make
from affray_server.rulesets.lost_songs.characters.outfit import Outfit
from affray_server.rulesets.lost_songs.characters.recovery import Night, raised, rested, unwounded
from affray_server.rulesets.lost_songs.characters.spending import SpendPoints
from affray_server.rulesets.lost_songs.conversion import BASE_ATTACK
from affray_server.rulesets.lost_songs.groups.mandala import mandala
from affray_server.rulesets.lost_songs.groups.pasting import PasteMonsters
from affray_server.rulesets.lost_songs.lesson import coaching
from affray_server.rulesets.lost_songs.magic.commands import Cast, ForceMana
from affray_server.rulesets.lost_songs.order import Reorder, order
from affray_server.rulesets.lost_songs.pool import POOL
from affray_server.rulesets.lost_songs.portrait import portrait
from affray_server.rulesets.lost_songs.round import Opening
from affray_server.rulesets.lost_songs.sheet import OPTIONS, SAVES, SHEET, Sheet
from affray_server.rulesets.lost_songs.upgrades import UPGRADES


class LostSongs(powers.PowerGame[Sheet]):
    id = "lost-songs"
    name = "Lost Songs of the Nibelungs"
    about = "Roll your dice first, then spend them: the slow declare, and the fast respond."
    sheet = SHEET
    options = OPTIONS
    unit = "m"
    example = Sheet(health=(4, 10, 6), endurance=(6, 10, 6), combat_dice=3, attack=10, armor_class=15)
    monster_marks = MappingProxyType({"morale": 7})
    commands = (
        *powers.PowerGame.commands,
        *positions.COMMANDS,
        Reorder(),
        PasteMonsters(),
        Make(),
        CallForCheck(),
        DrainPool(),
        Cast(),
        ForceMana(),
        Night(),
        Advance(),
        SpendPoints(),
        Outfit(),
    )
    saves = tuple(SAVES)
    upgrades = UPGRADES
    flagship = True
    showcase = "duel"
    adventure = tide_mill(files(__package__) / "tide_mill.toml")
    lesson = files(__package__) / "lesson.toml"

    def bestiary(self) -> Iterable[Monster]:
        return basic_fantasy.bestiary(sheet_of)

    def portrait(self, sheet: Sheet) -> Portrait:
        return portrait(sheet)

    def outward(self, reader: Reader, who: str, sheet: Sheet) -> Iterable[Change]:
        return [*positions.outward(who, sheet), *figures.outward(reader, who, sheet)]

    def harm(self, game: Game, who: str, amount: int) -> None:
        if game.need(SHEET, who).status != "dead":
            super().harm(game, who, amount)

    def harmed(self, sheet: Sheet, amount: int) -> Sheet:
        return replace(sheet, health_lost=max(sheet.health_lost + amount, 0))

    def entries(self, sheet: Sheet) -> Sequence[powers.Power]:
        return sheet.special_attacks + sheet.spells

    def rating(self, sheet: Sheet) -> tuple[str, float]:
        return "HD", self.hit_dice(sheet)

    def hit_dice(self, sheet: Sheet) -> float:
        """A character's level. A monster's follow from its attack, as in a conversion."""
        return max(sheet.level if sheet.initiative is None else sheet.attack - BASE_ATTACK, 1)

    def can_affect(self, reader: Reader, use: powers.Use, target: str) -> bool:
        """Powers reach the fallen, but not those who have left. It goes by what everybody can see."""
        if reader.active(target):
            return True
        if (combatant := reader.combatant(target)) is None:
            return False
        tags = {tag.label for tag in reader.need(GLIMPSE, target).tags}
        if "dead" in tags:
            return False
        if combatant.benched or "fled" in tags:
            return use.roller == THE_GM or not (reader.fighting or powers.is_hostile(reader, use.power))
        return True

    def save(self, game: Game, use: powers.Use, target: str, made: Step, failed: Step) -> Step:
        return saves.step(use, target, made, failed)

    def save_chance(self, reader: Reader, use: powers.Use, target: str) -> float | None:
        sheet = reader.get(SHEET, target)
        return saves.chance(sheet, use) if sheet else None

    def hurt(self, game: Game, use: powers.Use, target: str, damage: int) -> None:
        outcomes.hurt(game, use, target, damage)

    def slay(self, game: Game, use: powers.Use, target: str) -> None:
        outcomes.slay(game, target)

    def afflict(self, game: Game, use: powers.Use, target: str, rounds: int) -> None:
        if outcomes.label_of(use.power):
            outcomes.put_label(game, use, target)
        else:
            super().afflict(game, use, target, rounds)

    def rest(self, sheet: Sheet) -> Sheet:
        return rested(sheet)

    def as_new(self, sheet: Sheet) -> Sheet:
        return unwounded(sheet)

    def opening(self) -> Step:
        return Opening()

    def joined(self, game: Game, who: str) -> None:
        note_strain(game, who)

    def revised(self, game: Game, who: str, before: Sheet) -> None:
        sheet = game.need(SHEET, who)
        if sheet.status in ("down", "unconscious") and _spent(before) and not _spent(sheet):
            game.record("lost-songs.recovered", SHEET.put(who, replace(sheet, status="fighting")), who=who)
        elif before.status != "fighting" == sheet.status:
            game.record("lost-songs.recovered", SHEET.put(who, raised(sheet)), who=who)
        elif before.status != "fighting":
            sink_further(game, who, before)
        if _tracks(before) == _tracks(sheet):
            return  # or a secret edit would bring the round's checks forward
        game.then(CheckTracks(who))
        if not game.hidden(who):
            game.then(EndIfSettled())

    def card(self, sight: Sight, card: Card) -> Card:
        card, stats = super().card(sight, card), card.stats
        if not stats and (known := sight.get(figures.KNOWN, card.id)):
            stats = Stat("Attack", str(known.attack)), Stat("AC", str(known.armor_class))
        stats += positions.whereabouts(sight, card.id, "m")
        pool = sight.get(POOL, card.id) if sight.fighting else None
        dice = [Die(die.face, 6, die.origin) for die in pool.dice] if pool else []
        dice += [Die(1, 6, "discarded", spent=True)] * (pool.discarded if pool else 0)
        return replace(card, stats=stats, dice=tuple(dice))

    def turn_order(self, sight: Sight) -> Order:
        return order(sight)

    def board(self, sight: Sight) -> Board | None:
        return mandala(sight) if sight.fighting else None

    def panel(self, sight: Sight) -> Panel | None:
        return coaching(sight)


def _tracks(sheet: Sheet) -> tuple[object, ...]:
    return sheet.status, sheet.health_track, sheet.endurance_track


def _spent(sheet: Sheet) -> bool:
    return any(track and track.spent for track in (sheet.health_track, sheet.endurance_track))
