"""Dice as people type them: read once into a tree, which is then rolled or weighed.

There is no randomness here: every die is drawn through the `Roller` that is passed in.
Exact odds are in `affray_server.dice.odds`.
"""

from .errors import DiceError
from .expression import Expression
from .parser import parse
from .rolling import Rolled, Roller, boons, echo, maximum_damage, roll

__all__ = ["DiceError", "Expression", "Rolled", "Roller", "boons", "echo", "maximum_damage", "parse", "roll"]
