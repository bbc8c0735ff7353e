from contextlib import AsyncExitStack

import pytest

from affray_protocol.client import Client
from tests.server.conftest import house, plug, sqlite  # noqa: F401


@pytest.fixture
async def join():
    """Connects clients that come back by themselves, and closes them after the test."""
    async with AsyncExitStack() as stack:
        yield lambda link, name="": stack.enter_async_context(Client(link, name=name))
