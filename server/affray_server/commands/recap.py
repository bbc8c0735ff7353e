"""A few private lines for whoever sits down late, made from what they may see."""

from collections.abc import Iterator

from affray_protocol.text import listed
from affray_server.engine import audiences
from affray_server.engine.game import Game
from affray_server.engine.kinds import FIGHT, GLIMPSE, Combatant
from affray_server.engine.prompts import AWAITED
from affray_server.engine.reader import Sight

MOST_NAMED = 12  # in one line


def tell_recap(game: Game, seat: str) -> None:
    if game.need(FIGHT).number:
        for text in _recap(game.sight(game.viewer_at(seat))):
            game.tell("seat.recapped", text, to=audiences.seat(seat), about=())


def _recap(sight: Sight) -> Iterator[str]:
    fight = sight.need(FIGHT)
    if not sight.fighting:
        yield f"So far: fight {fight.number} is over. {fight.outcome}"
    elif round := sight.ruleset.phase(sight).round:
        yield f"So far: fight {fight.number} is in round {round}."
    else:
        yield f"So far: fight {fight.number} is on."
    sides: dict[str, list[str]] = {}
    for each in sight.combatants():
        sides.setdefault(each.side, []).append(_standing(sight, each))
    for side, members in sides.items():
        yield f"{side}: {_few(members)}."
    if awaited := sorted(sight.all(AWAITED).values()):
        yield f"Waiting for {_few(awaited)}."


def _standing(sight: Sight, combatant: Combatant) -> str:
    glimpse = sight.need(GLIMPSE, combatant.id)
    words = [*(meter.state for meter in glimpse.meters), *(tag.label for tag in glimpse.tags)]
    state = ", ".join(dict.fromkeys(filter(None, [*words, "benched" * combatant.benched])))
    return f"{combatant.name} ({state})" if state else combatant.name


def _few(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], f"{more} more"] if more > 1 else names)
