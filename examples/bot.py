"""A small Affray client, written from docs/protocol.md with nothing of Affray's own.

It takes a seat, tells the fight, and plays whatever the server's bot suggests. It knows no game's rules.
It does not reconnect: to do so, keep the hello, and send again whatever was not settled.

    python examples/bot.py "PLAYERS_LINK" Hugin
"""

import secrets
import sys
from typing import Any
from urllib.parse import urlsplit

import msgpack
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol


class Bot:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        self.view: dict[str, Any] = {}

    def receive(self) -> dict[str, Any]:
        frame: dict[str, Any] = msgpack.unpackb(self.socket.recv())
        if frame["type"] == "reject" and "id" not in frame:
            sys.exit(frame["reason"])
        if frame["type"] == "snapshot":
            self.view = frame["view"]
        for key in frame.get("drop", []):
            del self.view[key]
        self.view |= frame.get("set", {})
        for line in frame.get("log", []):
            print("".join(letter for letter in line["text"] if letter.isprintable()), flush=True)
        return frame

    def send(self, type: str, **fields: Any) -> dict[str, Any]:
        """Returns the frame that settles it."""
        id = secrets.token_urlsafe(9)
        self.socket.send(msgpack.packb({"type": type, "id": id, **fields}))
        while True:
            frame = self.receive()
            if id in (frame.get("id"), frame.get("ack")):
                return frame

    def play(self) -> None:
        self.receive()
        while self.view["table"]["status"] != "over":
            prompts = [piece for piece in self.view.values() if piece["kind"] == "prompt"]
            due = next((each["id"] for each in prompts if each.get("mine") and each.get("awaited")), None)
            if due is None:
                self.receive()
            elif (reply := self.send("request", ask={"kind": "suggest", "prompt": due}))["type"] == "reply":
                self.send("answer", prompt=due, answer=reply["body"]["answer"])


def main(link: str, name: str) -> None:
    url = urlsplit(link)
    address = f"{url.scheme.replace('http', 'ws')}://{url.netloc}/ws/{url.path.removeprefix('/t/')}"
    with connect(address, subprotocols=[Subprotocol("affray.v1")], max_size=None) as socket:
        hello = {"type": "hello", "secret": url.fragment, "name": name, "seat": secrets.token_urlsafe(18)}
        socket.send(msgpack.packb(hello))
        Bot(socket).play()


if __name__ == "__main__":
    main(*sys.argv[1:])
