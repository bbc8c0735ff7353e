"""Reading a visitor's frame, without letting it cost much: a megabyte can hold a million values."""

from collections.abc import Sized
from contextlib import suppress

import msgpack

from affray_protocol.codec import MalformedFrame, decode_from_client
from affray_protocol.messages import FromClient, Hello

LONGEST_HELLO = 4096  # bytes
MOST_VALUES = 30_000  # in one frame


def read_hello(frame: bytes | str) -> Hello:
    if len(frame) > LONGEST_HELLO or not isinstance(hello := decode_from_client(frame), Hello):
        raise MalformedFrame(f"the first frame is a hello, of up to {LONGEST_HELLO:,} bytes")
    return hello


def read_frame(frame: bytes | str) -> FromClient:
    if len(frame) > MOST_VALUES:  # each takes a byte at least
        _count_values(frame)
    return decode_from_client(frame)


def _count_values(frame: bytes | str) -> None:
    found = 0

    def count(values: Sized) -> None:
        nonlocal found
        if (found := found + 1 + len(values)) > MOST_VALUES:
            raise MalformedFrame(f"it holds more than {MOST_VALUES:,} values")

    with suppress(ValueError, TypeError, msgpack.UnpackException):  # the codec says what is wrong
        msgpack.unpackb(frame, list_hook=count, object_pairs_hook=count, ext_hook=lambda *_: count(()))
