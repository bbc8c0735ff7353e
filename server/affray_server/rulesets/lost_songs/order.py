"""The order of declaring, in which a group is one entry, and the GM's word on it."""

from collections.abc import Sequence

from msgspec.structs import replace

from affray_protocol.prompts import Answer, Field, Number
from affray_protocol.views import Order, Turn
from affray_server.engine import (
    AWAITED,
    Game,
    Refused,
    Sight,
    ruling,
    who_field,
)
from affray_server.kit.initiative import ReorderCommand, sort_undeclared
from affray_server.rulesets.lost_songs.figures import KNOWN, figures_of
from affray_server.rulesets.lost_songs.groups.ranks import ASSIGNED, group_name, groups
from affray_server.rulesets.lost_songs.plan import PLAN
from affray_server.rulesets.lost_songs.pool import POOL
from affray_server.rulesets.lost_songs.reach import initiative


def order(sight: Sight) -> Order:
    pools = sight.all(POOL)
    awaited = sight.all(AWAITED)
    planned = sight.all(PLAN)
    grouped = sight.all(ASSIGNED)
    entries: dict[object, list[str]] = {}
    for each in sight.combatants():
        if pool := pools.get(each.id):
            key = (each.breed, each.side, each.hidden, pool.initiative) if each.id in grouped else each.id
            entries.setdefault(key, []).append(each.id)
    turns = []
    for members in entries.values():
        first, armed = members[0], [who for who in members if pools[who].dice]
        active = any(who in awaited for who in members)
        done = not active and all(who in planned for who in armed)
        note = "" if armed else "no dice"
        # The public figures come first, so that one rendering serves the GM and everybody else.
        if first in grouped and (known := sight.get(KNOWN, first) or figures_of(sight, first)):
            note = f"attack {known.attack}, AC {known.armor_class}"
        name, shared = group_name(sight, members), tuple(members) if len(members) > 1 else ()
        turns.append(Turn(name, first, pools[first].initiative, note, active, done, shared))
    return Order("Initiative, slowest first", tuple(sorted(turns, key=lambda turn: turn.value or 0)))


class Reorder(ReorderCommand):
    def fields(self, sight: Sight) -> Sequence[Field]:
        return [who_field(sight.combatants()), Number("initiative", "Initiative", 0, 200)]

    def run(self, game: Game, answer: Answer) -> None:
        who, value = answer.text("who"), answer.number("initiative")
        if game.get(POOL, who) is None:
            raise Refused(f"{game.name(who)} has not rolled this round.")
        group = next((group for group in groups(game) if who in group), (who,))
        pools = ((each, game.get(POOL, each)) for each in group)
        changes = [POOL.put(each, replace(pool, initiative=value)) for each, pool in pools if pool]
        text = f"The GM sets the initiative of {group_name(game, group)} to {value}."
        ruling(game, "lost-songs.reordered", text, *changes, about=[who])
        sort_undeclared(game, initiative)
