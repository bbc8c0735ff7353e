"""What a viewer can find out about a question without answering it: previews, gestures and suggestions."""

from collections.abc import Iterator, Sequence
from random import Random

from affray_protocol.errors import Refused
from affray_protocol.prompts import Action, Answer, Choice
from affray_protocol.requests import Gesture, Gestured, Preview, Previewed, Suggestion
from affray_server.commands import previews
from affray_server.engine.prompts import find_prompt
from affray_server.engine.reader import Sight
from affray_server.offline.random_play import random_answer

RANDOM_ANSWERS = 2
_POWER_FIELDS = ("power", "spell")


def replies(sight: Sight, prompt: str) -> list[Suggestion | Previewed | Gestured | str]:
    """The same questions are put wherever the offer is the same."""
    question, rng = find_prompt(sight, prompt).question, Random(prompt)
    actions, suggestion = question.offer(sight).actions, question.suggest(sight, rng)
    answers = [suggestion.answer, *uses(actions, rng)]
    answers += (random_answer(actions, rng) for _ in range(RANDOM_ANSWERS))
    previewed = [_reply(sight, Preview(answer, prompt)) for answer in answers]
    at, other = (rng.randint(-9, 9), rng.randint(-9, 9)), rng.choice(sight.combatants()).id
    gestures = Gesture(prompt, "drag", at), Gesture(prompt, "tap", at, other, rng.choice([None, *answers]))
    return [suggestion, *previewed, *(previews.gesture(sight, each) for each in gestures)]


def uses(actions: Sequence[Action], rng: Random) -> Iterator[Answer]:
    """Each power on offer, at the first target or at any."""
    for action in actions:
        choices = {field.id: field for field in action.fields if isinstance(field, Choice)}
        targets = [option.id for option in choices["target"].options] if "target" in choices else []
        for field in (choices[id] for id in _POWER_FIELDS if id in choices and targets):
            for power in field.options:
                target = rng.choice([targets[0], rng.choice(targets)])
                yield Answer(action.id, {field.id: power.id, "target": target})


def _reply(sight: Sight, ask: Preview) -> Previewed | str:
    try:
        return previews.preview(sight, ask)
    except Refused as refusal:
        return str(refusal)
