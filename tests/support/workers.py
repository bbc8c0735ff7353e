"""Finds a process's forecast workers, as the operating system sees them."""

import asyncio
from contextlib import suppress
from pathlib import Path

import pytest

needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="There is no /proc.")


def _status(pid):
    """State, parent and so on; empty once the process is gone."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return []


def is_alive(pid):
    return _status(pid)[:1] not in ([], ["Z"])


def workers_of(parent):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (
                _status(folder.name)[1:2] == [str(parent)]
                and b"--multiprocessing-fork" in (folder / "cmdline").read_bytes()
            ):
                found.append(int(folder.name))
    return found


async def eventually(ready):
    async with asyncio.timeout(120):
        while not (found := ready()):
            await asyncio.sleep(0.02)
    return found
