"""Deeds that move a fighter: the move itself, retreating, rushing, and standing up."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace

from affray_protocol.prompts import Answer, Choice, Field, Number, Option
from affray_protocol.typed import SPOT
from affray_server.engine import Refused, Step
from affray_server.kit import doors, positions, spots
from affray_server.kit.forms import MOVING, open_ids
from affray_server.rulesets.demon_lord.deeds.deed import TURNED, Deed, people, target_field
from affray_server.rulesets.demon_lord.fighter import HELD, Fighter
from affray_server.rulesets.demon_lord.moving import Stride, WorkDoor, stride
from affray_server.rulesets.demon_lord.outcomes import Announce, Lift
from affray_server.rulesets.demon_lord.sheet import OPTIONS
from affray_server.rulesets.demon_lord.turn import TURN, Cost, yards_left

WAYS = (Option("to", "Close on"), Option("from", "Withdraw from"))


def leaving_field(me: Fighter) -> list[Field]:
    """Where the table keeps its own map, only the mover knows whose reach it leaves."""
    foes = [each for each in me.foes if me.reader.active(each.id)]
    if me.reader.need(OPTIONS).ranges or not foes:
        return []
    return [Choice("leaving", "Leaving the reach of", people(me, foes), True, several=max(len(foes), 2))]


class Move(Deed):
    id, label, group = "move", "Move", MOVING
    hint = "Move up to your Speed. A foe whose reach you leave may make a free attack."
    cost: ClassVar[Cost] = "move"
    quiet = True
    verb: ClassVar[str] = "moves"
    safe: ClassVar[bool] = False

    def yards(self, me: Fighter) -> int:
        return yards_left(me)

    def barred(self, me: Fighter) -> str:
        return me.cannot_move or ("" if self.yards(me) else "You can go no farther.")

    def fields(self, me: Fighter) -> Sequence[Field]:
        if not me.reader.need(OPTIONS).ranges:
            return [] if self.safe else leaving_field(me)
        engaged = bool(me.threats) and me.reaches(me.threats[0])
        most = self.yards(me)
        away = (self.safe or engaged or "turned" in me.afflictions) and not me.held
        target = target_field(me, me.others, me.cannot_close_on, "Whom")
        return [
            Choice("way", "Way", WAYS, value=("from" if away else "to",)),
            replace(target, optional=not open_ids(target.options)),
            Number("yards", "Yards", 1, most, optional=True, hint=f"Leave it empty to go up to {most}."),
            replace(spots.spot_field(me.reader, me.id, SPOT, "Or a spot"), implies=(("way", "to"),)),
        ]

    def check(self, me: Fighter, answer: Answer) -> None:
        spot = spots.check_spot(me.reader, answer.text(SPOT))
        if answer.text("way") and not (spot or answer.text("target")):
            raise Refused("Say where to: a point such as 3,4, or a place.")
        if me.held and (spot or answer.text("way") == "from"):
            raise Refused(HELD)
        if (
            "turned" in me.afflictions
            and answer.text("way")
            and (spot or answer.text("way") == "to" or answer.text("target") not in me.threats)
        ):
            raise Refused(f"{TURNED} Withdraw from a foe.")
        if answer.text("way") == "to" and not spot and me.reaches(target := answer.text("target")):
            raise Refused(f"{me.reader.name(target)} is in your reach already.")
        if answer.text("way"):  # or a move of no yards could be made for ever
            positions.refuse_standstill(self.steps(me, answer)[0].path)

    def steps(self, me: Fighter, answer: Answer) -> Sequence[Stride]:
        yards = min(answer.number("yards") or self.yards(me), self.yards(me))
        away = answer.text("way") == "from"
        goal = spots.spot_in(me.reader, answer.text(SPOT)) or answer.text("target")
        way = stride(me, self.verb, goal, yards, away=away, leaves=answer.picked("leaving"))
        return [replace(way, safe=self.safe)]


class Retreat(Move):
    id, label, cost = "retreat", "Retreat", "action"
    hint = "Uses your action to move half your Speed, with no free attacks against you."
    verb, safe = "retreats", True

    def yards(self, me: Fighter) -> int:
        return me.speed // 2


class Rush(Move):
    id, label, cost = "rush", "Rush", "action"
    hint = "Uses your action to move twice your Speed."
    verb = "rushes"

    def yards(self, me: Fighter) -> int:
        return me.speed * 2


class Stand(Deed):
    id, label, group = "stand", "Stand up", MOVING
    hint = "It takes your whole move."
    cost, quiet = "move", True

    def applies(self, me: Fighter) -> bool:
        return "prone" in me.afflictions

    def barred(self, me: Fighter) -> str:
        return "You have used part of your move." if me.reader.need(TURN, me.id).moved else ""

    def steps(self, me: Fighter, answer: Answer) -> Sequence[Step]:
        return [Announce(me.id, me.id, "stands up"), Lift(me.id, me.id, "prone")]


class OpenDoor(Deed):
    id, label = doors.OPEN, doors.LABELS[doors.OPEN]
    hint = "This is a minor activity. Your turn continues."
    cost, quiet = "minor", True

    def applies(self, me: Fighter) -> bool:
        return bool(doors.at_hand(me.reader, me.id, self.id))

    def fields(self, me: Fighter) -> Sequence[Field]:
        return [doors.door_field(me.reader, me.id, self.id)]

    def steps(self, me: Fighter, answer: Answer) -> Sequence[Step]:
        return [WorkDoor(me.id, self.id, answer.text("door"))]


class ShutDoor(OpenDoor):
    id, label = doors.SHUT, doors.LABELS[doors.SHUT]
