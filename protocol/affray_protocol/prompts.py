"""Questions and answers as data.

The server describes what may be done as actions with fields. A client draws them without knowing the game,
and sends back an `Answer`. A fighter's choices and the table's commands are described in the same way.
"""

from affray_protocol.shape import Shape


class Option(Shape, frozen=True):
    id: str
    label: str
    disabled: str = ""  # why it cannot be picked
    hint: str = ""
    covers: tuple[str, ...] = ()  # the other options that it stands for, as "All foes" does


class Item(Shape, frozen=True):
    """A die or a token, to be placed."""

    id: str
    label: str
    face: int = 0  # 0 for a token
    sides: int = 0
    note: str = ""  # "carried", "from Ann"
    slots: tuple[str, ...] = ()  # where it may go; anywhere if empty


class Slot(Shape, frozen=True):
    id: str
    label: str
    max: int = 0  # 0 for no limit
    targets: tuple[Option, ...] = ()  # if there are any, each item placed here names one
    one_target: bool = False  # all its items name the same
    disabled: str = ""
    hint: str = ""
    group: str = ""  # a heading that neighbouring slots share


class Placement(Shape, frozen=True):
    item: str
    slot: str
    target: str = ""


class BaseField(Shape, frozen=True, tag_field="kind"):
    id: str
    label: str


class Choice(BaseField, frozen=True, tag="choice"):
    """Answered with an option's id or, where `several` is set, a list of them."""

    options: tuple[Option, ...]
    optional: bool = False
    several: int = 0  # how many may be picked, if more than one
    value: tuple[str, ...] = ()
    hint: str = ""


class Number(BaseField, frozen=True, tag="number"):
    min: int
    max: int
    optional: bool = False
    value: int | None = None
    hint: str = ""


class Toggle(BaseField, frozen=True, tag="toggle"):
    value: bool = False
    hint: str = ""


class Text(BaseField, frozen=True, tag="text"):
    length: int
    optional: bool = False
    lines: bool = False  # may hold line breaks, and be filled from a file
    value: str = ""
    hint: str = ""
    examples: tuple[str, ...] = ()  # likely texts, to offer at a tap
    implies: tuple[tuple[str, str], ...] = ()  # fields and values that go without saying, once this is typed


class Allocate(BaseField, frozen=True, tag="allocate"):
    """Answered with a list of placements. Items may be left over."""

    items: tuple[Item, ...]
    slots: tuple[Slot, ...]
    value: tuple[Placement, ...] = ()
    hint: str = ""


Field = Choice | Number | Toggle | Text | Allocate
Value = bool | int | str | tuple[str | Placement, ...] | None


class Action(Shape, frozen=True):
    id: str
    label: str
    fields: tuple[Field, ...] = ()
    disabled: str = ""  # why it cannot be taken
    hint: str = ""
    group: str = ""  # a heading that related actions share
    confirm: str = ""  # a question to put before sending it
    prefill: bool = False  # once its first field is chosen, `suggest` fills in the rest
    preview_only: bool = False  # a tool: its preview is all that there is
    guard: str = ""  # copy it into the answer: if play has moved on meanwhile, the answer is refused
    preview_first: bool = False  # show its preview before sending it, and send the preview's guard
    prefill_from: int = 0  # how many leading fields `prefill` goes by, if more than one
    next_step: int = 0  # the highest in the menus is what moves play on; 1 only hurries the players


class Answer(Shape, frozen=True):
    """An action and its fields' values. A field that is left out takes its `value`."""

    action: str
    values: dict[str, Value] = {}  # noqa: RUF012 (msgspec copies it)
    guard: str = ""

    def text(self, field: str) -> str:
        """A text, or the id picked in a single choice; empty if there is none."""
        value = self.values.get(field)
        return value if isinstance(value, str) else ""

    def number(self, field: str) -> int:
        value = self.values.get(field)
        return value if isinstance(value, int) else 0

    def toggled(self, field: str) -> bool:
        return self.values.get(field) is True

    def picked(self, field: str) -> list[str]:
        value = self.values.get(field)
        return [entry for entry in value if isinstance(entry, str)] if isinstance(value, tuple) else []

    def placed(self, field: str) -> list[Placement]:
        value = self.values.get(field)
        return [entry for entry in value if isinstance(entry, Placement)] if isinstance(value, tuple) else []
