"""Escapes the control characters in users' text, so that a terminal does not obey them."""

from affray_protocol.text import printable


def safe(text: str) -> str:
    """`text` with its line breaks, and nothing that a terminal would obey."""
    return "\n".join(printable(line) for line in text.replace("\r\n", "\n").split("\n"))
