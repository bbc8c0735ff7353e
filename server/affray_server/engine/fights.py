"""A fight's beginning and its end."""

from affray_server.engine.asking import PROMPT
from affray_server.engine.audiences import EVERYONE
from affray_server.engine.declarations import HELD, LOCKED, STANCE, unlocked
from affray_server.engine.facts import KINDS, Change, Life
from affray_server.engine.game import Game
from affray_server.engine.kinds import FIGHT, Fight
from affray_server.engine.seeds import FIGHT_ENDED, commit_to_seed


def start_fight(game: Game) -> None:
    commit_to_seed(game)  # if the table was stored without one
    stale = [kind for kind in game.state if KINDS[kind].life is Life.FIGHT]
    number = game.need(FIGHT).number + 1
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
    game.then(game.ruleset.opening())


def end_fight(game: Game, winner: str = "", outcome: str = "") -> None:
    """Drops all that was planned. Declarations that were never revealed stay secret."""
    game.agenda.clear()
    game.planned.clear()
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
    sides = {each.side for each in game.combatants() if not each.hidden and not each.benched}
    standing = {each.side for each in game.fighters() if not each.hidden}
    if not sides:
        end_fight(game, outcome="Nobody is left, so the fight is over.")
    elif not standing or len(standing) == 1 < len(sides):
        end_fight(game, next(iter(standing), ""))
    return not game.fighting
