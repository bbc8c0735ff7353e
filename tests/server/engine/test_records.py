import zlib

import msgspec
import pytest

from affray_server.engine.events import fold
from affray_server.history.codec import (
    Unreadable,
    decode_entry,
    decode_state,
    decode_told,
    encode_entry,
    encode_state,
)
from tests.support.rehearsing import table_for


@pytest.fixture(scope="module")
def table():
    table = table_for("brawl")
    table.command("start")
    table.command("accept")
    return table


def test_nothing_that_is_stored_names_a_python_path(table):
    stored = b"".join(map(encode_entry, table.entries)) + zlib.decompress(encode_state(table.state))
    assert b"lost-songs.declare" in stored
    assert b"affray" not in stored and b"lost_songs" not in stored


def test_the_fold_runs_no_rule(table, monkeypatch):
    for rule in ("portrait", "outward", "opening"):
        monkeypatch.setattr(type(table.ruleset), rule, None)
    assert fold({}, (decode_entry(encode_entry(entry)) for entry in table.entries)) == table.state


def test_the_lines_alone_read_the_same(table):
    assert [decode_told(encode_entry(entry)) for entry in table.entries] == [
        entry.told for entry in table.entries
    ]


def test_a_newer_format_is_refused_as_such(table):
    newer = msgspec.msgpack.encode([99, "anything"])
    with pytest.raises(Unreadable, match="newer Affray"):
        decode_entry(newer)


def test_a_snapshot_with_any_byte_changed_is_never_taken_for_good(table):
    body = encode_state(table.state)
    for place in range(2, len(body), 7):
        with pytest.raises(Unreadable):
            decode_state(body[:place] + bytes([body[place] ^ 0x55]) + body[place + 1 :])
