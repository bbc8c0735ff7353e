"""A TCP proxy on loopback that fails in the ways that networks do."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from affray_protocol.links import Link


class Proxy:
    """Stands before the server at `url`. Inside `async with`, its own `url` reaches the same server."""

    def __init__(self, url):
        self._target = urlsplit(url)
        self._writers = set()
        self._relays = set()
        self._frozen = set()
        self._freezing = False
        self._marker = None

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        login, at, _ = self._target.netloc.rpartition("@")
        self.url = self._target._replace(netloc=f"{login}{at}127.0.0.1:{self.port}").geturl()
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
        await asyncio.gather(*self._relays)

    def cut(self):
        """Drops every open connection. New ones get through."""
        for writer in self._writers:
            writer.transport.abort()

    def reroute(self, link):
        """The same link, by way of this proxy."""
        return Link.parse(link)._replace(origin=f"http://127.0.0.1:{self.port}")

    def freeze(self):
        """Swallows all traffic, on new connections too, and closes nothing."""
        self._freezing = True
        self._frozen |= self._writers

    def thaw(self):
        """Lets new connections through. Those that were frozen stay dead, as behind a router that forgot."""
        self._freezing = False

    def lose_reply_to(self, marker):
        """Delivers the next request that holds these bytes, and drops its connection when the reply comes."""
        self._marker = marker

    async def _relay(self, client_reader, client):
        self._relays.add(asyncio.current_task())
        try:
            server_reader, server = await asyncio.open_connection(self._target.hostname, self._target.port)
        except OSError:
            client.close()
            return
        self._writers |= {client, server}
        if self._freezing:
            self._frozen |= {client, server}
        if not self._server.is_serving():
            self.cut()
        doomed = False

        def pass_request(data):
            nonlocal doomed
            if self._marker and self._marker in data:
                self._marker, doomed = None, True
            return True

        await asyncio.gather(
            self._pump(client_reader, server, pass_request),
            self._pump(server_reader, client, lambda _: not doomed),
        )

    async def _pump(self, reader, writer, may_pass):
        with suppress(OSError):
            while (data := await reader.read(65536)) and may_pass(data):
                if writer not in self._frozen:
                    writer.write(data)
                    await writer.drain()
        if writer not in self._frozen:
            writer.close()
