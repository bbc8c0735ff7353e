"""A spell: its target saves versus Supernatural, or suffers what the caster's sheet says."""

from msgspec.structs import replace

from affray_server import dice
from affray_server.engine import EVERYONE, Game, Step
from affray_server.kit import effects, severity
from affray_server.kit.conditions import ASLEEP
from affray_server.kit.effects import Effect
from affray_server.kit.telling import announce
from affray_server.rulesets.be67.blows import Blow, deal
from affray_server.rulesets.be67.plan import MODIFIER, PLAN, Plan
from affray_server.rulesets.be67.rolls import Save
from affray_server.rulesets.be67.sheet import SHEET, SUPERNATURAL, Spell


def cast(game: Game, who: str, plan: Plan) -> None:
    sheet, name = game.need(SHEET, who), game.name(who)
    spell = next((each for each in sheet.spells if each.name == plan.means and sheet.can_cast(each)), None)
    if spell is None or severity.trips(game, who):
        announce(game, "be67.spell-lost", f"{name} cannot get the spell out.", who)
        return
    cast_so_far = sheet.spells_cast | {spell.name: sheet.spells_cast.get(spell.name, 0) + 1}
    announce(
        game,
        "be67.spell-cast",
        f"{name} casts {spell.name} on {game.name(plan.target)}.",
        who,
        SHEET.put(who, replace(sheet, spells_cast=cast_so_far)),
        others=[plan.target],
        spell=spell.name,
    )
    # The caster rolls nothing, so the GM's modifier works on the save, the other way round.
    easier = -(game.get(MODIFIER, who) or 0)
    game.then(Save(plan.target, SUPERNATURAL, easier, TakeHold(who, plan.target, spell)))


class TakeHold(Step, frozen=True, tag="be67.take-hold"):
    caster: str
    victim: str
    spell: Spell

    def run(self, game: Game) -> None:
        spell, victim = self.spell, self.victim
        if not game.active(victim):
            return
        sleep_follows = bool(spell.damage) and spell.condition.lower() == ASLEEP  # or its damage would wake
        if spell.condition and not sleep_follows:
            plan = game.get(PLAN, victim)
            rounds = spell.rounds + (not plan or plan.done)  # it costs as many actions, whoever is faster
            effects.begin(game, victim, Effect(spell.condition, "round-end", rounds, source=self.caster))
        if spell.damage:
            rolled = dice.roll(spell.damage, game.roller(self.caster))
            damage = max(rolled.total, 0)
            text = f"{spell.name} deals {damage} damage to {game.name(victim)}."
            about = [self.caster, victim]
            game.tell(
                "be67.spell-hurt", text, to=EVERYONE, about=about, gm_detail=rolled.working, damage=damage
            )
            deal(game, Blow(self.caster, victim, damage))
        if sleep_follows:
            game.then(replace(self, spell=replace(spell, damage="")))
