"""Timed effects: a named condition on a combatant, which may adjust numbers on its sheet while it lasts."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.text import counted, fold, listed
from affray_protocol.views import Tag
from affray_server.engine import EVERYONE, GM, ONLOOKER, AnyStep, Game, Kind, Life, Reader
from affray_server.engine.modifiers import MODIFYING, Modifier, with_modifiers
from affray_server.engine.sheet_fields import in_words, sheet_fields

Moment = Literal["round-end", "turn-start", "turn-end", "fight-end", "lifted"]


class Effect(Struct, frozen=True):
    name: str
    until: Moment = "fight-end"
    count: int = 1  # it ends when that moment has come so many times
    whose: str = ""  # the combatant whose turn counts
    adjusts: tuple[Modifier, ...] = ()  # modifiers: fields of the sheet, and what is added to each
    source: str = ""  # the combatant who caused it
    then: AnyStep | None = None  # runs when its time is up, but not if it is lifted
    secret: bool = False  # the GM's alone; it should then adjust nothing that others can see


EFFECTS = Kind("effects", tuple[Effect, ...], audience=EVERYONE, life=Life.CAMPAIGN)
SECRET_EFFECTS = Kind("secret-effects", tuple[Effect, ...], audience=GM, life=Life.CAMPAIGN)


def modifiers_of(effects: Iterable[Effect]) -> list[Modifier]:
    """Of several bouts of one effect, only the latest counts."""
    latest = {(fold(each.name), each.secret): each.adjusts for each in effects if each.adjusts}
    return [modifier for adjusts in latest.values() for modifier in adjusts]


MODIFYING[EFFECTS] = MODIFYING[SECRET_EFFECTS] = modifiers_of


def on(reader: Reader, who: str) -> tuple[Effect, ...]:
    return (reader.get(EFFECTS, who) or ()) + (reader.get(SECRET_EFFECTS, who) or ())


# The rules ask after conditions at every turn, and folding a name with an accent takes 5 µs.
folded = lru_cache(maxsize=1024)(fold)


def has(reader: Reader, who: str, *names: str) -> bool:
    """Whether it is under any of these, whatever their case and accents."""
    return any_named(on(reader, who), names)


def any_named(effects: Iterable[Effect], names: Sequence[str]) -> bool:
    return any(folded(effect.name) in map(folded, names) for effect in effects)


def begin(game: Game, who: str, effect: Effect, text: str = "") -> None:
    """An effect of the same name gives way to the new one, so that none ever stacks with itself."""
    same = [each for each in _kept(game, who, effect.secret) if fold(each.name) == fold(effect.name)]
    rest = tuple(each for each in _kept(game, who, effect.secret) if each not in same)
    lasting = duration(game.sight(ONLOOKER), effect)
    text = text or f"{game.name(who)} is {under(game, effect.name)}{lasting and f' {lasting}'}."
    _change(game, "effect.began", text, who, effect, (*rest, effect))


def add_bout(game: Game, who: str, effect: Effect, text: str) -> None:
    """Each source's bout runs by itself. A second from the same source never cuts the first short."""
    rest = []
    for old in _kept(game, who, effect.secret):
        if (fold(old.name), old.source) != (fold(effect.name), effect.source):
            rest.append(old)
        elif _length(old) > _length(effect):
            effect = replace(effect, until=old.until, count=old.count, adjusts=effect.adjusts or old.adjusts)
    _change(game, "effect.began", text, who, effect, (*rest, effect))


def _length(effect: Effect) -> tuple[bool, bool, bool, int]:
    """To sort by."""
    return effect.until == "lifted", effect.until == "fight-end", effect.until == "round-end", effect.count


def lift(game: Game, who: str, name: str, source: str = "") -> None:
    """Every bout of it, or only that from a `source`."""
    for effect in on(game, who):
        if fold(effect.name) == fold(name) and source in ("", effect.source) and effect in on(game, who):
            _end(game, who, effect)


def tick(
    game: Game, moment: Moment, whose: str = "", *, among: Callable[[str], bool] = lambda _: True
) -> None:
    """A round has ended, or somebody's turn begins or ends. `among` picks the bearers that it counts for."""
    if not game.all(EFFECTS) and not game.all(SECRET_EFFECTS):
        return
    for who in [each.id for each in game.combatants() if among(each.id)]:
        for effect in on(game, who):
            due = effect.until == moment and (moment == "round-end" or effect.whose == whose)
            # Who is gone takes no more turns, so count the rounds instead.
            orphaned = (
                moment == "round-end" and effect.until.startswith("turn") and not game.active(effect.whose)
            )
            if (due or orphaned) and effect in on(game, who):
                _count_down(game, who, effect)


def pass_turn(game: Game, who: str) -> None:
    """For a fighter who had no turn this round: its time passes all the same."""
    tick(game, "turn-start", who)
    tick(game, "turn-end", who)


def end_with_fight(game: Game) -> None:
    """Rounds stop being counted. What was to follow an effect, such as bleeding to death, follows now."""
    for each in game.combatants():
        for effect in on(game, each.id):
            if effect.until != "lifted" and effect in on(game, each.id):
                _count_down(game, each.id, effect, by=effect.count)


def end_with_rest(game: Game, who: str) -> None:
    """A rest is longer than any count of rounds or turns."""
    for effect in on(game, who):
        if effect.until not in ("fight-end", "lifted") and effect in on(game, who):
            _end(game, who, effect)


def between_fights(reader: Reader, who: str) -> Any:
    """Its sheet with only those modifiers that will last through the next fight."""
    lasting = ("lifted",) if reader.fighting else ("lifted", "fight-end")
    kept = (effect for effect in on(reader, who) if effect.until in lasting)
    return with_modifiers(reader.base_sheet(who), modifiers_of(kept))


def under(reader: Reader, name: str) -> str:
    """What follows "is": `prone`, for a condition that the rules know, or else `under the effect “mud”`."""
    known = folded(name) in map(folded, getattr(reader.ruleset, "conditions", ()))
    return name if known else f"under the effect “{name}”"


def duration(reader: Reader, effect: Effect) -> str:
    turns = "next turn" if effect.count == 1 else f"next {effect.count} turns"
    match effect.until:
        case "round-end":
            return "this round" if effect.count == 1 else f"for {counted(effect.count, 'round')}"
        case "turn-start":
            return f"until {reader.name(effect.whose)}'s {turns}"
        case "turn-end":
            return f"through {reader.name(effect.whose)}'s {turns}"
    return ""


def tags(reader: Reader, who: str) -> tuple[Tag, ...]:
    def hint(effect: Effect) -> str:
        adjusts = listed(f"{in_words(field)} {by:+}" for field, by in effect.adjusts)
        return ", ".join(filter(None, [adjusts, duration(reader, effect), "secret" * effect.secret]))

    longest: dict[tuple[str, bool], Effect] = {}
    for effect in on(reader, who):
        key = fold(effect.name), effect.secret
        longest[key] = max(effect, longest.get(key, effect), key=_length)
    return tuple(Tag(effect.name, hint(effect)) for effect in longest.values())


def _kept(reader: Reader, who: str, secret: bool) -> tuple[Effect, ...]:
    return reader.get(SECRET_EFFECTS if secret else EFFECTS, who) or ()


def _count_down(game: Game, who: str, effect: Effect, by: int = 1) -> None:
    if effect.count > by:
        older = replace(effect, count=effect.count - by)
        kept = tuple(older if each == effect else each for each in _kept(game, who, effect.secret))
        game.record("effect.aged", (SECRET_EFFECTS if effect.secret else EFFECTS).put(who, kept))
        return
    # Nobody needs to hear that the dead can see again, nor a list of what ends with the fight.
    _end(game, who, effect, told=game.fighting and game.active(who))
    if effect.then:
        game.then(effect.then)


def _end(game: Game, who: str, effect: Effect, *, told: bool = True) -> None:
    rest = tuple(each for each in _kept(game, who, effect.secret) if each != effect)
    told &= all(fold(each.name) != fold(effect.name) for each in rest)
    text = f"{game.name(who)} is no longer {under(game, effect.name)}." if told else ""
    _change(game, "effect.ended", text, who, effect, rest)


def _change(game: Game, event: str, text: str, who: str, effect: Effect, now: tuple[Effect, ...]) -> None:
    kind, audience = (SECRET_EFFECTS, GM) if effect.secret else (EFFECTS, EVERYONE)
    change, before = kind.put(who, now) if now else kind.drop(who), game.need(game.ruleset.sheet, who)
    if text:
        game.tell(event, text, change, to=audience, about=[who], who=who, effect=effect.name)
    else:
        game.record(event, change, who=who, effect=effect.name)
    if (sheet := game.need(game.ruleset.sheet, who)) != before:
        # The stored sheet stays as it is. What is public of it follows the values in force.
        game.record("effect.adjusted", game.ruleset.sheet.put(who, _floored(game, who, sheet, before)))
        game.ruleset.revised(game, who, before)


def _floored(reader: Reader, who: str, sheet: Any, before: Any) -> Any:
    """Play may have lowered a running field, such as wounds, so that its last modifier leaves it too low."""
    still_modified = {name for name, _ in reader.modifiers(who)}
    for name, field in sheet_fields(type(sheet)).items():
        if not field.running or name in still_modified or field.least is None:
            continue
        if (value := getattr(sheet, name)) != getattr(before, name) and value < field.least:
            sheet = replace(sheet, **{name: field.least})
    return sheet
