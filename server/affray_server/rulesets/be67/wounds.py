"""Losing hit points, dying, and losing heart."""

from msgspec.structs import replace

from affray_server.engine import THE_GM, Game, Step
from affray_server.kit import conditions, dying, severity
from affray_server.kit.morale import check_morale
from affray_server.kit.telling import Sum, announce
from affray_server.rulesets.be67.arithmetic import shaken
from affray_server.rulesets.be67.sheet import SHEET, Sheet


def with_left(sheet: Sheet, left: list[int]) -> Sheet:
    return replace(sheet, wounds=tuple(most - now for most, now in zip(sheet.hit_points, left, strict=True)))


def foremost(sheet: Sheet, members: int) -> list[int]:
    return [member for member, left in enumerate(sheet.left) if left][:members]


def wounded(sheet: Sheet, damage: int, members: int = 1) -> Sheet:
    """So many of the foremost members each take it all, and nothing passes to the next."""
    left = sheet.left
    for member in foremost(sheet, members):
        left[member] = max(left[member] - damage, 0)
    return with_left(sheet, left)


def healed(sheet: Sheet, amount: int) -> Sheet:
    """The last member to be hurt is the first to be healed."""
    left = sheet.left
    for member in reversed(range(len(left))):
        gain = min(amount, sheet.hit_points[member] - left[member])
        left[member] += gain
        amount -= gain
    return with_left(sheet, left)


def wound(game: Game, who: str, damage: int, members: int = 1, *, wakes: bool = True) -> bool:
    """Deals damage, and returns whether it calls for a morale check."""
    before = game.need(SHEET, who)
    game.record("be67.wounded", SHEET.put(who, wounded(before, damage, members)), who=who, damage=damage)
    if wakes:
        conditions.wake(game, who, damage)
    return apply_deaths(game, who, before)


def apply_deaths(game: Game, who: str, before: Sheet) -> bool:
    """Tells of deaths since `before`, and returns whether they call for a morale check."""
    sheet, name = game.need(SHEET, who), game.name(who)
    if not sheet.standing and sheet.status != "dead":
        text = f"The last of {name} is dead." if sheet.is_group else f"{name} is dead."
        dead = SHEET.put(who, replace(sheet, status="dead"))
        announce(game, "be67.died", text, who, dead, tone="blow")
    elif sheet.standing and not before.standing and sheet.status == "dead":
        alive = SHEET.put(who, replace(sheet, status="fighting"))
        announce(game, "be67.revived", f"{name} is up again.", who, alive)
    elif 0 < sheet.standing < before.standing:
        text = f"{name} is down to {sheet.standing} of {len(sheet.hit_points)}."
        announce(game, "be67.thinned", text, who, tone="blow", left=sheet.standing)
    return game.fighting and shaken(before, sheet)


class Succumb(Step, frozen=True, tag="be67.succumb"):
    who: str

    def run(self, game: Game) -> None:
        Aid(THE_GM, self.who).time_is_up(game)


class Aid(dying.Aid, frozen=True, tag="be67.aid"):
    def die(self, game: Game) -> None:
        if (sheet := game.need(SHEET, self.who)).status != "dead":
            wound(game, self.who, sheet.left[sheet.foremost])


class Morale(Step, frozen=True, tag="be67.morale"):
    who: str
    penalty: int = 0

    def run(self, game: Game) -> None:
        if not game.active(self.who) or (score := (sheet := game.need(SHEET, self.who)).morale) is None:
            return
        if severity.helpless(game, self.who):
            return
        holds, working = check_morale(game, self.who, score - self.penalty)
        penalty = f" at −{self.penalty}" if self.penalty else ""
        announce(
            game,
            "be67.morale-checked",
            f"{game.name(self.who)} checks morale{penalty}, and {'holds' if holds else 'flees'}.",
            self.who,
            SHEET.put(self.who, sheet if holds else replace(sheet, status="fled")),
            sums=[Sum(working, [THE_GM])],
            holds=holds,
        )
