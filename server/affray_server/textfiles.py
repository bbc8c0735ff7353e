"""Text files as people's programs save them: any common encoding and line ending in, plain text out."""

import re
import sys
from pathlib import Path

from affray_protocol import encoding
from affray_protocol.errors import AffrayError
from affray_protocol.requests import FileText
from affray_protocol.text import printable
from affray_server import disk

LIMIT = 5_000_000

_SIGNATURES = {
    b"PK\x03\x04": "a spreadsheet, a document or an archive (such as .xlsx, .docx or .zip)",
    b"\xd0\xcf\x11\xe0": "an Office file (such as .xls or .doc)",
    b"%PDF-": "a PDF",
    b"{\\rtf": "a rich text document (.rtf)",
    b"\x1f\x8b": "a compressed file (.gz)",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_LINE_END = re.compile("\r\r\n|\r\n|\r")


def decode(data: bytes, name: str = "The file") -> FileText:
    """`data` as text with LF line endings. `name` is what an error or a warning calls it."""
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise AffrayError(f"{name} is {kind}, not plain text. Save it as plain text, or a table as CSV.")
    if data.startswith(b"SQLite format 3\0"):
        raise AffrayError(f"{name} is a database, not text. To restore a backup, see `affray backup --help`.")
    decoded = encoding.decode(data, name)
    # Files joined end to end have a byte order mark in the middle; DOS programs end theirs with Ctrl-Z.
    text = decoded.text.replace("\ufeff", "").removesuffix("\x1a")
    return FileText(_LINE_END.sub("\n", text), decoded.warning(name))


def read(path: Path, limit: int = LIMIT) -> str:
    """For a subcommand: the text of a file of at most `limit` bytes, or of standard input for `-`."""
    name = "Standard input" if path == disk.PIPE else str(path)
    with disk.reading(path) as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise AffrayError(f"{name} is too large: the limit is {limit:,} bytes. Split it, or check the name.")
    decoded = decode(data, name)
    warn(decoded.warning)
    return decoded.text


def warn(warning: str) -> None:
    """Prints it, if there is one, on standard error, so that the output of --json stays clean."""
    if warning:
        print(printable(warning), file=sys.stderr)
