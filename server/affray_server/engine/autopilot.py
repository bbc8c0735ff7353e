"""The ruleset's bot, answering in somebody's place. It knows what they know, and no more."""

from affray_server.engine.agenda import submit
from affray_server.engine.declarations import STANCE
from affray_server.engine.game import Game
from affray_server.engine.kinds import AUTOPILOT, GLIMPSE
from affray_server.engine.prompts import (
    OpenPrompt,
    actors_viewer,
    bots_suggestion,
    open_prompts,
    player_of,
    vetted,
)
from affray_server.engine.reader import Reader


def is_locked(reader: Reader, asked: OpenPrompt) -> bool:
    stance = reader.get(STANCE, asked.question.actor) if asked.mode == "sealed" else None
    return stance is not None and stance.state == "locked"


def unanswered(reader: Reader) -> list[tuple[str, OpenPrompt]]:
    return [(id, asked) for id, asked in open_prompts(reader) if not is_locked(reader, asked)]


def on_autopilot(reader: Reader, actor: str) -> bool:
    """By its own setting or, for the GM's NPCs and the GM's own questions, by the table's."""
    if actor and (own := reader.get(AUTOPILOT, actor)) is not None:
        return own
    if not reader.get(AUTOPILOT) or player_of(reader, actor):
        return False
    glimpse = reader.get(GLIMPSE, actor)
    return glimpse is None or glimpse.npc


def left_to_bot(reader: Reader, asked: OpenPrompt) -> bool:
    """It answers only what play will wait for, and so never gives a hidden fighter away."""
    actor = asked.question.actor
    return asked.mode in ("turn", "sealed") and on_autopilot(reader, actor) and not reader.hidden(actor)


def due_for_autopilot(reader: Reader) -> list[tuple[str, OpenPrompt]]:
    """The bot waits for its turn, to see what the slower declare."""
    return [(id, asked) for id, asked in open_prompts(reader) if asked.awaited and left_to_bot(reader, asked)]


def answer_by_bot(game: Game, id: str, asked: OpenPrompt) -> None:
    question = asked.question
    sight = game.sight(actors_viewer(game, question.actor))
    submit(
        game, id, asked, vetted(sight, question, bots_suggestion(sight, question, game.random_source).answer)
    )
