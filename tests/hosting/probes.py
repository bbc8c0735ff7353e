"""Looking at a node from outside."""

import asyncio
from http.client import HTTPConnection, HTTPSConnection
from typing import NamedTuple
from urllib.parse import urlsplit

from prometheus_client.parser import text_string_to_metric_families

from affray_protocol.links import Link


class Page(NamedTuple):
    status: int
    text: str
    location: str | None


async def get(url):
    def fetch():
        parts = urlsplit(url)
        connection = (HTTPSConnection if parts.scheme == "https" else HTTPConnection)(
            parts.netloc, timeout=60
        )
        try:
            connection.request("GET", parts.path)
            response = connection.getresponse()
            return Page(response.status, response.read().decode(), response.getheader("Location"))
        finally:
            connection.close()

    return await asyncio.to_thread(fetch)


async def scrape(url):
    """{"affray_tables": 1, "affray_connections/gm": 2, …}"""
    families = text_string_to_metric_families((await get(url)).text)
    samples = (sample for family in families for sample in family.samples)
    return {"/".join([each.name, *each.labels.values()]): each.value for each in samples}


async def wait_for_status(url, status):
    async with asyncio.timeout(60):
        while (await get(url)).status != status:
            await asyncio.sleep(0.05)


async def soon(client, ready):
    await asyncio.wait_for(client.until(ready), 60)


def at(node, link):
    return Link.parse(link)._replace(origin=node.url)


def texts(client):
    return [line.text for line in client.log]
