"""Entries and snapshots as stored bytes: msgpack, led by the format's version.

Only the names of kinds, steps and events are stored, never a Python path.
"""

import zlib
from functools import lru_cache
from typing import Any

import msgspec

from affray_protocol.errors import AffrayError
from affray_protocol.views import Line
from affray_server.engine.audiences import EVERYONE, Audience
from affray_server.engine.events import AddressedLine, Entry, Event, Roll
from affray_server.engine.facts import KINDS, Change, Fact, State, apply, differences
from affray_server.engine.game import AnyStep, step_named

FORMAT = 1
# Any visitor may be told this, so it leaves out the decoder's words, which can quote a secret.
_DAMAGED = "A stored commit of this table is damaged. Ask the host to restore it from a backup."
_encode = msgspec.msgpack.Encoder().encode
_DAMAGE = (
    msgspec.MsgspecError,
    ValueError,
    TypeError,
    LookupError,
    OverflowError,
    RecursionError,
    zlib.error,
)


class Unreadable(AffrayError):
    """Stored data is damaged, or was written by a newer Affray."""


def encode_entry(entry: Entry) -> bytes:
    return _encode((FORMAT, *entry))


def decode_entry(body: bytes) -> Entry:
    try:
        return _entry(msgspec.msgpack.decode(body))
    except _DAMAGE as error:
        raise Unreadable(_DAMAGED) from error


def decode_told(body: bytes) -> list[AddressedLine]:
    """An entry's lines alone, which is far quicker."""
    try:
        return [_told(event[3]) for event in _versioned(msgspec.msgpack.decode(body))[1] if event[3]]
    except _DAMAGE as error:
        raise Unreadable(_DAMAGED) from error


def entry_from_plain(plain: Any) -> Entry:
    """An entry from the lists and maps that msgpack or JSON made of it."""
    try:
        return _entry(plain)
    except _DAMAGE as error:
        raise Unreadable(f"A stored commit is damaged ({error}).") from error


def encode_state(state: State) -> bytes:
    # Compressed for zlib's checksum as much as for size: a damaged snapshot must never pass for a good one.
    return zlib.compress(_encode((FORMAT, list(differences({}, state)))), 1)


def decode_state(body: bytes) -> State:
    try:
        (changes,) = _versioned(msgspec.msgpack.decode(zlib.decompress(body)))
        return apply({}, map(_change, changes))
    except _DAMAGE as error:
        raise Unreadable(f"A snapshot is damaged ({error}).") from error


def _versioned(plain: Any) -> list[Any]:
    version, *rest = plain
    if version > FORMAT:
        raise Unreadable(f"This table was stored by a newer Affray (format {version}). Upgrade to open it.")
    return list(rest)


def _entry(plain: Any) -> Entry:
    by, events, rolls = _versioned(plain)
    return Entry(
        msgspec.convert(by, str), tuple(map(_event, events)), msgspec.convert(rolls, tuple[Roll, ...])
    )


def _event(plain: Any) -> Event:
    name, changes, figures, told = plain
    return Event(
        msgspec.convert(name, str), tuple(map(_change, changes)), dict(figures), told and _told(told)
    )


def _told(plain: Any) -> AddressedLine:
    return AddressedLine(msgspec.convert(plain[0], Line), tuple(_audience(*groups) for groups in plain[1]))


def _change(plain: Any) -> Change:
    name, subject, fact = plain
    if name not in KINDS:
        raise Unreadable(f'This table holds a "{name}", which this Affray does not know. Upgrade to open it.')
    if fact is not None:
        fact = Fact(msgspec.convert(fact[0], KINDS[name].shape, dec_hook=_step), _audience(*fact[1]))
    return Change(name, msgspec.convert(subject, str), fact)


@lru_cache(maxsize=4096)
def _audience(*groups: str) -> Audience:
    audience = msgspec.convert(groups, frozenset[str])
    return EVERYONE if audience == EVERYONE else audience


def _step(_: type, plain: Any) -> AnyStep:
    step: AnyStep = msgspec.convert(plain, step_named(plain["step"]), dec_hook=_step)
    return step
