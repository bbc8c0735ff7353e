"""The full-screen app: draws the view after every frame, and previews the line as it is typed."""

import asyncio
import time
from typing import ClassVar

from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, VerticalScroll
from textual.widgets import Static

from affray_cli import phrases
from affray_cli.errands import run_errand
from affray_cli.routing import Draft, Errand, addressee, prompt_for
from affray_cli.screen import drawing
from affray_cli.screen.cards import Fighters
from affray_cli.screen.entry import Entry
from affray_cli.screen.foresight import foresee
from affray_cli.screen.ink import ink
from affray_cli.screen.page import KEYS, Page
from affray_cli.screen.question import question
from affray_cli.screen.replay import ReplayPage
from affray_cli.seats import only_watches
from affray_cli.session import Report, Session
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.messages import FromServer, Patch, Snapshot
from affray_protocol.views import Clock, Prompt, Trouble, piece

WIDE = 120  # columns from which the log stands beside the cards
LOG_LINES = 200  # older ones are in `history`
TYPING_PAUSE = 0.08


class TableApp(App[None]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = "Entry, Page VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1", "help"),
        Binding("f2,ctrl+s", "suggest"),
        Binding("f3", "sums"),
        Binding("f4", "cards"),
        Binding("ctrl+n", "step(1)"),
        Binding("ctrl+p", "step(-1)"),
        Binding("pageup", "scroll('log', -1)"),
        Binding("pagedown", "scroll('log', 1)"),
        Binding("shift+up", "scroll('table', -1)"),
        Binding("shift+down", "scroll('table', 1)"),
        Binding("escape", "clear"),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.animation_level = "none"
        self.session, self.client = session, session.client
        self.entry = Entry(session.completions, self._submit)
        names = ("title", "alert", "moment", "table", "log", "question", "preview", "keys")
        self.parts = {
            name: Static(id=name, classes="bar" if name in ("title", "keys") else "") for name in names
        }
        self.panes = {
            name: VerticalScroll(self.parts[name], id=f"{name}-pane", can_focus=False)
            for name in ("table", "log")
        }
        self.sums = self.other_cards = False
        self.stepped = False  # the prompt was picked by hand, and stays until it is answered
        self.confirming = ""  # the line that one more Enter sends
        self.remark = "", ""  # a line, and what to say beneath it for as long as it stands
        self.sending = asyncio.Lock()
        self.clock: tuple[Clock | None, float] = None, 0.0  # and when it arrived

    def compose(self) -> ComposeResult:
        yield from (self.parts[name] for name in ("title", "alert", "moment"))
        yield Container(*self.panes.values(), id="middle")
        yield self.parts["question"]
        yield Horizontal(Static(">", id="caret"), self.entry, id="line")
        yield from (self.parts[name] for name in ("preview", "keys"))

    def on_mount(self) -> None:
        self.client.listeners.append(self._hear)
        self.session.witness.listeners.append(lambda _: self._hear(None))
        self.set_interval(0.5, self._tick)
        self.panes["log"].anchor()
        self._draw()

    def on_unmount(self) -> None:
        self.client.listeners.remove(self._hear)

    def on_resize(self) -> None:
        self.call_later(self._draw)

    def _hear(self, message: FromServer | None) -> None:
        if self.client.failure:
            self.exit()
        elif message is None or isinstance(message, Snapshot | Patch):
            self.call_later(self._draw)

    def _draw(self) -> None:
        view, wide = self.client.view, self.size.width >= WIDE
        self.screen_stack[0].set_class(wide, "wide")
        trouble = piece(view, Trouble)
        alert = trouble.text if trouble else ""
        alert = alert if self.client.online else "OFFLINE. Reconnecting; nothing that you sent is lost."
        badge = self.session.witness.badge()
        if badge and badge.verdict == "failed" and not alert:
            alert = f'{badge.headline}: {badge.findings[0]} Type "verify".'
        self.parts["alert"].display = bool(alert)
        self.parts["alert"].update(ink(alert))
        self.parts["title"].update(drawing.title(view, badge.headline if badge else ""))
        self._draw_moment()
        width = self.size.width * 55 // 100 if wide else self.size.width
        room = self.size.height - 10 if wide else (self.size.height - 10) * 2 // 3
        roomy = (Fighters(view).height_of_cards() <= room) != self.other_cards
        self.parts["table"].update(drawing.table(view, width - 1, roomy=roomy))
        self.parts["log"].update(drawing.log(self.client.log[-LOG_LINES:], sums=self.sums, packed=not wide))
        keys = ["F1 help", *["F2 suggest"] * (not only_watches(view)), "F3 sums", "F4 cards"]
        keys += ["^N prompts"] * any(p != self.session.prompt for p in self.client.prompts)
        self.parts["keys"].update(ink("  ".join([*keys, "PgUp ⇧↓ scroll", "^Q quit"])))
        self._draw_question()

    def _tick(self) -> None:
        if self.clock[0]:
            self._draw_moment()

    def _draw_moment(self) -> None:
        clock, left = piece(self.client.view, Clock), ""
        if clock is not self.clock[0]:
            self.clock = clock, time.monotonic()
        if clock:
            gone = 0 if clock.paused else int((time.monotonic() - self.clock[1]) * 1000)
            left = phrases.clock_words(clock.left - gone, paused=clock.paused)
        self.parts["moment"].update(drawing.moment(self.client.view, left))

    def _draw_question(self) -> None:
        # While a line is being typed, another prompt that opens must not take it over.
        if not self.entry.value and not self.stepped:
            self.session.chosen = ""
        self.session.chosen = self.session.prompt.id if self.session.prompt else ""
        prompt, line = self._addressed()
        self.parts["question"].update(question(self.client.view, prompt, line))
        self._preview(self.entry.value)

    def _addressed(self) -> tuple[Prompt | None, str]:
        """The prompt that the line is for, and the line without its `NAME:`."""
        try:
            name, rest = addressee(self.client.view, self.entry.value.lstrip())
            return prompt_for(
                self.client.prompts, name, self.session.prompt
            ) if name else self.session.prompt, rest
        except Refused:
            return self.session.prompt, self.entry.value

    def on_input_changed(self) -> None:
        if self.entry.value != self.confirming:
            self.confirming = ""
        if self.entry.value != self.remark[0]:
            self.remark = "", ""
        self._draw_question()

    def _say(self, remark: str) -> None:
        self.remark = self.entry.value, remark
        self._draw_preview(Report())
        self._preview(self.entry.value)

    @work(exclusive=True, group="preview")
    async def _preview(self, line: str) -> None:
        remark, report = self.remark[1], Report()
        if not (line or remark or self.size.width >= WIDE):
            self.parts["preview"].update(drawing.last_blows(self.client.log[-LOG_LINES:]))
            return
        if line.strip() and not self.confirming and not remark.startswith("✗"):
            await asyncio.sleep(TYPING_PAUSE)
            report = await foresee(self.session, line)
        self._draw_preview(report)

    def _draw_preview(self, report: Report) -> None:
        remark = self.remark[1]
        style = "bold red" if remark.startswith("✗") else "bold yellow" if self.confirming else "italic"
        self.parts["preview"].update(drawing.preview(ink(remark, style), report))

    def _submit(self) -> None:
        line, confirmed = self.entry.value, self.confirming == self.entry.value
        if self.sending.locked() and not self.client.online:
            self._say("Still offline. Your last line is kept, and will count once.")
        elif line.strip():
            self.confirming = ""
            self._carry_out(line, self.session.chosen, confirmed=confirmed)
            self.entry.put_away()

    @work
    async def _carry_out(self, line: str, chosen: str, *, confirmed: bool = False) -> None:
        """Lines go one at a time. One that is refused, or needs a second look, comes back to be edited."""
        async with self.sending:
            try:
                self.session.chosen = chosen
                meant = self.session.route(line)
                if isinstance(meant, Errand):
                    await self._run(meant)
                elif confirmed or not await self._second_look(meant, line):
                    if not self.client.online:
                        self._say(f'"{line}" will be sent once you are back online.')
                    self._show(await self.session.send(meant))
                    self.stepped = self.stepped and not meant.prompt
            except AffrayError as refusal:
                self._hand_back(line, f"✗ {refusal}")
        self._draw_question()

    async def _run(self, errand: Errand) -> None:
        if errand.word == "quit":
            self.exit()
            return
        report = await run_errand(self.session, errand)
        self._show(Report("Help", panels=(KEYS, *report.panels)) if errand[:2] == ("help", "") else report)

    async def _second_look(self, draft: Draft, line: str) -> bool:
        action = draft.action
        if action.prefill and list(draft.answer.values) == [field.id for field in action.fields[:1]]:
            self._hand_back(
                await self.session.prefilled(draft), "Change what you like, then press Enter.", confirm=True
            )
            return True
        doubts = [action.confirm] if action.confirm else []
        if action.id == "undo" and not draft.prompt:
            doubts += [
                text for text in (await self.session.preview(draft)).lines if text.startswith("Warning")
            ]
        if doubts:
            self._hand_back(
                line, f"{' '.join(doubts)} Enter again to go ahead, Esc to leave it.", confirm=True
            )
        return bool(doubts)

    def _hand_back(self, line: str, remark: str, *, confirm: bool = False) -> None:
        """What has been typed meanwhile is left alone: the up arrow brings the line back."""
        if not self.entry.value:
            self.entry.fill(line)
            self.confirming = self.entry.value if confirm else ""
        elif confirm:
            remark = f'✗ "{line}" was not sent: it needs a second look. Press ↑ for it.'
        self._say(remark)

    def _show(self, report: Report | None) -> None:
        if report is None:
            self._say("")
        elif report.place:
            self.push_screen(ReplayPage(self.session, report, self.size.width - 1))
        elif report.draft:
            self.entry.fill(report.draft)
            self._say(" ".join(report.lines))
        elif (
            report == Report(report.title, report.lines) and sum(map(len, report.lines)) < self.size.width * 2
        ):
            self._say(" ".join(report.lines))
        else:
            self.push_screen(Page(report.title, drawing.report(report, self.size.width - 1)))

    @work
    async def _press(self, errand: Errand) -> None:
        try:
            await self._run(errand)
        except AffrayError as refusal:
            self._say(f"✗ {refusal}")

    def action_help(self) -> None:
        self._press(Errand("help", "", self._addressed()[0]))

    def action_suggest(self) -> None:
        self._press(Errand("suggest", "", self._addressed()[0]))

    def action_step(self, step: int) -> None:
        if ids := [prompt.id for prompt in self.client.prompts]:
            at = ids.index(self.session.chosen) + step if self.session.chosen in ids else min(step, 0)
            self.session.chosen, self.stepped = ids[at % len(ids)], True
            self._draw_question()

    def action_sums(self) -> None:
        self.sums = not self.sums
        self._draw()

    def action_cards(self) -> None:
        self.other_cards = not self.other_cards
        self._draw()

    def action_scroll(self, name: str, step: int) -> None:
        pane = self.panes[name]
        pane.scroll_relative(y=step * max(1, pane.size.height - 2), animate=False)

    def action_clear(self) -> None:
        self.stepped = self.stepped and bool(self.entry.value)
        self.entry.put_away()
        self.remark = "", ""
        self._draw_question()
