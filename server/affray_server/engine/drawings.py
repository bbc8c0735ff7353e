"""The arrows and paths of answers that are in the open. They are stored, since a replay runs no rule."""

from collections.abc import Sequence

from msgspec.structs import replace

from affray_protocol.prompts import Answer
from affray_server.engine.audiences import EVERYONE, keepers
from affray_server.engine.facts import NO_FACTS, Change, Kind, Life
from affray_server.engine.game import Game
from affray_server.engine.kinds import COMBATANT
from affray_server.engine.prompts import actors_viewer
from affray_server.engine.questions import Drawing, Question
from affray_server.engine.reader import Reader, Sight

DRAWING = Kind("drawing", Drawing, audience=EVERYONE, life=Life.FIGHT)  # of a revealed declaration
DEED = Kind("deed-drawing", Drawing, audience=EVERYONE, life=Life.FIGHT)  # of the latest turn
SPOKEN_FOR = Kind("spoken-for", str, audience=EVERYONE, life=Life.FIGHT)  # by whose declaration, in a group


def drawn(kind: Kind[Drawing], game: Game, sight: Sight, question: Question, answer: Answer) -> list[Change]:
    """What was done out of sight stays with its keepers, though the fighter appears later."""
    return [
        kind.put(each.who, each, to=keepers(each.who) if by.hidden or by.unseen else EVERYONE)
        for each in question.drawings(sight, answer)
        if (by := game.combatant(each.who)) and (each.path or each.arrows)
    ]


def deed_drawings(game: Game, question: Question, answer: Answer) -> list[Change]:
    if type(question).drawings is Question.drawings:
        return []
    new = drawn(DEED, game, game.sight(actors_viewer(game, question.actor)), question, answer)
    in_sight = any(change.fact and change.fact.audience is EVERYONE for change in new)
    return [*map(DEED.drop, game.all(DEED)), *new] if in_sight else new


def without_paths(game: Game) -> list[Change]:
    """For a new round. Arrows stay until its reveal, since a round may be over as soon as it is revealed."""
    return [
        DRAWING.put(who, replace(fact.value, path=()), to=fact.audience)
        for who, fact in game.state.get(DRAWING.name, NO_FACTS).items()
        if fact.value.path
    ]


def outdated(reader: Reader, revealed: set[str]) -> list[Change]:
    """At a reveal: all that was not declared in this round."""
    old = (who for who in reader.all(DRAWING) if (reader.get(SPOKEN_FOR, who) or who) not in revealed)
    return [*map(DRAWING.drop, old), *map(DEED.drop, reader.all(DEED))]


def spoken_for(reader: Reader, questions: Sequence[Question]) -> list[Change]:
    """A question with a speaker stands for those of its actor's kind who are not asked themselves."""
    asked = {question.actor for question in questions}
    speakers = (reader.need(COMBATANT, each.actor) for each in questions if each.speaker(reader))
    groups = {(each.breed, each.side, each.hidden): each.id for each in speakers}
    members = {
        each.id: actor
        for each in (reader.combatants() if groups else ())
        if each.id not in asked and (actor := groups.get((each.breed, each.side, each.hidden)))
    }
    gone = (SPOKEN_FOR.drop(who) for who in reader.all(SPOKEN_FOR) if who not in members)
    return [*gone, *(SPOKEN_FOR.put(who, actor) for who, actor in members.items())]
