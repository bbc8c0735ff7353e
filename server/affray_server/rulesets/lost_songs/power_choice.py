"""Which powers the bot can afford and declare beside those in its plan. The kit weighs them."""

from msgspec.structs import replace

from affray_server.engine import Reader
from affray_server.kit import effects, powers
from affray_server.rulesets.lost_songs import reach
from affray_server.rulesets.lost_songs.magic.mana import casting_cost, mana_left
from affray_server.rulesets.lost_songs.outcomes import label_of
from affray_server.rulesets.lost_songs.plan import Plan, uses
from affray_server.rulesets.lost_songs.sheet import SHEET


def best_power(
    reader: Reader, who: str, foe: str, plan: Plan, to_beat: float, *, group: bool
) -> powers.Weighed | None:
    """Each power once a round, one spell, and one power of many targets, since `also` serves them all."""
    sheet, chosen = reader.need(SHEET, who), uses(plan, "special", "cast")
    wide = any((power := use.power(sheet)) and power.most_targets > 1 for use in chosen)

    def free(power: powers.Power) -> bool:
        taken = any(use.aim == power.name for use in chosen) or (wide and power.most_targets > 1)
        return not taken and bool(sheet.ready([power]))

    def in_range(power: powers.Power, target: str) -> bool:
        if group and target not in (foe, who):  # a creature has its own foe, unless the power takes all foes
            takes_all = target in foes and power.most_targets >= len(foes)
            return takes_all and all(reach.affects(reader, who, power, each, plan) for each in foes)
        return reach.affects(reader, who, power, target, plan)

    foes = [each.id for each in reader.foes(who)]
    specials = list(filter(free, sheet.special_attacks))
    spells = [
        spell
        for spell in (() if group or uses(plan, "cast") else sheet.spells)
        if free(spell) and casting_cost(spell.level, sheet.armor) <= mana_left(sheet)
    ]
    best = powers.best_use(reader, who, specials, to_beat=to_beat, in_range=in_range)
    to_beat = best.worth if best else to_beat
    best = powers.best_use(reader, who, spells, spell=True, to_beat=to_beat, in_range=in_range) or best
    if best is None:
        return None if to_beat else _mere_label(reader, who, foe, [s for s in specials if in_range(s, foe)])
    if group and best.use.targets not in ((foe,), (who,)):
        return best._replace(use=replace(best.use, targets=tuple(foes)))
    return best


def _mere_label(reader: Reader, who: str, foe: str, specials: list[powers.Power]) -> powers.Weighed | None:
    """A special that is only words is worth a spare die, once, since the table may give them weight."""
    for special in specials:
        if not special.heals and (label := label_of(special)) and not effects.has(reader, foe, label):
            return powers.Weighed(powers.use_of(reader, who, special, [foe]), 0)
    return None
