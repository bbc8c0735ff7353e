"""Plain HTTP on the WebSocket's port: the web client's files, from memory, and the health checks."""

import gzip
import hashlib
import re
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from importlib.resources import files
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import urlsplit

from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from affray_protocol.links import TOKEN
from affray_server.net.settings import header

_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".woff2": "font/woff2",
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self' ws://{0} wss://{0}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HOST = re.compile(r"([A-Za-z0-9._-]{1,253}|\[[0-9a-fA-F:.]{2,45}\])(:[0-9]{1,5})?")
_SOCKET = re.compile(rf"/ws/({TOKEN})(\?.*)?")
_PAGE = re.compile(rf"/|/t/{TOKEN}/?")
_INDEX = "/static/index.html"


class File(NamedTuple):
    type: str
    body: bytes
    gzipped: bytes
    tag: str


def socket_path(path: str) -> str:
    """The table, or "host", that a path leads to; empty if it is no socket's."""
    found = _SOCKET.fullmatch(path)
    return found[1] if found else ""


class Website:
    def __init__(self, public_url: str, ready: Callable[[], Awaitable[bool]]) -> None:
        self._public_host, self._ready = urlsplit(public_url).netloc, ready
        folder = files("affray_web") / "static"
        # Paths arrive unchecked, so none of them ever reaches the file system.
        self._files = {
            f"/static/{file.name}": _file(file.name, file.read_bytes())
            for file in (folder.iterdir() if folder.is_dir() else ())
            if file.is_file()
        }

    async def respond(self, _: ServerConnection, request: Request) -> Response | None:
        """None lets the WebSocket handshake go ahead."""
        response = await self._route(request)
        if response and request.method == "HEAD":
            response.body = b""
        return response

    async def _route(self, request: Request) -> Response | None:
        path, host = request.path.partition("?")[0], header(request.headers, "Host")
        if request.method not in ("GET", "HEAD"):
            return plain_text(HTTPStatus.METHOD_NOT_ALLOWED, "Only GET and HEAD are served.")
        if path == "/healthz":
            return plain_text(HTTPStatus.OK, "ok")
        if path == "/readyz":
            ready = await self._ready()
            return (
                plain_text(HTTPStatus.OK, "ready")
                if ready
                else plain_text(HTTPStatus.SERVICE_UNAVAILABLE, "not ready")
            )
        if not _is_host(host):
            return plain_text(HTTPStatus.BAD_REQUEST, "The Host header is missing or malformed.")
        if socket_path(path):
            return (
                None
                if self._same_origin(request.headers, host)
                else plain_text(HTTPStatus.FORBIDDEN, "Wrong Origin.")
            )
        if file := self._files.get(_INDEX if _PAGE.fullmatch(path) else path):
            return _served(file, request.headers, self._public_host or host)
        if _PAGE.fullmatch(path):
            return plain_text(
                HTTPStatus.SERVICE_UNAVAILABLE, "The web client is not built. Install Affray again."
            )
        return plain_text(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _same_origin(self, headers: Headers, host: str) -> bool:
        """Only browsers send an Origin, and another site's page must not reach a server on the LAN."""
        allowed = (host.lower(), self._public_host.lower() or None)
        return all(origin.lower().partition("://")[2] in allowed for origin in headers.get_all("Origin"))


def _is_host(host: str) -> bool:
    try:
        return bool(_HOST.fullmatch(host) and urlsplit(f"//{host}").hostname)
    except ValueError:
        return False


def _file(name: str, body: bytes) -> File:
    kind = _TYPES.get(PurePath(name).suffix, "application/octet-stream")
    return File(kind, body, gzip.compress(body), f'W/"{hashlib.sha256(body).hexdigest()[:16]}"')


def _served(file: File, asked: Headers, host: str) -> Response:
    headers = {"ETag": file.tag, "Vary": "Accept-Encoding", "Content-Security-Policy": _POLICY.format(host)}
    if header(asked, "If-None-Match") == file.tag:
        return response_of(HTTPStatus.NOT_MODIFIED, file.type, b"", headers)
    if "gzip" in header(asked, "Accept-Encoding"):
        return response_of(HTTPStatus.OK, file.type, file.gzipped, headers | {"Content-Encoding": "gzip"})
    return response_of(HTTPStatus.OK, file.type, file.body, headers)


def plain_text(status: HTTPStatus, text: str) -> Response:
    return response_of(status, "text/plain; charset=utf-8", f"{text}\n".encode(), {})


def response_of(status: HTTPStatus, kind: str, body: bytes, more: dict[str, str]) -> Response:
    headers = {
        "Content-Type": kind,
        "Content-Length": str(len(body)),
        "Cache-Control": "no-cache",
        "Connection": "close",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(status.value, status.phrase, Headers(headers | more), body)
