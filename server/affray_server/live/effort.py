"""Which work would hold up the other tables, and so goes to a worker thread."""

from enum import Enum
from typing import Any

from affray_protocol.prompts import Answer
from affray_server.commands.menu import commands_of
from affray_server.engine.ruleset import Ruleset

LONG_TEXT = 2_000  # characters; more than this can take the rules long enough for other tables to notice


class Effort(Enum):
    """What deciding an answer may take, even at a small table."""

    USUAL = "a few milliseconds"
    MANY_FIGHTERS = "it acts for many of them"
    READING = "it holds a long text, or its command reads one"


def effort_of(ruleset: Ruleset[Any], answer: Answer) -> Effort:
    command = commands_of(ruleset).get(answer.action)
    if (command and command.reads_a_file) or any(
        isinstance(value, str) and len(value) > LONG_TEXT for value in answer.values.values()
    ):
        return Effort.READING
    return Effort.MANY_FIGHTERS if command and command.acts_for_many else Effort.USUAL
