"""A fight's beginning and its end."""

from collections.abc import Iterator
from contextlib import contextmanager

from affray_server.engine.agenda import abandon_agenda
from affray_server.engine.audiences import EVERYONE, GM
from affray_server.engine.declarations import HELD, LOCKED, STANCE, unlocked
from affray_server.engine.facts import KINDS, Change, Kind, Life
from affray_server.engine.game import Game
from affray_server.engine.kinds import COMBATANT, FIGHT, GLIMPSE, Fight
from affray_server.engine.prompts import PROMPT
from affray_server.engine.reader import Reader
from affray_server.engine.seeds import FIGHT_ENDED, commit_to_seed

# Out since before this fight began. Such combatants make no side, or their defeat would be won twice.
ALREADY_OUT = Kind("already-out", bool, audience=GM, life=Life.FIGHT)


def start_fight(game: Game) -> None:
    commit_to_seed(game)  # there is none yet if a server with --seed opened the table
    stale = [kind for kind in game.state if KINDS[kind].life is Life.FIGHT]
    number = game.need(FIGHT).number + 1
    out = [each.id for each in game.combatants() if not game.active(each.id)]
    returning = {who: game.ruleset.returning(game, who) for who in out}  # by how the last fight ended
    game.tell(
        "fight.started",
        "The fight begins.",
        *(Change(kind, subject, None) for kind in stale for subject in game.state[kind]),
        FIGHT.set(Fight("fighting", number)),
        to=EVERYONE,
        about=(),
        tone="heading",
        number=number,
    )
    for who, sheet in returning.items():
        _return_or_sit_out(game, who, sheet)
    game.then(game.ruleset.opening())


def _return_or_sit_out(game: Game, who: str, sheet: object) -> None:
    ruleset, combatant = game.ruleset, game.need(COMBATANT, who)
    if not combatant.benched and not ruleset.portrait(sheet).out:
        text = f"{combatant.name} is back for this fight."
        game.tell("combatant.returned", text, ruleset.sheet.put(who, sheet), to=EVERYONE, about=[who])
        return
    glimpse = game.need(GLIMPSE, who)
    if glimpse.out:
        game.record("combatant.already-out", ALREADY_OUT.put(who, True))
    if not glimpse.npc and not is_past_help(game, who):
        why = "is benched" if combatant.benched else "has not recovered"
        game.tell("combatant.left-out", f"{combatant.name} {why}, and sits out.", to=EVERYONE, about=[who])


def is_past_help(reader: Reader, who: str) -> bool:
    """Whether it is out, and a full rest would change nothing: in most games, whether it is dead."""
    sheet = reader.need(reader.ruleset.sheet, who)
    return reader.need(GLIMPSE, who).out and reader.ruleset.rest(sheet) == sheet


def note_recovery(game: Game, who: str) -> None:
    """Who gets up in a fight is part of it from then on."""
    if game.get(ALREADY_OUT, who) and not game.need(GLIMPSE, who).out:
        game.record("combatant.recovered", ALREADY_OUT.drop(who))


def end_fight(game: Game, winner: str = "", outcome: str = "") -> None:
    """Drops all that was planned. Declarations that were never revealed stay secret."""
    if not game.fighting:
        return
    abandon_agenda(game)
    outcome = outcome or (f"Victory for {winner}." if winner else "The fight ends in a draw.")
    game.tell(
        FIGHT_ENDED,
        outcome,
        FIGHT.set(Fight("over", game.need(FIGHT).number, winner, outcome)),
        HELD.drop(),
        *unlocked(game.all(LOCKED)),
        *(STANCE.drop(who) for who, stance in game.all(STANCE).items() if stance.state != "revealed"),
        *(PROMPT.drop(id) for id, asked in game.all(PROMPT).items() if asked.mode != "aside"),
        to=EVERYONE,
        about=(),
        tone="heading",
        winner=winner,
    )
    game.ruleset.ended(game)


def end_if_decided(game: Game) -> bool:
    """Ends the fight if only one side of several still stands, or none does.

    Hidden fighters do not count, since a fight that went on for no visible reason would betray them.
    """
    if not game.fighting:
        return True
    for who in game.all(ALREADY_OUT):
        note_recovery(game, who)
    sides, standing = _sides(game)
    if not sides:
        end_fight(game, outcome="Nobody is left, so the fight is over.")
    elif not standing or len(standing) == 1 < len(sides):
        end_fight(game, next(iter(standing), ""))
    return not game.fighting


@contextmanager
def ending_if_unopposed(game: Game) -> Iterator[None]:
    """For a ruling that can take a whole side away, which `end_if_decided` would then not know of."""
    sides_before, standing_before = _sides(game)
    yield
    sides, standing = _sides(game)
    if not standing:
        end_if_decided(game)
    elif len(standing) == 1 < len(sides_before) and (sides, standing) != (sides_before, standing_before):
        end_fight(game, next(iter(standing)))


def _sides(reader: Reader) -> tuple[set[str], set[str]]:
    """The sides that everybody sees in this fight, and those of them that still stand."""
    present = [each for each in reader.combatants() if not each.hidden and not each.benched]
    standing = {each.side for each in present if not reader.need(GLIMPSE, each.id).out}
    return standing | {each.side for each in present if not reader.get(ALREADY_OUT, each.id)}, standing
