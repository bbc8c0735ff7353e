"""The order of declaring, in which a group is one entry."""

from affray_protocol.views import Order, Turn
from affray_server.engine import AWAITED, Sight
from affray_server.rulesets.lost_songs.figures import figures_of
from affray_server.rulesets.lost_songs.groups.ranks import ASSIGNED, billing
from affray_server.rulesets.lost_songs.plan import PLAN
from affray_server.rulesets.lost_songs.pool import POOL


def order(sight: Sight) -> Order:
    pools, awaited, planned, grouped = (
        sight.all(POOL),
        sight.all(AWAITED),
        sight.all(PLAN),
        sight.all(ASSIGNED),
    )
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
        if first in grouped and (known := figures_of(sight, first)):
            note = f"attack {known.attack}, AC {known.armor_class}"
        turns.append(Turn(billing(sight, members), first, pools[first].initiative, note, active, done))
    return Order("Initiative, slowest first", tuple(sorted(turns, key=lambda turn: turn.value or 0)))
