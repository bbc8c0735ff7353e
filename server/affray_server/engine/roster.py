"""Combatants coming, going, hiding and being found, and the sides that they are on.

Visible fighters are numbered among themselves, and hidden ones are lettered until they are revealed, so that
no gap in the labels betrays one.
"""

import re
from itertools import count, product
from string import ascii_uppercase
from typing import Any

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.field import Point
from affray_protocol.text import fold
from affray_server.engine import audiences
from affray_server.engine.audiences import EVERYONE, Audience, keepers
from affray_server.engine.facts import KINDS, Change, Life
from affray_server.engine.field import FOGGED, POSITION, covering, layout_of, measures_movement
from affray_server.engine.game import Game
from affray_server.engine.kinds import COMBATANT, CONTROL, GLIMPSE, Combatant
from affray_server.engine.reader import Reader
from affray_server.geometry.points import as_point, shortest_form

MAX_COMBATANTS = 200
MAX_NAME = 60
MOST_NAMED = 3  # of a kind; more come in with one line of the log


def check_room(reader: Reader, count: int) -> None:
    """Call it with the whole number before adding several kinds, so that a refusal has true figures."""
    # A player is refused only on the visible count, or the refusal would tell of the hidden.
    if count > (room := max(MAX_COMBATANTS - len(reader.combatants()), 0)):
        most = f"A table holds {MAX_COMBATANTS} combatants at most"
        raise Refused(f"{most}, and this one has room for {room} more, not {count:,}.")


def add_to_roster(
    game: Game,
    name: str,
    side: str,
    sheet: Any,
    *,
    hidden: bool = False,
    count: int = 1,
    one_of: str = "",
    at: Point | None = None,
) -> list[str]:
    """Brings `count` of a kind to the table, and returns their ids.

    With `one_of`, that is their kind, and `name` is a label such as "Goblin 2", which is kept if it is free.
    Those who arrive in a covered place are hidden.
    """
    check_room(game.sight(game.by), count)
    side = _spelled_as_known(game, side)
    if measures_movement(game.ruleset):
        at = at or as_point(sheet.position)
        if game.by.role == "player" and covering(layout_of(game), at):  # it joins those in sight instead
            at = next((game.need(POSITION, each.id) for each in game.combatants() if not each.hidden), at)
        sheet = replace(sheet, position=shortest_form(at))
    fogged = not hidden and bool(covering(layout_of(game), at))
    hidden |= fogged
    sheets = game.ruleset.muster(game, sheet, count)
    newcomer = Combatant("", name, side, 0, "", one_of or name, hidden=hidden)
    ids = [_add_one(game, newcomer, each, several=len(sheets) > 1) for each in sheets]
    if at and not measures_movement(game.ruleset):
        game.record("position.set", *(POSITION.put(who, at) for who in ids))
    if fogged:
        game.record("combatant.fogged", *(FOGGED.put(who, True) for who in ids))
    how = f"{side}, hidden" if hidden else side
    if len(ids) > MOST_NAMED:
        text = f"{game.name(ids[0])} to {game.name(ids[-1])} join {how}."
        game.tell("combatant.announced", text, to=EVERYONE, about=ids)
    else:
        for who in ids:
            game.tell("combatant.announced", f"{game.name(who)} joins {how}.", to=EVERYONE, about=[who])
    for who in ids:
        game.ruleset.joined(game, who)
    return ids


def put_combatant(combatant: Combatant) -> Change:
    audience = EVERYONE
    if combatant.hidden:
        audience = keepers(combatant.id)
    elif combatant.unseen:
        audience = keepers(combatant.id) | audiences.side(combatant.side)
    return COMBATANT.put(combatant.id, combatant, to=audience)


def rename(game: Game, who: str, name: str, side: str) -> None:
    old = game.need(COMBATANT, who)
    new = replace(old, side=_spelled_as_known(game, side))
    if name != old.name:
        new = _labelled(game, replace(new, breed=name), several=False)
    game.record("combatant.renamed", put_combatant(new))


def hide(game: Game, who: str) -> None:
    combatant = game.need(COMBATANT, who)
    _tell(game, "combatant.hidden", f"{combatant.name} is lost from sight.", who)
    game.record("combatant.gone", put_combatant(replace(combatant, hidden=True)))


def reveal(game: Game, who: str) -> None:
    combatant = replace(game.need(COMBATANT, who), hidden=False, unseen=False)
    # A number or a name of its own is kept, unless somebody has taken it meanwhile.
    if _awaits_a_number(combatant) or fold(combatant.name) in _labels(game, who, hidden=False):
        combatant = _labelled(game, combatant, several=combatant.name != combatant.breed)
    game.record("combatant.shown", put_combatant(combatant))
    _tell(game, "combatant.revealed", f"{combatant.name} appears.", who)
    game.revealed_secret = True


def set_unseen(game: Game, who: str, unseen: bool) -> None:
    """Hiding by the rules: the other sides lose sight of it, but know that it is there, so play waits."""
    game.record("combatant.unseen", put_combatant(replace(game.need(COMBATANT, who), unseen=unseen)))


def set_benched(game: Game, who: str, benched: bool) -> None:
    was_fighting = game.fighting and game.active(who)
    game.record("combatant.bench-set", put_combatant(replace(game.need(COMBATANT, who), benched=benched)))
    if benched:
        news = "leaves the fight for now" if was_fighting else "is benched"
    else:
        news = "is back" if game.active(who) else "is off the bench, but cannot fight"
    _tell(game, "combatant.benched" if benched else "combatant.unbenched", f"{game.name(who)} {news}.", who)


def remove_from_roster(game: Game, who: str, *, quietly: bool = False) -> None:
    if not quietly:
        _tell(game, "combatant.removed", f"The GM removes {game.name(who)}.", who)
    game.ruleset.leaving(game, who)
    # Who played it is kept, for the sake of an undo.
    about = [
        kind for kind, facts in game.state.items() if who in facts and KINDS[kind].life is not Life.TABLE
    ]
    game.record("combatant.gone", *(Change(kind, who, None) for kind in about))


def _tell(game: Game, event: str, text: str, who: str) -> None:
    game.tell(event, text, to=EVERYONE, about=[who], tone="ruling", who=who)


def _spelled_as_known(game: Game, side: str) -> str:
    known = (each.side for each in game.combatants() if not each.hidden and fold(each.side) == fold(side))
    return next(known, side)


def _add_one(game: Game, newcomer: Combatant, sheet: Any, *, several: bool) -> str:
    combatant = replace(newcomer, joined=max((each.joined for each in game.combatants()), default=0) + 1)
    has_label = combatant.name != combatant.breed
    if has_label and fold(combatant.name) not in _labels(game, "", hidden=True):
        number = combatant.name.removeprefix(f"{combatant.breed} ")
        combatant = replace(combatant, number=int(number) if re.fullmatch("[0-9]{1,9}", number) else 0)
    else:
        combatant = _labelled(game, combatant, several=several or has_label)
    stream = f"{combatant.name} (hidden)" if combatant.hidden else combatant.name
    in_use = {each.stream for each in game.combatants()}  # by those who have had this name before
    while stream in in_use:
        stream += "′"
    who = game.random_source.token(f"combatant/{stream}")
    game.record("combatant.seated", put_combatant(replace(combatant, id=who, stream=stream)))
    game.record("combatant.added", game.ruleset.sheet.put(who, sheet), who=who)
    return who


def _labels(game: Game, but: str, *, hidden: bool) -> set[str]:
    return {fold(each.name) for each in game.combatants() if each.id != but and (hidden or not each.hidden)}


def _labelled(game: Game, combatant: Combatant, *, several: bool) -> Combatant:
    breed = combatant.breed
    if combatant.hidden:
        return _lettered(game, combatant, several=several)
    others = [each for each in game.combatants() if each.id != combatant.id]
    kin = [each.number for each in others if not each.hidden and fold(each.breed) == fold(breed)]
    taken = _labels(game, combatant.id, hidden=False)
    name, number = breed, 1
    if several or kin or fold(breed) in taken:
        number = next(n for n in count(max(kin, default=0) + 1) if fold(f"{breed} {n}") not in taken)
        name = f"{breed} {number}"
    for other in others:
        if other.hidden and fold(other.name) == fold(name):
            game.record("combatant.renamed", put_combatant(_lettered(game, other, several=True)))
    return replace(combatant, name=name, number=number)


def _awaits_a_number(combatant: Combatant) -> bool:
    """Whether its label is one that `_lettered` gives."""
    suffix = combatant.name.removeprefix(combatant.breed)
    return not combatant.number and bool(re.fullmatch("( [A-Z]{1,2})?", suffix))


def _lettered(game: Game, combatant: Combatant, *, several: bool) -> Combatant:
    taken = _labels(game, combatant.id, hidden=True)
    letters = ("".join(each) for length in (1, 2) for each in product(ascii_uppercase, repeat=length))
    names = [*([] if several else [combatant.breed]), *(f"{combatant.breed} {each}" for each in letters)]
    return replace(combatant, name=next(name for name in names if fold(name) not in taken), number=0)


def sheet_audience(game: Game, who: str) -> Audience:
    """Those who may hear a figure from this combatant's sheet."""
    return game.state[game.ruleset.sheet.name][who].audience


def is_monster(reader: Reader, who: str) -> bool:
    """An NPC that no player plays."""
    return reader.need(GLIMPSE, who).npc and not reader.get(CONTROL, who)


def party_sides(reader: Reader) -> set[str]:
    """The first character's side, and that of any character who has a player."""
    visible = (each for each in reader.combatants() if not each.hidden)
    characters = [each for each in visible if not reader.need(GLIMPSE, each.id).npc]
    played = [each for each in characters if reader.get(CONTROL, each.id) is not None]
    return {each.side for each in characters[:1] + played}


def monster_sides(reader: Reader, *, hidden: bool = False) -> list[str]:
    """The likeliest for a new monster comes first: the latest with somebody standing in the open.

    Only a `hidden` newcomer may join a side that is all hidden, since the side's name would betray it.
    """
    party = party_sides(reader)
    monsters = [
        each
        for each in reversed(reader.combatants())
        if reader.need(GLIMPSE, each.id).npc and each.side not in party and (hidden or not each.hidden)
    ]
    monsters.sort(key=lambda each: (not reader.active(each.id), each.hidden))
    return list(dict.fromkeys(each.side for each in monsters))
