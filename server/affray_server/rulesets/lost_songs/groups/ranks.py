"""Who is in a group, and whom each of its creatures is set against."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Self

from affray_server.engine import COMBATANT, EVERYONE, Kind, Life, Question, Reader
from affray_server.engine.kinds import CONTROL
from affray_server.rulesets.lost_songs.sheet import SHEET

# Every creature of a group has one: a foe's id, or "" while it hangs back.
ASSIGNED = Kind("lost-songs.assigned", str, audience=EVERYONE, life=Life.FIGHT)


def groups(reader: Reader) -> list[tuple[str, ...]]:
    """The GM's monsters of one kind, side and initiative. The last one standing is a group still."""
    kinds: dict[object, list[str]] = {}
    for each in reader.combatants():
        initiative = reader.need(SHEET, each.id).initiative
        if initiative is not None and not reader.get(CONTROL, each.id):
            kinds.setdefault((each.breed, each.side, initiative, each.hidden), []).append(each.id)
    standing = (tuple(filter(reader.active, kind)) for kind in kinds.values() if len(kind) > 1)
    return [group for group in standing if group]


def in_a_group(reader: Reader, who: str) -> bool:
    return reader.get(ASSIGNED, who) is not None and not reader.get(CONTROL, who)


def group_name(reader: Reader, creatures: Sequence[str]) -> str:
    """`Goblin × 12`, or the name of just one."""
    first = reader.need(COMBATANT, creatures[0])
    return f"{first.breed} × {len(creatures)}" if len(creatures) > 1 else first.name


def against(reader: Reader, posts: Mapping[str, str]) -> str:
    """`3 against Gudrun, 2 against Orm, 1 hanging back`"""
    counts = Counter(posts.values())
    parts = [f"{counts[each.id]} against {each.name}" for each in reader.combatants() if counts[each.id]]
    return ", ".join(parts + [f"{counts['']} hanging back"] * bool(counts[""]))


class ForGroup(Question, frozen=True):
    """One question for a whole group. Its first creature is the actor, even after it has fallen."""

    creatures: tuple[str, ...]
    lurking: bool  # they were hidden when it was asked

    @classmethod
    def of(cls, reader: Reader, group: tuple[str, ...]) -> Self:
        return cls(group[0], group, reader.hidden(group[0]))

    def members(self, reader: Reader) -> list[str]:
        side = reader.need(COMBATANT, self.actor).side
        able = {
            each.id for each in reader.fighters() if each.side == side and (self.lurking or not each.hidden)
        }
        return [who for who in self.creatures if who in able and not reader.get(CONTROL, who)]

    def posts(self, reader: Reader) -> dict[str, str]:
        """Each member's foe, or "" if it has none or that one is gone."""
        foes = {foe.id for foe in reader.foes(self.actor)}
        assigned = ((who, reader.get(ASSIGNED, who) or "") for who in self.members(reader))
        return {who: foe if foe in foes else "" for who, foe in assigned}

    def stands(self, game: Reader) -> bool:
        members = self.members(game)
        if game.hidden(self.actor) and not all(map(game.hidden, members)):
            return False  # play would not wait for it, and those in view must have their turn
        return bool(members) and not game.get(CONTROL, self.actor)

    def speaker(self, reader: Reader) -> str:
        hidden = reader.hidden(self.actor)
        alike = [who for who in self.members(reader) if reader.hidden(who) == hidden]
        return group_name(reader, alike or [self.actor])
