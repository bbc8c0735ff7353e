"""Offline tables for tests of rules."""

import json

from affray_server.content.scenarios import built_in, read_scenario
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.rehearsal import Rehearsal
from affray_server.offline.table import OfflineTable


def rehearse(ruleset, *combatants, options=None, gm=None):
    """Each combatant is a dict as in a scenario file, with its `dice` and `answers` beside its sheet."""
    scripts = {each["name"]: {key: each.get(key, []) for key in ("dice", "answers")} for each in combatants}
    scenario = {
        "ruleset": ruleset,
        "options": options or {},
        "combatants": [
            {k: v for k, v in each.items() if k not in ("dice", "answers")} for each in combatants
        ],
        "rehearsal": scripts | {"GM": gm or {}},
    }
    return Rehearsal(read_scenario(json.dumps(scenario))).run()


def table_for(scenario, seed=1, table=OfflineTable):
    return table(built_in(scenario), SeededRandomSource(seed))


def told(table, viewer):
    return [line.text for line in table.log(viewer)]
