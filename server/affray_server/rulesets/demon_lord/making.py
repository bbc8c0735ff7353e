"""Making a character in one form. The figures are our own, and only a start for the sheet."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from affray_protocol.prompts import Answer, Choice, Field, Number, Option
from affray_protocol.requests import Previewed
from affray_server.commands.combatants import name_and_side_fields
from affray_server.commands.control import hand_over
from affray_server.engine import Game, Sight, add_to_roster
from affray_server.kit.making import MakeCharacter
from affray_server.rulesets.demon_lord.entries import Entry, Weapon
from affray_server.rulesets.demon_lord.sheet import Sheet

TOP_LEVEL = 10


class Path(NamedTuple):
    hint: str
    best: tuple[str, str]  # attributes
    health: int  # gained with each level
    armour: int  # added to Agility, for Defense
    power_at: tuple[int, ...]  # the levels at which Power rises
    weapons: tuple[Weapon, ...]
    talents: dict[Entry, int]  # each with the level that brings it
    spells: tuple[Entry, ...] = ()  # known once Power reaches the rank


PATHS = {
    "warrior": Path(
        "Arms and armour",
        ("strength", "agility"),
        5,
        3,
        (),
        (Weapon("Sword", "1d6+2"), Weapon("Bow", "1d6", "long", stowed=True)),
        {
            Entry("Drilled", trigger="passive", boons=1): 1,
            Entry("Grit", trigger="turn", target="self", healing="rate", uses=1): 1,
            Entry("Heavy hand", "1d6", trigger="passive"): 2,
        },
    ),
    "rogue": Path(
        "Speed and cunning",
        ("agility", "intellect"),
        3,
        1,
        (),
        (Weapon("Rapier", "1d6+1", finesse=True), Weapon("Sling", "1d3", "medium")),
        {
            Entry("Feint", "1d6", trigger="passive", boons=1, once_a_round=True): 1,
            Entry("Soft tread", trigger="passive", boons=1, on="agility challenge"): 2,
        },
    ),
    "priest": Path(
        "Healing and blessings",
        ("will", "strength"),
        4,
        3,
        (1, 3, 7),
        (Weapon("Mace", "1d6"),),
        {Entry("Litany", trigger="turn", target="ally", boons=1): 1},
        (
            Entry("Knit flesh", rank=0, target="ally", healing="half rate"),
            Entry("Rebuke", "2d6", rank=1, range="medium", resist="will", half=True),
            Entry("Vespers", rank=2, target="ally", targets="3", healing="rate"),
        ),
    ),
    "magician": Path(
        "Spells from afar",
        ("intellect", "will"),
        2,
        0,
        (1, 3, 5, 7, 10),
        (Weapon("Staff", "1d6+1", finesse=True),),
        {Entry("Studied", trigger="passive", boons=1, on="spell attack"): 2},
        (
            Entry("Ember", "1d6", type="fire", rank=0, range="medium", roll="intellect", against="agility"),
            Entry(
                "Mire", rank=1, range="medium", targets="3", resist="strength", effect="slowed", duration="2"
            ),
            Entry(
                "Cinder rain",
                "3d6",
                type="fire",
                rank=2,
                range="medium",
                area="burst 3",
                resist="agility",
                half=True,
            ),
        ),
    ),
}


def made(path: Path, level: int) -> Sheet:
    rise = 1 + sum(level >= each for each in (1, 3, 7))
    scores: dict[str, Any] = {"strength": 10, "agility": 10, "intellect": 10}
    scores |= {path.best[0]: 10 + rise, path.best[1]: 9 + rise}
    power = sum(level >= each for each in path.power_at)
    return Sheet(
        health=scores["strength"] + path.health * level,
        defense=scores["agility"] + path.armour,
        perception=scores["intellect"],
        level=level,
        power=power,
        weapons=path.weapons,
        talents=tuple(talent for talent, gained in path.talents.items() if gained <= level),
        spells=tuple(each for each in path.spells if (each.rank or 0) <= power),
        **scores,
    )


class Make(MakeCharacter):
    hint = "Gives you a ready-made character. You can edit its sheet afterwards."
    unfinished = ""  # one form is all of it

    def fields(self, sight: Sight) -> Sequence[Field]:
        name, side = name_and_side_fields(sight, npc=False)
        paths = tuple(Option(id, id.title(), hint=each.hint) for id, each in PATHS.items())
        return [
            name,
            Choice("path", "Path", paths, value=("warrior",)),
            Number("level", "Level", 0, TOP_LEVEL, value=1),
            side,
        ]

    def _sheet(self, answer: Answer) -> Sheet:
        return made(PATHS[answer.text("path")], answer.number("level"))

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        sheet = self._sheet(answer)
        scores = f"Health {sheet.health}, Defense {sheet.defense}, Power {sheet.power}."
        return Previewed((scores, *(f"{each.name}: {each.summary}." for each in sheet.entries)))

    def run(self, game: Game, answer: Answer) -> None:
        (who,) = add_to_roster(game, answer.text("name"), answer.text("side"), self._sheet(answer))
        if game.by.role != "gm":
            hand_over(game, who, game.by.seat)
