"""Monsters straight from stat lines. What a line seldom gives follows from its hit dice."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from affray_protocol.prompts import Answer, Field, Toggle
from affray_server import statlines
from affray_server.engine import Sight
from affray_server.kit.pasting import Paste
from affray_server.rulesets.classic import printed, tables
from affray_server.rulesets.classic.sheet import MOST_BLOWS, MOST_HIT_POINTS, Sheet
from affray_server.statlines import Entry, HitDice, defences_of

USUAL_CON = 10
# From so many hit dice upward. A plus counts as half a die.
_XP = {0: 5, 1: 10, 1.5: 15, 2: 20, 2.5: 25, 3: 35, 3.5: 50, 4: 75, 4.5: 125, 5: 175, 5.5: 225, 6: 275}
_XP |= {6.5: 350, 7: 450, 8: 650, 9: 900, 11: 1100, 13: 1350, 17: 2000, 21: 2500}


def xp_value(hit_dice: HitDice) -> int:
    modifier = hit_dice.modifier
    dice = hit_dice.dice + (0.5 if modifier > 0 else -0.5 if modifier < 0 and hit_dice.dice == 1 else 0)
    return list(_XP.values())[bisect_right(list(_XP), dice) - 1]


class PasteMonsters(Paste):
    unused = (statlines.Field.MOVEMENT, statlines.Field.SIZE)

    def own_fields(self, sight: Sight) -> Sequence[Field]:
        return [
            Toggle("tireless", "Tireless", hint="They never tire, like the undead."),
            Toggle("undead", "Undead", hint="A cleric can turn them."),
        ]

    def questions(self, entry: Entry, answer: Answer) -> Mapping[statlines.Field, str]:
        asked = dict(super().questions(entry, answer))
        if len(entry.attacks or ()) > MOST_BLOWS:
            asked[statlines.Field.ATTACKS] = f"A routine has {MOST_BLOWS} attacks at most. Give fewer."
        return asked

    def assumed(self, entry: Entry, answer: Answer) -> Sequence[str]:
        sheet = self.sheet(entry, 1, answer)
        derived = {
            f"attack {sheet.attack_bonus:+} by hit dice": entry.attack_bonus is None,
            f"{sheet.xp_value} XP by hit dice": entry.xp is None,
            f"Con {USUAL_CON}": not sheet.tireless,
        }
        usual = ", ".join(words for words, holds in derived.items() if holds)
        unarmed = [] if entry.attacks else ["It has no attacks, so it can only strike bare-handed."]
        return [*super().assumed(entry, answer), *unarmed, *[f"Taken as usual: {usual}."] * bool(usual)]

    def unplayed(self, entry: Entry, answer: Answer) -> Sequence[str]:
        return printed.attacks(entry)[2]

    def sheet(self, entry: Entry, hit_points: int, answer: Answer) -> Sheet:
        assert entry.hit_dice and entry.armor_class is not None and entry.attacks is not None
        weapons, powers, _ = printed.attacks(entry)
        return Sheet(
            hit_points=min(hit_points, MOST_HIT_POINTS),
            armor_class=entry.armor_class,
            attack_bonus=entry.hit_dice.attack_bonus if entry.attack_bonus is None else entry.attack_bonus,
            con=USUAL_CON,
            hit_dice=str(tables.HitDice(entry.hit_dice.dice, entry.hit_dice.modifier, entry.block.starred)),
            saves=printed.saves(entry),
            weapons=weapons,
            powers=powers,
            routine=len(weapons) > 1 and not weapons[0].routine,
            undead=answer.toggled("undead") or printed.is_undead(entry),
            tireless=answer.toggled("tireless"),
            morale=entry.morale,
            xp_value=xp_value(entry.hit_dice) if entry.xp is None else entry.xp,
            notes=entry.notes,
            **asdict(defences_of(entry)),
        )

    def figures(self, entry: Entry, answer: Answer) -> str:
        sheet = self.sheet(entry, 1, answer)
        blows = " or ".join(
            ", ".join(each.summary for each in routine) for routine in sheet.routines.values()
        )
        blows += "".join(f"; {each.name}: {each.summary}" for each in sheet.powers)
        return f"AC {sheet.armor_class}, {sheet.attack_bonus:+} with {blows}; morale {sheet.morale}"
