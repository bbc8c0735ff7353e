"""Bytes as text, for the files that the server reads and the lines that the terminal client reads."""

import math
from typing import NamedTuple

from affray_protocol.errors import Refused


class Decoded(NamedTuple):
    text: str
    encoding: str  # utf_8, utf_16 or cp1252

    def warning(self, name: str) -> str:
        """Empty for Unicode. Windows-1252 is a guess: a Russian or Greek file looks just like it."""
        if self.encoding != "cp1252":
            return ""
        return (
            f"{name} is not Unicode, so it was read as Western European text (Windows-1252). "
            "If names look wrong, save it as UTF-8 (in a spreadsheet, as CSV UTF-8) and try again."
        )


def decode(data: bytes, name: str) -> Decoded:
    """`name` is what an error calls the data."""
    from charset_normalizer import from_bytes  # here, since most commands read no file

    # A one-byte sample and no threshold turn off the scoring of how likely the letters are, which takes
    # UTF-8 with a few symbols for Windows-1252. UTF-16 without a byte order mark is left out, because
    # short Windows-1252 text is then taken for it.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise Refused(
            f"{name} is a binary file, or text that is damaged or in an encoding that Affray does not read. "
            "Save it as plain text in UTF-8."
        )
    return Decoded(text, match.encoding)
