"""Standard input as lines, from a terminal, a pipe or a file, on any system.

asyncio can watch neither a file nor a Windows pipe, so a thread reads. It reads the bare descriptor:
a thread that is blocked inside `sys.stdin` would hold that stream's lock while Python exits.
"""

import asyncio
import codecs
import contextlib
import re
import sys
import threading
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import CancelledError
from itertools import chain
from typing import NamedTuple

from affray_protocol.encoding import decode
from affray_protocol.errors import Refused
from affray_protocol.messages import MAX_FRAME


class Typed(NamedTuple):
    data: bytes
    at: float  # when it arrived, by `time.monotonic`


def at_a_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


async def typed_lines() -> AsyncIterator[Typed]:
    loop = asyncio.get_running_loop()
    batches: asyncio.Queue[list[Typed] | None] = asyncio.Queue(64)  # an endless pipe must wait its turn

    def read() -> None:
        with contextlib.suppress(RuntimeError, CancelledError):  # the loop has ended
            for lines in split_lines(_chunks()):
                now = time.monotonic()
                asyncio.run_coroutine_threadsafe(
                    batches.put([Typed(line, now) for line in lines]), loop
                ).result()
            asyncio.run_coroutine_threadsafe(batches.put(None), loop)

    threading.Thread(target=read, daemon=True).start()
    while (batch := await batches.get()) is not None:
        for typed in batch:
            yield typed


def split_lines(chunks: Iterator[bytes]) -> Iterator[list[bytes]]:
    """The whole lines in each chunk, each of which can be decoded by itself."""
    rest = b""
    for chunk in _without_utf_16(chunks):
        *whole, rest = re.split(rb"[\r\n]", rest + chunk)
        rest = rest[: MAX_FRAME + 1]  # still too long to send, and so refused
        yield [line for line in whole if line]
    yield [rest] if rest else []


def _without_utf_16(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-16, as PowerShell saves it, becomes UTF-8: only its first line has the byte order mark."""
    first = next(chunks, b"")
    chunks = chain([first], chunks)
    with contextlib.suppress(Refused):  # the line is refused in its turn
        if decode(first[:2], "The input").encoding == "utf_16":
            return (text.encode() for text in codecs.iterdecode(chunks, "utf-16", "replace"))
    return chunks


def _chunks() -> Iterator[bytes]:
    with (
        contextlib.suppress(OSError, ValueError, AttributeError),  # closed, or never opened
        open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as raw,  # reads a Windows console as UTF-8
    ):
        yield from iter(lambda: raw.read(1 << 14), b"")
