"""Private talk stays private on every way into the log: live, after a restart, and over a seat's shoulder."""

from affray_protocol.requests import History, Lines, Seen, ViewAs
from tests.support.server import order, venue


async def test_only_those_who_heard_it_can_find_it_again(store):
    async with venue(store) as house:
        links = await house.new_table("brawl")
        orm, ylva = await house.join(links["players"], "Orm"), await house.join(links["players"], "Ylva")
        await orm.until(lambda: "Ylva sits down." in [line.text for line in orm.log])
        for typed in ("whisper Ylva psst", "side psst", "roll d20 psst show secret", "roll d20 psst show gm"):
            await order(orm, typed)
        old_url = house.url
    async with venue(store) as house:
        links = {role: link.replace(old_url, house.url) for role, link in links.items()}
        clients = {
            "Orm": await house.join(links["players"], "Orm", seat=orm.seat),
            "Ylva": await house.join(links["players"], "Ylva", seat=ylva.seat),
            "gm": await house.join(links["gm"]),
            "watch": await house.join(links["watch"]),
        }
        for name, heard in {"Orm": 4, "Ylva": 2, "gm": 1, "watch": 0}.items():
            history = await clients[name].request(History(), Lines)
            assert repr(clients[name].log).count("psst") == repr(history).count("psst") == heard
        seen = await clients["gm"].request(ViewAs(orm.view["you"].seat), Seen)
        assert repr(seen).count("psst") == 1
