"""What can be typed: the actions on offer as shapes, their help, and completion."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from affray_cli.routing import ERRANDS, STRIDES, addressee, pick
from affray_protocol.errors import Refused
from affray_protocol.prompts import Action, Allocate, Choice, Field, Item, Number, Option, Text, Toggle
from affray_protocol.spelling import field_word, slot_usage, spell_option, usage
from affray_protocol.text import listed, printable
from affray_protocol.typed import names_an_action
from affray_protocol.views import Card, Panel, Prompt, Seat, View, commands, pieces
from affray_protocol.vocabulary import allocations, first_words, slots_of
from affray_protocol.words import Words, plain

_SHAPES = {Choice: "CHOICE", Number: "NUMBER", Text: "TEXT"}


class Offer(NamedTuple):
    """One way to begin a line: an action, or one of its slots."""

    word: str
    shape: str
    about: str
    disabled: str
    targets: tuple[Option, ...] = ()


def offers(actions: Sequence[Action]) -> list[Offer]:
    """An action with slots goes unnamed, unless there are several of its kind, or it has several hands."""
    named: list[Offer] = []
    parts: dict[str, Offer] = {}
    several = sum(bool(slots_of(action)) for action in actions) > 1
    for action in actions:
        others = tuple(field for field in action.fields if not isinstance(field, Allocate))
        pools = allocations(action)
        if action.disabled or several or len(pools) != 1:
            shape = action.id if action.disabled else usage(replace(action, fields=others))
            shape += f" a name such as {pools[0].label} before its slots" if pools[1:] else ""
            named.append(
                Offer(action.id, shape, _about(action.id, action.label, action.hint), action.disabled)
            )
        else:
            for field in others:
                shape = f"{field.id} {_SHAPES.get(type(field), '')}".strip()
                parts[field.id] = Offer(field.id, shape, field_help(field).partition(": ")[2], "")
        for pool in () if action.disabled else pools:
            for slot in pool.slots:
                about = _about(slot.id, slot.label, slot.hint)
                parts.setdefault(
                    slot.id, Offer(slot.id, slot_usage(pool, slot), about, slot.disabled, slot.targets)
                )
    fields_last = sorted(parts.values(), key=lambda offer: offer.word not in first_words(actions))
    return named + fields_last if several else fields_last + named


def by_shape(offered: Sequence[Offer]) -> list[tuple[list[str], str]]:
    """The open offers, with the words that take the same things together."""
    alike: dict[str, list[str]] = {}
    for offer in offered:
        if not offer.disabled:
            word, _, rest = offer.shape.partition(" ")
            alike.setdefault(rest, []).append(word)
    return [(words, rest) for rest, words in alike.items()]


def hands(actions: Sequence[Action]) -> list[tuple[str, tuple[Item, ...]]]:
    """What there is to place, under its label."""
    return list(dict.fromkeys((pool.label, pool.items) for action in actions for pool in allocations(action)))


def choices(options: Sequence[Option]) -> str:
    notes = [(o.label, f"no: {o.disabled}" if o.disabled else o.hint) for o in options]
    if notes[2:] and len({note for _, note in notes}) == 1 and notes[0][1]:
        return f"{listed((label for label, _ in notes), 'or')} (all: {notes[0][1]})"
    return listed((f"{label} ({note})" if note else label for label, note in notes), "or") or "nothing"


def field_help(field: Field, *, prefilled: bool = False) -> str:
    match field:
        case Choice():
            takes = choices(field.options) + (f"; up to {field.several}" if field.several else "")
            usual = listed(option.label for option in field.options if option.id in field.value)
        case Number():
            takes, usual = f"{field.min} to {field.max}", "" if field.value is None else str(field.value)
        case Toggle():
            takes, usual = "yes or no", "yes" if field.value else ""
        case Text():
            takes, usual = "text, or @FILE" if field.lines else "text", field.value
        case Allocate():
            takes, usual = listed((slot.id for slot in field.slots), "or"), ""
    takes += f"; {usual} unless you say" if usual and not prefilled else ""
    word = field_word(field)
    return f"{word}: {takes}. {_about(word, field.label, field.hint)}".strip()


def explain(actions: Sequence[Action], word: str) -> list[str]:
    """Everything about one word that a line may begin with."""
    known = {offer.word: offer for offer in reversed(offers(actions))}
    word = pick(word.removeprefix("/"), [(name, name) for name in [*known, *ERRANDS]], "command")
    if word not in known:
        return [f"{word} {ERRANDS[word][0]}".strip(), ERRANDS[word][1]]
    offer = known[word]
    action = next((a for a in actions if a.id == word), Action(word, word))
    lines = [offer.shape, offer.about, offer.disabled and f"Not now: {offer.disabled}"]
    lines += [f"At {choices(offer.targets)}."] if offer.targets else []
    return [line for line in lines + [field_help(f, prefilled=action.prefill) for f in action.fields] if line]


def help_panels(view: View, prompt: Prompt | None) -> tuple[Panel, ...]:
    def rows(actions: Sequence[Action]) -> tuple[tuple[str, ...], ...]:
        return tuple((o.shape, f"Not now: {o.disabled}" if o.disabled else o.about) for o in offers(actions))

    grammar = 'A prefix is enough. "NAME: answer" picks a prompt; "/word" is always a command.'
    own = tuple((f"{word} {rest}".strip(), about) for word, (rest, about) in ERRANDS.items())
    panels = [Panel(f"Answers: {prompt.title}", rows=rows(prompt.actions))] if prompt else []
    panels += [Panel("At the table", rows=rows(commands(view)))] if commands(view) else []
    return (*panels, Panel("In this client", grammar, rows=own))


def action_begun(view: View, prompt: Prompt | None, line: str) -> Action | None:
    """The action that a half-typed line is about."""
    offered = [*(prompt.actions if prompt and not line.startswith("/") else ()), *commands(view)]
    line = line.removeprefix("/")
    named = next((action for action in offered if names_an_action([action], line)), None)
    start = Words(line).bare
    begun = (a for a in offered if start and any(word.startswith(start) for word in first_words([a])))
    return named or (next(begun, None) if " " in line else None)


def completions(view: View, prompts: Sequence[Prompt], current: Prompt | None, line: str) -> list[str]:
    """The lines that `line` could become, by finishing its last word or name."""
    try:
        name, rest = addressee(view, line)
    except Refused:
        return []
    prompt = next((prompt for prompt in prompts if prompt.name == name), None) if name else current
    rest = line[line.rindex(":") + 1 :].lstrip() if name and not rest else line[line.rindex(rest) :].lstrip()
    head = line[: len(line) - len(rest)]
    if rest.startswith("/"):
        head, rest, prompt = f"{head}/", rest[1:], None
    starts = [found.start() for found in re.finditer(r"(?<![^\s,])(?=\S|$)", rest)]
    for start in starts[-4:]:
        if start:
            words = _following(view, prompt, rest[:start])
        else:
            words = first_words(prompt.actions) if prompt else []
            if not name and (rest or not words):
                words += [*first_words(commands(view)), *ERRANDS]
                words += [f"{other.name}:" for other in prompts if other.name and not head]
        if found := _finishing(words, rest[start:]):
            return [printable(f"{head}{rest[:start]}{word} ") for word in found]
    return []


def _finishing(words: Iterable[str], tail: str) -> list[str]:
    begun = plain(tail) + " " * tail.endswith(" ")
    return [word for word in dict.fromkeys(words) if plain(word).startswith(begun)]


def _following(view: View, prompt: Prompt | None, before: str) -> list[str]:
    """The words that may come after `before`."""
    typed = [plain(word) for word in before.split()]
    action = action_begun(view, prompt, before)
    if action is None:
        return _errand_words(view, typed)
    picks = [field for field in action.fields if isinstance(field, Choice)]
    slot = next(
        (s for word in reversed(typed) for s in slots_of(action) if plain(s.id).startswith(word)), None
    )
    if typed[-1] == "at" and slot and slot.targets:
        return _labels(slot.targets)
    if named := [f for f in picks if typed[-1] == plain(f.id) or (typed[-1] == "at" and f.id == "target")]:
        return _labels(named[0].options)
    said = f" {' '.join(typed[1:])} "
    due = [f for f in picks if f.several or not any(f" {plain(o.label)} " in said for o in f.options)]
    words = (field_word(f) for f in action.fields if not isinstance(f, Allocate))
    fields = [word for word in words if f" {plain(word)} " not in f" {typed[0]}{said}"]
    slots = [*(["at"] if slot and slot.targets else []), *(s.id for s in slots_of(action) if not s.disabled)]
    return [*slots, *(_labels(due[0].options) if due else []), *fields]


def _errand_words(view: View, typed: list[str]) -> list[str]:
    seats = [seat.name for seat in pieces(view, Seat)]
    return {
        "sheet": [card.name for card in pieces(view, Card)],
        "suggest": [prompt.name for prompt in pieces(view, Prompt)],
        "help": [*first_words(commands(view)), *ERRANDS],
        "as": [*seats, "spectator"],
        "reissue": ["players", "watch", "second-gm", "seat"],
        "reissue seat": seats,
        "replay": list(STRIDES),
    }.get(" ".join(typed), [])


def _labels(options: Sequence[Option]) -> list[str]:
    return [spell_option(options, option.id) for option in options if not option.disabled]


def _about(id: str, label: str, hint: str) -> str:
    """A label is left out where the word says as much."""
    return hint or ("" if plain(label) == plain(id) else label)
