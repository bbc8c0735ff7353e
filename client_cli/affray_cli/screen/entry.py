"""The input line, with completion and the lines typed before."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from affray_protocol.text import printable


class Entry(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete(1)"),
        Binding("shift+tab", "complete(-1)"),
        Binding("up", "recall(-1)"),
        Binding("down", "recall(1)"),
    ]

    def __init__(self, complete: Callable[[str], list[str]]) -> None:
        super().__init__(compact=True, select_on_focus=False, placeholder="Type here. Tab completes.")
        self.cursor_blink = False  # an idle table draws nothing
        self._complete = complete
        self._candidates: list[str] = []
        self._earlier: list[str] = []
        self._recalled = 0

    def validate_value(self, value: str) -> str:
        return printable(value.replace("\t", " "))

    def fill(self, line: str) -> None:
        self.value = line
        self.cursor_position = len(self.value)

    def put_away(self) -> None:
        """Clears the line, keeping it for the up arrow."""
        if self.value.strip() and self._earlier[-1:] != [self.value]:
            self._earlier.append(self.value)
        self._recalled = len(self._earlier)
        self.fill("")

    def action_complete(self, step: int) -> None:
        """Finishes the word; pressed again, tries the next way to finish it."""
        if len(self._candidates) > 1 and self.value in self._candidates:
            self.fill(self._candidates[(self._candidates.index(self.value) + step) % len(self._candidates)])
            return
        self._candidates = self._complete(self.value)
        if self._candidates:
            self.fill(self._candidates[min(step, 0)])

    def action_recall(self, step: int) -> None:
        if 0 <= self._recalled + step <= len(self._earlier):
            self._recalled += step
            self.fill([*self._earlier, ""][self._recalled])
