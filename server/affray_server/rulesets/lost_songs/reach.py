"""Who can strike or shoot whom."""

from affray_server.engine import Reader
from affray_server.kit.positions import distance, ranges_count
from affray_server.kit.powers import Power
from affray_server.rulesets.lost_songs.plan import Plan, plan_of, uses
from affray_server.rulesets.lost_songs.pool import POOL
from affray_server.rulesets.lost_songs.sheet import OPTIONS, REACH, SHEET, Special


def initiative(reader: Reader, who: str) -> int:
    pool = reader.get(POOL, who)
    return pool.initiative if pool else 0


def declares_after(reader: Reader, who: str, other: str) -> bool:
    return reader.need(OPTIONS).declare == "ordered" and initiative(reader, who) > initiative(reader, other)


def in_reach(reader: Reader, who: str, other: str) -> bool:
    return not ranges_count(reader, who) or distance(reader, who, other) <= REACH


def pressed_by(reader: Reader, who: str) -> str:
    """A foe who has `who` in reach, and so spoils a shot."""
    if not ranges_count(reader, who):
        return ""
    return next((foe.id for foe in reader.foes(who) if distance(reader, who, foe.id) <= REACH), "")


def shoots(reader: Reader, who: str) -> bool:
    """It has a bow or the like, and room to use it."""
    return reader.need(SHEET, who).ranged and not pressed_by(reader, who)


def metres(plan: Plan, action: str, other: str = "") -> int:
    """How far a plan closes or withdraws: on or from `other`, or in all."""
    return sum([use.face for use in uses(plan, action) if other in ("", use.target)]) if plan else 0


def closest_approach(reader: Reader, who: str, plan: Plan, other: str) -> int:
    """How near they get if neither withdraws, by this plan and what `other` has revealed."""
    closed = metres(plan, "move", other) + metres(plan_of(reader, other), "move", who)
    return max(distance(reader, who, other) - closed, 0)


def affects(reader: Reader, who: str, power: Power, other: str, plan: Plan | None = None) -> bool:
    """Only a touch has a range. Given a `plan`, its moves are yet to come."""
    if not (isinstance(power, Special) and power.touch) or in_reach(reader, who, other):
        return True
    return plan is not None and closest_approach(reader, who, plan, other) <= REACH


def left_behind(reader: Reader, who: str, plan: Plan, other: str) -> bool:
    """Where the table keeps its own map: `other` was seen to withdraw from `who`, who does not keep up."""
    if reader.need(OPTIONS).ranges or not declares_after(reader, who, other):
        return False
    return metres(plan_of(reader, other), "withdraw", who) > metres(plan, "move", other)


def range_penalty(apart: int) -> int:
    return apart // 10
