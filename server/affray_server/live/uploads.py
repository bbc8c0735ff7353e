"""Files that arrive a chunk at a time. They wait on disk, and not for long."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import IO, NamedTuple

from affray_protocol.errors import Refused
from affray_protocol.requests import Upload
from affray_server.history.transfers import HELD_SECONDS, INTERRUPTED
from affray_server.tempfiles import discard, disk_errors, new_file


class _Partial(NamedTuple):
    id: str
    file: IO[bytes]
    size: int
    expiry: asyncio.TimerHandle | None = None


class Uploads:
    """One file for each sender. A sender's next takes its place."""

    def __init__(self) -> None:
        self._files: dict[str, _Partial] = {}  # the latest to be added to is last
        self._lock = asyncio.Lock()

    @property
    def senders(self) -> list[str]:
        return list(self._files)

    async def receive(self, sender: str, chunk: Upload, most: int, too_large: Refused) -> None:
        """A chunk that comes again, after a reconnect, does no harm."""
        async with self._lock:
            with disk_errors():
                if not chunk.offset:
                    self.drop(sender)
                    self._files[sender] = _Partial(chunk.id, new_file(), 0)
                held, end = self._take(sender, chunk.id), chunk.offset + len(chunk.data)
                try:
                    if not 0 <= chunk.offset <= held.size:
                        raise Refused("Part of the upload is missing. Start it again.")
                    if end > most:
                        raise too_large
                    await asyncio.to_thread(_write, held.file, chunk)
                except BaseException:
                    discard(held.file)
                    raise
            expiry = asyncio.get_running_loop().call_later(HELD_SECONDS, self.drop, sender)
            self._files[sender] = held._replace(size=max(held.size, end), expiry=expiry)

    @asynccontextmanager
    async def finished(self, sender: str, id: str) -> AsyncIterator[IO[bytes]]:
        """The file, which is gone afterwards."""
        async with self._lock:
            file = self._take(sender, id).file
        try:
            file.seek(0)
            yield file
        finally:
            discard(file)

    def drop(self, sender: str) -> None:
        if sender in self._files:
            discard(self._take(sender, self._files[sender].id).file)

    def close(self) -> None:
        for sender in self.senders:
            self.drop(sender)

    def _take(self, sender: str, id: str) -> _Partial:
        if sender not in self._files or self._files[sender].id != id:
            raise Refused(INTERRUPTED)
        if (held := self._files.pop(sender)).expiry:
            held.expiry.cancel()
        return held


def _write(file: IO[bytes], chunk: Upload) -> None:
    file.seek(chunk.offset)
    file.write(chunk.data)
    file.flush()
