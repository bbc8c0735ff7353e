"""What is being asked, and what can be typed in reply."""

import re

from rich.console import Group, RenderableType
from rich.text import Text

from affray_cli import phrases
from affray_cli.offers import Offer, action_begun, by_shape, choices, field_help, hands, offers
from affray_cli.screen.ink import Flow, dice, ink, spaced
from affray_cli.seats import only_watches
from affray_protocol.prompts import Action
from affray_protocol.spelling import usage
from affray_protocol.views import Prompt, View, commands, pieces
from affray_protocol.vocabulary import slots_of
from affray_protocol.words import plain


def question(view: View, prompt: Prompt | None, line: str) -> RenderableType:
    begun = action_begun(view, prompt, line)
    if begun and not slots_of(begun) and begun.fields:
        asked = _asked(view, prompt) if prompt and begun in prompt.actions else []
        return Group(*asked, *_form(begun, line))
    if prompt is None:
        return _idle(view)
    if prompt.locked and not line:
        return Group(*_asked(view, prompt))
    named = [action for action in prompt.actions if slots_of(action) and line.startswith(f"{action.id} ")]
    offered = offers(named or prompt.actions)
    return Group(*_asked(view, prompt), Flow(_offers(offered), " · "), *_about(offered, line))


def _asked(view: View, prompt: Prompt) -> list[RenderableType]:
    held = [
        spaced(
            [
                ink(f"{label}:" if len(hands(prompt.actions)) > 1 else "", "dim"),
                *dice(phrases.as_dice(items), notes=True),
            ]
        )
        for label, items in hands(prompt.actions)
    ]
    state = "a player's prompt" if not prompt.mine else "» your turn «" if prompt.awaited else ""
    state = state or ("in secret, ahead of your turn" if prompt.sealed else "")
    others = len(pieces(view, Prompt)) - 1
    title = [ink(phrases.heading(prompt), "bold"), *held, ink("" if prompt.locked else state, "yellow")]
    title.append(ink(f"+{others} more (^N)" if others else "", "dim"))
    lines = [ink(prompt.text), ink(prompt.locked * "■ " + phrases.lock_words(prompt), "magenta")]
    return [Flow(title), *(line for line in lines if line)]


def _offers(offered: list[Offer]) -> list[Text]:
    open_ones = [
        ink("|".join(words), "bold green") + ink(rest and f" {rest}", "dim")
        for words, rest in by_shape(offered)
    ]
    return open_ones + [ink(f"✗ {o.word} ({o.disabled.rstrip('.')})", "dim") for o in offered if o.disabled]


def _about(offered: list[Offer], line: str) -> list[Text]:
    """More about the slot that is being filled."""
    typed = [plain(word) for word in reversed(line.split()) if word != "at"]
    offer = next((o for word in typed for o in offered if plain(o.word).startswith(word)), None)
    if offer is None or not (offer.about or offer.targets):
        return []
    targets = f"At {choices(offer.targets)}." if offer.targets else ""
    return [ink(" ".join(filter(None, [f"{offer.word}:", offer.about, targets])), "italic")]


def _form(action: Action, line: str) -> list[RenderableType]:
    """The action's shape, and its fields: of a long form, only the one being filled."""
    shape = [ink(part, "green") for part in re.findall(r"\[.*?\]|\S+", usage(action))]
    title = Flow([*shape, ink(f" {action.hint or action.label}")], " ")
    by_id = {plain(field.id): field for field in action.fields}
    named = [by_id[word] for word in map(plain, line.split()) if word in by_id]
    fields = action.fields if len(action.fields) < 4 else named[-1:] or action.fields[:1]
    return [title, Flow(ink(field_help(field, prefilled=action.prefill), "dim") for field in fields)]


def _idle(view: View) -> RenderableType:
    waiting = len(pieces(view, Prompt))
    advice = phrases.next_step(view) or (
        "You are watching." if only_watches(view) else "Nothing is asked of you just now."
    )
    advice += ' To answer for a player, press ^N or type "NAME: answer".' if waiting else ""
    words = [action.id for action in commands(view) if not action.disabled]
    return Group(
        ink(advice), Flow((ink(word, "green") for word in [*words, "sheet", "history", "help"]), " ")
    )
