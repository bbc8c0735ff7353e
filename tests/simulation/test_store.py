"""The simulated store keeps the real one's contract, in all that does not need a database to reopen."""

import inspect
from random import Random

import pytest

from affray_server.store import Store
from tests.server.store import test_contract
from tests.simulation.store import Disk, MemoryStore

CONTRACT = {
    name: test
    for name, test in vars(test_contract).items()
    if name.startswith("test_") and "store" in inspect.signature(test).parameters
}
globals().update(CONTRACT)


@pytest.fixture
def store():
    return MemoryStore(Disk(Random(0)))


def test_it_has_every_method_that_a_running_server_calls():
    methods = {name for name in vars(Store) if not name.startswith("_")}
    assert methods - vars(MemoryStore).keys() == {"close"}
