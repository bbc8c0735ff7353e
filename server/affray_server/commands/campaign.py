"""From one fight to the next: clearing up, and opening the last one's replay."""

from collections.abc import Sequence
from itertools import islice

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer, Choice, Field, Number, Option
from affray_server.engine.audiences import EVERYONE
from affray_server.engine.command import Command, ruling
from affray_server.engine.facts import Kind, Life
from affray_server.engine.game import Game
from affray_server.engine.kinds import FIGHT, GLIMPSE
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import is_monster, remove_from_roster
from affray_server.engine.seeds import publish_seeds

# Part of the game, so that undoing a fight's end closes it again.
OPENED = Kind("opened-fights", tuple[int, ...], audience=EVERYONE, life=Life.CAMPAIGN)


def _fallen_monsters(reader: Reader) -> list[str]:
    present = (each.id for each in reader.combatants() if not each.benched)
    return [who for who in present if is_monster(reader, who) and reader.need(GLIMPSE, who).out]


class Clear(Command):
    id, label, group = "clear", "Clear away the fallen", "Campaign"
    next_step = 3
    hint = "Removes the monsters that are out of the fight. Characters are kept."

    def barred(self, sight: Sight) -> str:
        if sight.fighting:
            return "You can clear away the fallen only between fights."
        return "" if _fallen_monsters(sight) else "No monster has fallen."

    def run(self, game: Game, answer: Answer) -> None:
        for who in _fallen_monsters(game):
            remove_from_roster(game, who)


class Open(Command):
    id, label, group = "open", "Open a fight's replay", "Campaign"
    hint = "Everybody can then check its dice and see the fallen monsters' sheets. Other secrets are kept."
    confirm = "Publish that fight's dice, and the sheets of the monsters that have fallen or left?"
    most_listed = 100  # the latest; or the menu would cost more with every fight

    def _closed(self, sight: Sight) -> list[int]:
        """The latest first, and one more than are listed if there are so many."""
        finished = range(sight.need(FIGHT).number - sight.fighting, 0, -1)
        opened = set(sight.get(OPENED) or ())
        return list(islice((number for number in finished if number not in opened), self.most_listed + 1))

    def barred(self, sight: Sight) -> str:
        return "" if self._closed(sight) else "There is no finished fight left to open."

    def fields(self, sight: Sight) -> Sequence[Field]:
        closed = self._closed(sight)
        options = tuple(Option(str(n), f"Fight {n}") for n in closed[: self.most_listed])
        listed = Choice("fight", "Fight", options, value=(options[0].id,))
        if len(closed) <= self.most_listed:
            return [listed]
        return [listed, Number("earlier", "Or an earlier fight", 1, closed[-1], optional=True)]

    def run(self, game: Game, answer: Answer) -> None:
        number, before = answer.number("earlier") or int(answer.text("fight")), game.get(OPENED) or ()
        if number in before:
            raise Refused(f"Fight {number} is open already.")
        text = f"The GM opens the replay of fight {number} to everybody."
        ruling(game, "fight.opened", text, OPENED.set((*before, number)))
        # Earlier ones too, because format 1 opened a fight without publishing its seed.
        publish_seeds(game, {*before, number}, game.secret_seeds)
        game.revealed_secret = True


COMMANDS = (Clear(), Open())
