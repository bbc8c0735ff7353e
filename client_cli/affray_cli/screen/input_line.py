"""The input line, with completion and the lines typed before."""

from collections.abc import Callable

from textual.events import Key
from textual.widgets import Input

from affray_protocol.text import printable


class InputLine(Input):
    def __init__(self, complete: Callable[[str], list[str]], submit: Callable[[], None]) -> None:
        super().__init__(compact=True, select_on_focus=False)
        self.cursor_blink = False  # an idle table draws nothing
        self._completions = complete
        self._keys: dict[str, Callable[[], None]] = {
            "enter": submit,
            "backspace": self.action_delete_left,
            "tab": lambda: self._complete(1),
            "shift+tab": lambda: self._complete(-1),
            "up": lambda: self._recall(-1),
            "down": lambda: self._recall(1),
        }
        self._candidates: list[str] = []
        self._history: list[str] = []
        self._recalled = 0

    def on_key(self, event: Key) -> None:
        """Bindings run late, so letters that arrive in one burst would overtake these keys."""
        if act := self._keys.get(event.key):
            event.stop()
            event.prevent_default()
            act()

    def validate_value(self, value: str) -> str:
        return printable(value.replace("\t", " "))

    def fill(self, line: str) -> None:
        self.value = line
        self.cursor_position = len(self.value)

    def clear_to_history(self) -> None:
        """Clears the line, keeping it for the up arrow."""
        if self.value.strip() and self._history[-1:] != [self.value]:
            self._history.append(self.value)
        self._recalled = len(self._history)
        self.fill("")

    def _complete(self, step: int) -> None:
        """Finishes the word; pressed again, tries the next way to finish it."""
        if len(self._candidates) > 1 and self.value in self._candidates:
            self.fill(self._candidates[(self._candidates.index(self.value) + step) % len(self._candidates)])
            return
        self._candidates = self._completions(self.value)
        if self._candidates:
            self.fill(self._candidates[min(step, 0)])

    def _recall(self, step: int) -> None:
        if 0 <= self._recalled + step <= len(self._history):
            self._recalled += step
            self.fill([*self._history, ""][self._recalled])
