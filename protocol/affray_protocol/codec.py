"""Messages to msgpack and back, refusing what msgpack allows and the protocol does not."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

import msgpack
import msgspec

from affray_protocol.edits import Edit
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.messages import MAX_FRAME, FromClient, FromServer, Message
from affray_protocol.views import Line, Piece, View

MAX_DEPTH = 12
MAX_INTEGER = 2**53  # browsers round anything larger
_KNOWN_PIECES = frozenset(kind.__struct_config__.tag for kind in get_args(Piece))
_BYTES = (bytes,)
_pack: Callable[[Any], bytes] = msgpack.Packer(unicode_errors="replace").pack  # half an emoji has no UTF-8
_pack_struct = msgspec.msgpack.Encoder().encode
_SEQ, _ACK = _pack("seq"), _pack("ack")


class MalformedFrame(AffrayError):
    def __init__(self, cause: object) -> None:
        self.cause = str(cause)[:200]
        super().__init__(f"Malformed frame: {self.cause}")


def encode(message: Message) -> bytes:
    return _pack(msgspec.to_builtins(message, builtin_types=_BYTES))


class _PatchContents(Message, frozen=True, tag="patch"):
    set: View = {}  # noqa: RUF012 (msgspec copies it)
    drop: tuple[str, ...] = ()
    log: tuple[Line, ...] = ()
    edit: dict[str, list[Edit]] = {}  # noqa: RUF012 (msgspec copies it)


class PatchBody:
    """A patch's contents, packed once for all the audiences that get the same under another `seq`."""

    def __init__(
        self, set: View, drop: Sequence[str], log: Sequence[Line], edit: dict[str, list[Edit]] | None = None
    ) -> None:
        # Straight from the structs: going through plain dicts first would take a twentieth of a command.
        packed = _pack_struct(_PatchContents(set, tuple(drop), tuple(log), edit or {}))
        # A small msgpack map is one byte that holds its size, and then its keys and values.
        self._size, self._contents = packed[0], packed[1:] + _SEQ

    def encode(self, seq: int, ack: str = "") -> bytes:
        if ack:
            return b"%c%b%b%b%b" % (self._size + 2, self._contents, _pack(seq), _ACK, _pack(ack))
        return b"%c%b%b" % (self._size + 1, self._contents, _pack(seq))


def encode_for_server(message: FromClient) -> bytes:
    """Refuses what would cost its sender the connection."""
    plain = msgspec.to_builtins(message, builtin_types=_BYTES)
    try:
        _vet(plain, MAX_DEPTH)
    except MalformedFrame as error:
        raise Refused(f"That cannot be sent: {error.cause}.") from None
    frame = _pack(plain)
    if len(frame) > MAX_FRAME:
        raise Refused(f"That is {len(frame):,} bytes long; the server takes {MAX_FRAME:,} at once.")
    return frame


def decode_from_client(frame: bytes | str) -> FromClient:
    plain = _unpack(frame)
    _vet(plain, MAX_DEPTH)
    message: FromClient = _convert(plain, _ClientFrame)
    return message


def decode_from_server(frame: bytes | str) -> FromServer:
    plain = _unpack(frame)
    for holder in (plain, plain.get("body")):
        if isinstance(holder, dict):
            _skip_unknown_pieces(holder)
    message: FromServer = _convert(plain, _ServerFrame)
    return message


# msgspec caches what it learns about a struct, but studies a bare union anew on every call.
class _ClientFrame(msgspec.Struct):
    frame: FromClient


class _ServerFrame(msgspec.Struct):
    frame: FromServer


def _unpack(frame: bytes | str) -> dict[str, Any]:
    if isinstance(frame, str):
        raise MalformedFrame("frames are binary msgpack, not text")
    try:
        plain = msgpack.unpackb(frame)
    except (ValueError, TypeError, OverflowError, RecursionError, msgpack.UnpackException) as error:
        raise MalformedFrame(f"not msgpack ({type(error).__name__})") from None
    if not isinstance(plain, dict):
        raise MalformedFrame("a frame is a map")
    return plain


def _convert(plain: dict[str, Any], envelope: type[_ClientFrame | _ServerFrame]) -> Any:
    try:
        return msgspec.convert({"frame": plain}, envelope, builtin_types=_BYTES).frame
    except msgspec.ValidationError as error:
        raise MalformedFrame(str(error).replace("$.frame", "$")) from None


def _vet(holder: dict[Any, Any] | Sequence[Any], depth: int) -> None:
    if not depth:
        raise MalformedFrame(f"nested more than {MAX_DEPTH} deep")
    for value in (*holder, *holder.values()) if type(holder) is dict else holder:
        if (kind := type(value)) is str:
            if "\0" in value:
                raise MalformedFrame("text may not hold NUL")
        elif kind is dict or kind is list or kind is tuple:
            _vet(value, depth - 1)
        elif kind is int:
            if abs(value) > MAX_INTEGER:
                raise MalformedFrame("a number is too large")
        elif value is not None and kind is not bool and kind is not bytes:
            raise MalformedFrame("fractions and extension types are not used")


def _skip_unknown_pieces(holder: dict[str, Any]) -> None:
    """A newer server may send kinds of piece that this client has never heard of."""
    for field in ("view", "set"):
        if isinstance(view := holder.get(field), dict):
            holder[field] = {
                key: found
                for key, found in view.items()
                if isinstance(found, dict) and str(found.get("kind")) in _KNOWN_PIECES
            }
