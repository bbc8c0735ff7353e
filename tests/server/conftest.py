from contextlib import AsyncExitStack

import pytest

from affray_server.store import open_store
from tests.support.server import venue
from tests.support.wire import wire


@pytest.fixture
async def sqlite(tmp_path):
    store = await open_store(None, tmp_path / "data")
    yield store
    await store.close()


@pytest.fixture
async def house(sqlite):
    """A seeded server in this process, for what does not depend on the database."""
    async with venue(sqlite, seed=1) as house:
        yield house


@pytest.fixture
async def plug():
    """Opens bare sockets, and closes them after the test."""
    async with AsyncExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_async_context(wire(*arguments, **options))
