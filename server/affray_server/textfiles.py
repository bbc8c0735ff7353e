"""Text as people's programs save it: any common encoding and line ending in, plain text out.

Nothing is guessed from how likely the letters are, as a charset detector would: that garbles a short line, or
a file that two editors have touched, and says nothing.
"""

import codecs
import re
from pathlib import Path

from affray_protocol.errors import AffrayError
from affray_server import disk

LIMIT = 5_000_000

# UTF-32 comes first, because its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
}
_SIGNATURES = {
    b"PK\x03\x04": "a spreadsheet, a document or an archive (such as .xlsx, .docx or .zip)",
    b"\xd0\xcf\x11\xe0": "an Office file (such as .xls or .doc)",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich text document (.rtf)",
    b"\x1f\x8b": "a compressed file (.gz)",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_NEVER_IN_TEXT = re.compile("[\x00-\x06]")
_LINE_END = re.compile("\r\r\n|\r\n|\r")


def decode(data: bytes, name: str = "The file") -> str:
    """`data` as text with LF line endings. `name` is what an error calls it."""
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise _not_text(name, kind)
    if data.startswith(b"SQLite format 3\0"):
        raise AffrayError(f"{name} is a database, not text. To restore a backup, see `affray backup --help`.")
    if encoding := _wide_encoding(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            raise AffrayError(
                f"{name} looks like {encoding} text, but is damaged or cut short. Save it again as UTF-8."
            ) from None
    else:
        # Line by line, since a file that two editors have touched can hold both encodings.
        text = "".join(map(_narrow_line, data.splitlines(keepends=True)))
    if _NEVER_IN_TEXT.search(text):
        raise _not_text(name, "a binary file")
    # Files joined end to end have a mark in the middle; DOS programs end theirs with Ctrl-Z.
    return _LINE_END.sub("\n", text.replace("\ufeff", "").removesuffix("\x1a"))


def read(path: Path, limit: int = LIMIT) -> str:
    """The text of the file at `path`, or of standard input for `-`, if it holds at most `limit` bytes."""
    name = "Standard input" if path == disk.PIPE else str(path)
    with disk.reading(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise AffrayError(f"{name} is too large: the limit is {limit:,} bytes. Split it, or check the name.")
    return decode(data, name)


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # Unmarked UTF-16 gives itself away: every other byte of its Latin letters, digits and spaces is zero.
    start = data[:4096]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(len(start) / 8, 4 * min(even, odd)):
        return "UTF-16-BE" if even > odd else "UTF-16-LE"
    return None


def _narrow_line(line: bytes) -> str:
    try:
        return line.decode("utf-8")
    except UnicodeDecodeError:
        return line.removeprefix(codecs.BOM_UTF8).decode("windows-1252", errors="replace")


def _not_text(name: str, kind: str) -> AffrayError:
    return AffrayError(f"{name} is {kind}, not plain text. Save it as plain text, or a table as CSV.")
