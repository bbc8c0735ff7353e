"""Checks an export: each die against its seed, and each declaration against its commitment. No rule runs."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct

from affray_protocol import fairness
from affray_protocol.fairness import BY_HAND
from affray_protocol.requests import Proof, ProvenRoll
from affray_protocol.text import listed
from affray_server.commands.campaign import OPENED
from affray_server.engine.audiences import ANY_GM
from affray_server.engine.events import Entry, lines_for
from affray_server.engine.facts import NO_FACTS, State
from affray_server.engine.kinds import SEAT
from affray_server.history.cross_checks import disagreements
from affray_server.history.dice_log import DiceLog, SeedRecord
from affray_server.history.export_file import ExportReader, naming_commit
from affray_server.history.fight_index import FightIndex, touches_game
from affray_server.history.importing import check_commit

FORMAT_1_FIGHTS = 50  # whose seeds it kept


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
    checked = _AuditPass(file)
    records = [record for record in checked.dice_log.records.values() if record.commitment]
    faults = {*checked.faults, *_not_found(records, given)}
    for record in checked.dice_log.records.values():
        faults.update(_seed_faults(record))
    if file.has_checksum and not file.intact:
        faults.add(Finding(0, "The file does not match its checksum."))
    seeds = tuple(_report(record, record.commitment in given, checked.undone) for record in records)
    return Audit(
        ok=not faults,
        recomputed=sum(each.dice for each in seeds if each.state == "published"),
        uncommitted=len(_server_dice(checked.dice_log.records[""])),
        faults=tuple(sorted(faults)),
        seeds=seeds,
        physical=tuple(checked.physical),
        rulings=tuple(checked.rulings),
    )


class _AuditPass:
    """One pass over the file."""

    def __init__(self, file: ExportReader) -> None:
        self.dice_log, fight_index = DiceLog(), FightIndex()
        self.faults: list[Finding] = []
        self.physical: list[Finding] = []
        self.rulings: list[Finding] = []
        self._in_game: set[int] = set()
        self._excused = 0  # the last fight that may be open without its seed
        before: State = {}
        for n, at, entry, state in file.commits():
            with naming_commit(n):
                check_commit(file.ruleset, n, entry._replace(rolls=()), state)  # a wrong face is named later
                self.dice_log.read(n, entry)
                fight_index.note(n, at, entry)
                faults = *disagreements(before, entry), *self._withheld(entry), *_edit_faults(file, entry)
                self.faults += (Finding(n, each) for each in faults)
                self._list(n, entry, before := state)
        self.undone = self._in_game - fight_index.standing(self.dice_log.n)

    def _withheld(self, entry: Entry) -> Iterator[str]:
        for event in entry.events:
            if event.name == "dice.lapsed":  # format 1, which published only the seeds of recent fights
                self._excused = max(each.fight for each in self.dice_log.records.values()) - FORMAT_1_FIGHTS
            for kind, _, fact in event.changes:
                if event.name == "fight.opened" and kind == OPENED.name and fact:
                    for record in self.dice_log.records.values():
                        due = record.fight in fact.value and record.fight > self._excused
                        if due and not record.seed and not record.lost:
                            yield f"Fight {record.fight} was opened, but its seed was not published."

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
                lines = lines_for(ANY_GM, entry.log_lines)
                self.rulings += (Finding(n, line.text) for line in lines if line.tone == "ruling")


def _edit_faults(file: ExportReader, entry: Entry) -> Iterator[str]:
    place = file.first_edit()
    if place == 0:
        streams = listed(dict.fromkeys(roll.stream for roll in entry.rolls))
        yield f"Its rolls{streams and f', of {streams},'} are not as they were exported."
    elif place and place > len(entry.events):
        yield "It has lost its last event since it was exported."
    elif place:
        event = entry.events[place - 1]
        line = f', "{event.log_line.line.text}",' if event.log_line else ""
        yield f"Its event {event.name}{line} is not as it was exported."


def _seed_faults(record: SeedRecord) -> Iterator[Finding]:
    for n, declaration in record.declarations:
        if fault := fairness.broken_seal(declaration):
            yield Finding(n, fault)
    if not record.commitment:
        return
    proof, stirs = record.proof(), Counter[str]()
    yield from (Finding(record.rolls[place][0], fault) for place, fault in fairness.gaps(proof))
    for n, stir in record.stirs:
        stirs[stir.seat] += 1
        if stirs[stir.seat] > 1 or not stir.name:
            yield Finding(n, f"Randomness was added by {stir.name or 'no seat'}, out of turn.")
    if record.seed and fairness.commitment_to(record.seed) != record.commitment:
        yield Finding(0, f"The seed of fight {record.fight} is not the one that was committed to.")
    elif record.seed:
        for n, roll, stirred in _stirred_rolls(record, proof):
            if fault := fairness.wrong_face(roll, record.seed, stirred):
                yield Finding(n, fault)


def _stirred_rolls(record: SeedRecord, proof: Proof) -> Iterator[tuple[int, ProvenRoll, str]]:
    for place, (n, roll) in enumerate(record.rolls):
        yield n, roll, fairness.stirred_before(proof, place)
    for n, roll, veil, after in record.private:
        yield n, roll, "".join(stir.randomness for stir in proof.stirs[:after]) + veil


def _not_found(records: list[SeedRecord], given: Collection[str]) -> Iterator[Finding]:
    seeds = {record.commitment: record for record in records}
    declared = {each.commitment for record in records for _, each in record.declarations}
    for commitment in given:
        if commitment in seeds and not seeds[commitment].seed:
            lost = seeds[commitment].lost
            why = "it stayed behind at an import" if lost else "its fight has not been opened"
            yield Finding(0, f"The seed of {commitment} is not in this export: {why}.")
        elif commitment not in seeds and commitment not in declared:
            yield Finding(0, f"Nothing in this export answers to the commitment {commitment}.")


def _server_dice(record: SeedRecord) -> list[int]:
    """The commit of each."""
    rolls = [*record.rolls, *((each.n, each.roll) for each in record.private)]
    return [n for n, roll in rolls if roll.number != BY_HAND]


def _report(record: SeedRecord, given: bool, undone: set[int]) -> SeedReport:
    dice = _server_dice(record)
    return SeedReport(
        record.commitment,
        record.fight,
        "published" if record.seed else "lost" if record.lost else "secret",
        given,
        dice=len(dice),
        undone=sum(n in undone for n in dice),
        private=sum(each.roll.number != BY_HAND for each in record.private),
        declarations=len(record.declarations),
        remarks=tuple(fairness.remarks(record.proof())) if dice or record.declarations else (),
    )
