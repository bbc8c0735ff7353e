"""Magic between fights. In a fight it is declared with the round's dice."""

from collections.abc import Sequence

from affray_protocol.prompts import Answer, Choice, Field
from affray_protocol.requests import Previewed
from affray_server.engine import Game, Sight, options_for
from affray_server.kit.forms import by_name, one_of
from affray_server.rulesets.lost_songs.downtime import Downtime
from affray_server.rulesets.lost_songs.magic import mana
from affray_server.rulesets.lost_songs.magic.casting import CastSpell, Force
from affray_server.rulesets.lost_songs.outcomes import expected
from affray_server.rulesets.lost_songs.sheet import SHEET, Sheet


class Cast(Downtime):
    id, label = "cast", "Cast a spell"
    in_a_fight = "In a fight, casting takes a drop die: declare it with the round's dice."

    def suits(self, sheet: Sheet) -> bool:
        return bool(sheet.spells) and sheet.status == "fighting"

    def fields(self, sight: Sight) -> Sequence[Field]:
        spells = (spell for each in self.able(sight) for spell in sight.need(SHEET, each.id).spells)
        return [
            *super().fields(sight),
            one_of("spell", "Spell", by_name(spell.name for spell in spells)),
            Choice("target", "On", options_for(each for each in sight.combatants() if not each.hidden), True),
            mana.WITS_FIELD,
        ]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        sheet = sight.need(SHEET, answer.text("who"))
        name = answer.text("spell")
        from_wits = answer.number("wits")
        spell = mana.check_casting(sheet, name, from_wits)
        return Previewed((f"{name}: {expected(sight, spell)}.", mana.bill(sheet, name, from_wits)))

    def run(self, game: Game, answer: Answer) -> None:
        who, name, from_wits = answer.text("who"), answer.text("spell"), answer.number("wits")
        mana.check_casting(game.need(SHEET, who), name, from_wits)
        game.then(CastSpell(who, name, answer.text("target"), from_wits))


class ForceMana(Downtime):
    id, label = "force-mana", "Force mana"
    confirm = "It hurts everybody else at the table. Go ahead?"
    in_a_fight = "In a fight, forcing mana takes the round: declare it in place of your dice."

    def suits(self, sheet: Sheet) -> bool:
        return mana.forcing_dice(sheet) > 0 and sheet.status == "fighting"

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        return Previewed((mana.predict_forcing(sight.need(SHEET, answer.text("who"))),))

    def run(self, game: Game, answer: Answer) -> None:
        game.then(Force(answer.text("who")))
