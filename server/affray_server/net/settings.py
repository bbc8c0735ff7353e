"""How a server is set up: its limits, and the addresses at which it is reached."""

import ipaddress
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

import ifaddr
from msgspec import Struct
from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers

from affray_server.engine.sheet_fields import Between

Limit = Annotated[int, Between(1, 999_999_999)]


class Limits(Struct, frozen=True):
    """Each sits well above real use, and `affray serve --limit NAME=VALUE` changes it."""

    tables: Limit = 10_000
    connections_per_address: Limit = 300
    wrong_secrets_per_minute: Limit = 30  # from one address
    frames_per_second: Limit = 200  # on one connection, with a burst of five seconds' worth
    busy_percent: Limit = 25  # of the server's time, for one address
    hello_seconds: Limit = 10  # for the HTTP request, for the hello, and for its answer
    unsent_bytes: Limit = 2 << 20  # a client that lets so much pile up has stopped reading
    seat_bytes_per_day: Limit = 20_000_000  # that a player adds to a table's log; a GM, ten times that
    import_bytes: Limit = 250_000_000  # of an export, unpacked
    forecasts: Limit = 2  # running at once; further tables wait their turn
    forecast_seconds: Limit = 180
    idle_seconds: Limit = 60  # before a table that nobody is at leaves memory


class Settings(Struct, frozen=True):
    host: str = "127.0.0.1"
    port: int = 8420
    public_url: str = ""  # where others reach this server, if that is a proxy or a tunnel
    behind_proxy: bool = False  # believe X-Forwarded-For and X-Forwarded-Proto, from any peer
    host_key: str = ""  # in place of the one in the store
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = None  # without one, there are no metrics
    seed: int | None = None  # makes dice repeatable, and so guessable: for demos and tests
    limits: Limits = Limits()


ANYWHERE = ("0.0.0.0", "::", "")
ONLY_HERE = "Only this machine can connect. To let others in, start the server with --lan."
_PROXY_HEADERS = ("X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Forwarded", "Via")
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "tun", "utun")


class Origins(NamedTuple):
    own: str  # as this visitor reached the server
    others: str  # as everybody else would
    note: str = ""


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def lan_address() -> str | None:
    """From the list of interfaces: a real one's, and a home network's, before any other."""
    found = [
        (adapter.nice_name.startswith(_VIRTUAL), not ip.ip.startswith("192.168."), ip.ip)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str) and not is_loopback(ip.ip) and not ip.ip.startswith("169.254.")
    ]
    return min(found)[2] if found else None


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def own_origins(settings: Settings, port: int) -> Origins:
    anywhere = settings.host in ANYWHERE
    own = url_of(("::1" if settings.host == "::" else "127.0.0.1") if anywhere else settings.host, port)
    if settings.public_url:
        return Origins(own, settings.public_url)
    if is_loopback(settings.host):
        return Origins(own, own, ONLY_HERE)
    lan = lan_address() if anywhere else None
    return Origins(own, url_of(lan, port) if lan else own)


def origins_for(headers: Headers, settings: Settings, server: Origins) -> Origins:
    forwarded = header(headers, "X-Forwarded-Proto") if settings.behind_proxy else ""
    secure = header(headers, "Origin").startswith("https:") or forwarded == "https"
    own = f"{'https' if secure else 'http'}://{header(headers, 'Host')}"
    if settings.public_url:
        return Origins(settings.public_url, settings.public_url)
    if forwarded or not is_loopback(urlsplit(own).hostname):  # a link must not lead past the proxy
        return Origins(own, own)
    return server._replace(own=own)


def peer_address(socket: ServerConnection) -> str:
    peer = socket.remote_address[0] if socket.remote_address else ""
    return _counted_as(peer) or peer


def forwarded_address(headers: Headers) -> str:
    """The last one: a proxy wrote that, and the visitor any before it. Empty if it is this machine's."""
    address = _counted_as(header(headers, "X-Forwarded-For").rpartition(",")[2].strip())
    return "" if is_loopback(address) else address


def is_relayed(headers: Headers) -> bool:
    """Whether a request from this machine shows that it began on another."""
    named = [f"//{header(headers, 'Host')}", *headers.get_all("Origin")]
    return any(name in headers for name in _PROXY_HEADERS) or not all(
        is_loopback(urlsplit(each).hostname) for each in named
    )


def _counted_as(text: str) -> str:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return ""
    if isinstance(address, ipaddress.IPv6Address):
        if address.ipv4_mapped or address.is_loopback:
            return str(address.ipv4_mapped or address)
        return str(ipaddress.ip_network((address, 64), strict=False))  # one household has all of these
    return str(address)


def header(headers: Headers, name: str) -> str:
    """The last of that name: `Headers.get` raises on a repeated one."""
    values = headers.get_all(name)
    return values[-1] if values else ""
