"""A sheet's fields as its annotations describe them: labels, hints, limits, and what play fills in."""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, inspect

from affray_protocol.field import Point

RUNNING = Meta(extra={"running": True})  # marks what play fills in, which a new combatant's form leaves out
LAST = Meta(extra={"last": True})  # marks a base class's field, which forms and files put after the others
MAX_NUMBER, MAX_TEXT, MAX_ENTRIES = 1_000_000, 200, 200

# Where its bearer stands. A whole number n is (n, 0), so a fight along a line has only those.
Position = Annotated[
    int | Point,
    Meta(
        description="A point such as 3,4, or a single number if the fight is along a line.",
        extra={"point": True},
    ),
]
POINT = inspect.TupleType((inspect.FloatType(), inspect.FloatType()))  # the shape of such a field


def Between(least: int, most: int, description: str | None = None) -> Meta:
    """Limits for what people type. Unlike msgspec's own, they never stop what was stored from loading."""
    return Meta(description=description, extra={"between": (least, most)})


class SheetField(NamedTuple):
    name: str
    label: str
    hint: str
    shape: inspect.Type
    required: bool
    nullable: bool
    running: bool
    last: bool

    @property
    def least(self) -> int | None:
        """Of a whole number that has a lower limit."""
        return self.shape.ge if isinstance(self.shape, inspect.IntType) else None

    @property
    def prose(self) -> int:
        """Its greatest length if it is a long text, such as notes; else 0."""
        most = (self.shape.max_length or 0) if isinstance(self.shape, inspect.StrType) else 0
        return most if most > MAX_TEXT else 0


_fields: dict[type[Struct], dict[str, SheetField]] = {}


def sheet_fields(sheet: type[Struct]) -> dict[str, SheetField]:
    if sheet not in _fields:
        info = inspect.type_info(sheet)
        assert isinstance(info, inspect.StructType)
        fields = sorted(map(_sheet_field, info.fields), key=lambda field: field.last)
        _fields[sheet] = {field.name: field for field in fields}
    return _fields[sheet]


def in_words(key: str) -> str:
    """A stored key as the screen spells it."""
    return key.replace("_", " ").replace("armor", "armour")


def _sheet_field(field: inspect.Field) -> SheetField:
    shape, about, nullable = field.type, dict[str, Any](), False
    while isinstance(shape, inspect.Metadata | inspect.UnionType):
        if isinstance(shape, inspect.Metadata):
            about, shape = (shape.extra_json_schema or {}) | (shape.extra or {}) | about, shape.type
        elif "point" in about:
            shape = POINT
        else:
            nullable = True
            (shape,) = (each for each in shape.types if not isinstance(each, inspect.NoneType))
    shape = _limited(shape, about)
    label = about.get("title", in_words(field.name).capitalize())
    return SheetField(
        field.name,
        label,
        about.get("description", ""),
        shape,
        field.required,
        nullable,
        "running" in about,
        "last" in about,
    )


def bare_type(shape: inspect.Type) -> inspect.Type:
    if not isinstance(shape, inspect.Metadata):
        return shape
    return _limited(shape.type, shape.extra or {})


def _limited(shape: inspect.Type, about: Mapping[str, Any]) -> inspect.Type:
    return inspect.IntType(ge=about["between"][0], le=about["between"][1]) if "between" in about else shape
