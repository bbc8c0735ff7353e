"""What wounds and weariness lead to: scars, falling, saves and morale."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from affray_server.engine import EVERYONE, GM, Game, Kind, Life, Purpose, Step, end_if_decided
from affray_server.engine.agenda import is_planned
from affray_server.kit import conditions
from affray_server.kit.appearances import has_public_sheet
from affray_server.kit.entries import changed
from affray_server.kit.morale import check_morale
from affray_server.kit.telling import announce
from affray_server.rulesets.lost_songs.characters import core_points, marks
from affray_server.rulesets.lost_songs.characters.qualities import SAVE, save, standing
from affray_server.rulesets.lost_songs.sheet import SHEET, Quality, Sheet, Status, Track


class Ordeal(NamedTuple):
    """One track, and the words and figures that go with it."""

    quality: Quality
    save: str
    last_band: str
    falls: str
    broken: Status  # an NPC whose morale fails

    def track(self, sheet: Sheet) -> Track | None:
        return sheet.health_track if self.quality == "grit" else sheet.endurance_track


WOUNDS = Ordeal("grit", "stomach", "seriously wounded", "goes down", "fled")
WEARINESS = Ordeal("muscle", "withstand", "exhausted", "collapses", "surrendered")


class Strain(Struct, frozen=True):
    """The last bands that a fighter was in when last looked at, and those that it has checked morale for."""

    entered: tuple[str, ...] = ()
    checked: tuple[str, ...] = ()


STRAIN = Kind("lost-songs.strain", Strain, audience=GM, life=Life.FIGHT)


def last_bands(sheet: Sheet) -> tuple[str, ...]:
    bands = ((each.last_band, each.track(sheet)) for each in (WOUNDS, WEARINESS))
    return tuple(name for name, track in bands if track and track.in_last_band)


def note_strain(game: Game, who: str) -> None:
    """Who comes to the fight wounded does not become so in it, and so checks no morale for that."""
    game.record("lost-songs.arrived", STRAIN.put(who, Strain(last_bands(game.need(SHEET, who)))))


class Consequence(Step, frozen=True):
    """A step that may put a fighter out of the fight."""


class CheckTracks(Consequence, frozen=True, tag="lost-songs.reckon"):
    """Draws the consequences of a fighter's tracks as they now stand."""

    who: str

    def run(self, game: Game) -> None:
        sheet = game.get(SHEET, self.who)
        if sheet is None or sheet.status != "fighting":
            return
        _scar(game, self.who, sheet)
        spent = [each for each in (WOUNDS, WEARINESS) if (track := each.track(sheet)) and track.spent]
        for ordeal in spent:
            _fall(game, self.who, ordeal)
        for ordeal in spent:
            _save(game, self.who, ordeal)
        if not spent:
            _feel_strain(game, self.who)


class EndIfSettled(Step, frozen=True, tag="lost-songs.decide"):
    """After harm from outside the round. Ending the fight drops the agenda, so all are checked first."""

    def run(self, game: Game) -> None:
        if not is_planned(game, Consequence):
            end_if_decided(game)


def sink_further(game: Game, who: str, before: Sheet) -> None:
    """Who is out of the fight still loses for good whatever more goes below zero."""
    for ordeal in (WOUNDS, WEARINESS):
        sheet = game.need(SHEET, who)
        track, earlier, quality = ordeal.track(sheet), ordeal.track(before), standing(sheet, ordeal.quality)
        if sheet.status == "dead" or not (track and earlier and quality):
            continue
        if (loss := min(track.lost - earlier.lost, -track.left)) > 0:
            text = f"is harmed in {ordeal.quality.title()} for good"
            marks.lose_for_good(
                game, who, quality, loss, "maimed", text, secret=not has_public_sheet(game, who)
            )


def _scar(game: Game, who: str, sheet: Sheet) -> None:
    if sheet.seriously_wounded != sheet.scarred:
        scars = (*sheet.scars, marks.scar(game)) if sheet.seriously_wounded else sheet.scars
        change = SHEET.put(who, replace(sheet, scars=scars, scarred=sheet.seriously_wounded))
        game.record("lost-songs.scarred" if sheet.seriously_wounded else "lost-songs.mended", change)


def _fall(game: Game, who: str, ordeal: Ordeal) -> None:
    sheet = game.need(SHEET, who)
    track, quality = ordeal.track(sheet), standing(sheet, ordeal.quality)
    assert track and quality
    if sheet.status != "dead":
        loss, text = -track.left, ordeal.falls
        if loss > 0 and has_public_sheet(game, who):
            text += f", and loses {loss} {ordeal.quality.title()} for good"
        marks.lose_for_good(game, who, quality, loss, "fell", text, status="down")


def _save(game: Game, who: str, ordeal: Ordeal) -> None:
    sheet = game.need(SHEET, who)
    if sheet.status != "down":
        return
    defence, core = getattr(sheet, ordeal.save), core_points.save_bonus(sheet, ordeal.quality)
    face = game.roll(who, 20, Purpose(f"{ordeal.save.title()} save, to stay conscious", needs=SAVE))
    made, sums = save(ordeal.save.title(), face, defence, core)
    if made:
        text = f"{game.name(who)} stays conscious."
        announce(game, "lost-songs.save-made", text, who, sums=sums, tone="blow")
    else:
        text = f"{game.name(who)} loses consciousness."
        change = changed(game, who, status="unconscious")
        announce(game, "lost-songs.save-failed", text, who, change, sums=sums, tone="blow")


def _feel_strain(game: Game, who: str) -> None:
    sheet, strain = game.need(SHEET, who), game.get(STRAIN, who) or Strain()
    bands, checked = last_bands(sheet), strain.checked
    secret = not has_public_sheet(game, who) and game.options.monster_numbers == "none"
    for ordeal in (WOUNDS, WEARINESS):
        if ordeal.last_band not in bands or ordeal.last_band in strain.entered:
            continue
        text = f"{game.name(who)} is {ordeal.last_band}."
        game.tell("lost-songs.strained", text, to=GM if secret else EVERYONE, about=[who], who=who)
        if sheet.morale and game.fighting and game.active(who) and ordeal.last_band not in checked:
            checked += (ordeal.last_band,)
            _check_morale(game, who, sheet.morale, ordeal)
    game.record("lost-songs.reckoned", STRAIN.put(who, Strain(bands, checked)))


def _check_morale(game: Game, who: str, score: int, ordeal: Ordeal) -> None:
    if conditions.helpless(game, who):
        return
    morale = check_morale(game, who, score + (bonus := core_points.morale_bonus(game, who)))
    sums = morale.working + f", with {bonus} for an ally's Wyrd" * bool(bonus)
    if morale.holds:
        text = f"{game.name(who)} fights on."
        announce(game, "lost-songs.morale-held", text, who, sums=sums, tone="blow")
    else:
        text = f"{game.name(who)} {'flees' if ordeal.broken == 'fled' else 'surrenders'}."
        change = changed(game, who, status=ordeal.broken)
        announce(game, "lost-songs.morale-broke", text, who, change, sums=sums, tone="blow")
