"""Magic between fights. In a fight it is declared with the round's dice."""

from collections.abc import Sequence

from affray_protocol.prompts import Answer, Choice, Field
from affray_protocol.requests import Previewed
from affray_server.engine import Game, Sight, options_for
from affray_server.kit import powers
from affray_server.kit.forms import by_name, one_of
from affray_server.rulesets.lost_songs.downtime import Downtime
from affray_server.rulesets.lost_songs.magic import mana
from affray_server.rulesets.lost_songs.magic.casting import CastSpell, Force
from affray_server.rulesets.lost_songs.sheet import SHEET, Sheet


class Cast(Downtime):
    id, label = "cast", "Cast a spell"
    in_a_fight = "In a fight, casting takes a drop die: declare it with the round's dice."

    def suits(self, sheet: Sheet) -> bool:
        return bool(sheet.spells) and sheet.status == "fighting"

    def fields(self, sight: Sight) -> Sequence[Field]:
        spells = (spell for each in self.able(sight) for spell in sight.need(SHEET, each.id).spells)
        anybody = options_for(each for each in sight.combatants() if not each.hidden)
        return [
            *super().fields(sight),
            one_of("spell", "Spell", by_name(spell.name for spell in spells)),
            Choice("target", "On", anybody, optional=True, several=max(len(anybody), 2)),
            mana.WITS_FIELD,
        ]

    def _use(self, sight: Sight, answer: Answer) -> powers.Use:
        who = answer.text("who")
        spell = mana.check_casting(sight.need(SHEET, who), answer.text("spell"), answer.number("wits"))
        use = powers.use_of(sight, who, spell, answer.picked("target"), spell=True)
        if use.targets:  # else it is cast at something that is not at the table
            powers.check_use(sight, use)
        return use

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        use = self._use(sight, answer)
        bill = mana.bill(sight.need(SHEET, use.who), use.power.name, answer.number("wits"))
        return Previewed((*powers.preview_use(sight, use), bill))

    def run(self, game: Game, answer: Answer) -> None:
        use = self._use(game.sight(game.by), answer)
        game.then(CastSpell(use.who, use.power.name, use.targets, answer.number("wits")))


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
