"""A guided first fight: a table at which one learner is seated, and the bot has begun to play the rest."""

from typing import Any

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_server.commands import moves
from affray_server.content.scenarios import Scenario, read_scenario
from affray_server.engine.ruleset import Ruleset
from affray_server.net import links
from affray_server.net.hall import Hall

LEARNER = "learner"  # the id of the seat


def lesson_of(ruleset: Ruleset[Any]) -> Scenario | None:
    return read_scenario(ruleset.lesson.read_text(encoding="utf-8")) if ruleset.lesson else None


async def open_lesson(hall: Hall, ruleset: Ruleset[Any]) -> tuple[str, dict[links.Kind, str]]:
    """Returns the new table's id and the secrets of its links, the learner's seat among them."""
    if (scenario := lesson_of(ruleset)) is None:
        raise Refused(f"{ruleset.name} has no guided first fight.")
    seated = moves.take_seat(LEARNER, scenario.combatants[0][0].name, "player")  # which claims its namesake
    opposed = moves.run_command(Answer("autopilot", {"who": ("monsters",)}))
    id, secrets = await hall.open_table(scenario, seated, opposed, start=True)
    secrets["seat"] = links.new_secret()
    await hall.store.replace_links(id, (), [links.stored_link(id, "seat", secrets["seat"], LEARNER)])
    return id, secrets
