"""Classic d20: the plain old-school round, with the Critical Countdown and fatigue."""

from affray_server.rulesets.classic.ruleset import Classic

RULESET = Classic()
