"""The server's temporary files, which hold uploads, exports and pictures on their way."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from tempfile import TemporaryFile
from typing import IO

from affray_protocol.errors import Refused


def new_file() -> IO[bytes]:
    """Whoever asks for it closes it, which deletes it."""
    return TemporaryFile(prefix="affray-")


@asynccontextmanager
async def temporary_file() -> AsyncIterator[IO[bytes]]:
    with disk_errors():
        file = new_file()
    try:
        yield file
    finally:
        await asyncio.to_thread(file.close)  # freeing a large one takes milliseconds


@contextmanager
def disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(f"The server cannot work on a temporary file: {error.strerror}.") from None


def discard(file: IO[bytes]) -> None:
    """In a thread, since freeing a large file takes milliseconds."""
    closing = asyncio.get_running_loop().run_in_executor(None, file.close)
    closing.add_done_callback(lambda done: done.cancelled() or done.exception())
