"""The GM's paste box: old-school stat lines in, combatants out.

A game subclasses `Paste`, and says how an entry becomes its sheet. Whatever was assumed, is missing or could
not be read shows in the preview, and again in the GM's log. The monsters that are complete join regardless.
"""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple

from affray_protocol.prompts import Answer, Choice, Field, Number, Option, Text
from affray_protocol.requests import Previewed
from affray_protocol.text import counted
from affray_protocol.views import Panel
from affray_server import dice, statlines
from affray_server.commands.combatants import name_and_side_fields
from affray_server.commands.files import HIDDEN
from affray_server.engine import GM, THE_GM, Command, Game, Refused, Sight, enlist
from affray_server.engine.rolling import secret_figure
from affray_server.engine.roster import MAX_COMBATANTS, MAX_NAME, check_room
from affray_server.kit.corrections import corrected
from affray_server.statlines import Dialect, Entry

MOST_CHARACTERS = 50_000
MOST_REMARKS = 100  # of one kind; the rest are counted
_DIALECTS = (
    Option(Dialect.BX.value, "B/X"),
    Option(Dialect.ADND.value, "AD&D"),
    Option(Dialect.ASCENDING.value, "Ascending AC"),
    Option(Dialect.BASIC_FANTASY.value, "Basic Fantasy"),
)


_PLURALS = (
    ("(?<=[lr])ves$", "f"),
    ("ieves$", "ief"),
    ("(?<=[^bx])ies$", "y"),  # but Zombies and Pixies
    ("(?<=ch|sh|ss)es$", ""),
    ("(?<=[Mm])en$", "an"),
    ("(?<=[a-z])(?<![sui])(?<!op)s$", ""),  # but the Cyclops and the Pegasus
)


class Remark(NamedTuple):
    line: int
    about: str  # the monster's name, or the line itself
    text: str


class Sorted(NamedTuple):
    ready: list[Entry]
    assumed: list[Remark]
    missing: list[Remark]
    unread: list[Remark]


class Paste(Command):
    """A subclass gives `sheet` and `figures`."""

    id, label, group = "paste", "Paste monsters", "Combatants"
    hint = "Stat lines from an old-school module, or a bestiary as CSV."
    unused: ClassVar[tuple[statlines.Field, ...]] = ()  # never asked for, since the game does not use them

    def sheet(self, entry: Entry, hit_points: int, answer: Answer) -> Any:
        """One creature of an entry that has no questions left."""
        raise NotImplementedError

    def figures(self, entry: Entry, answer: Answer) -> str:
        """What such an entry becomes in this game, in a line."""
        raise NotImplementedError

    def own_fields(self, sight: Sight) -> Sequence[Field]:
        return ()

    def questions(self, entry: Entry, answer: Answer) -> Mapping[statlines.Field, str]:
        return {field: question for field, question in entry.questions.items() if field not in self.unused}

    def assumed(self, entry: Entry, answer: Answer) -> Sequence[str]:
        """For an entry that has no questions left."""
        return [sentence for field, sentence in entry.assumed if field not in self.unused]

    def fields(self, sight: Sight) -> Sequence[Field]:
        example = "Such as: 3 Orcs AC 6, HD 1, #AT 1, D 1-6, MV 120', ML 8"
        how = 'To answer a question or change a value, as in "Orc: AC 5; 3: morale 9; Rat: skip".'
        return [
            Text("text", "Stat lines", MOST_CHARACTERS, lines=True, hint=example),
            side_field(sight),
            *self.own_fields(sight),
            HIDDEN,
            Number("count", "Count", 1, MAX_COMBATANTS, optional=True, hint="Of each. Else as written."),
            Choice("dialect", "Dialect", _DIALECTS, optional=True, hint="None: told from each line."),
            Text("corrections", "Corrections", 5_000, optional=True, lines=True, hint=how),
        ]

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        found = self._sorted(answer)
        check_room(sight, sum(dice.parse(str(entry.count)).minimum for entry in found.ready))
        rows = tuple(
            (str(entry.line), _name_and_count(entry), _as_read(entry), self.figures(entry, answer))
            for entry in found.ready
        )
        panels = (
            Panel("Ready", columns=("Line", "Monster", "Read as", "Becomes"), rows=rows),
            _panel("Missing", ("Monster", "Question"), found.missing, "Answer under Corrections."),
            _panel("Assumed", ("Monster", "Assumption"), found.assumed, "Overrule under Corrections."),
            _panel("Not read", ("Text", "Cause"), found.unread),
        )
        left_out = len({remark.line for remark in found.missing + found.unread})
        summary = f"Adds {counted(len(rows), 'kind')} of monster."
        summary += f" Leaves out {counted(left_out, 'line')}." if left_out else ""
        return Previewed((summary,), tuple(panel for panel in panels if panel.rows))

    def run(self, game: Game, answer: Answer) -> None:
        found = self._sorted(answer)
        if not found.ready:
            first = min(found.missing + found.unread)
            raise Refused(f"No monster is complete. Line {first.line}, {first.about}: {first.text}")
        hidden = answer.toggled("hidden")
        in_secret = partial(secret_figure, game, hidden=hidden)
        roller = in_secret if hidden else game.roller(THE_GM)
        counts = [max(dice.roll(str(entry.count), roller).total, 1) for entry in found.ready]
        check_room(game.sight(game.by), sum(counts))
        for entry, count in zip(found.ready, counts, strict=True):
            self._enlist(game, entry, _hit_points(entry, count, in_secret), answer)
        left_out = sorted(found.missing + found.unread)
        for heading, remarks in (("Assumed", found.assumed), ("Left out", left_out)):
            for line, about, text in _cut(remarks):
                game.tell("paste.remarked", f"{heading}: line {line}, {about}: {text}", to=GM, about=())

    def _sorted(self, answer: Answer) -> Sorted:
        text, dialect = answer.text("text"), answer.text("dialect")
        bestiary = statlines.parse(text, Dialect(dialect) if dialect else None)
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        unread = [Remark(each.line, lines[each.line - 1][:60], each.cause) for each in bestiary.unread]
        found = Sorted([], [], [], unread)
        for_all = {statlines.Field.COUNT.value: str(answer.number("count"))} if answer.number("count") else {}
        for entry in corrected(bestiary.entries, answer.text("corrections"), for_all):
            if asked := self.questions(entry, answer):
                found.missing.extend(Remark(entry.line, entry.name, each) for each in asked.values())
            else:
                found.ready.append(entry)
                found.assumed.extend(Remark(entry.line, entry.name, s) for s in self.assumed(entry, answer))
                if len(entry.name) > MAX_NAME:
                    cut = f"The name is cut to {MAX_NAME} characters."
                    found.assumed.append(Remark(entry.line, entry.name, cut))
        if not any(found):
            raise Refused("There is no monster to add. Paste lines such as: Orc AC 6, HD 1, D 1-6, MV 120'")
        return found

    def _enlist(self, game: Game, entry: Entry, points: list[int], answer: Answer) -> None:
        hidden, count = answer.toggled("hidden"), len(points)
        sheets = [self.sheet(entry, each, answer) for each in points]
        # Enlisted together, so that they are numbered from 1; then each gets its own hit points.
        name = entry.name if entry.count == 1 else _one_of(entry.name)
        ids = enlist(game, name[:MAX_NAME], answer.text("side"), sheets[0], hidden=hidden, count=count)
        game.tell(
            "paste.mustered",
            f"{_name_and_count(entry)}: hit points {', '.join(map(str, points))}.",
            *(game.ruleset.sheet.put(who, sheet) for who, sheet in zip(ids, sheets, strict=True)),
            to=GM,
            about=(),
            detail=_as_read(entry),
        )


def side_field(sight: Sight) -> Field:
    """It starts on the side that the monsters in view are on."""
    return next(field for field in name_and_side_fields(sight, npc=True) if field.id == "side")


def _one_of(name: str) -> str:
    """Twelve Goblins are Goblin 1 to Goblin 12, and "Voles, Dire" are each a "Vole, Dire"."""
    head, rest = re.split("(?=,| of | \\(|$)", name, maxsplit=1)
    for plural, singular in _PLURALS:
        if re.search(plural, head):
            return re.sub(plural, singular, head) + rest
    return name


def _hit_points(entry: Entry, count: int, roller: dice.Roller) -> list[int]:
    """One figure serves for all. Of several, each creature takes the next, and the rest roll their own."""
    if len(entry.hit_points) == 1:
        return list(entry.hit_points * count)
    assert entry.hit_dice
    given = list(entry.hit_points[:count])
    return given + [max(dice.roll(entry.hit_dice.roll, roller).total, 1) for _ in range(count - len(given))]


def _name_and_count(entry: Entry) -> str:
    return entry.name if entry.count == 1 else f"{entry.name} × {entry.count}"


def _as_read(entry: Entry) -> str:
    attacks = entry.attacks or ()
    figures = {
        "AC": entry.armor_class,
        "HD": entry.written.get(statlines.Field.HIT_DICE),
        "hp": "/".join(map(str, entry.hit_points)) or (entry.hit_dice and entry.hit_dice.roll),
        "#AT": len(attacks),
        "D": "/".join(each.damage or "?" for each in attacks) or None,
        "MV": entry.movement and f"{entry.movement}'",
        "ML": entry.morale,
        "XP": entry.xp,
    }
    return ", ".join(f"{label} {value}" for label, value in figures.items() if value is not None)


def _cut(remarks: Sequence[Remark]) -> Sequence[Remark]:
    if len(remarks) <= MOST_REMARKS:
        return remarks
    rest = Remark(remarks[MOST_REMARKS].line, "and on", f"{len(remarks) - MOST_REMARKS:,} more.")
    return [*remarks[:MOST_REMARKS], rest]


def _panel(title: str, columns: tuple[str, str], remarks: Sequence[Remark], text: str = "") -> Panel:
    rows = tuple((str(line), about, said) for line, about, said in _cut(remarks))
    return Panel(title, text, ("Line", *columns), rows)
