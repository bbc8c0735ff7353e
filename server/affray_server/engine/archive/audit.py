"""Checks an export: each die against its seed, and each declaration against its commitment. No rule runs."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from affray_protocol import fairness
from affray_protocol.fairness import BY_HAND
from affray_protocol.requests import Proof, ProvenRoll
from affray_protocol.text import listed
from affray_server.engine.archive.arrival import check_commit
from affray_server.engine.archive.chronicle import Chronicle, touches_game
from affray_server.engine.archive.dice_books import Book, Bookkeeper
from affray_server.engine.archive.echoes import disagreements
from affray_server.engine.archive.export_file import ExportReader, blaming
from affray_server.engine.audiences import REFEREE
from affray_server.engine.events import Entry, fold, lines_for
from affray_server.engine.facts import NO_FACTS, State
from affray_server.engine.kinds import SEAT
from affray_server.engine.menu.campaign import OPENED


class Finding(Struct, frozen=True, order=True):
    commit: int  # 0 if it concerns the whole file
    text: str


class SeedReport(Struct, frozen=True):
    commitment: str
    fight: int  # whose end retired it; 0 if none has
    state: Literal["published", "secret", "lost"]  # its dice are recomputed only if it is published
    given: bool  # as a commitment that somebody saw at the table
    dice: int
    undone: int  # of those
    private: int  # of those; the server chose their veils, so they are not shown to be fair
    declarations: int
    remarks: tuple[str, ...]


class Audit(Struct, frozen=True):
    ok: bool
    recomputed: int  # dice
    uncommitted: int  # dice that derive from no seed
    faults: tuple[Finding, ...]
    seeds: tuple[SeedReport, ...]
    physical: tuple[Finding, ...]
    rulings: tuple[Finding, ...]  # all that the GM set or decided by hand


def audit(file: ExportReader, given: Collection[str]) -> Audit:
    """`given` are commitments, to seeds or to declarations, that were seen while the table was played."""
    reading = _Reading(file)
    books = [book for book in reading.keeper.books.values() if book.commitment]
    faults = {*reading.faults, *_not_found(books, given)}
    for book in reading.keeper.books.values():
        faults.update(_book_faults(book))
    if file.has_checksum and not file.intact:
        faults.add(Finding(0, "The file does not match its checksum."))
    seeds = tuple(_report(book, book.commitment in given, reading.undone) for book in books)
    return Audit(
        ok=not faults,
        recomputed=sum(each.dice for each in seeds if each.state == "published"),
        uncommitted=len(_server_dice(reading.keeper.books[""])),
        faults=tuple(sorted(faults)),
        seeds=seeds,
        physical=tuple(reading.physical),
        rulings=tuple(reading.rulings),
    )


class _Reading:
    """One pass over the file."""

    def __init__(self, file: ExportReader) -> None:
        self.keeper, chronicle = Bookkeeper(), Chronicle()
        self.faults: list[Finding] = []
        self.physical: list[Finding] = []
        self.rulings: list[Finding] = []
        self._in_game: set[int] = set()
        state: State = {}
        for n, at, entry in file.commits():
            with blaming(n):
                before, state = state, fold(state, [entry])
                check_commit(file.ruleset, n, entry._replace(rolls=()), state)  # a wrong face is named later
                self.keeper.read(n, entry)
                chronicle.note(n, at, entry)
                faults = *disagreements(before, entry), *self._withheld(entry), *_edit(file, n, entry)
                self.faults += (Finding(n, each) for each in faults)
                self._list(n, entry, state)
        self.undone = self._in_game - chronicle.standing(self.keeper.n)

    def _withheld(self, entry: Entry) -> Iterator[str]:
        for event in entry.events:
            for kind, _, fact in event.changes:
                if event.name == "fight.opened" and kind == OPENED.name and fact:
                    for book in self.keeper.books.values():
                        if book.fight in fact.value and not book.seed and not book.lost:
                            yield f"Fight {book.fight} was opened, but its seed was not published."

    def _list(self, n: int, entry: Entry, state: State) -> None:
        by_hand: dict[str, list[str]] = {}
        for roll in entry.rolls:
            if roll.number == BY_HAND:
                by_hand.setdefault(roll.stream, []).append(f"d{roll.sides}={roll.face}")
        self.physical += (Finding(n, f"{stream}: {' '.join(dice)}") for stream, dice in by_hand.items())
        if touches_game(entry):
            self._in_game.add(n)
            sender = state.get(SEAT.name, NO_FACTS).get(entry.by)
            if sender and sender.value.role == "gm":
                lines = lines_for(REFEREE, entry.told)
                self.rulings += (Finding(n, line.text) for line in lines if line.tone == "ruling")


def _edit(file: ExportReader, n: int, entry: Entry) -> Iterator[str]:
    place = file.first_edit(n)
    if place == 0:
        streams = listed(dict.fromkeys(roll.stream for roll in entry.rolls))
        yield f"Its rolls{streams and f', of {streams},'} are not as they were exported."
    elif place and place > len(entry.events):
        yield "It has lost its last event since it was exported."
    elif place:
        event = entry.events[place - 1]
        line = f', "{event.told.line.text}",' if event.told else ""
        yield f"Its event {event.name}{line} is not as it was exported."


def _book_faults(book: Book) -> Iterator[Finding]:
    for n, declaration in book.declarations:
        if fault := fairness.broken_seal(declaration):
            yield Finding(n, fault)
    if not book.commitment:
        return
    proof, stirs = book.proof(), Counter[str]()
    yield from (Finding(book.rolls[place][0], fault) for place, fault in fairness.gaps(proof))
    for n, stir in book.stirs:
        stirs[stir.seat] += 1
        if stirs[stir.seat] > 1 or not stir.name:
            yield Finding(n, f"Randomness was added by {stir.name or 'no seat'}, out of turn.")
    if book.seed and fairness.commitment_to(book.seed) != book.commitment:
        yield Finding(0, f"The seed of fight {book.fight} is not the one that was committed to.")
    elif book.seed:
        for n, roll, stirred in _stirred_rolls(book, proof):
            if fault := fairness.wrong_face(roll, book.seed, stirred):
                yield Finding(n, fault)


def _stirred_rolls(book: Book, proof: Proof) -> Iterator[tuple[int, ProvenRoll, str]]:
    for place, (n, roll) in enumerate(book.rolls):
        yield n, roll, fairness.stirred_before(proof, place)
    for n, roll, veil, after in book.private:
        yield n, roll, "".join(stir.randomness for stir in proof.stirs[:after]) + veil


def _not_found(books: list[Book], given: Collection[str]) -> Iterator[Finding]:
    seeds = {book.commitment: book for book in books}
    declared = {each.commitment for book in books for _, each in book.declarations}
    for commitment in given:
        if commitment in seeds and not seeds[commitment].seed:
            lost = seeds[commitment].lost
            why = "it stayed behind at an import, or has lapsed" if lost else "its fight has not been opened"
            yield Finding(0, f"The seed of {commitment} is not in this export: {why}.")
        elif commitment not in seeds and commitment not in declared:
            yield Finding(0, f"Nothing in this export answers to the commitment {commitment}.")


def _server_dice(book: Book) -> list[int]:
    """The commit of each."""
    rolls = [*book.rolls, *((each.n, each.roll) for each in book.private)]
    return [n for n, roll in rolls if roll.number != BY_HAND]


def _report(book: Book, given: bool, undone: set[int]) -> SeedReport:
    dice = _server_dice(book)
    return SeedReport(
        book.commitment,
        book.fight,
        "published" if book.seed else "lost" if book.lost else "secret",
        given,
        dice=len(dice),
        undone=sum(n in undone for n in dice),
        private=sum(each.roll.number != BY_HAND for each in book.private),
        declarations=len(book.declarations),
        remarks=tuple(fairness.remarks(book.proof())) if dice or book.declarations else (),
    )
