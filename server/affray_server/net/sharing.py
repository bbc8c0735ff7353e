"""Where others reach this server, and the proxy that it may be running to that end."""

import asyncio
from collections.abc import Callable
from ipaddress import ip_address
from urllib.parse import urlsplit

from websockets.datastructures import Headers

from affray_server.net.http import header, is_loopback
from affray_server.net.invitations import ONLY_HERE, ONLY_THIS_NETWORK, Origins, url_of
from affray_server.net.lan import lan_address
from affray_server.proxies.cloudflared import QuickTunnel
from affray_server.proxies.proxy import Proxy
from affray_server.settings import Settings

_ANYWHERE = ("0.0.0.0", "::", "")


class Sharing:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._direct = Origins("", "")  # known once the port is
        self._starting = asyncio.Lock()
        self.proxy: Proxy | None = None
        # Each is called with the proxy's trouble (empty once that is over), and whether the address changed.
        self.listeners: list[Callable[[str, bool], None]] = []

    def listening_on(self, port: int) -> None:
        host = self._settings.host
        own = url_of(("::1" if host == "::" else "127.0.0.1") if host in _ANYWHERE else host, port)
        lan = lan_address() if host in _ANYWHERE else None
        if lan:
            self._direct = Origins(
                own, url_of(lan, port), "" if ip_address(lan).is_global else ONLY_THIS_NETWORK
            )
        else:
            self._direct = Origins(own, own, ONLY_HERE if is_loopback(urlsplit(own).hostname) else "")

    @property
    def public_url(self) -> str:
        return self.proxy.address if self.proxy else self._settings.public_url

    @property
    def visitor_header(self) -> str:
        return self.proxy.visitor_header if self.proxy else ""

    @property
    def trouble(self) -> str:
        return self.proxy.trouble if self.proxy else ""

    @property
    def origins(self) -> Origins:
        return Origins(self._direct.own, self.public_url) if self.public_url else self._direct

    @property
    def local_gm_origin(self) -> str:
        """For the link of a GM on this machine, who must outlast a quick tunnel to be told of the next."""
        lasting = "" if isinstance(self.proxy, QuickTunnel) else self.public_url
        return lasting or self._direct.own

    def origins_for(self, headers: Headers) -> Origins:
        """For the links that one client is given, going by how it reached the server."""
        if self.public_url:
            local = f"http://{header(headers, 'Host')}" == self._direct.own
            return Origins(self.local_gm_origin if local else self.public_url, self.public_url, self.trouble)
        forwarded = header(headers, "X-Forwarded-Proto") if self._settings.behind_proxy else ""
        secure = header(headers, "Origin").startswith("https:") or forwarded == "https"
        own = f"{'https' if secure else 'http'}://{header(headers, 'Host')}"
        if not is_loopback(urlsplit(own).hostname):
            return Origins(own, own, self._direct.note if own == self._direct.others else "")
        # A link must not lead past the proxy.
        return Origins(own, own, ONLY_HERE) if forwarded else self._direct._replace(own=own)

    async def share(self) -> None:
        """Opens a quick tunnel, unless there is a public address already."""
        async with self._starting:
            if not self.public_url:
                await self.run(QuickTunnel())

    async def run(self, proxy: Proxy) -> None:
        await proxy.start(self._direct.own)
        address = ""

        def tell() -> None:
            nonlocal address
            moved, address = proxy.address != address, proxy.address
            for listener in self.listeners:
                listener(proxy.trouble, moved)

        self.proxy, proxy.on_change, address = proxy, tell, proxy.address

    async def close(self) -> None:
        if self.proxy:
            await self.proxy.stop()
