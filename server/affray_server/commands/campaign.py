"""From one fight to the next: clearing up, and opening the last one's replay."""

from collections.abc import Sequence
from itertools import islice

from affray_protocol.prompts import Answer, Choice, Field, Option
from affray_protocol.requests import Previewed
from affray_server.engine.audiences import EVERYONE
from affray_server.engine.command import Command, ruling
from affray_server.engine.facts import Kind, Life
from affray_server.engine.game import Game
from affray_server.engine.kinds import CONTROL, FIGHT, GLIMPSE
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import dismiss
from affray_server.engine.seeds import has_lapsed, publish_seeds

# Part of the game, so that undoing a fight's end closes it again.
OPENED = Kind("opened-fights", tuple[int, ...], audience=EVERYONE, life=Life.CAMPAIGN)


def _fallen_monsters(reader: Reader) -> list[str]:
    unplayed = (
        each.id for each in reader.combatants() if not each.benched and not reader.get(CONTROL, each.id)
    )
    return [who for who in unplayed if (glimpse := reader.need(GLIMPSE, who)).npc and glimpse.out]


class Clear(Command):
    id, label, group = "clear", "Clear away the fallen", "Campaign"
    hint = "Removes the monsters that are out of the fight. Characters stay."

    def barred(self, sight: Sight) -> str:
        if sight.fighting:
            return "The fallen are cleared away between fights."
        return "" if _fallen_monsters(sight) else "No monster has fallen."

    def run(self, game: Game, answer: Answer) -> None:
        for who in _fallen_monsters(game):
            dismiss(game, who)


class Open(Command):
    id, label, group = "open", "Open a fight's replay", "Campaign"
    hint = "All can check its dice, and see the monsters that fell. What is still secret stays so."
    confirm = "Publish that fight's dice, and the sheets of the monsters that have fallen or left?"
    most_offered = 100  # the latest; or the menu would cost more with every fight

    def _closed(self, sight: Sight) -> list[str]:
        finished = range(sight.need(FIGHT).number - sight.fighting, 0, -1)
        opened = set(sight.get(OPENED) or ())
        return list(islice((str(number) for number in finished if number not in opened), self.most_offered))

    def barred(self, sight: Sight) -> str:
        return "" if self._closed(sight) else "No finished fight is left to open."

    def fields(self, sight: Sight) -> Sequence[Field]:
        closed = self._closed(sight)
        return [Choice("fight", "Fight", tuple(Option(n, f"Fight {n}") for n in closed), value=(closed[0],))]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        too_old = has_lapsed(sight, int(answer.text("fight")))
        return Previewed(("It is too long ago for its dice to be checked.",) if too_old else ())

    def run(self, game: Game, answer: Answer) -> None:
        number = int(answer.text("fight"))
        opened = OPENED.set((*(game.get(OPENED) or ()), number))
        ruling(game, "fight.opened", f"The GM opens the replay of fight {number} to everybody.", opened)
        publish_seeds(game, number)
        game.revealed_secret = True


COMMANDS = (Clear(), Open())
