"""be67, as the engine sees it."""

from collections.abc import Iterable, Sequence
from types import MappingProxyType

from msgspec.structs import replace

from affray_protocol.views import Card, Die, Order, Stat, Turn
from affray_server.dice import odds
from affray_server.engine import (
    AWAITED,
    THE_GM,
    Change,
    Game,
    Portrait,
    Reader,
    Refused,
    Sight,
    Step,
)
from affray_server.engine.ruleset import Monster
from affray_server.kit import basic_fantasy, conditions, powers, severity
from affray_server.kit.initiative import highest_first
from affray_server.kit.telling import announce
from affray_server.rulesets.be67 import funk, glory, rulings, standing, wounds
from affray_server.rulesets.be67.bestiary import sheet_of
from affray_server.rulesets.be67.blows import Blow, deal
from affray_server.rulesets.be67.creation import Make
from affray_server.rulesets.be67.monsters import PasteMonsters
from affray_server.rulesets.be67.plan import HAND, PLAN, SLOTS, Hand, Plan, given, open_plans
from affray_server.rulesets.be67.portrait import portrait
from affray_server.rulesets.be67.resolving import ACTING, EndIfSettled
from affray_server.rulesets.be67.rolls import Save, d20_with_aid
from affray_server.rulesets.be67.round import NewRound
from affray_server.rulesets.be67.sheet import MAX_MEMBERS, OPTIONS, SHEET, Sheet, Weapon
from affray_server.rulesets.be67.upgrades import UPGRADES


class Be67(powers.PowerGame[Sheet]):
    id = "be67"
    name = "be67"
    about = "Sixties grindhouse on a d20: initiative buys Tokens for cover, aid, counters and cars."
    sheet = SHEET
    options = OPTIONS
    unit, cell = "ft", 5.0
    example = Sheet(hit_points=(8,), weapons=(Weapon("pistol", "small ranged"),), mastery={"small ranged": 6})
    monster_marks = MappingProxyType({"morale": 7})
    commands = (
        *(each for each in powers.PowerGame.commands if each.id != rulings.CallSave.id),
        *rulings.COMMANDS,
        Make(),
        PasteMonsters(),
    )
    conditions = (standing.CONFUSED, standing.EXHAUSTED, *severity.CONDITIONS)
    standing_answers = funk.STANDING_ANSWERS
    disabling = (*powers.PowerGame.disabling, standing.CONFUSED, *severity.HELPLESS, severity.PANICKED)
    showcase = "drive-by"
    upgrades = UPGRADES

    def bestiary(self) -> Iterable[Monster]:
        return basic_fantasy.bestiary(sheet_of)

    def portrait(self, sheet: Sheet) -> Portrait:
        return portrait(sheet)

    def outward(self, reader: Reader, who: str, sheet: Sheet) -> Iterable[Change]:
        return [standing.LOOKS.put(who, standing.Looks(sheet.breed, sheet.standing))]

    def muster(self, game: Game, sheet: Sheet, count: int) -> Sequence[Sheet]:
        if count == 1 or len(sheet.hit_points) == count:
            return [sheet]
        if sheet.is_group:
            raise Refused(f"A group of {count} takes one number as its hit points, or {count} of them.")
        if count > MAX_MEMBERS:
            raise Refused(f"A group has {MAX_MEMBERS} members at most. Make two of it.")
        return [replace(sheet, hit_points=sheet.hit_points * count)]

    def harmed(self, sheet: Sheet, amount: int) -> Sheet:
        return wounds.wounded(sheet, amount) if amount > 0 else wounds.healed(sheet, -amount)

    def rest(self, sheet: Sheet) -> Sheet:
        if sheet.status == "dead":
            return sheet
        survivors = tuple(most for most, left in zip(sheet.hit_points, sheet.left, strict=True) if left)
        return replace(sheet, hit_points=survivors, wounds=(), spells_cast={}, status="fighting")

    def opening(self) -> Step:
        return NewRound()

    def joined(self, game: Game, who: str) -> None:
        wounds.apply_deaths(game, who, game.need(SHEET, who))

    def revised(self, game: Game, who: str, before: Sheet) -> None:
        sheet = game.need(SHEET, who)
        if before.status == "dead" != sheet.status and not sheet.standing:
            sheet = wounds.healed(sheet, 1)  # or it would die again of the wounds that the GM has overruled
            game.record("be67.revived", SHEET.put(who, sheet), who=who)
        if sheet.level > before.level and sheet.funk_spent:
            text, fresh = f"{game.name(who)}'s Funk is back.", SHEET.put(who, replace(sheet, funk_spent=0))
            announce(game, "be67.funk-returned", text, who, fresh)
        if shaken := wounds.apply_deaths(game, who, before):
            game.then(wounds.Morale(who))
        if (shaken or game.need(SHEET, who).status != before.status) and not game.hidden(who):
            game.then(EndIfSettled())

    def ended(self, game: Game) -> None:
        super().ended(game)
        glory.use_up_edges(game)

    def entries(self, sheet: Sheet) -> Sequence[powers.Power]:
        return sheet.entries

    def rating(self, sheet: Sheet) -> tuple[str, float]:
        return "HD", sheet.level

    def hit_dice(self, sheet: Sheet) -> float:
        return sheet.level * sheet.standing

    def members_caught(self, reader: Reader, use: powers.Use, target: str) -> int:
        return standing.members_caught(reader, use.power, target)

    def has_acted(self, reader: Reader, who: str) -> bool:
        plan = reader.get(PLAN, who)
        return not plan or plan.done

    def save(self, game: Game, use: powers.Use, target: str, made: Step, failed: Step) -> Step:
        return Save(target, use.power.save, use.save_modifier, failed, success=made)

    def save_chance(self, reader: Reader, use: powers.Use, target: str) -> float | None:
        if (sheet := reader.get(SHEET, target)) is None:
            return None
        roll = d20_with_aid(given(open_plans(reader), target, "aid", "save"))
        return odds.chance(roll, sheet.save_versus(use.power.save) - use.save_modifier)

    def hurt(self, game: Game, use: powers.Use, target: str, damage: int) -> None:
        if use.who == THE_GM:
            self.harm(game, target, damage)
            return
        members = self.members_caught(game, use, target)
        wakes = conditions.usual_name(use.power.effect) != conditions.ASLEEP
        deal(game, Blow(use.who, target, damage, members=members, wakes=wakes))

    def slay(self, game: Game, use: powers.Use, target: str) -> None:
        members = self.members_caught(game, use, target)
        if wounds.wound(game, target, max(game.need(SHEET, target).left), members):
            game.then(wounds.Morale(target))

    def card(self, sight: Sight, card: Card) -> Card:
        card = super().card(sight, card)
        if not sight.fighting or not (hand := sight.get(HAND, card.id)):
            return card
        plan, stats = sight.get(PLAN, card.id), card.stats
        if sheet := sight.get(SHEET, card.id):
            stats = (Stat("AC", str(standing.armor_now(sight, card.id, sheet, plan))), *stats[1:])
        return replace(card, stats=stats, dice=_tokens(hand, plan))

    def turn_order(self, sight: Sight) -> Order:
        hands, plans, acting = sight.all(HAND), sight.all(PLAN), sight.all(ACTING)
        busy, turns = set(acting) or set(sight.all(AWAITED)), []
        for each in sight.combatants():
            if hand := hands.get(each.id):
                note = "surprised" if hand.surprised else ""
                plan, active = plans.get(each.id), each.id in busy
                done = not active and (hand.surprised or bool(plan and plan.done))
                turns.append(Turn(each.name, each.id, hand.initiative, note, active, done))
        return highest_first("Initiative, fastest first", turns)


def _tokens(hand: Hand, plan: Plan | None) -> tuple[Die, ...]:
    if plan:
        return tuple(Die(0, note=SLOTS[use.slot], spent=use.state != "ready") for use in plan.uses)
    return (Die(0),) * hand.tokens + (Die(0, note="vehicle"),) * hand.vehicle_tokens
