from contextlib import AsyncExitStack

import pytest

from affray_server.live import cluster
from affray_server.store import open_store
from tests.hosting.haproxy import make_certificate
from tests.support.server import venue


@pytest.fixture
async def open_node(postgres_url, tmp_path, monkeypatch):
    """Opens servers in this process, on one database. They do not poll, unless a test asks for them."""
    monkeypatch.setattr(cluster, "POLL_SECONDS", 3600)
    async with AsyncExitStack() as stack:

        async def open_node(url=postgres_url, **settings):
            store = await open_store(url, tmp_path)
            stack.push_async_callback(store.close)
            return await stack.enter_async_context(venue(store, **settings))

        yield open_node


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(made := make_certificate(tmp_path)))
    return made


@pytest.fixture
async def pair(open_node):
    return await open_node(), await open_node()
