"""Which sides are the party's, and which side the GM's monsters are on."""

from affray_server.engine.kinds import CONTROL, GLIMPSE
from affray_server.engine.reader import Reader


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
