"""What anybody at the table can tell about a fighter: that it is there, how it fares, and maybe its sums."""

from affray_server.engine import EVERYONE, GLIMPSE, Game, Reader, sheet_audience


def in_the_open(reader: Reader, who: str) -> bool:
    """It fights, and the GM has not hidden it."""
    return reader.active(who) and not reader.hidden(who)


def visible_fighters(reader: Reader) -> list[str]:
    """The fighters that the flow of play is worked out from, so that a hidden one changes nothing."""
    return [each.id for each in reader.fighters() if not each.hidden]


def in_sight(reader: Reader, who: str) -> bool:
    """Even its foes can see it, standing or fallen."""
    combatant = reader.combatant(who)
    return combatant is not None and not combatant.hidden and not combatant.unseen


def how_hurt(reader: Reader, who: str) -> int:
    """By its first meter: from 0, unhurt, to 3, down."""
    meters = reader.need(GLIMPSE, who).meters
    return meters[0].alarm if meters else 0


def has_public_sheet(game: Game, who: str) -> bool:
    """Whether everybody may hear the figures on its sheet."""
    return game.combatant(who) is not None and sheet_audience(game, who) == EVERYONE


def if_public(game: Game, who: str, working: str) -> str:
    """A sum that holds figures from a sheet is for those who may see the sheet."""
    return working if has_public_sheet(game, who) else ""
