"""Closing ends the listener, even if its cancellation is lost in a connection that fails at that moment."""

import asyncio
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

from affray_server.store.notifications import Notifier


async def expect_it_closes(first_call, *, reached, just_before=lambda: None):
    """Postgres answers the listener's first call as `first_call` does, and no later one at all."""
    calls = iter([first_call])
    notifier = Notifier(
        SimpleNamespace(timeout=600, translate=str), lambda: next(calls, asyncio.Event().wait)()
    )
    others = asyncio.all_tasks()
    watch = asyncio.create_task(notifier.watch(lambda _: None))
    await reached.wait()
    just_before()
    async with asyncio.timeout(10):
        await notifier.close()
    await watch
    assert asyncio.all_tasks() == others


async def test_as_the_connection_is_refused():
    dialling, refused = asyncio.Event(), asyncio.Event()

    async def connect():
        dialling.set()
        await refused.wait()
        raise ConnectionRefusedError

    await expect_it_closes(connect, reached=dialling, just_before=refused.set)


async def test_as_the_driver_turns_the_cancellation_into_an_error():
    asking = asyncio.Event()

    async def execute(*_, **__):
        asking.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        raise ConnectionResetError

    lost = Mock(execute=execute, add_listener=AsyncMock(), add_termination_listener=lambda tell: tell(None))
    await expect_it_closes(AsyncMock(return_value=lost), reached=asking)
    lost.terminate.assert_called_once()
