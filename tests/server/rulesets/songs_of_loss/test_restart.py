import pytest

from affray_protocol.client import Client
from affray_protocol.prompts import Answer
from tests.support.server import ServerProcess, order, reply

# Her attack cannot miss, nor his parry fail, whatever the dice.
SURE_HANDS = ("set Maelis melee 40", "set Maelis agility 60", "set Dorvan melee 40")


@pytest.mark.slow
async def test_a_server_killed_between_an_attack_and_its_parry_asks_the_same_question(database, tmp_path):
    with ServerProcess(tmp_path / "data", database) as server:
        links = server.new_table("point-of-honour")
        async with Client(links["gm"]) as gm, Client(links["players"], name="Dorvan") as dorvan:
            for ruling in (*SURE_HANDS, "start"):
                await order(gm, ruling)
            await reply(gm, "attack", "Maelis")
            await reply(dorvan, "wait")
            await gm.until(lambda: any(each.title.startswith("Act") for each in gm.prompts))
            await reply(gm, "attack at Dorvan disarm", "Maelis")
            await dorvan.until(lambda: any(each.title.startswith("Defend") for each in dorvan.prompts))
            (asked,), told, seat = dorvan.prompts, list(dorvan.log), dorvan.seat
            server.kill()
        server.start()
        async with Client(links["players"], name="Dorvan", seat=seat) as dorvan:
            assert (dorvan.prompts, dorvan.log) == ([asked], told)
            await dorvan.answer(asked.id, Answer("parry"))
            assert [line.text for line in dorvan.log[len(told) :]] == ["Dorvan parries."]
            assert dorvan.log[-1].detail.endswith("against 20")
