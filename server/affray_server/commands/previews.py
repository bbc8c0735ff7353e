"""What a viewer may ask before answering: a preview, the meaning of a gesture, and the bot's suggestion."""

from msgspec.structs import replace

from affray_protocol.field import Marks
from affray_protocol.requests import Gesture, Gestured, Preview, Previewed, Suggest, Suggestion
from affray_server.commands.gestures import reply_to_gesture
from affray_server.commands.moves import on_offer, prefilled, rules_running, vetted_command
from affray_server.engine.prompts import (
    bots_suggestion,
    find_prompt,
    vetted,
)
from affray_server.engine.questions import WarningLine
from affray_server.engine.random_source import RandomSource
from affray_server.engine.reader import Sight


def preview(sight: Sight, ask: Preview) -> Previewed:
    with rules_running():
        if ask.prompt:
            question = find_prompt(sight, ask.prompt).question
            legal = vetted(sight, question, ask.answer)
            lines, marks = tuple(question.preview(sight, legal)), question.field_marks(sight, legal)
            return _with_warnings(Previewed(lines, marks=None if marks == Marks() else marks))
        command, legal = vetted_command(sight, ask.answer)
        return _with_warnings(command.preview(sight, legal))


def _with_warnings(found: Previewed) -> Previewed:
    """A `WarningLine` cannot be sent, so it goes as plain text, and is listed among the warnings."""
    warnings = (str(line) for line in found.lines if isinstance(line, WarningLine))
    return replace(found, lines=tuple(map(str, found.lines)), warnings=(*found.warnings, *warnings))


def gesture(sight: Sight, ask: Gesture) -> Gestured:
    with rules_running():
        return reply_to_gesture(sight, ask)


def suggest(sight: Sight, ask: Suggest, random_source: RandomSource) -> Suggestion:
    with rules_running():
        if ask.draft is None:
            return bots_suggestion(sight, find_prompt(sight, ask.prompt).question, random_source)
        command, action = on_offer(sight, ask.draft)
        filled = prefilled(sight, command, action, ask.draft)
        return Suggestion(filled, fields=tuple(command.narrowed(sight, filled)))
