"""The field's pieces: the ground, and a token for each fighter."""

from collections.abc import Mapping

from msgspec.structs import replace

from affray_protocol.views import Battlefield, Piece, Token
from affray_server.engine.declarations import LOCKED
from affray_server.engine.drawings import DEED, DRAWING, SPOKEN_FOR
from affray_server.engine.field import BARE, cell_of, layout_of, measures_movement, open_layout, place_at
from affray_server.engine.kinds import COMBATANT
from affray_server.engine.questions import Drawing
from affray_server.engine.reader import Sight
from affray_server.engine.token_layout import TOKEN_SIZE, spot_of


def field_piece(sight: Sight, _: str) -> Piece:
    layout, ruleset = layout_of(sight), sight.ruleset
    # A grid under a mere sketch would suggest distances that the game does not have.
    cell = cell_of(sight, layout) if layout is not BARE or measures_movement(ruleset) else 0
    return Battlefield(layout.walls, layout.doors, layout.places, ruleset.unit, cell, layout.backdrop)


def token_piece(sight: Sight, who: str) -> Piece | None:
    combatant = sight.get(COMBATANT, who)
    spot = spot_of(sight, who) if combatant and not combatant.benched else None
    if spot is None:
        return None
    position = spot.home if spot.placed else None
    place = position and place_at(layout_of(sight) if spot.concealed else open_layout(sight), position)
    token = Token(who, spot.at, round(spot.cell * TOKEN_SIZE, 2), place.name if place else "", spot=position)
    actor = sight.get(SPOKEN_FOR, who) or who
    if sight.get(LOCKED, actor):
        drawing = sight.cached(_sealed, actor).get(who)
    else:
        drawing = sight.get(DEED, who) or sight.get(DRAWING, who)
    if drawing is None or not sight.fighting:
        return token
    still_to_go = drawing.path[:1] == (position,)
    arrows = tuple(each for each in drawing.arrows if sight.get(COMBATANT, each.to))
    return replace(token, ghost=drawing.path if still_to_go else (), arrows=arrows)


def _sealed(sight: Sight, actor: str) -> Mapping[str, Drawing]:
    locked = sight.need(LOCKED, actor)
    return {
        each.who: replace(each, arrows=tuple(replace(arrow, sealed=True) for arrow in each.arrows))
        for each in locked.question.drawings(sight, locked.answer)
    }
