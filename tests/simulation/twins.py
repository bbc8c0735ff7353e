"""Two runs that differ only in a secret must send outsiders the very same frames.

The first run makes up a script as it goes. The second follows it, and slips the secret in between its steps.
Nothing takes any time, so even the clocks agree.
"""

import asyncio
import re
from contextlib import suppress
from itertools import zip_longest
from random import Random
from typing import NamedTuple
from unittest.mock import patch

import msgspec

from affray_protocol.answers import checked
from affray_protocol.errors import Refused
from affray_protocol.messages import Command, Respond
from affray_protocol.requests import Suggest
from affray_protocol.views import commands
from affray_server.engine.reader import Reader
from affray_server.engine.undo import UNDO_POINT
from tests.simulation.casting import draw_length, draw_scenario, gather
from tests.simulation.checkers import expect, no_rule_fails
from tests.simulation.clock import run_virtually
from tests.simulation.counts import happenings
from tests.simulation.moves import attempt, command, is_due, question, request, wild_answer, wild_command
from tests.simulation.secrecy import GM
from tests.simulation.world import World

# These show secrets by design, or step through the GM's own, private history.
_TELLING = ("open", "redo", "options", "kick")
_OPAQUE = re.compile(rb'"(id|ack)":"m\d+"|\b[0-9a-f]{32,}\b')  # the clients' own ids, and commitments
STEP = 0.01003  # seconds: odd, so that no step comes at the same instant as a bot's move


class Step(NamedTuple):
    guest: int
    message: object  # or "reconnect", "restart" or "pause"
    twins_message: object = None  # if it sends another
    undoable: bool = True  # unless it changed nothing, as a rest for the unhurt does


class Run:
    """One of the two."""

    def __init__(self, world, rng, secret):
        self.world, self.rng, self.secret, self.gm = world, rng, secret, world.guests[GM]
        self.script, self.secret_commits, self.extra_steps, self.lurkers = [], set(), set(), set()

    @property
    def undo_depth(self):
        mark = self.world.truth.get(UNDO_POINT)
        return mark.depth if mark else 0

    async def do(self, guest, message, twins_message=None):
        """A step of the script. What a GM who will know the secret is refused may be legal for the twin."""
        self.world.random_source.begin(len(self.script) + 1)
        mark = self.world.truth.get(UNDO_POINT)
        done = await self.perform(guest, message)
        if done or guest is not self.gm or GM in self.secret.outsiders or isinstance(message, str):
            undoable = self.world.truth.get(UNDO_POINT) != mark
            self.script.append(Step(self.world.guests.index(guest), message, twins_message, undoable))
            await asyncio.sleep(STEP)
        return done

    async def perform(self, guest, message):
        if message in ("reconnect", "restart", "pause"):
            if message == "restart":
                await self.world.restart()
            elif message == "reconnect":
                guest.drop()
            return await asyncio.sleep(4)
        return await attempt(guest, message)

    async def secretly(self, guest, message):
        """Within the act that is on: a bot that moves meanwhile must draw the ids that it drew before."""
        before = len(self.world.log)
        with patch.object(self.world.random_source, "in_secret", True):
            done = await attempt(guest, message)
        self.secret_commits.update(range(before + 1, len(self.world.log) + 1))
        return done

    async def bots_answer(self, guest, prompt):
        suggestion = await self.do(guest, request(Suggest(prompt.id)))
        return Respond("-", prompt.id, suggestion.answer if suggestion else prompt.default)

    async def pry(self, times=1):
        for _ in range(times):
            guest = self.rng.choice(self.world.guests)
            await self.do(guest, question(guest, self.rng) if self.rng.random() < 0.85 else "reconnect")

    async def improvise(self):
        barred = self.secret.barred
        rng, guests, roll = self.rng, self.world.guests, self.rng.random()
        asked = [
            (each, prompt) for each in guests for prompt in each.prompts if prompt.mine and is_due(prompt)
        ]
        if roll < 0.6 and asked:
            guest, prompt = rng.choice(asked)
            await self.do(
                guest, await self.bots_answer(guest, prompt) if roll < 0.45 else wild_answer(prompt, rng)
            )
        elif roll < 0.7:
            await self.do(self.gm, command(rng.choice(("start", "resume", "accept"))))
        elif roll < 0.77 and "undo" not in barred:
            await self.do(self.gm, command("undo", steps=rng.randint(1, 2)))
        elif roll < 0.94:
            guest = rng.choice([self.gm, *guests[:3]])
            await self.do(guest, _spelled_out(guest, wild_command(guest, rng, (*_TELLING, *barred))))
        else:
            await self.do(self.gm, rng.choice(("restart", "pause")))

    async def follow(self, step):
        self.world.random_source.begin(len(self.script) + 1)
        await self.secret.slip_in(self)
        message = step.twins_message or step.message
        if isinstance(message, Command) and message.answer.action == "undo" and step.guest == GM:
            message = command("undo", steps=self._steps_back(message.answer.values.get("steps", 1)) or 1)
        self.script.append(step)
        before = len(self.world.log)
        await self.perform(self.world.guests[step.guest], message)
        if not step.undoable:  # here it may have changed what is secret
            self.extra_steps.update(range(before + 1, len(self.world.log) + 1))
        await asyncio.sleep(STEP)

    def _steps_back(self, public_steps):
        """To undo so many steps of the script, the secret ones since must go too."""
        steps, walked, state = 0, 0, self.world.log.states[-1]
        while public_steps and (mark := Reader(self.world.ruleset, state).get(UNDO_POINT)):
            walked, state = walked + 1, self.world.log.states[mark.before]
            if mark.before + 1 not in self.secret_commits | self.extra_steps:
                steps, public_steps = walked, public_steps - 1
        return steps


def _spelled_out(guest, message):
    """A command may leave out its only option, but the twin's GM may have a secret one to choose from too."""
    if isinstance(message, Command) and message.answer.action in ("lift", "manual", "autopilot"):
        with suppress(Refused):
            return Command(message.id, checked(commands(guest.view), message.answer))
    return message


def compare_twins(seed, ruleset, secret):
    rng = Random(seed)
    scenario = draw_scenario(ruleset, rng, **secret.options)

    async def lead(run):
        await run.do(run.gm, command("start"))
        for _ in range(draw_length(rng) * 2 // 3):
            await secret.lead(run)
            await run.improvise()
            if rng.random() < 0.4:
                await run.pry()
        await run.do(run.gm, "pause")

    async def follow(run):
        for step in first.script:
            await run.follow(step)

    async def play(part):
        async with World(seed, scenario).running() as world:
            await gather(world, players=2)
            await part(run := Run(world, rng, secret))
            no_rule_fails(world)
            return run

    first = run_virtually(play(lead), seed)
    second = run_virtually(play(follow), seed)
    secrets_stay_secret(first.world, second.world, secret.outsiders)
    first.world.tally.update(happenings(first.world), secrets=_secrets_kept(first, second))
    return first.world


def _secrets_kept(first, second):
    return len(second.secret_commits) + sum(step.twins_message is not None for step in first.script)


def secrets_stay_secret(world, twin, outsiders):
    for place in outsiders:
        for one, other in zip_longest(
            *(_frames(each.guests[place]) for each in (world, twin)), fillvalue=b""
        ):
            if one != other:
                at = next(
                    (n for n, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), 0
                )
                both = [each[max(at - 150, 0) : at + 350].decode(errors="ignore") for each in (one, other)]
                complaint = (
                    f"{world.guests[place].title} gets\n  {both[0]}\nor, with the secret,\n  {both[1]}"
                )
                expect(False, secrets_stay_secret, complaint)


def _frames(guest):
    return (_OPAQUE.sub(b"~", msgspec.json.encode(each.message)) for each in guest.heard)
