"""A fight's lines as Markdown. Names and chat stay text, whatever is in them."""

import re
from collections.abc import Iterable

from affray_protocol.text import printable
from affray_protocol.views import Line

# Markup anywhere, what begins a list or a heading's underline, and what renderers make links of.
_MARKUP = re.compile(r"[\\`*_~$\[\]<>&#|@]|^[-+=]|:(?=//|\w+:)|(?<=www)\.")
_NUMBERED = re.compile(r"^([0-9]+)([.)])")


def story(title: str, lines: Iterable[Line]) -> str:
    return "\n\n".join([f"# {_escaped(title)}", *map(_paragraph, lines)]) + "\n"


def _paragraph(line: Line) -> str:
    lead = {"heading": "## ", "chat": "> "}.get(line.tone, "")
    detail = f" *({_escaped(line.detail)})*" if line.detail else ""
    return lead + _escaped(line.text) + detail


def _escaped(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))
