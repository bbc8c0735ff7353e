"""The statement that opens a round. It binds nobody, and pre-fills the first action."""

from collections.abc import Sequence
from random import Random

from msgspec import Struct

from affray_protocol.prompts import Action, Answer, Choice, Field, Text
from affray_protocol.requests import Suggestion
from affray_protocol.typed import LONG_TEXT
from affray_server.engine import EVERYONE, Game, Kind, Life, Offer, Question, Reader, Sight, options_for
from affray_server.rulesets.songs_of_loss import bot

# The ids are those of the actions.
LABELS = {
    "attack": "Attack",
    "unarmed": "Strike bare-handed",
    "close": "Close on",
    "withdraw": "Withdraw from",
    "draw": "Change weapons",
    "pickup": "Pick up",
    "stand": "Get up",
    "complex": "Complex action",
    "wait": "Wait",
}
AIMED = ("attack", "unarmed", "close", "withdraw")
MAX_WORDS = LONG_TEXT + 40  # typed, they take the rest of the line: "have at you" names no target


class Intent(Struct, frozen=True):
    action: str = ""
    target: str = ""
    words: str = ""


INTENT = Kind("songs-of-loss.intent", Intent, audience=EVERYONE, life=Life.FIGHT)  # once revealed


def in_words(reader: Reader, intent: Intent) -> str:
    what = LABELS[intent.action].lower()
    if intent.target:
        name = reader.name(intent.target)
        what = f"strike {name} bare-handed" if intent.action == "unarmed" else f"{what} {name}"
    elif intent.action in ("close", "withdraw"):
        what = f"{what} the enemy"
    return f"{what}, “{intent.words}”" if intent.words else what


class StateIntent(Question, frozen=True, tag="songs-of-loss.state-intent"):
    def offer(self, sight: Sight) -> Offer:
        foes = options_for(sight.foes(self.actor))
        only = (foes[0].id,) if len(foes) == 1 else ()
        words: tuple[Field, ...] = (Text("words", "In your words", MAX_WORDS, optional=True),)
        aimed = (Choice("target", "Target", foes, optional=True, value=only), *words) if foes else words
        actions = [Action(id, label, aimed if id in AIMED else words) for id, label in LABELS.items()]
        return Offer("State your intent", actions, Answer("wait"))

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        return [f"You mean to: {self.describe(sight, answer)}. It binds you to nothing."]

    def suggest(self, sight: Sight, wits: Random) -> Suggestion:
        return bot.intend(sight, self.actor, wits)

    def describe(self, sight: Sight, answer: Answer) -> str:
        return in_words(sight, _intent_in(answer))

    def gives_away(self, sight: Sight, answer: Answer) -> bool:
        return False

    def resolve(self, game: Game, answer: Answer) -> None:
        game.record("songs-of-loss.intent-stated", INTENT.put(self.actor, _intent_in(answer)))


def _intent_in(answer: Answer) -> Intent:
    return Intent(answer.action, answer.text("target"), answer.text("words"))
