"""docs/protocol.md is enough to write a client from."""

import asyncio
import re
import sys
from pathlib import Path
from typing import get_args

from msgspec import inspect

from affray_protocol.messages import FromClient, FromServer
from affray_server.store import open_store
from tests.support.server import order, venue

ROOT = Path(__file__).parents[2]


def shapes(type, seen):
    if isinstance(type, inspect.StructType):
        if type.cls in seen:
            return
        seen.add(type.cls)
        yield type
    inner = [field.type for field in getattr(type, "fields", ())] + list(getattr(type, "types", ()))
    for each in inner + [
        getattr(type, name) for name in ("type", "item_type", "value_type") if hasattr(type, name)
    ]:
        yield from shapes(each, seen)


def test_the_page_names_every_message_kind_and_field():
    page = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")
    words = {word for code in re.findall("`([^`\n]+)`", page) for word in re.findall(r"[\w-]+", code)}
    seen = set()
    for message in get_args(FromClient) + get_args(FromServer):
        for shape in shapes(inspect.type_info(message), seen):
            names = {
                field.name.removeprefix("centre").removeprefix("aside").removeprefix("rim")
                for field in shape.fields
            }
            assert (names | {shape.tag}) - words - {None, ""} == set(), shape.cls


async def test_the_example_bot_plays_a_whole_fight(tmp_path):
    store = await open_store(None, tmp_path)
    async with venue(store, seed=4) as house:
        links = await house.new_table("duel")
        gm = await house.join(links["gm"])
        bots = [
            await asyncio.create_subprocess_exec(
                sys.executable,
                ROOT / "examples/bot.py",
                links["players"],
                name,
                stdout=asyncio.subprocess.PIPE,
            )
            for name in ("Hugin", "Snöri")
        ]
        await gm.until(lambda: len(gm.view["you"].controls) == 0)
        await order(gm, "start")
        for bot in bots:
            told, _ = await bot.communicate()
            assert bot.returncode == 0
            assert told.decode().splitlines()[-1].startswith(("Victory for", "The fight ends in a draw"))
    await store.close()
