"""Questions that are answered in the open, and take effect at once."""

from collections.abc import Sequence

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_server.engine.actors import is_combatant
from affray_server.engine.game import Game, Step
from affray_server.engine.kinds import STANDING
from affray_server.engine.prompts import (
    PROMPT,
    PromptRequest,
    WaitingStep,
    actors_viewer,
    default_answer,
    open_prompt,
    stands,
    vetted,
)
from affray_server.engine.questions import AnyQuestion, Question
from affray_server.engine.roster import reveal


class Resolve(Step, frozen=True, tag="resolve"):
    question: AnyQuestion
    answer: Answer

    def run(self, game: Game) -> None:
        if not is_combatant(self.question.actor) or game.combatant(self.question.actor):
            self.question.resolve(game, self.answer)


class Together(WaitingStep, frozen=True, tag="together"):
    """Asks several at once. Whoever answers first goes first, and play moves on when all have."""

    asked: tuple[AnyQuestion, ...]

    def questions(self) -> Sequence[Question]:
        return self.asked

    def without(self, question: Question) -> "Together":
        place = self.asked.index(question)
        return Together(self.asked[:place] + self.asked[place + 1 :])

    def advance(self, game: Game) -> Sequence[PromptRequest]:
        standing = [question for question in self.asked if stands(game, question)]
        for question in standing:
            if _settled_unasked(game, question):
                game.then(self.without(question))
                return ()
        return [PromptRequest(question, "turn", True) for question in standing]


def step_out_if_due(game: Game, question: Question, answer: Answer) -> None:
    actor = question.actor
    if game.hidden(actor) and question.gives_away(game.sight(actors_viewer(game, actor)), answer):
        reveal(game, actor)


def _settled_unasked(game: Game, question: Question) -> bool:
    if not game.hidden(question.actor):
        if answer := _standing_answer(game, question):
            game.then(Resolve(question, answer))
        return answer is not None
    if question.lingers:
        stale = [
            PROMPT.drop(id)
            for id, asked in game.all(PROMPT).items()
            if asked.question.actor == question.actor and type(asked.question) is type(question)
        ]
        game.record("prompt.opened", *stale, open_prompt(game, PromptRequest(question, "lingering", False)))
    else:
        game.then(Resolve(question, default_answer(game, question)))
    return True


def _standing_answer(game: Game, question: Question) -> Answer | None:
    action = (game.get(STANDING, question.actor) or {}).get(question.topic)
    if action is None:
        return None
    try:
        return vetted(game.sight(actors_viewer(game, question.actor)), question, Answer(action))
    except Refused:
        return None  # "always parry", with nothing to parry with: ask after all
