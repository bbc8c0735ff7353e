"""Turns an export into a new table's log: checks that it holds together, and takes play up again.

Its seats come without links. Each player's waits, with their characters, until they ask for it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from affray_protocol.errors import AffrayError
from affray_protocol.text import printable
from affray_server.commands.moves import Move, decide, rules_running
from affray_server.commands.seats import FIRST_GM, SEAT_REQUEST
from affray_server.engine.agenda import run_agenda
from affray_server.engine.audiences import ANY_GM, ONLOOKER
from affray_server.engine.command import ruling
from affray_server.engine.declarations import LOCKED, STANCE, unlocked
from affray_server.engine.events import Entry
from affray_server.engine.facts import NO_FACTS, Kind, State
from affray_server.engine.game import Game
from affray_server.engine.kinds import COMBATANT, CONTROL, FIGHT, GLIMPSE, SEAT, TITLE
from affray_server.engine.prompts import PROMPT
from affray_server.engine.random_source import RandomSource
from affray_server.engine.reader import Reader
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.seeds import abandon_seeds, commit_to_seed
from affray_server.engine.undo import IMPORTED, REDO, RETRACTED, REWOUND, UNDO_POINT
from affray_server.history.codec import Unreadable, encode_commit, encode_snapshot
from affray_server.history.event_log import SNAPSHOT_EVERY
from affray_server.history.export_file import ExportReader, Recorded, naming_commit
from affray_server.history.key_commits import KeyCommits
from affray_server.store import Commit
from affray_server.store.records import now
from affray_server.threads import in_worker_thread
from affray_server.views.projection import view_of

CHECKSUM_MISMATCH = (
    "The export is damaged: it does not match its checksum. Copy or export it again; "
    'or, if you edited it on purpose, empty its "sha256".'
)


class ImportedLog(NamedTuple):
    ruleset: str
    title: str
    commits: list[Commit]
    snapshots: dict[int, bytes]  # by commit


async def read_export(
    file: ExportReader, table: str, random_source: Callable[[int], RandomSource]
) -> ImportedLog:
    """`table` is the new table's id, and `random_source` is given the number of commits that it has."""
    log, recorded = _NewLog(file.ruleset, table), file.commits()
    while await in_worker_thread(partial(log.add_some, recorded)):
        pass
    return await in_worker_thread(partial(_resumed, file, log, random_source))


class _NewLog:
    def __init__(self, ruleset: Ruleset[Any], table: str) -> None:
        self.ruleset, self.table = ruleset, table
        self.commits: list[Commit] = []
        self.snapshots: dict[int, bytes] = {}
        self.state: State = {}
        self._key_commits = KeyCommits()

    def add_some(self, recorded: Iterator[Recorded]) -> bool:
        """Whether there were any left. Taking a few at a time frees the thread for others in between."""
        had = len(self.commits)
        for n, at, entry, after in islice(recorded, SNAPSHOT_EVERY):
            with naming_commit(n):
                check_commit(self.ruleset, n, entry, after)
                body, self.state = encode_commit(self.ruleset, entry, self.state), after
            # A time to come would keep a delayed stream waiting for it.
            self.commits.append(Commit(self.table, n, min(at, now()), f"import/{n}", body))
            self._key_commits = self._key_commits.including(n, entry)
            if n % SNAPSHOT_EVERY == 0:
                self.snapshots[n] = encode_snapshot(self.ruleset, after, self._key_commits)
                self._key_commits = self._key_commits.after_snapshot(n)
        return len(self.commits) > had


def _resumed(file: ExportReader, log: _NewLog, random_source: Callable[[int], RandomSource]) -> ImportedLog:
    commits, state = log.commits, log.state
    if not commits:
        raise Unreadable("The export is damaged: it has no commits.")
    if file.has_checksum and not file.intact:
        raise Unreadable(CHECKSUM_MISMATCH)
    game = Game(file.ruleset, state, len(commits), ANY_GM, random_source(len(commits)), {})
    try:
        resumed = encode_commit(
            file.ruleset, decide(game, resume_import(edited=not file.has_checksum)), state
        )
        check_views(file.ruleset, game.state)
    except AffrayError as error:
        cause = repr(error.__cause__ or error)[:300]
        raise Unreadable(f"The export is damaged: the game in it cannot be played on ({cause}).") from None
    commits.append(Commit(log.table, len(commits) + 1, now(), f"import/{len(commits) + 1}", resumed))
    return ImportedLog(file.ruleset.id, printable(game.need(TITLE)), commits, log.snapshots)


def check_commit(ruleset: Ruleset[Any], n: int, entry: Entry, state: State) -> None:
    """Raises ValueError if commit `n` leaves a state that undo or a replay could not come back to."""
    table = Reader(ruleset, state)
    public = table.sight(ONLOOKER)
    essentials: tuple[Kind[Any], ...] = TITLE, FIGHT, ruleset.options
    for kind in essentials:
        if public.get(kind) is None:
            raise ValueError(f"the table has no {kind.name} that everybody sees")
    if not (gm := public.get(SEAT, FIRST_GM)) or gm.role != "gm":
        raise ValueError("the table has no GM")
    if not all(id.isprintable() for id in table.all(SEAT)):  # its link would be stored under another
        raise ValueError("a seat's id has a control character")
    if not table.all(SEAT).keys() >= set(table.all(CONTROL).values()):
        raise ValueError("a combatant is played by a seat that is not there")
    combatants, sheets, glimpses = (
        state.get(kind.name, NO_FACTS) for kind in (COMBATANT, ruleset.sheet, GLIMPSE)
    )
    if any(
        who != fact.value.id or who not in sheets or who not in glimpses for who, fact in combatants.items()
    ):
        raise ValueError("a combatant has lost its sheet")
    if not 0 <= table.need(FIGHT).number <= n:
        raise ValueError("it counts more fights than there can have been")
    point = table.get(UNDO_POINT)
    rewinds = (each.figures.get("commit") for each in entry.events if each.name == REWOUND)
    earlier = [*rewinds, *(table.get(REDO) or ()), *([point.before] if point else [])]
    earlier += (each for span in table.get(RETRACTED) or () for each in span)
    if not all(type(each) is int and 0 < each < n for each in earlier):
        raise ValueError("undo leads to a commit that is not before it")
    for roll in entry.rolls:
        if not 1 <= roll.face <= roll.sides:
            raise ValueError(f"a d{roll.sides} of {roll.stream} shows {roll.face}")


def check_views(ruleset: Ruleset[Any], state: State) -> None:
    """Raises `RuleFailure` unless the table can be drawn for everybody."""
    table = Reader(ruleset, state)
    with rules_running():
        for viewer in (ONLOOKER, *map(table.viewer_at, table.all(SEAT))):
            view_of(ruleset, state, viewer, strict=True)


def resume_import(*, edited: bool) -> Move:
    def move(game: Game) -> None:
        other_gms = [id for id, each in game.all(SEAT).items() if each.role == "gm" and id != FIRST_GM]
        ruling(
            game,
            IMPORTED,
            f"The table was imported{' from a file whose checksum was removed' if edited else ''}.",
            *map(SEAT.drop, other_gms),
            *map(SEAT_REQUEST.drop, game.all(SEAT_REQUEST)),
        )
        abandon_seeds(game)
        commit_to_seed(game)
        _ask_again(game)
        run_agenda(game)

    return move


def _ask_again(game: Game) -> None:
    """An export has no standing declaration but the GM's: any other is a stand-in, or missing."""
    sealed = game.all(LOCKED).keys() - game.sight(ANY_GM).all(LOCKED).keys()
    reopened = [STANCE.put(who, replace(game.need(STANCE, who), state="open")) for who in sorted(sealed)]
    game.record("declarations.reopened", *unlocked(sorted(sealed)), *reopened)
    asked = (each.question.actor for each in game.all(PROMPT).values() if each.mode == "sealed")
    if any(not game.hidden(who) for who in asked):
        ruling(game, "declarations.reopened", "Whoever had sealed a declaration is asked for it again.")
