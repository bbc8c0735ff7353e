"""The export format: one JSON document, with a line for each commit. docs/files.md describes it.

`ExportReader` reads an edited file too, and then says whether it was intact.
"""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from typing import IO, Annotated, Any, NamedTuple

import msgspec
from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from affray_protocol.errors import Refused
from affray_protocol.views import Line
from affray_server.engine.events import Entry, Event
from affray_server.engine.facts import Change, State
from affray_server.engine.plugins import ruleset_named
from affray_server.engine.ruleset import Ruleset
from affray_server.history.codec import LogDecoder, TooNew, Unreadable
from affray_server.history.export_source import TRUNCATED, ExportSource
from affray_server.history.upgrades import FORMAT, Version, current_version
from affray_server.pictures.jobs import PICTURE_ID

NAME = "affray-export"


class _Plain(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class _Change(_Plain, frozen=True):
    kind: str
    subject: str = ""
    value: Any | UnsetType = UNSET  # with none, the fact is taken away
    to: tuple[str, ...] = ()


class _Event(_Plain, frozen=True):
    name: str
    line: Line | None = None
    to: tuple[tuple[str, ...], ...] = ()  # the line is for those who are in all of these audiences
    figures: dict[str, Any] = {}
    changes: tuple[_Change, ...] = ()


class _Roll(_Plain, frozen=True):
    stream: str
    number: int
    sides: int
    face: int


class _Commit(_Plain, frozen=True):
    n: int
    at: Annotated[int, Meta(ge=0)]
    by: str = ""
    rolls: tuple[_Roll, ...] = ()
    events: tuple[_Event, ...] = ()
    checks: str = ""  # a short checksum of the rolls, and one of each event: they say where a file was edited


class _Picture(_Plain, frozen=True):
    id: Annotated[str, Meta(pattern=f"^{PICTURE_ID}$")]
    parts: list[Raw]  # each in base64


class _Label(Struct, frozen=True):
    """All that every version will have."""

    format: Any = ""
    version: int = 0


class _Document(_Plain, frozen=True):
    format: str
    version: Annotated[int, Meta(ge=1)]
    ruleset: str
    commits: list[Raw]
    ruleset_version: Annotated[int, Meta(ge=1)] = 1
    left_out: tuple[str, ...] = ()
    pictures: tuple[_Picture, ...] = ()
    sha256: str = ""


class Recorded(NamedTuple):
    n: int
    at: int
    entry: Entry
    state: State  # after it


class _Checksum:
    """Of what a file says, not of its bytes: an editor may change its encoding, spacing and order of keys."""

    def __init__(self, ruleset: str, version: Version) -> None:
        self._hash = hashlib.sha256()
        self.add(ruleset)
        if version.format > 1:  # the versions say which upgrades run, and so what the commits mean
            self.add(version)

    def add(self, plain: Any) -> None:
        self._hash.update(msgspec.json.encode(plain, order="sorted") + b"\n")

    def __str__(self) -> str:
        return self._hash.hexdigest()


class ExportWriter:
    """Give it the commits, then the pictures, and then `finish`."""

    def __init__(self, ruleset: Ruleset[Any], file: IO[bytes]) -> None:
        self._file, self._commits, self._has_pictures = file, 0, False
        self._checksum = _Checksum(ruleset.id, version := current_version(ruleset))
        head = {"format": NAME, "version": FORMAT, "ruleset": ruleset.id, "ruleset_version": version.ruleset}
        file.write(_laid_out(head).removesuffix(b"\n}") + b',\n  "commits": [')

    def add(self, at: int, entry: Entry) -> None:
        self._commits += 1
        rolls = tuple(_Roll(*roll) for roll in entry.rolls)
        commit = _Commit(self._commits, at, entry.by, rolls, tuple(map(_written_event, entry.events)))
        plain = msgspec.json.decode(msgspec.json.encode(commit))
        plain["checks"] = " ".join(_checks(plain))
        self._checksum.add(plain)
        # Reading a text file drops byte order marks, so one that is in somebody's chat is spelled out.
        line = msgspec.json.encode(plain).replace("\ufeff".encode(), rb"\ufeff")
        self._file.write((b",\n" if self._commits > 1 else b"\n") + line)

    async def add_picture(self, id: str, parts: AsyncIterable[bytes]) -> bool:
        """False if it is damaged, and so left out."""
        file, start, digest, separator = self._file, self._file.tell(), hashlib.sha256(), b"\n"
        file.write(b"," if self._has_pictures else b'\n  ],\n  "pictures": [')
        file.write(b'\n{"id":"%b","parts":[' % id.encode())
        async for part in parts:
            digest.update(part)
            await asyncio.to_thread(file.write, separator + msgspec.json.encode(part))
            separator = b",\n"
        if digest.hexdigest() != id:
            file.truncate(file.seek(start))
            return False
        file.write(b"\n]}")
        self._checksum.add(id)
        self._has_pictures = True
        return True

    def finish(self, left_out: tuple[str, ...]) -> int:
        """Returns the file's size."""
        ending = _laid_out({"left_out": left_out, "sha256": str(self._checksum)}).removeprefix(b"{")
        self._file.write(b"\n  ]," + ending + b"\n")
        self._file.flush()
        return self._file.tell()


def _laid_out(keys: dict[str, Any]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(keys))


class ExportReader:
    def __init__(self, source: ExportSource) -> None:
        self._source, self._document = source, _document(source.outline)
        self._last_read: Any = None  # commit, as plain values
        self.ruleset = ruleset_named(self._document.ruleset)  # loading it makes its kinds of fact known
        self.has_checksum = bool(self._document.sha256)
        self._version = Version(self._document.version, self._document.ruleset_version)
        self._checksum = _Checksum(self._document.ruleset, self._version)

    @property
    def intact(self) -> bool:
        """Whether it says what it said when it was written. Ask once all its commits have been read."""
        return str(self._checksum) == self._document.sha256.lower()

    def commits(self) -> Iterator[Recorded]:
        decoder = LogDecoder(self.ruleset)
        for n, raw in enumerate(self._document.commits, 1):
            with naming_commit(n):
                self._last_read = plain = msgspec.json.decode(self._source.value_of(raw))
                self._checksum.add(plain)
                commit = msgspec.convert(plain, _Commit)
                if commit.n != n:
                    raise ValueError(f"it is missing, and commit {commit.n} is in its place")
                rolls = [msgspec.structs.astuple(roll) for roll in commit.rolls]
                entry = decoder.decode_plain(
                    self._version, commit.by, map(_stored_event, commit.events), rolls
                )
            yield Recorded(n, commit.at, entry, decoder.state)
        for picture in self._document.pictures:
            self._checksum.add(picture.id)

    def pictures(self) -> Iterator[tuple[str, Iterator[bytes]]]:
        """Each one's id, and its bytes in parts. Nothing has checked that they belong together."""
        for each in self._document.pictures:
            yield each.id, (_picture_part(self._source.value_of(raw)) for raw in each.parts)

    def first_edit(self) -> int | None:
        """Where the commit just read differs from its checks: 0 for its rolls, else an event from 1."""
        plain = self._last_read
        if "checks" not in plain:
            return None
        pairs = enumerate(zip_longest(plain["checks"].split(), _checks(plain)))
        return next((place for place, (written, found) in pairs if written != found), None)


def _picture_part(raw: Raw | bytes) -> bytes:
    try:
        return msgspec.json.decode(raw, type=bytes)
    except msgspec.DecodeError:
        raise Refused("The picture is not in base64.") from None


def _checks(commit: dict[str, Any]) -> Iterator[str]:
    for part in (commit.get("rolls", []), *commit.get("events", ())):
        yield hashlib.sha256(msgspec.json.encode(part, order="sorted")).hexdigest()[:6]


@contextmanager
def naming_commit(n: int) -> Iterator[None]:
    """Names the commit at which a file turns out to be damaged."""
    try:
        yield
    except TooNew:
        raise
    except (Unreadable, msgspec.MsgspecError, ValueError, OverflowError, RecursionError) as error:
        cause = error.__cause__ if isinstance(error, Unreadable) and error.__cause__ else error
        raise Unreadable(f"The export is damaged at commit {n}: {str(cause)[:300].rstrip('.')}.") from None


def _document(text: str) -> _Document:
    not_ours = Unreadable(
        "This is not an export of a table. `affray export` writes one; a scenario is for `new`."
    )
    if not text.lstrip().startswith("{"):
        raise not_ours if text.strip() else Unreadable("The file is empty. Export the table again.")
    data = text.encode()
    try:
        label = msgspec.json.decode(data, type=_Label)
        if label.format != NAME:
            raise not_ours
        if label.version > FORMAT:
            raise Unreadable(
                f"This export is from a newer Affray: its format is version {label.version}, "
                f"and this one reads up to {FORMAT}. Upgrade to import it."
            )
        document = msgspec.json.decode(data, type=_Document)
        if document.version == 1 < document.ruleset_version:  # its checksum would not show that edit
            raise Unreadable("The export is damaged: one of version 1 has no ruleset_version.")
        return document
    except (msgspec.DecodeError, RecursionError) as error:
        if "truncated" in str(error):
            raise Unreadable(TRUNCATED) from None
        byte = re.search(r"\(byte ([0-9]+)\)", str(error))
        line = data.count(b"\n", 0, int(byte[1])) + 1 if byte else 0
        raise Unreadable(
            f"The export is damaged{f' in line {line}' if line else ''}: {str(error)[:300]}."
        ) from None


def _written_event(event: Event) -> _Event:
    line, audiences = event.log_line or (None, ())
    to = tuple(tuple(sorted(audience)) for audience in audiences)
    return _Event(event.name, line, to, event.figures, tuple(map(_written_change, event.changes)))


def _written_change(change: Change) -> _Change:
    if change.fact is None:
        return _Change(change.kind, change.subject)
    return _Change(change.kind, change.subject, change.fact.value, tuple(sorted(change.fact.audience)))


def _stored_event(event: _Event) -> tuple[Any, ...]:
    changes = [
        (each.kind, each.subject, None if each.value is UNSET else (each.value, each.to))
        for each in event.changes
    ]
    return event.name, changes, event.figures, (event.line, event.to) if event.line else None
