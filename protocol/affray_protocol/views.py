"""What a viewer sees: a flat map of small typed pieces, and a log of lines.

A piece's key is its kind, with `/<id>` where there can be several. Clients skip kinds that they do not know.
"""

from typing import Literal, TypeVar

from affray_protocol.field import Arrow, Backdrop, Door, Place, Point, Points
from affray_protocol.prompts import Action, Answer
from affray_protocol.shape import Shape

Role = Literal["gm", "player", "spectator"]
Status = Literal["gathering", "fighting", "over"]


class Band(Shape, frozen=True):
    label: str
    size: int


class Meter(Shape, frozen=True):
    """A track such as Health. Who may not know its figures gets `state` and `alarm` alone."""

    label: str
    value: int | None = None  # the filled part of `max`; may be below zero
    max: int = 0
    bands: tuple[Band, ...] = ()  # from the full end to the empty end; their sizes add up to `max`
    text: str = ""  # shown in place of "value of max"
    state: str = ""  # "seriously wounded"
    alarm: int = 0  # 0 fine, 1 hurt, 2 grave, 3 spent


class Die(Shape, frozen=True):
    face: int  # 0 for a token
    sides: int = 0
    note: str = ""
    spent: bool = False  # discarded, countered or used up


class Stat(Shape, frozen=True):
    label: str
    value: str
    on_field: bool = False  # it says where the token is, so a client that draws the field may leave it out


class Tag(Shape, frozen=True):
    label: str
    hint: str = ""


class BasePiece(Shape, frozen=True, tag_field="kind"):
    pass


class TableInfo(BasePiece, frozen=True, tag="table"):
    title: str
    ruleset: str
    game: str
    status: Status
    outcome: str = ""  # once it is over: "Wolves win."
    winner: str = ""  # a side; empty for a draw
    notes: tuple[str, ...] = ()  # what everybody should know: "The GM sees locked declarations."


class Trouble(BasePiece, frozen=True, tag="trouble"):
    """Present while something is wrong with the table, such as its database being away."""

    text: str


class You(BasePiece, frozen=True, tag="you"):
    role: Role
    seat: str = ""  # empty for a spectator, and for a player who has given no name yet
    name: str = ""
    controls: tuple[str, ...] = ()  # combatants' ids
    solo: bool = False  # the table was opened for this player alone, and has no GM to carry on


class Seat(BasePiece, frozen=True, tag="seat"):
    id: str
    name: str
    role: Role
    online: bool = False  # told to the GM alone


class Side(Shape, frozen=True):
    name: str
    combatants: tuple[str, ...]


class Roster(BasePiece, frozen=True, tag="roster"):
    """The cards' order."""

    sides: tuple[Side, ...] = ()


class Card(BasePiece, frozen=True, tag="card"):
    id: str
    name: str
    side: str
    group: str = ""  # creatures added together share it, and may be drawn as one entry
    player: str = ""  # the name of the seat that plays it
    npc: bool = False
    hidden: bool = False
    out: bool = False  # out of the fight
    meters: tuple[Meter, ...] = ()
    dice: tuple[Die, ...] = ()
    stats: tuple[Stat, ...] = ()
    tags: tuple[Tag, ...] = ()
    details: tuple[Stat, ...] = ()  # the rest of the sheet, one tap away
    picture: str = ""  # its portrait's id, for `FetchPicture`
    notes: str = ""  # its whole text, for the GM and its player alone


class Phase(BasePiece, frozen=True, tag="phase"):
    title: str = ""
    round: int = 0
    awaited: tuple[str, ...] = ()  # names
    held: bool = False  # the GM is holding the reveal


class Turn(Shape, frozen=True):
    label: str
    who: str = ""  # a combatant's id
    value: int | None = None  # initiative, or points left
    note: str = ""
    active: bool = False
    done: bool = False
    members: tuple[str, ...] = ()  # the combatants that share it, if it is a group's or a side's


class Order(BasePiece, frozen=True, tag="order"):
    title: str
    turns: tuple[Turn, ...] = ()
    track: int = 0  # if set, draw a countdown from here to 0, with each turn at its value


class Declaration(BasePiece, frozen=True, tag="declaration"):
    who: str
    name: str
    state: Literal["thinking", "awaited", "locked", "revealed"]
    text: str = ""  # once revealed, or for those who may see it while locked
    previous: str = ""  # its last revealed text, since the final reveal may also open the next phase
    commitment: str = ""  # while locked: a salted hash of it, opened in a `Proof`
    past: bool = False  # it was revealed in an earlier round, and the next is not yet asked for


class SpentSeed(Shape, frozen=True):
    commitment: str
    fight: int  # whose end retired it
    published: bool = False  # `Prove` has its proof


class Seeds(BasePiece, frozen=True, tag="seeds"):
    """What the server has committed to. Absent where its dice are repeatable, and so not committed."""

    commitment: str = ""  # to the secret seed from which dice now derive
    spent: tuple[SpentSeed, ...] = ()  # those of recent fights, oldest first
    lapsed: bool = False  # there are yet earlier ones, which `ListFights` gives
    published_earlier: int = 0  # how many were published after they had left `spent`


class Prompt(BasePiece, frozen=True, tag="prompt"):
    id: str
    actor: str  # a combatant's id; empty for a question to the GM or to a seat
    name: str
    title: str
    actions: tuple[Action, ...]
    text: str = ""
    default: Answer | None = None  # what a skip or a timer takes
    mine: bool = False  # false where the GM sees a player's prompt, and where the bot will answer
    awaited: bool = False  # play waits for this answer
    sealed: bool = False  # the answer is locked in secret, and may be changed until its reveal
    locked: bool = False
    answer: Answer | None = None  # what is locked, for those who may see it
    order: int = 0  # list prompts by this, then by name
    bot: bool = False  # it is left to the bot
    revision: str = ""  # of a sealed prompt: it changes with what I can see of the locked answer


class Menu(BasePiece, frozen=True, tag="menu"):
    """One group of the commands open to this viewer.

    A command whose first field is `who` also belongs on those combatants' cards.
    """

    actions: tuple[Action, ...] = ()
    order: int = 0


class Clock(BasePiece, frozen=True, tag="clock"):
    """A turn timer. Count down from `left` as the piece arrives."""

    left: int  # milliseconds
    total: int
    paused: bool = False


class Marker(Shape, frozen=True):
    die: Die
    ring: int = 0  # an index into the board's rings
    owner: str = ""  # a name
    foe: bool = False  # set against the sector's occupant


class Sector(Shape, frozen=True):
    label: str
    who: str = ""
    note: str = ""
    foes: tuple[str, ...] = ()  # names
    markers: tuple[Marker, ...] = ()


class Board(BasePiece, frozen=True, tag="board"):
    """A round diagram: a sector for each occupant, crossed by rings, with dice laid on it."""

    title: str
    rings: tuple[str, ...]  # outermost first
    sectors: tuple[Sector, ...]
    centre_label: str = ""
    centre: tuple[Marker, ...] = ()
    aside_label: str = ""
    aside: tuple[Marker, ...] = ()
    rim_label: str = ""
    rim: tuple[Marker, ...] = ()  # shared dice, which move inward once they have an owner


class Battlefield(BasePiece, frozen=True, tag="field"):
    """The ground of the fight, less what the GM has covered."""

    walls: tuple[Points, ...]
    doors: tuple[Door, ...]
    places: tuple[Place, ...]
    unit: str = ""  # "yd"
    cell: float = 0  # the side of a grid square, if there is a grid
    backdrop: Backdrop | None = None


class Token(BasePiece, frozen=True, tag="token"):
    """A combatant on the field. Its card has its name, side, health and conditions."""

    who: str
    at: Point  # where to draw it
    size: float  # its diameter
    place: str = ""  # the name of the place that it stands in
    ghost: Points = ()  # the path of a move that it has declared, for those who may see that
    arrows: tuple[Arrow, ...] = ()
    spot: Point | None = None  # where it stands, if it has a position; a crowd is drawn round that


class Ping(BasePiece, frozen=True, tag="ping"):
    """A spot that somebody is pointing at. The piece is dropped after a few seconds."""

    name: str
    at: Point


class Bar(Shape, frozen=True):
    label: str
    value: float
    text: str = ""


class Download(Shape, frozen=True):
    name: str  # a file name
    text: str


class Panel(BasePiece, frozen=True, tag="panel"):
    """Anything else worth showing: some text, a table, a bar chart, files to save."""

    title: str
    text: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    bars: tuple[Bar, ...] = ()
    downloads: tuple[Download, ...] = ()
    leading: bool = False  # to be read before answering, so it goes above the prompts


Piece = (
    TableInfo
    | Trouble
    | You
    | Seat
    | Roster
    | Card
    | Phase
    | Order
    | Declaration
    | Seeds
    | Prompt
    | Menu
    | Clock
    | Board
    | Battlefield
    | Token
    | Ping
    | Panel
)
View = dict[str, Piece]
Tone = Literal["", "heading", "declaration", "blow", "ruling", "roll", "chat"]


class Cue(Shape, frozen=True):
    """What a line tells, as data, for a client to show on the field. It gives away no more than the line."""

    act: Literal["declare", "hit", "miss", "block", "damage", "heal", "power"]
    targets: tuple[str, ...] = ()  # combatants' ids. A block's target is whoever wards the blow off.
    actor: str = ""  # who declares, strikes or casts, if the line names one
    amount: int = 0  # of damage or healing
    label: str = ""  # the game's own word for it: "Parry", "Fireball"; or what is declared
    dice: tuple[Die, ...] = ()


class Line(Shape, frozen=True):
    text: str
    detail: str = ""  # the sum behind it
    tone: Tone = ""
    private: bool = False  # not everybody got it
    cue: Cue | None = None


P = TypeVar("P", bound=BasePiece)


def pieces(view: View, kind: type[P]) -> list[P]:
    return [found for found in view.values() if isinstance(found, kind)]


def piece(view: View, kind: type[P]) -> P | None:
    """The piece of a kind that a view has at most one of."""
    found = view.get(str(kind.__struct_config__.tag))
    return found if isinstance(found, kind) else None


def commands(view: View) -> list[Action]:
    """Every menu's actions, in order."""
    return [action for menu in sorted(pieces(view, Menu), key=lambda m: m.order) for action in menu.actions]
