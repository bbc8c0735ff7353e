"""Telling what happens to a fighter, without giving an NPC's figures away."""

from typing import Any

from msgspec.structs import replace

from affray_protocol.views import Tone
from affray_server.engine import Game, sheet_audience
from affray_server.kit.telling import announce
from affray_server.rulesets.lost_songs.sheet import SHEET


def befall(
    game: Game, event: str, text: str, who: str, sums: str = "", /, *, tone: Tone = "blow", **changes: Any
) -> None:
    """All are told `text`, after the name. The `sums` are as secret as the sheet, which gets `changes`."""
    announce(
        game,
        f"lost-songs.{event}",
        f"{game.name(who)} {text}.",
        who,
        *([SHEET.put(who, replace(game.need(SHEET, who), **changes))] if changes else []),
        sums=sums,
        tone=tone,
    )


def note(game: Game, event: str, text: str, who: str, sums: str = "", /, **changes: Any) -> None:
    """For a `text` that itself holds figures: only those who see the sheet are told."""
    change = SHEET.put(who, replace(game.need(SHEET, who), **changes))
    audience, text = sheet_audience(game, who), f"{game.name(who)} {text}."
    game.tell(f"lost-songs.{event}", text, change, to=audience, about=[who], detail=sums, who=who)
