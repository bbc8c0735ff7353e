"""Making a character at the table: a player's own, or any number of the GM's.

The draft travels in the questions, so nobody joins the table until the last of them is answered.
"""

from typing import Any, ClassVar

from affray_server.commands.control import hand_over, one_character_each
from affray_server.engine import (
    GM,
    PLAYERS,
    THE_GM,
    Command,
    Game,
    Question,
    Reader,
    Sight,
    add_to_roster,
    to_seat,
)
from affray_server.engine.actors import seat_asked
from affray_server.engine.prompts import PROMPT, player_of


class MakeCharacter(Command):
    """A subclass gives `fields`, and a `run` that puts a `Making` question to the `maker`."""

    id, label, group = "make", "Make a character", "Character"
    open_to = GM | PLAYERS
    unfinished: ClassVar[str]  # why a player cannot begin a second

    def barred(self, sight: Sight) -> str:
        if sight.is_gm:
            return ""
        if reason := one_character_each(sight):
            return reason  # before any prompt is read, or every prompt would redraw this player's menu
        making = any(isinstance(asked.question, Making) for asked in sight.all(PROMPT).values())
        return self.unfinished if making else ""

    def maker(self, game: Game) -> str:
        return THE_GM if game.by.role == "gm" else to_seat(game.by.seat)


class Making(Question, frozen=True):
    def stands(self, game: Reader) -> bool:
        """Until its maker takes up another character. One that has left the table does not count."""
        seat = seat_asked(self.actor)
        return not seat or all(player_of(game, each.id) != seat for each in game.combatants())

    def finish(self, game: Game, name: str, side: str, sheet: Any) -> None:
        """The character joins the table, in its maker's hands."""
        (who,) = add_to_roster(game, name, side, sheet)
        if seat := seat_asked(self.actor):
            hand_over(game, who, seat)
