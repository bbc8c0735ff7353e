"""The foot of the screen: what is asked, the line being typed, and beneath it what that line would do."""

import asyncio
from typing import Literal, NamedTuple

from rich.console import Group
from textual import work
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Static

from affray_cli.errands import run_errand
from affray_cli.phrases import is_over
from affray_cli.routing import Draft, Errand, addressee, prompt_for
from affray_cli.screen.entry import Entry
from affray_cli.screen.foresight import SecondLook, foresee, second_look
from affray_cli.screen.ink import Flow, ink, verdict
from affray_cli.screen.log import draw_last_blows
from affray_cli.screen.page import with_keys
from affray_cli.screen.panels import draw_panel
from affray_cli.screen.question import draw_question, placeholder
from affray_cli.session import Report, Session
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.views import Prompt

TYPING_PAUSE = 0.08
TALL = 30  # rows from which the question is told in full
_STYLES = {"note": "italic", "refusal": "bold red", "doubt": "bold yellow"}


class Remark(NamedTuple):
    """Said beneath a line for as long as that line stands. After a doubt, one more Enter sends it."""

    text: str = ""
    kind: Literal["note", "refusal", "doubt"] = "note"
    line: str = ""


class Desk(VerticalGroup):
    class Reported(Message):
        """A report that needs a page."""

        def __init__(self, report: Report) -> None:
            super().__init__()
            self.report = report

    def __init__(self, session: Session, log_pane: Widget) -> None:
        super().__init__()
        self.session, self.client, self.log_pane = session, session.client, log_pane
        self.question, self.beneath = Static(id="question"), Static(id="beneath")
        self.entry = Entry(session.completions, self._submit)
        self.remark = Remark()
        self.second: SecondLook | None = None  # what the line came back from, until the line is emptied
        self.stepped = False  # the prompt was picked by hand, and stays until it is answered
        self.sending = asyncio.Lock()

    def compose(self) -> ComposeResult:
        yield self.question
        yield HorizontalGroup(Static(">", id="caret"), self.entry)
        yield self.beneath

    def draw(self) -> None:
        # While a line is being typed, another prompt that opens must not take it over.
        if not self.entry.value and not self.stepped:
            self.session.chosen = ""
        self.session.chosen = self.session.prompt.id if self.session.prompt else ""
        view, (prompt, line), screen = self.client.view, self._addressed(), self.app.size
        self.question.update(draw_question(view, prompt, line, screen.width, terse=screen.height < TALL))
        self.entry.placeholder = placeholder(view, prompt)
        self._preview(self.entry.value)
        self._share_draft(self.entry.value)

    def step(self, step: int) -> None:
        """To the next open prompt, or the one before."""
        if ids := [prompt.id for prompt in self.client.prompts]:
            at = ids.index(self.session.chosen) + step if self.session.chosen in ids else min(step, 0)
            self.session.chosen, self.stepped = ids[at % len(ids)], True
            self.draw()

    def clear(self) -> None:
        self.stepped = self.stepped and bool(self.entry.value)
        self.entry.put_away()
        self.remark = Remark()
        self.draw()

    @work
    async def press(self, word: str) -> None:
        """Runs one of the client's commands by its key, whatever is on the line."""
        try:
            await self._run(Errand(word, "", self._addressed()[0]))
        except AffrayError as refusal:
            self._say(Remark(str(refusal), "refusal"))

    def on_input_changed(self) -> None:
        if self.entry.value != self.remark.line:
            self.remark = Remark()
        if not self.entry.value:
            self.second = None
        self.draw()

    @work(group="draft")
    async def _share_draft(self, line: str) -> None:
        await self.session.share_draft(line)

    def _addressed(self) -> tuple[Prompt | None, str]:
        """The prompt that the line is for, and the line without its `NAME:`."""
        current = self.session.prompt
        try:
            name, rest = addressee(self.client.view, self.entry.value.lstrip())
            return (prompt_for(self.client.prompts, name, current) if name else current), rest
        except Refused:
            return current, self.entry.value

    def _say(self, remark: Remark) -> None:
        self.remark = remark._replace(line=self.entry.value)
        self._draw_beneath(Report())
        self._preview(self.entry.value)

    @work(exclusive=True, group="preview")
    async def _preview(self, line: str) -> None:
        if not (line or self.remark.text):
            log = () if is_over(self.client.view) else self.client.log  # at the end, the log rests on them
            self.beneath.update(draw_last_blows(log, self.log_pane.size.height))
        elif line.strip() and self.remark.kind == "note":
            await asyncio.sleep(TYPING_PAUSE)
            self._draw_beneath(await foresee(self.session, line))
        else:
            self._draw_beneath(Report())

    def _draw_beneath(self, preview: Report) -> None:
        text, kind, _ = self.remark
        remarks = [ink(f"✗ {text}" if kind == "refusal" else text, _STYLES[kind])] if text else []
        lines = Flow(verdict(line, preview.warnings) for line in preview.lines)
        self.beneath.update(Group(*remarks, lines, *map(draw_panel, preview.panels)))

    def _submit(self) -> None:
        line = self.entry.value
        if self.sending.locked() and not self.client.online:
            self._say(Remark("Still offline. Your last line is kept, and will count once."))
        elif line.strip():
            confirmed = self.remark.kind == "doubt" and self.remark.line == line
            self.remark = Remark()
            self._carry_out(line, self.session.chosen, self.second, confirmed=confirmed)
            self.entry.put_away()

    @work
    async def _carry_out(
        self, line: str, chosen: str, earlier: SecondLook | None, *, confirmed: bool
    ) -> None:
        """Lines go one at a time. One that is refused, or needs a second look, comes back to be edited."""
        async with self.sending:
            try:
                self.session.chosen = chosen
                meant = self.session.route(line)
                if isinstance(meant, Errand):
                    await self._run(meant)
                elif not confirmed and (second := await second_look(self.session, meant, line)):
                    self._hand_back(second.line, Remark(second.why, "doubt"), second)
                else:
                    await self._send(earlier.applied_to(meant) if earlier else meant, line)
            except AffrayError as refusal:
                self._hand_back(line, Remark(str(refusal), "refusal"), earlier)
        self.draw()

    async def _run(self, errand: Errand) -> None:
        if errand.word == "quit":
            self.app.exit()
            return
        report = await run_errand(self.session, errand)
        self._show(with_keys(report) if errand.word == "help" and not errand.rest else report)

    async def _send(self, draft: Draft, line: str) -> None:
        if not self.client.online:
            self._say(Remark(f'"{line}" will be sent once you are back online.'))
        self._show(await self.session.send(draft) or Report())
        self.stepped = self.stepped and not draft.prompt

    def _hand_back(self, line: str, remark: Remark, second: SecondLook | None) -> None:
        """What has been typed meanwhile is left alone: the up arrow brings the line back."""
        if not self.entry.value:
            self.entry.fill(line)
            self.second = second
        elif remark.kind == "doubt":
            remark = Remark(f'"{line}" was not sent: it needs a second look. Press ↑ for it.', "refusal")
        self._say(remark)

    def _show(self, report: Report) -> None:
        text = " ".join(report.lines)
        if report.draft:
            self.entry.fill(report.draft)
        if report.draft or (report == Report(report.title, report.lines) and len(text) < self.size.width * 2):
            self._say(Remark(text))
        else:
            self.post_message(self.Reported(report))
