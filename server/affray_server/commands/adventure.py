"""Going through an adventure, from one scene to the next."""

from collections.abc import Sequence
from itertools import cycle

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.prompts import Action, Answer, Field, Toggle
from affray_server import dice
from affray_server.commands.flow import MAX_ACCEPTED, Start
from affray_server.commands.lineups import add_all_to_roster, read_file
from affray_server.commands.rulings import rest
from affray_server.engine.audiences import ANY_GM, EVERYONE, GM, PLAYERS
from affray_server.engine.autopilot import answer_by_bot, on_autopilot
from affray_server.engine.command import Command
from affray_server.engine.field import layout_of, moved
from affray_server.engine.fog import lay_out
from affray_server.engine.game import Game
from affray_server.engine.kinds import AUTOPILOT, FIGHT
from affray_server.engine.prompts import open_prompts, player_of
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import is_monster, party_sides, remove_from_roster
from affray_server.engine.scenes import PROGRESS, SCENES, SOLO_SEAT, Progress, Scene, is_fought, is_lost


def begin_adventure(game: Game, scenes: tuple[Scene, ...]) -> None:
    game.record("adventure.begun", SCENES.set(scenes))
    _set_scene(game, 1)


def play_solo(game: Game, seat: str) -> None:
    """Bots play the monsters, and each character until the player picks it."""
    bots = (AUTOPILOT.put(who, True) for who in ("", *_party(game)))
    game.record("adventure.solo", SOLO_SEAT.set(seat), *bots)


def _party(reader: Reader) -> list[str]:
    """The characters, those on their side, and whatever else a player plays."""
    sides = party_sides(reader)
    return [each.id for each in reader.combatants() if each.side in sides or not is_monster(reader, each.id)]


def _set_scene(game: Game, number: int) -> None:
    scenes = game.need(SCENES)
    scene = scenes[number - 1]
    progress = Progress(number, scene.title, scene.read_aloud, game.need(FIGHT).number, number == len(scenes))
    game.tell("scene.set", scene.title, PROGRESS.set(progress), to=EVERYONE, about=(), tone="heading")
    game.tell("scene.told", scene.read_aloud, to=EVERYONE, about=())
    lay_out(game, scene.opened(layout_of(game)))
    spots = zip(_party(game), cycle(scene.party), strict=False)
    game.record("position.set", *(moved(game, who, at) for who, at in spots))
    if scene.foes:
        with dice.as_stored():
            foes = read_file(game, scene.foes).combatants
        add_all_to_roster(game, foes)
    lay_out(game, layout_of(game))  # which walls show depends on where the fighters are


def _settle_fates(game: Game) -> None:
    """The bot sees to those who lie between life and death, unless a player is there to do it."""
    for _ in range(MAX_ACCEPTED):
        due = [
            (id, asked)
            for id, asked in open_prompts(game)
            if not player_of(game, who := asked.question.actor) or on_autopilot(game, who)
            if asked.question.decides_fate or (game.combatant(who) and game.ruleset.cannot_rest(game, who))
        ]
        if not due:
            return
        answer_by_bot(game, *due[0])


class NextScene(Command):
    id, label, group = "next", "Go on to the next scene", "Campaign"
    hint = "Removes the last fight's monsters, moves the party on, and brings in whoever waits there."
    open_to = GM | PLAYERS
    reads_a_file = True
    next_step = 4

    def barred(self, sight: Sight) -> str:
        progress = sight.get(PROGRESS)
        if progress is None:
            return "This table is not playing an adventure."
        if not sight.is_gm and sight.get(SOLO_SEAT) != sight.seat:
            return "The GM decides when the story goes on."
        if progress.is_last:
            return "The adventure is over."
        if self._starts_the_fight(sight):
            return Start().barred(sight)
        if not is_fought(sight, progress):
            return "Finish this scene's fight first. To skip it, start it and then end it."
        return "The party has lost this fight." if is_lost(sight, progress) else ""

    def _starts_the_fight(self, sight: Sight) -> bool:
        """A solo player has no GM to do that."""
        return not sight.is_gm and not is_fought(sight, sight.need(PROGRESS))

    def fields(self, sight: Sight) -> Sequence[Field]:
        if self._starts_the_fight(sight):
            return []
        return [Toggle("rest", "The party rests first", True, "Each fight expects a rested party.")]

    def guard(self, sight: Sight) -> str:
        return f"{sight.need(PROGRESS).number}/{sight.need(FIGHT).number}"

    def action(self, sight: Sight) -> Action:
        action = super().action(sight)
        return replace(action, label=Start.label, hint="") if self._starts_the_fight(sight) else action

    def run(self, game: Game, answer: Answer) -> None:
        sender = game.by
        if self._starts_the_fight(game.sight(sender)):
            Start().run(game, answer)
            return
        game.by = sender if sender.role == "gm" else ANY_GM  # a player could put nobody in a covered place
        party, number = _party(game), game.need(PROGRESS).number + 1
        # An undo is named after the first line.
        game.tell("scene.left", "The story goes on.", to=EVERYONE, about=(), tone="ruling")
        for each in game.combatants():
            if each.id not in party:
                remove_from_roster(game, each.id, quietly=True)
        _settle_fates(game)
        for who in party if answer.toggled("rest") else ():
            if reason := game.ruleset.cannot_rest(game, who):
                raise Refused(reason)
            rest(game, who)
        _set_scene(game, number)
        game.by, game.revealed_secret = sender, True


COMMANDS = (NextScene(),)
