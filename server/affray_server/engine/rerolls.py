"""Which rolls were undone, so that the log can say when one is made again.

Rolls are counted by kind: a stream, a step and a die, as in "Ann/classic.strike/d20".
"""

from collections.abc import Iterator
from typing import NamedTuple

from affray_server.engine.audiences import ANY_GM, NOBODY
from affray_server.engine.facts import Change, Kind, Life
from affray_server.engine.kinds import FIGHT
from affray_server.engine.reader import Reader
from affray_server.engine.transaction import Transaction

Moment = tuple[int, bool, int]  # the fight, whether it is over, and the round


class Tally(NamedTuple):
    rolls: int
    latest: Moment


_NONE = Tally(0, (0, False, 0))

MADE = Kind("rolls-made", Tally, audience=NOBODY, life=Life.CAMPAIGN)
UNDONE = Kind("rolls-undone", Tally, audience=NOBODY, life=Life.TABLE)  # and not yet made again


def count_roll(game: Transaction, roll: str) -> bool:
    """Returns whether it repeats one that was undone. In a later round than those, it is a first roll."""
    now = game.need(FIGHT).number, not game.fighting, game.ruleset.phase(game.sight(ANY_GM)).round
    (made, _), (undone, until) = game.get(MADE, roll) or _NONE, game.get(UNDONE, roll) or _NONE
    again, changes = undone > 0 and now <= until, [MADE.put(roll, Tally(made + 1, now))]
    if undone:
        changes.append(
            UNDONE.put(roll, Tally(undone - 1, until)) if again and undone > 1 else UNDONE.drop(roll)
        )
    game.record("dice.kept", *changes)
    return again


def undone_by_rewind(now: Reader, then: Reader) -> Iterator[Change]:
    for roll in sorted({*now.all(MADE), *then.all(MADE)}):
        (made, last), (kept, _) = now.get(MADE, roll) or _NONE, then.get(MADE, roll) or _NONE
        if made != kept:
            undone, until = now.get(UNDONE, roll) or _NONE
            undone += made - kept
            yield UNDONE.put(roll, Tally(undone, max(last, until))) if undone > 0 else UNDONE.drop(roll)
