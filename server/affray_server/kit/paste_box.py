"""The GM's paste box, whatever it reads: its form, its preview, and bringing in what is complete.

Whatever was assumed, is missing or could not be read shows in the preview, and again in the GM's log.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

from affray_protocol.prompts import Answer, Field, Number, Text
from affray_protocol.requests import Previewed
from affray_protocol.views import Panel
from affray_server import dice
from affray_server.commands.combatants import name_and_side_fields
from affray_server.commands.lineups import HIDDEN
from affray_server.content.conversion import Conversion, Converted, Converter, Remark, abridged
from affray_server.engine import GM, THE_GM, Game, Refused, Sight, add_to_roster
from affray_server.engine.rolling import secret_figure
from affray_server.engine.roster import MAX_COMBATANTS, check_room


class PasteBox(Converter):
    """A subclass gives `convert`."""

    id, label, group = "paste", "Paste monsters", "Combatants"
    how_to_answer: ClassVar[str] = "Correct the text above."

    def own_fields(self, sight: Sight) -> Sequence[Field]:
        return ()

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [
            Text("text", "Stat lines", self.most_characters, lines=True, hint=f"Such as: {self.example}"),
            side_field(sight),
            *self.own_fields(sight),
            HIDDEN,
            Number(
                "count",
                "Count",
                1,
                MAX_COMBATANTS,
                optional=True,
                hint="How many of each monster. Leave it empty to use the numbers in the text.",
            ),
        ]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        found = self._not_empty(answer)
        check_room(sight, sum(dice.parse(str(each.copies)).minimum for each in found.ready))
        rows = tuple(
            (str(each.line), name_and_count(each), each.read_as, each.becomes) for each in found.ready
        )
        panels = (
            _panel("Missing", ("Monster", "Question"), found.missing, self.how_to_answer),
            Panel("Ready", columns=("Line", "Monster", "Read as", "Becomes"), rows=rows),
            _panel("Kept as notes", ("Monster", "Note"), found.noted),
            _panel("Assumed", ("Monster", "Assumption"), found.assumed),
            _panel("Not read", ("Text", "Cause"), found.unread),
        )
        return Previewed((found.summary,), tuple(panel for panel in panels if panel.rows))

    def run(self, game: Game, answer: Answer) -> None:
        found = self._not_empty(answer)
        if not found.ready:
            first = found.left_out[0]
            raise Refused(f"No monster is complete. Line {first.line}, {first.about}: {first.text}")
        hidden = answer.toggled("hidden")
        in_secret = partial(secret_figure, game, hidden=hidden)
        roller = in_secret if hidden else game.roller(THE_GM)
        counts = [max(dice.roll(str(each.copies), roller).total, 1) for each in found.ready]
        check_room(game.sight(game.by), sum(counts))
        for monster, count in zip(found.ready, counts, strict=True):
            self.bring_in(game, monster, count, in_secret, answer)
        for remark in found.remarks:
            game.tell("paste.remarked", remark, to=GM, about=())

    def bring_in(
        self, game: Game, monster: Converted, count: int, roller: dice.Roller, answer: Answer
    ) -> None:
        """`roller` is for what the players must not see rolled."""
        add_pasted_to_roster(game, monster, monster.sheet, count, answer)

    def _not_empty(self, answer: Answer) -> Conversion:
        found = self.convert(answer)
        if not found.ready and not found.left_out:
            raise Refused(f"There is no monster to add. Paste lines such as: {self.example}")
        return found


def add_pasted_to_roster(game: Game, monster: Converted, sheet: Any, count: int, answer: Answer) -> list[str]:
    side, hidden = answer.text("side"), answer.toggled("hidden")
    return add_to_roster(game, monster.name_of_one, side, sheet, hidden=hidden, count=count)


def side_field(sight: Sight) -> Field:
    """It starts on the side that the monsters in view are on."""
    return next(field for field in name_and_side_fields(sight, npc=True) if field.id == "side")


def name_and_count(monster: Converted) -> str:
    return monster.name if monster.copies == 1 else f"{monster.name} × {monster.copies}"


def _panel(title: str, columns: tuple[str, str], remarks: Sequence[Remark], text: str = "") -> Panel:
    rows = tuple((str(line), about, said) for line, about, said in abridged(remarks))
    return Panel(title, text, ("Line", *columns), rows)
