"""`affray serve --sample` has one sample table, from one week to the next."""

import json
from contextlib import contextmanager

import pytest

from affray_protocol.client import Client
from affray_protocol.links import Link
from affray_protocol.requests import DeleteTable, Done, ListTables, Tables
from tests.support.server import ServerProcess, order


@contextmanager
def evening(folder):
    with ServerProcess(folder, flags=["--sample"]) as server:
        links = json.loads(server.process.stdout.readline())
        yield server, {role: Link.parse(url) for role, url in links.items()}


def without_address(links):
    return {role: (link.table, link.secret) for role, link in links.items()}


@pytest.mark.slow
async def test_the_sample_is_reopened_with_the_same_links(tmp_path):
    with evening(tmp_path) as (_, first):
        async with Client(first["gm"]) as gm:
            await order(gm, "say until next week")
    with evening(tmp_path) as (server, second):
        assert without_address(second) == without_address(first)
        async with Client(second["gm"]) as gm, Client(server.host) as host:
            assert gm.log[-1].text == "GM: until next week"
            assert len((await host.request(ListTables(), Tables)).tables) == 1


@pytest.mark.slow
async def test_a_replaced_link_stays_dead_and_a_deleted_sample_is_made_anew(tmp_path):
    with evening(tmp_path) as (_, first):
        async with Client(first["gm"]) as gm:
            await gm.reissue_my_link()
    with evening(tmp_path) as (server, second):
        assert second["gm"].table == first["gm"].table and second["gm"].secret != first["gm"].secret
        for link in (second["gm"], gm.link._replace(origin=server.url)):
            async with Client(link) as again:
                assert again.view["you"].role == "gm"
        async with Client(server.host) as host:
            await host.request(DeleteTable(first["gm"].table), Done)
    with evening(tmp_path) as (_, third):
        async with Client(third["gm"]):
            assert third["gm"].table != first["gm"].table
