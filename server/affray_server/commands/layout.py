"""Drawing and erasing walls, doors and places. The table sees the result; only the GM is told of the work."""

import re
from collections.abc import Sequence
from typing import get_args

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.field import Cover, Door, Place, Points
from affray_protocol.prompts import Answer, Choice, Field, Option, Text, Toggle
from affray_protocol.requests import Previewed
from affray_protocol.text import counted
from affray_server.commands.field import GROUP, name_field, named
from affray_server.content.field_table import new_door, new_place, new_wall, vetted
from affray_server.engine import fog
from affray_server.engine.audiences import GM
from affray_server.engine.command import Command, ruling
from affray_server.engine.field import BARE, Layout, cell_of, layout_of, place_at
from affray_server.engine.game import Game
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import MAX_NAME
from affray_server.engine.scenes import why_field_is_fixed
from affray_server.geometry.points import parse_point, point_text, read_point
from affray_server.geometry.walls import nearest, with_doorway

MAX_TYPED_WALLS = 200_000  # characters
NAME = Text("name", "Name", MAX_NAME, optional=True, hint="Leave it empty to name it after its position.")
_COVERS = tuple(Option(each, each) for each in get_args(Cover) if each)
COVER = Choice(
    "cover", "Cover", _COVERS, optional=True, hint="The cover that it gives to anybody who stands in it."
)


def _point_field(id: str, label: str, hint: str = "A point, such as 3,4.", *, optional: bool = False) -> Text:
    return Text(id, label, MAX_NAME, optional, hint=hint)


def _redraw(game: Game, layout: Layout, text: str) -> None:
    ruling(game, "field.drawn", text, to=GM)
    fog.lay_out(game, vetted(layout))


def _nothing_drawn(sight: Sight) -> str:
    layout = layout_of(sight)
    return "" if layout.walls or layout.doors or layout.places else "Nothing is drawn on the field."


class AddWall(Command):
    id, label, group = "wall", "Draw a wall", GROUP

    def fields(self, sight: Sight) -> Sequence[Field]:
        hint = "The wall's corners, such as 0,0 5,0 5,5. Separate several walls with semicolons."
        return [Text("points", "Points", MAX_TYPED_WALLS, hint=hint)]

    def run(self, game: Game, answer: Answer) -> None:
        typed = ",".join(part.strip() for part in answer.text("points").split(","))
        walls = [new_wall(re.findall(r"\S+", each)) for each in typed.split(";") if each.strip()]
        if not walls:
            raise Refused("A wall needs at least two different points.")
        layout = layout_of(game)
        _redraw(game, replace(layout, walls=(*layout.walls, *walls)), f"Drew {counted(len(walls), 'wall')}.")


class AddDoor(Command):
    id, label, group = "add-door", "Draw a door", GROUP
    hint = "A door that lies along a wall makes an opening in it."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [_point_field("from", "From"), _point_field("to", "To"), NAME]

    def run(self, game: Game, answer: Answer) -> None:
        start, end = (read_point(answer.text(each), each.capitalize()) for each in ("from", "to"))
        door, layout = new_door(answer.text("name"), start, end), layout_of(game)
        walls = with_doorway(layout.walls, start, end, cell_of(game, layout) / 10)
        _redraw(game, replace(layout, walls=walls, doors=(*layout.doors, door)), f"Drew {door.name}.")


class AddPlace(Command):
    id, label, group = "add-place", "Draw a place", GROUP

    def fields(self, sight: Sight) -> Sequence[Field]:
        hidden = Toggle(
            "hidden", "Hidden", hint="Only you see the place and what is in it, until you uncover it."
        )
        return [*_bounds(optional=False), NAME, COVER, hidden]

    def run(self, game: Game, answer: Answer) -> None:
        blank = Place("", (0, 0), (0, 0), hidden=answer.toggled("hidden"))
        place, layout = _filled_in(blank, answer.text("name"), answer), layout_of(game)
        text = f"Drew {place.name}{', covered' if place.hidden else ''}."
        _redraw(game, replace(layout, places=(*layout.places, place)), text)


class EditPlace(Command):
    id, label, group = "edit-place", "Change a place", GROUP
    hint = "Fields that you leave empty are not changed."

    def barred(self, sight: Sight) -> str:
        return "" if layout_of(sight).places else "No place has been drawn on the field."

    def fields(self, sight: Sight) -> Sequence[Field]:
        rename = Text("rename", "New name", MAX_NAME, optional=True)
        cover = replace(COVER, options=(Option("none", "no cover"), *_COVERS))
        return [name_field(layout_of(sight).places, "Place"), rename, cover, *_bounds(optional=True)]

    def run(self, game: Game, answer: Answer) -> None:
        layout = layout_of(game)
        old = named(layout.places, answer.text("name"), "place")
        if (new := _filled_in(old, answer.text("rename") or old.name, answer)) == old:
            raise Refused(f"That leaves {old.name} as it is. Give a new name, cover, corner or size.")
        places = tuple(new if each is old else each for each in layout.places)
        _redraw(game, replace(layout, places=places), f"Changed {new.name}.")


def _bounds(*, optional: bool) -> list[Field]:
    return [
        _point_field("at", "Corner", "The top left corner, such as 8,0.", optional=optional),
        _point_field("size", "Size", "Its width and height, such as 4,3.", optional=optional),
    ]


def _filled_in(place: Place, name: str, answer: Answer) -> Place:
    at, size, cover = map(answer.text, ("at", "size", "cover"))
    return new_place(
        name,
        read_point(at, "The corner") if at else place.at,
        read_point(size, "The size") if size else place.size,
        "" if cover == "none" else cover or place.cover,
        hidden=place.hidden,
    )


class Erase(Command):
    id, label, group = "erase", "Erase", GROUP
    hint = "Erases one wall, door or place."

    def barred(self, sight: Sight) -> str:
        return _nothing_drawn(sight)

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [_point_field("spot", "Spot", "A point on it, such as 3,4, or its name.")]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        return Previewed((f"Erases {_words(_meant(sight, answer.text('spot')))}.",))

    def run(self, game: Game, answer: Answer) -> None:
        layout, gone = layout_of(game), _meant(game, answer.text("spot"))
        rest = replace(
            layout,
            walls=tuple(each for each in layout.walls if each is not gone),
            doors=tuple(each for each in layout.doors if each is not gone),
            places=tuple(each for each in layout.places if each is not gone),
        )
        _redraw(game, rest, f"Erased {_words(gone)}.")


def _meant(reader: Reader, text: str) -> Points | Door | Place:
    """A door or a wall that is close to the point, else the place that holds it, else whatever is nearest."""
    layout = layout_of(reader)
    if (point := parse_point(text)) is None:
        with_names: list[Door | Place] = [*layout.doors, *layout.places]
        return named(with_names, text, "door or place")
    parts: list[Points | Door | Place] = [*layout.doors, *layout.walls]
    number, distance = nearest([*((each.start, each.end) for each in layout.doors), *layout.walls], point)
    if distance <= cell_of(reader, layout) / 2:
        return parts[number]
    if not (place := place_at(layout, point)):
        if distance <= cell_of(reader, layout) * 3:
            return parts[number]
        raise Refused(f"No wall, door or place is near {point_text(point)}.")
    if place.hidden:  # a slip of the hand must not show a room
        raise Refused(
            f"Erasing {place.name} would show what it covers. Uncover it first, or erase it by name."
        )
    return place


def _words(part: Points | Door | Place) -> str:
    if isinstance(part, tuple):
        return f"the wall from {point_text(part[0])} to {point_text(part[-1])}"
    return part.name


class ClearField(Command):
    id, label, group = "clear-field", "Clear the field", GROUP
    hint = "Combatants who were in covered places stay hidden."
    confirm = "Take away the picture, and every wall, door and place?"

    def barred(self, sight: Sight) -> str:
        return "The field is already empty." if layout_of(sight) is BARE else why_field_is_fixed(sight)

    def run(self, game: Game, answer: Answer) -> None:
        ruling(game, "field.drawn", "Cleared the field.", to=GM)
        fog.replace_field(game, BARE)


COMMANDS = (AddWall(), AddDoor(), AddPlace(), EditPlace(), Erase(), ClearField())
