"""What a game gives the engine."""

import sys
from collections.abc import Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable

from affray_server.engine.command import Command
from affray_server.engine.game import FightRules
from affray_server.engine.reader import S
from affray_server.engine.upgrade import Upgrade


class Ruleset(FightRules[S]):
    """Subclass it, and name an instance in the entry point group `affray.rulesets`.

    `portrait`, `harm`, `rest` and `opening` must be given; the rest is there to be overridden. Its hooks
    are in two base classes: `SheetRules` has those that read a table, and `FightRules` those that change it.
    """

    about: str  # one sentence, for the home page
    commands: Sequence[Command] = ()  # one with a built-in command's id takes its place
    upgrades: Sequence[Upgrade] = ()  # one for each change to what it stores, oldest first
    flagship: bool = False  # listed first, and played where no game is named
    showcase: str = ""  # the scenario that `affray demo` plays, if not the first
    lesson: Traversable | None = None  # a guided first fight's scenario; the learner is its first combatant

    def scenarios(self) -> dict[str, Traversable]:
        """The built-in scenarios by name: the TOML files in a folder `scenarios` beside the ruleset."""
        package = sys.modules[type(self).__module__].__package__
        folder = files(package) / "scenarios" if package else None
        found = folder.iterdir() if folder and folder.is_dir() else ()
        by_name = {file.name.removesuffix(".toml"): file for file in found if file.name.endswith(".toml")}
        return dict(sorted(by_name.items(), key=lambda entry: (entry[0] != self.showcase, entry[0])))
