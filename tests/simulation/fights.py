"""What a seed stands for: a ruleset, and either a stormy fight or a pair of twins."""

import asyncio
from random import Random

from affray_server.engine.plugins import rulesets
from tests.simulation import checkers
from tests.simulation.casting import draw_scenario
from tests.simulation.clock import run_virtually
from tests.simulation.secrecy import SECRETS
from tests.simulation.twins import compare_twins
from tests.simulation.workload import Storm
from tests.simulation.world import World

LONGEST_FIGHT = 100_000  # seconds on the virtual clock
KINDS = (*["storm"] * 22, "unaided", *["hidden-fighter"] * 2, *SECRETS)


def describe(seed):
    games = rulesets()
    return games[seed % len(games)], KINDS[seed // len(games) % len(KINDS)]


def fight(seed, ruleset=None, kind=None):
    """Returns its world, or raises `Broken`."""
    own_ruleset, own_kind = describe(seed)
    ruleset, kind = ruleset or own_ruleset, kind or own_kind
    if kind in SECRETS:
        return compare_twins(seed, ruleset, SECRETS[kind])
    return run_virtually(_weather(seed, ruleset, unaided=kind == "unaided"), seed)


async def _weather(seed, ruleset, *, unaided):
    rng = Random(seed)
    world = World(seed, draw_scenario(ruleset, rng), nodes=rng.choice((1, 1, 2)), latency=0.02)
    async with asyncio.timeout(LONGEST_FIGHT), world.running():
        storm = Storm(world, rng)
        await storm.gather()
        await storm.rage(meddling=not unaided)
        await storm.abate()
        # Judged before anybody sends anything more, since a new command may cover up what was left stale.
        if await storm.is_still():
            _judge(world)
        await storm.let_time_run_out()
        checkers.no_rule_fails(world)
        checkers.timers_fire(world)
        await storm.finish(unaided=unaided)
        checkers.no_rule_fails(world)
        checkers.fights_end(world)
        while not await storm.is_still():
            pass
        _judge(world)
    world.tally.update(world.disk.faults, commits=len(world.log))
    return world


def _judge(world):
    for checker in checkers.AT_REST:
        checker(world)


def blame(seed, kind, error):
    """A failure, with the command that repeats it."""
    ruleset, own_kind = describe(seed)
    cause = ": ".join(map(str, error.args)) if isinstance(error, checkers.Broken) else repr(error)
    again = f".venv/bin/python -m tests.simulation --seed {seed}" + (f" --kind {kind}" if kind else "")
    return f"Seed {seed} ({ruleset.id}, {kind or own_kind}): {cause[:1200]}\n  To repeat it: {again}"
