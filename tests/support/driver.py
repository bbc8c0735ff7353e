"""The full-screen terminal client, driven by keys."""

import asyncio

import pytest


class Driver:
    def __init__(self, pilot, stand_in=None):
        self.pilot, self.app, self.stand_in, self.press = pilot, pilot.app, stand_in, pilot.press

    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def until(self, ready):
        for _ in range(600):
            await asyncio.sleep(0.03)
            if ready():
                return
        pytest.fail(self.screen())

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.screen() for text in texts))

    async def enter(self, line):
        self.app.command_bar.input_line.fill(line)
        await self.press("enter")

    async def sent(self, count):
        await self.until(lambda: len(self.stand_in.sent) >= count)
        return [(getattr(message, "prompt", ""), message.answer) for message in self.stand_in.sent]
