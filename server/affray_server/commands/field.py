"""Playing on the field: moving tokens, opening doors, and covering or uncovering places."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.field import Door, Place, Point
from affray_protocol.prompts import Answer, Choice, Field, Number, Text
from affray_protocol.text import hint, listed
from affray_server.commands.control import own_field, played
from affray_server.engine import fog
from affray_server.engine.audiences import EVERYONE, GM, PLAYERS
from affray_server.engine.command import Command, options_for, ruling, who_field
from affray_server.engine.field import (
    POSITION,
    Part,
    covering,
    layout_of,
    measures_movement,
    middle,
    moved,
    open_layout,
    parts_named,
    read_spot,
)
from affray_server.engine.game import Game
from affray_server.engine.ground import ground_of
from affray_server.engine.reader import Sight
from affray_server.engine.roster import MAX_NAME, is_monster
from affray_server.engine.token_layout import drawn_at
from affray_server.geometry.points import FARTHEST, as_point, point_text

GROUP = "Field"
MOST_EXAMPLES = 12


def name_field(parts: Iterable[Door | Place], label: str) -> Text:
    """A text, since a list of a dungeon's every door would weigh on the menu."""
    return Text("name", label, MAX_NAME, examples=tuple(each.name for each in parts)[:MOST_EXAMPLES])


def spot_field(*, optional: bool = False) -> Text:
    return Text("spot", "Spot", MAX_NAME, optional, hint="A point such as 3,4, or the name of a place.")


def named(parts: Sequence[Part], text: str, what: str) -> Part:
    found = parts_named(parts, text)
    if len(found) > 1:
        raise Refused(f'"{text}" could mean {listed([each.name for each in found[:MOST_EXAMPLES]], "or")}.')
    if not found:
        raise Refused(f'There is no {what} "{text}". {hint(text, [each.name for each in parts])}')
    return found[0]


def _place_about(game: Game, point: Point) -> str:
    """The name of an uncovered place whose middle it is."""
    return next((each.name for each in open_layout(game).places if middle(each) == point), "")


def put_down(game: Game, fighters: Iterable[str], to: Point) -> None:
    """The GM's move. In a covered place, a monster is lost from sight, and a character uncovers it."""
    there = _place_about(game, to)
    ground, in_the_fog, elsewhere = ground_of(game, open_layout(game)), covering(layout_of(game), to), False
    for who in fighters:
        start = game.get(POSITION, who)
        elsewhere = elsewhere or start is None or bool(ground.barrier(start, to))
        if is_monster(game, who) and not game.hidden(who) and in_the_fog:
            fog.hide_in_fog(game, who)
        text = f"The GM moves {game.name(who)} to {there or f'position {point_text(to)}'}."
        ruling(game, "position.set", text, moved(game, who, to), about=[who])
    fog.follow_fighters(game)
    if elsewhere and any(each.hidden for each in layout_of(game).places):
        fog.lay_out(game, layout_of(game))  # other walls may face the fighters from there


class Move(Command):
    id, label, group = "place", "Move", GROUP

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [
            who_field(sight.combatants(), several=True),
            spot_field(optional=True),
            Number("position", "Or along the line", -FARTHEST, FARTHEST, optional=True),
            Choice("beside", "Or beside", options_for(sight.combatants()), optional=True),
        ]

    def run(self, game: Game, answer: Answer) -> None:
        spot, beside = answer.text("spot"), answer.text("beside")
        if bool(spot) + bool(beside) + ("position" in answer.values) != 1:
            raise Refused("Give either a position, or somebody to stand beside.")
        if beside:
            if not (to := game.get(POSITION, beside) or drawn_at(game, beside)):
                raise Refused(f"{game.name(beside)} is not on the field.")
        else:
            to = read_spot(layout_of(game), spot) if spot else as_point(answer.number("position"))
        put_down(game, answer.picked("who"), to)


class Stand(Command):
    id, label, group = "stand", "Stand somewhere", GROUP
    hint = "Moves your token. This game does not measure movement, so it costs nothing."
    open_to = GM | PLAYERS

    def barred(self, sight: Sight) -> str:
        if measures_movement(sight.ruleset):
            return "In this game, you move as part of your turn."
        return "" if played(sight) else "You have nobody to move."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [own_field(sight), spot_field()]

    def run(self, game: Game, answer: Answer) -> None:
        who, to = answer.text("who"), read_spot(layout_of(game.sight(game.by)), answer.text("spot"))
        if game.by.role == "gm":
            put_down(game, [who], to)
            return
        if not game.active(who):
            raise Refused(f"{game.name(who)} is out of the fight. Only the GM can move them.")
        there = _place_about(game, to)
        if (end := _walk(game, who, to)) != to or not there:
            there = point_text(end)
        game.tell(
            "position.set",
            f"{game.name(who)} goes to {there}.",
            moved(game, who, end),
            to=EVERYONE,
            about=[who],
        )


def _walk(game: Game, who: str, to: Point) -> Point:
    """Where it gets to. Only what is in sight refuses it, and a wall that it comes upon stops it."""
    start = game.get(POSITION, who)
    if start is None and not covering(layout_of(game), to):
        return to
    start = start or drawn_at(game, who) or to
    route = ground_of(game, open_layout(game)).route(start, to)
    if not route.arrives:
        raise Refused("A wall or a shut door is in the way. The GM can open a door, or move you.")
    while fog.enter(game, who, route.path):
        route = ground_of(game, open_layout(game)).route(start, to)
    return route.path[-1]


class SwingDoor(Command):
    id, label, group = "door", "Open or shut a door", GROUP
    hint = "If the players can see the door, opening it uncovers the place behind it."

    def barred(self, sight: Sight) -> str:
        return "" if layout_of(sight).doors else "The field has no door."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [name_field(layout_of(sight).doors, "Door")]

    def run(self, game: Game, answer: Answer) -> None:
        door = named(layout_of(game).doors, answer.text("name"), "door")
        fog.set_door(game, door.name, not door.open)


class Uncover(Command):
    id, label, group = "uncover", "Uncover a place", GROUP
    hint = "Shows the place, and everybody in it, to the players."

    def barred(self, sight: Sight) -> str:
        return "" if any(each.hidden for each in layout_of(sight).places) else "No place is covered."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [name_field((each for each in layout_of(sight).places if each.hidden), "Place")]

    def run(self, game: Game, answer: Answer) -> None:
        place = named(layout_of(game).places, answer.text("name"), "place")
        if not place.hidden:
            around = [each.name for each in covering(layout_of(game), middle(place))]
            why = f"lies in {listed(around)}: uncover that" if around else "is not covered"
            raise Refused(f"{place.name} {why}.")
        fog.uncover(game, [place])


class Cover(Command):
    id, label, group = "cover", "Cover a place", GROUP
    hint = "Hides the place, and everybody in it, from the players."

    def barred(self, sight: Sight) -> str:
        return "" if not all(each.hidden for each in layout_of(sight).places) else "No place is uncovered."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [name_field((each for each in layout_of(sight).places if not each.hidden), "Place")]

    def run(self, game: Game, answer: Answer) -> None:
        layout = layout_of(game)
        place = named(layout.places, answer.text("name"), "place")
        if place.hidden:
            raise Refused(f"{place.name} is covered already.")
        ruling(game, "field.covered", f"Covered: {place.name}.", to=GM)
        places = tuple(replace(each, hidden=True) if each is place else each for each in layout.places)
        fog.lay_out(game, replace(layout, places=places))


COMMANDS = (Move(), Stand(), SwingDoor(), Uncover(), Cover())
