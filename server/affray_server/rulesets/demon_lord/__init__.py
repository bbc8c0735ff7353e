"""Shadow of the Demon Lord: go first on a fast turn, or do more on a slow one."""

from affray_server.rulesets.demon_lord.ruleset import DemonLord

RULESET = DemonLord()
