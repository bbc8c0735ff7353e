"""A paste box for old-school stat lines. A game subclasses `Paste`, and makes each entry a sheet."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from affray_protocol.prompts import Answer, Choice, Field, Option, Text
from affray_server import dice, statlines
from affray_server.content.conversion import Conversion, Converted, Remark, average
from affray_server.engine import GM, Game, Refused, Sight
from affray_server.engine.roster import MAX_NAME
from affray_server.kit.corrections import corrected
from affray_server.kit.paste_box import PasteBox, add_pasted_to_roster, name_and_count
from affray_server.kit.powers import Creature
from affray_server.statlines import Dialect, Entry, Unread
from affray_server.statlines.notes import say_more_than_attacks

_DIALECTS = (
    Option(Dialect.BX.value, "B/X"),
    Option(Dialect.ADND.value, "AD&D"),
    Option(Dialect.ASCENDING.value, "Ascending AC"),
    Option(Dialect.BASIC_FANTASY.value, "Basic Fantasy"),
    Option(Dialect.DCC.value, "Dungeon Crawl Classics"),
    Option(Dialect.SHADOWDARK.value, "Shadowdark"),
)


class Paste(PasteBox):
    """A subclass gives `sheet` and `figures`."""

    hint = "Paste stat lines from an old-school module, or a bestiary in Markdown or CSV."
    example = "3 Orcs AC 6, HD 1, #AT 1, D 1-6, MV 120', ML 8"
    how_to_answer = "Answer under Corrections."
    unused: ClassVar[tuple[statlines.Field, ...]] = ()  # never asked for, since the game does not use them

    def sheet(self, entry: Entry, hit_points: int, answer: Answer) -> Any:
        """One creature of an entry that has no questions left."""
        raise NotImplementedError

    def figures(self, entry: Entry, answer: Answer) -> str:
        """What such an entry becomes in this game, in a line."""
        raise NotImplementedError

    def sheets(self, entry: Entry, hit_points: Sequence[int], answer: Answer) -> Sequence[Any]:
        """One for each combatant that so many creatures make."""
        return [self.sheet(entry, each, answer) for each in hit_points]

    def questions(self, entry: Entry, answer: Answer) -> Mapping[statlines.Field, str]:
        return {field: question for field, question in entry.questions.items() if field not in self.unused}

    def assumed(self, entry: Entry, answer: Answer) -> Sequence[str]:
        """For an entry that has no questions left."""
        return [sentence for field, sentence in entry.assumed if field not in self.unused]

    def unplayed(self, entry: Entry, answer: Answer) -> Sequence[str]:
        """The words of such an entry that look like rules, and that its sheet has only as notes."""
        return ()

    def fields(self, sight: Sight) -> Sequence[Field]:
        how = 'Answer a question or change a value here, as in "Orc: AC 5; 3: morale 9; Rat: skip".'
        return [
            *super().fields(sight),
            Choice(
                "dialect",
                "Dialect",
                _DIALECTS,
                optional=True,
                hint="Leave it empty, and Affray works it out for each line.",
            ),
            Text("corrections", "Corrections", 5_000, optional=True, lines=True, hint=how),
        ]

    def convert(self, answer: Answer) -> Conversion:
        dialect, count = answer.text("dialect"), answer.number("count")
        bestiary = statlines.parse(answer.text("text"), Dialect(dialect) if dialect else None)
        for_all = {statlines.Field.COUNT.value: str(count)} if count else {}
        entries = corrected(bestiary.entries, answer.text("corrections"), for_all)
        return self.convert_entries(entries, bestiary.unread, answer)

    def convert_entries(
        self, entries: Iterable[Entry], unread: Sequence[Unread], answer: Answer
    ) -> Conversion:
        lines = statlines.lines_of(answer.text("text")) if unread else []
        found = Conversion(
            unread=[Remark(each.line, lines[each.line - 1][:60], each.cause) for each in unread]
        )
        for entry in entries:
            try:
                asked = list(self.questions(entry, answer).values())
                if not asked:
                    self._take(entry, answer, found)
            except Refused as error:  # a figure that this game's sheet cannot hold
                asked = [str(error)]
            found.missing.extend(Remark(entry.line, entry.name, each) for each in asked)
        return found

    def _take(self, entry: Entry, answer: Answer, found: Conversion) -> None:
        assumed = list(self.assumed(entry, answer))
        assumed += [f"The name is cut to {MAX_NAME} characters."] * (len(entry.name) > MAX_NAME)
        sheet = self._one_sheet(entry, answer)
        if vet := getattr(sheet, "vet", None):
            vet()
        defences = str(statlines.defences_of(entry)) if isinstance(sheet, Creature) else ""
        becomes = "; ".join(filter(None, (self.figures(entry, answer), defences)))
        noted = [f'No rule plays "{words}".' for words in self.unplayed(entry, answer)]
        found.ready.append(
            Converted(entry.line, entry.name, entry.count, sheet, _as_read(entry), becomes, entry)
        )
        found.remark(
            entry.line,
            entry.name,
            assumed=assumed,
            unplayed=noted,
            notes=entry.notes * say_more_than_attacks(entry),
        )

    def _one_sheet(self, entry: Entry, answer: Answer) -> Any:
        """Where each creature has its own hit points and a sheet holds one's, the notes keep them all."""
        assert entry.hit_dice
        points = entry.hit_points or (average(entry.hit_dice.roll),)
        if len(set(points)) == 1:
            return self.sheet(entry, points[0], answer)
        if len(points) == entry.count and len(group := self.sheets(entry, points, answer)) == 1:
            return group[0]
        notes = f"{entry.notes}\nHit points: {', '.join(map(str, points))}".strip()
        return self.sheet(replace(entry, notes=notes[-statlines.LONGEST_NOTES :]), points[0], answer)

    def bring_in(
        self, game: Game, monster: Converted, count: int, roller: dice.Roller, answer: Answer
    ) -> None:
        assert monster.entry
        points = _hit_points(monster.entry, count, roller)
        sheets = self.sheets(monster.entry, points, answer)
        # Added together, so that they are numbered from 1; then each gets its own hit points.
        ids = add_pasted_to_roster(game, monster, sheets[0], count, answer)
        game.tell(
            "paste.mustered",
            f"{name_and_count(monster)}: hit points {', '.join(map(str, points))}.",
            *(game.ruleset.sheet.put(who, sheet) for who, sheet in zip(ids, sheets, strict=True)),
            to=GM,
            about=(),
            detail=monster.read_as,
        )


def _hit_points(entry: Entry, count: int, roller: dice.Roller) -> list[int]:
    """One figure serves for all. Of several, each creature takes the next, and the rest roll their own."""
    if len(entry.hit_points) == 1:
        return list(entry.hit_points * count)
    assert entry.hit_dice
    given = list(entry.hit_points[:count])
    return given + [max(dice.roll(entry.hit_dice.roll, roller).total, 1) for _ in range(count - len(given))]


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
