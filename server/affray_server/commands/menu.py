"""The commands that every table has, whatever its game."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from affray_server.commands import (
    adventure,
    campaign,
    combatants,
    control,
    field,
    files,
    flow,
    forecast,
    layout,
    library,
    pictures,
    rulings,
    seats,
    talk,
    undo,
)
from affray_server.engine.command import Command
from affray_server.engine.ruleset import Ruleset

BUILT_IN: tuple[Command, ...] = (
    *flow.COMMANDS,
    *undo.COMMANDS,
    flow.End(),
    *combatants.COMMANDS,
    *rulings.COMMANDS,
    *field.COMMANDS,
    *layout.COMMANDS,
    *pictures.COMMANDS,
    *library.COMMANDS,
    *adventure.COMMANDS,
    *campaign.COMMANDS,
    *forecast.COMMANDS,
    *files.COMMANDS,
    *control.COMMANDS,
    *seats.COMMANDS,
    *talk.COMMANDS,
)


@cache
def commands_of(ruleset: Ruleset[Any]) -> Mapping[str, Command]:
    return {command.id: command for command in (*BUILT_IN, *ruleset.commands)}


@cache
def groups_of(ruleset: Ruleset[Any]) -> Mapping[str, list[Command]]:
    groups: dict[str, list[Command]] = {}
    for command in commands_of(ruleset).values():
        groups.setdefault(command.group, []).append(command)
    return groups
