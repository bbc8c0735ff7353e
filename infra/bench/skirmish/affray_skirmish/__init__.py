"""The benchmark's game, as an ordinary ruleset: twelve combatants of twelve fields, and one command.

A strike changes two or three fields and adds a line to the log. Each player has one secret.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.prompts import Answer, Field, Number, Text
from affray_protocol.views import Meter, Panel, Stat
from affray_server.engine import (
    EVERYONE,
    GM,
    NOBODY,
    PLAYERS,
    Command,
    Game,
    Kind,
    Life,
    Options,
    Portrait,
    Refused,
    Ruleset,
    Sight,
    Step,
    keepers,
)
from affray_server.engine.audiences import seat

FULL_HEALTH = 100


class Sheet(Struct, frozen=True):
    """With its id, name and side, twelve fields."""

    health: int = FULL_HEALTH
    strikes: int = 0
    falls: int = 0
    armor: int = 14
    attack: int = 5
    speed: int = 10
    position: int = 0
    morale: int = 8
    status: str = "fighting"


SHEET = Kind("skirmish.sheet", Sheet, audience=keepers, life=Life.CAMPAIGN)
SECRET = Kind("skirmish.secret", str, audience=NOBODY, life=Life.CAMPAIGN)  # by seat, and to that seat
_FIXED = ("armor", "attack", "speed", "position", "morale", "status")


class Strike(Command):
    id, label, group, open_to = "strike", "Strike", "Skirmish", GM | PLAYERS
    _fields = (
        Text("attacker", "Attacker", 20),
        Text("target", "Target", 20),
        Number("damage", "Damage", 1, 20),
    )

    def fields(self, sight: Sight) -> Sequence[Field]:
        return self._fields

    def run(self, game: Game, answer: Answer) -> None:
        who, target, damage = answer.text("attacker"), answer.text("target"), answer.number("damage")
        attacker, victim = game.get(SHEET, who), game.get(SHEET, target)
        if attacker is None or victim is None or who == target:
            raise Refused("A strike needs two combatants.")
        if victim.health > damage:
            victim = replace(victim, health=victim.health - damage)
        else:
            victim = replace(victim, health=FULL_HEALTH, falls=victim.falls + 1)
        game.tell(
            "skirmish.struck",
            f"{game.name(who)} strikes {game.name(target)} for {damage}.",
            SHEET.put(who, replace(attacker, strikes=attacker.strikes + 1)),
            SHEET.put(target, victim),
            to=EVERYONE,
            about=[who, target],
        )


class Confide(Command):
    id, label, group, open_to = "confide", "Keep a secret", "Skirmish", GM | PLAYERS

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [Text("secret", "Secret", 100)]

    def run(self, game: Game, answer: Answer) -> None:
        game.record(
            "skirmish.confided", SECRET.put(game.by.seat, answer.text("secret"), to=seat(game.by.seat))
        )


class FreeForAll(Step, frozen=True, tag="skirmish.free-for-all"):
    def run(self, game: Game) -> None:
        """There are no turns."""


class Skirmish(Ruleset[Sheet]):
    id, name, about = "skirmish", "Skirmish", "A benchmark."
    sheet, example = SHEET, Sheet()
    options = Kind("skirmish.options", Options, audience=EVERYONE, life=Life.CAMPAIGN)
    commands = (Strike(), Confide())

    def portrait(self, sheet: Sheet) -> Portrait:
        tally = Stat("strikes", str(sheet.strikes)), Stat("falls", str(sheet.falls))
        fixed = tuple([Stat(name, str(getattr(sheet, name))) for name in _FIXED])
        return Portrait((Meter("health", sheet.health, FULL_HEALTH),), tally, details=fixed)

    def panel(self, sight: Sight) -> Panel | None:
        secret = sight.get(SECRET, sight.seat)
        return Panel("Your secret", secret) if secret else None

    def opening(self) -> Step:
        return FreeForAll()


RULESET = Skirmish()
