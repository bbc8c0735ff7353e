"""Standard input as lines, from a terminal, a pipe or a file, on any system.

asyncio can watch neither a file nor a Windows pipe, so a thread reads. It reads the bare descriptor:
a thread that is blocked inside `sys.stdin` would hold that stream's lock while Python exits.
"""

import asyncio
import codecs
import contextlib
import locale
import os
import re
import sys
import threading
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import CancelledError
from typing import NamedTuple

from affray_protocol.messages import MAX_FRAME


class Typed(NamedTuple):
    line: str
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


def split_lines(chunks: Iterator[bytes]) -> Iterator[list[str]]:
    """The whole lines in each chunk: UTF-8, UTF-16 as PowerShell saves it, or a legacy code page."""
    rest, wide = b"", None
    for number, chunk in enumerate(chunks):
        if number == 0 and chunk[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            wide = codecs.getincrementaldecoder("utf-16")("replace")
        *whole, rest = re.split(rb"[\r\n]", rest + (wide.decode(chunk).encode() if wide else chunk))
        rest = rest[: MAX_FRAME + 1]  # still too long to send, and so refused
        yield [_decoded(line) for line in whole if line]
    yield [_decoded(rest)] if rest else []


def _decoded(line: bytes) -> str:
    try:
        return line.decode("utf-8-sig")
    except UnicodeDecodeError:
        return line.decode(locale.getencoding() if os.name == "nt" else "cp1252", "replace")


def _chunks() -> Iterator[bytes]:
    with (
        contextlib.suppress(OSError, ValueError, AttributeError),  # closed, or never opened
        open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as raw,  # reads a Windows console as UTF-8
    ):
        yield from iter(lambda: raw.read(1 << 14), b"")
