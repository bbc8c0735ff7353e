"""What this process has done, as plain numbers: counting costs a command one addition."""

from msgspec import Struct


class Tally(Struct):
    commits: int = 0
    commit_ms: int = 0  # spent waiting for the store, in all
    conflicts: int = 0
    refusals: int = 0
    rule_failures: int = 0
    turned_away: int = 0


TALLY = Tally()
