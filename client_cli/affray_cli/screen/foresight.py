"""What is shown beneath the line while it is typed: the server's preview, or what is wrong so far."""

from affray_cli.routing import ERRANDS, Errand
from affray_cli.session import Report, Session, long_texts
from affray_protocol.errors import AffrayError


async def foresee(session: Session, line: str) -> Report:
    try:
        return await _preview(session, line)
    except AffrayError as refusal:
        return _saying(_endings(session, line) or f"✗ {refusal}")


async def _preview(session: Session, line: str) -> Report:
    meant = session.route(line)
    if isinstance(meant, Errand):
        rest, about = ERRANDS[meant.word]
        return _saying(f"{f'{meant.word} {rest}'.strip()}: {about}")
    if not session.client.online:
        return _saying("There is no preview while offline. Enter sends this once you are back.")
    # No file is read on the strength of a half-typed name.
    if any(meant.answer.text(id).startswith("@") for id in long_texts(meant)):
        return _saying('Enter reads the file. Put "preview" first to see what it would do.')
    report = await session.preview(meant)
    return report if report.lines or report.panels else _saying(f"Enter: {meant.action.label}")


def _endings(session: Session, line: str) -> str:
    """In the middle of a word, what it might become is more use than a complaint."""
    if line.endswith(" "):
        return ""
    start = line.rfind(" ") + 1
    words = [way[start:].strip() for way in session.completions(line)]
    return f"Tab: {', '.join(words)}" if words and line[start:] not in words else ""


def _saying(line: str) -> Report:
    return Report(lines=(line,))
