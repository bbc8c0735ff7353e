"""Undo and redo. `engine.undo` says how a table is rewound."""

from collections.abc import Sequence

from affray_protocol.field import Place
from affray_protocol.prompts import Action, Answer, Field, Number
from affray_protocol.requests import Previewed
from affray_protocol.text import listed
from affray_server.engine.audiences import GM
from affray_server.engine.command import Command, ruling
from affray_server.engine.field import layout_of, open_layout
from affray_server.engine.game import Game
from affray_server.engine.kinds import SEAT
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.undo import REDO, RETRACTED, UNDO_POINT, UNDOABLE, retracted_in, rewind

MAX_STEPS = 100  # in one command; it can be given again
SECRET_SEEN = "Warning: a secret has been revealed since, and nobody will forget it."


class Undo(Command):
    id, label, group = "undo", "Undo", "Fight"
    hint = "Takes back the last steps of the game. Undone dice are rolled again."

    def barred(self, sight: Sight) -> str:
        return "" if sight.get(UNDOABLE) else "There is nothing to undo."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [Number("steps", "Steps", 1, MAX_STEPS, value=1)]

    def guard(self, sight: Sight) -> str:
        point = sight.need(UNDO_POINT)
        return f"{point.id}/{point.depth}/{point.secret_depth}"

    def action(self, sight: Sight) -> Action:
        """The guard comes with the preview. In the menu, it would change at every step."""
        fields = tuple(self.fields(sight))
        return Action(self.id, self.label, fields, hint=self.hint, group=self.group, preview_first=True)

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        point, steps = sight.need(UNDO_POINT), answer.number("steps")
        line = f"Undoes: {point.label}" + (", and the steps before it" if min(steps, point.depth) > 1 else "")
        warnings = (SECRET_SEEN,) if point.secret_depth > max(point.depth - steps, 0) else ()
        return Previewed((line, *warnings), warnings=warnings, guard=self.guard(sight))

    def run(self, game: Game, answer: Answer) -> None:
        points = [game.need(UNDO_POINT)]
        while len(points) < answer.number("steps"):
            earlier = Reader(game.ruleset, game.recall(points[-1].before)).get(UNDO_POINT)
            if earlier is None:
                break
            points.append(earlier)
        undone = (*(game.get(REDO) or ()), game.n, *(point.before for point in points[:-1]))
        shown = open_layout(game).places
        witnesses = rewind(game, points[-1].before)
        seen = next((point.public_label for point in reversed(points) if point.public_label), "")
        ruling(game, "table.undone", f"Undone, back to before: {points[-1].label}", REDO.set(undone), to=GM)
        if witnesses:
            text = f"The GM takes play back to before: {seen}" if seen else "The GM takes play back."
            ruling(game, "table.undone", text, to=witnesses)
        _retract(game, shown, points[-1].before)


def _retract(game: Game, shown: Sequence[Place], before: int) -> None:
    """If an undo covers a place that was `shown`: tells the GM who saw it, and keeps it from latecomers."""
    names = {each.name for each in shown}
    if not (covered := [each.name for each in layout_of(game).places if each.hidden and each.name in names]):
        return
    players = {seat: each.name for seat, each in game.all(SEAT).items() if each.role == "player"}
    online = game.online() if game.online else players
    here = sorted(name for seat, name in players.items() if seat in online)
    away = sorted(name for seat, name in players.items() if seat not in online)
    text = f"Covered again: {listed(covered)}. Seen by {listed([*here, 'any spectators'])}."
    text += f" Away now: {listed(away)}." if away else ""
    ruling(game, "field.covered", text, RETRACTED.set((*retracted_in(game.state), (before, game.n))), to=GM)


class Redo(Command):
    id, label, group = "redo", "Redo", "Fight"
    hint = "Restores what was undone."

    def barred(self, sight: Sight) -> str:
        return "" if sight.get(REDO) else "There is nothing to redo."

    def run(self, game: Game, answer: Answer) -> None:
        *rest, commit = game.need(REDO)
        witnesses = rewind(game, commit)
        changes = [REDO.set(tuple(rest)) if rest else REDO.drop()]
        if spans := retracted_in(game.state):
            left = ((commit if before < commit <= last else before, last) for before, last in spans)
            changes.append(RETRACTED.set(tuple(each for each in left if each[0] < each[1])))
        ruling(game, "table.redone", "The GM restores what was undone.", *changes, to=GM | witnesses)


COMMANDS = (Undo(), Redo())
