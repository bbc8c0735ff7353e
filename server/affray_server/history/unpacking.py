"""An export's bytes as text, whether or not they were compressed."""

import gzip
import io
import zlib

from affray_protocol.errors import Refused
from affray_protocol.requests import FileText
from affray_server import textfiles
from affray_server.history.codec import Unreadable
from affray_server.history.export_file import TRUNCATED

GZIP_MARK = b"\x1f\x8b"


def export_text(data: bytes, limit: int) -> FileText:
    if data.startswith(GZIP_MARK):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
        except EOFError:
            raise Unreadable(TRUNCATED) from None
        except (OSError, zlib.error) as error:
            raise Unreadable(f"The export is damaged: it cannot be unpacked ({error}).") from None
    if len(data) > limit:
        raise too_large(limit)
    return textfiles.decode(data, "The export")


def too_large(limit: int) -> Refused:
    return Refused(
        f"The export is too large: this server takes {limit:,} bytes, unpacked. "
        "`affray serve --limit import_bytes=N` raises that."
    )
