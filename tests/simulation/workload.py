"""A stormy fight: everybody acts at once while sockets, nodes and the database fail. It judges nothing."""

import asyncio

from affray_protocol.messages import Request
from affray_protocol.views import Card, Clock, Phase, TableInfo, piece, pieces
from tests.simulation.casting import draw_length, gather
from tests.simulation.moves import (
    attempt,
    bots_answer,
    command,
    is_due,
    mischief,
    question,
    wild_answer,
    wild_command,
)

LULL = 12  # seconds: longer than any pause between retries, or between a node's polls
ANSWERS_AFTER_THE_BLOW = 150
ANSWERS_UNAIDED = 3000


class Storm:
    def __init__(self, world, rng):
        self.world, self.rng = world, rng
        self.under_way = []
        self._odds = {
            self.play: 30,
            self.play_wildly: 10,
            self.rule: 14,
            self.use_the_menu: 4,
            self.misbehave: 5,
            self.ask: 6,
            self.chat: 4,
            self.undo: 5,
            self.redo: 2,
            self.hide: 2,
            self.leave_to_the_bot: 1,
            self.repeat: 4,
            self.join: 2,
            self.drop: 4,
            self.restart: 2,
            self.upset_the_database: 3,
        }

    async def gather(self):
        self.gm = await gather(self.world, self.rng.randint(1, 2))
        await attempt(self.gm, command("start"))

    async def rage(self, *, meddling=True):
        """Without `meddling`, nobody touches a sheet or the roster, so the rules alone decide the fight."""
        meddlesome = (self.rule, self.use_the_menu, self.misbehave, self.hide)
        odds = {deed: odds for deed, odds in self._odds.items() if meddling or deed not in meddlesome}
        self.world.disk.flakiness = self.rng.choice((0, 0, 0.2))
        for deed in self.rng.choices(list(odds), list(odds.values()), k=draw_length(self.rng)):
            self.world.tally[deed.__name__] += 1
            self.under_way.append(task := asyncio.create_task(deed()))
            if (roll := self.rng.random()) < 0.6:
                await asyncio.wait([task], timeout=0.5)
            await asyncio.sleep(3 if roll < 0.04 else self.rng.random() * self.world.latency)

    async def abate(self):
        """The faults stop, and what is under way gets time to settle."""
        self.world.disk.flakiness = self.world.disk.away_until = 0
        await asyncio.sleep(LULL)
        for task in self.under_way:
            if task.done():
                task.result()

    async def is_still(self):
        """Lets the spectators catch up, and says whether the bot and the timer have kept quiet meanwhile."""
        stored = len(self.world.log)
        await asyncio.sleep(self.world.truth.options.stream_delay + 1)
        return stored == len(self.world.log)

    async def let_time_run_out(self):
        if (clock := piece(self.gm.view, Clock)) and not clock.paused:
            await asyncio.sleep(clock.left / 1000 + 1)

    async def finish(self, *, unaided):
        """Bots play on. Unless `unaided`, the GM first strikes down all sides but one."""
        await attempt(self.gm, command("resume"))
        for turn in range(ANSWERS_UNAIDED if unaided else ANSWERS_AFTER_THE_BLOW):
            if piece(self.gm.view, TableInfo).status != "fighting":
                return
            if not unaided and turn % 10 == 0:
                await self._strike_down()
            elif awaited := [each for each in self.gm.prompts if each.awaited]:
                await attempt(self.gm, await bots_answer(self.gm, awaited[0]))
            elif piece(self.gm.view, Phase).held:
                await attempt(self.gm, command("resume"))

    async def _strike_down(self):
        cards = [each for each in pieces(self.gm.view, Card) if not _is_offstage(self.world, each)]
        if len({each.side for each in cards}) < 2:  # a side that is alone spars until the GM has had enough
            await attempt(self.gm, command("end"))
        elif foes := tuple(each.id for each in cards if each.side != cards[0].side and not each.out):
            await attempt(self.gm, command("harm", who=foes, amount=10_000))

    def _anybody(self):
        return self.rng.choice(self.world.present)

    def _somebody_asked(self, wanted):
        asked = [(each, prompt) for each in self.world.present for prompt in each.prompts if wanted(prompt)]
        return self.rng.choice(asked) if asked else (None, None)

    # Play

    async def play(self):
        guest, prompt = self._somebody_asked(lambda prompt: prompt.mine and is_due(prompt))
        if guest:
            await attempt(guest, await bots_answer(guest, prompt))
        else:
            await attempt(self.gm, command(self.rng.choice(("start", "resume"))))

    async def play_wildly(self):
        guest, prompt = self._somebody_asked(lambda prompt: True)
        if guest:
            await attempt(guest, wild_answer(prompt, self.rng))

    async def rule(self):
        await attempt(self.gm, wild_command(self.gm, self.rng))

    async def use_the_menu(self):
        await attempt(guest := self._anybody(), wild_command(guest, self.rng))

    async def misbehave(self):
        await attempt(guest := self._anybody(), mischief(guest, self.rng))

    async def ask(self):
        await attempt(guest := self._anybody(), question(guest, self.rng))

    async def chat(self):
        await attempt(self._anybody(), command("say", text=f"Remark {self.world.tally['messages']}"))

    async def undo(self):
        await attempt(self.gm, command("undo", steps=self.rng.choice((1, 1, 1, 2, 4))))

    async def redo(self):
        await self.undo()
        await attempt(self.gm, command("redo"))

    async def hide(self):
        if cards := pieces(self.gm.view, Card):
            card = self.rng.choice(cards)
            await attempt(self.gm, command("reveal" if card.hidden else "hide", who=(card.id,)))

    async def leave_to_the_bot(self):
        await attempt(self.gm, command("autopilot", who=("monsters",)))

    # Faults

    async def repeat(self):
        guest = self._anybody()
        if sent := [each for each in guest.sent.values() if not isinstance(each, Request)]:
            await guest.repeat(self.rng.choice(sent[-3:]))

    async def join(self):
        role = self.rng.choice(("gm", "players", "players", "watch"))
        await self.world.join(role, self.rng.choice(("", "Cy", "Mud")) if role == "players" else "")

    async def drop(self):
        self._anybody().drop(noticed_after=self.rng.choice((0, 0, 2)))

    async def restart(self):
        await self.world.restart()

    async def upset_the_database(self):
        if self.rng.random() < 0.3:
            self.world.disk.away_until = asyncio.get_running_loop().time() + self.rng.random() * 2
        else:
            self.world.disk.flakiness = self.rng.choice((0, 0.1, 0.3))


def _is_offstage(world, card):
    combatant = world.truth.combatant(card.id)
    return combatant is None or combatant.hidden or combatant.benched
