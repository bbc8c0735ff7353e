"""Whether to send this node anybody new. One that is not ready still serves those who are there."""

import asyncio

from affray_server.store import Store

PATIENCE = 2.0  # seconds, so that a proxy gets an answer even when the database gives none


class Readiness:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.draining = False

    async def check(self) -> bool:
        try:
            async with asyncio.timeout(PATIENCE):
                return not self.draining and await self._store.ping()
        except TimeoutError:
            return False
