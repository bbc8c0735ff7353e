"""Open prompts: which there are, who may answer them, and whether an answer is good."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.answers import checked
from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Suggestion
from affray_server.engine.actors import is_combatant, seat_asked
from affray_server.engine.audiences import ANY_GM, EVERYONE, GM, Viewer, keepers, seat
from affray_server.engine.facts import Change, Kind, Life
from affray_server.engine.game import Game, Step
from affray_server.engine.kinds import CONTROL, SEAT
from affray_server.engine.questions import AnyQuestion, Question
from affray_server.engine.random_source import RandomSource
from affray_server.engine.reader import Reader, Sight

Mode = Literal["turn", "sealed", "aside", "lingering"]


class OpenPrompt(Struct, frozen=True):
    question: AnyQuestion
    mode: Mode
    origin: str  # its first id, by which undo knows it again
    awaited: bool = False
    suspended: bool = False  # something has interrupted; it keeps its id, and so its drafts


PROMPT = Kind("prompt", OpenPrompt, audience=GM, life=Life.CAMPAIGN)  # by id; its actor's player sees it too
AWAITED = Kind("awaited", str, audience=EVERYONE, life=Life.FIGHT)  # a name, by actor


class PromptRequest(NamedTuple):
    question: Question
    mode: Mode
    awaited: bool


class WaitingStep(Step, frozen=True):
    """A step that stays on the agenda until its questions are answered."""

    def questions(self) -> Sequence[Question]:
        raise NotImplementedError

    def advance(self, game: Game) -> Sequence[PromptRequest]:
        """Either plans what follows and returns nothing, or returns the prompts that it waits with."""
        raise NotImplementedError


def stands(game: Reader, question: Question) -> bool:
    actor = question.actor
    if is_combatant(actor) and game.combatant(actor) is None:
        return False
    if seat_asked(actor) and game.get(SEAT, seat_asked(actor)) is None:
        return False
    return question.stands(game)


def player_of(reader: Reader, actor: str) -> str:
    """The seat that answers for an actor; empty for the GM."""
    return seat_asked(actor) or reader.get(CONTROL, actor) or ""


def actor_name(reader: Reader, question: Question) -> str:
    if is_combatant(question.actor):
        return question.speaker(reader) or reader.name(question.actor)
    participant = reader.get(SEAT, seat_asked(question.actor))
    return participant.name if participant else "GM"


def actors_viewer(reader: Reader, actor: str) -> Viewer:
    player = player_of(reader, actor)
    return reader.viewer_at(player) if player else ANY_GM


def put_prompt(id: str, asked: OpenPrompt) -> Change:
    actor = asked.question.actor
    return PROMPT.put(id, asked, to=GM | seat(player) if (player := seat_asked(actor)) else keepers(actor))


def open_prompt(game: Game, wanted: PromptRequest) -> Change:
    id = game.random_source.token(f"prompt/{wanted.question.actor}")
    return put_prompt(id, OpenPrompt(wanted.question, wanted.mode, id, wanted.awaited))


def ask_aside(game: Game, question: Question) -> None:
    """Asks without holding anything up, in a fight or out of one."""
    game.record("prompt.opened", open_prompt(game, PromptRequest(question, "aside", False)))


def open_prompts(reader: Reader) -> list[tuple[str, OpenPrompt]]:
    """Those that can be answered now: the awaited first, then in the order of joining."""
    return list(reader.cached(_open_prompts))


def _open_prompts(reader: Reader) -> Sequence[tuple[str, OpenPrompt]]:
    def place(entry: tuple[str, OpenPrompt]) -> tuple[bool, int, str]:
        asked = entry[1]
        combatant = reader.combatant(asked.question.actor)
        return not asked.awaited, combatant.joined if combatant else -1, asked.origin

    return sorted((entry for entry in reader.all(PROMPT).items() if not entry[1].suspended), key=place)


def find_prompt(sight: Sight, id: str) -> OpenPrompt:
    asked = sight.get(PROMPT, id)
    if asked is None:
        raise Refused("That question is closed: play has moved on, or it is not yours to answer.")
    if asked.suspended:
        raise Refused("Something else has to be settled first. Answer when the question comes back.")
    return asked


def vetted(sight: Sight, question: Question, answer: Answer) -> Answer:
    """The answer, completed and legal for all that this viewer knows. So a refusal is never an oracle."""
    answer = checked(sight.cached(question.offer).actions, answer)
    question.check(sight, answer)
    return answer


def default_answer(game: Game, question: Question) -> Answer:
    offer = question.offer(game.sight(actors_viewer(game, question.actor)))
    return checked(offer.actions, offer.default)


def bots_suggestion(sight: Sight, question: Question, random_source: RandomSource) -> Suggestion:
    return question.suggest(sight, Random(random_source.token(f"bot/{question.actor}")))


def reconcile(game: Game, wanted: Sequence[PromptRequest]) -> None:
    """Brings the prompts in line with the agenda. One that is still wanted keeps its id."""
    awaited = {each.question.actor: actor_name(game, each.question) for each in wanted if each.awaited}
    already = game.all(AWAITED)
    game.record(
        "prompts.changed",
        *_prompt_changes(game, list(wanted)),
        *(AWAITED.drop(actor) for actor in already if actor not in awaited),
        *(AWAITED.put(actor, name) for actor, name in awaited.items() if already.get(actor) != name),
    )


def _prompt_changes(game: Game, wanted: list[PromptRequest]) -> Iterator[Change]:
    for id, asked in game.all(PROMPT).items():
        question = asked.question
        if asked.mode in ("aside", "lingering"):
            if not stands(game, question):
                yield PROMPT.drop(id)
        elif still := next((each for each in wanted if each.question == question), None):
            wanted.remove(still)
            if asked.suspended or asked.awaited != still.awaited:
                yield put_prompt(id, replace(asked, awaited=still.awaited, suspended=False))
        elif _held_back(game, question):
            yield put_prompt(id, replace(asked, awaited=False, suspended=True))
        else:
            yield PROMPT.drop(id)
    for each in wanted:
        yield open_prompt(game, each)


def _held_back(game: Game, question: Question) -> bool:
    gates = (step for step in game.agenda if isinstance(step, WaitingStep))
    return any(question in gate.questions() for gate in gates) and stands(game, question)
