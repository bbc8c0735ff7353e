"""Lines of the log, told so that they give no secret sheet away."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from affray_protocol.views import Cue, Die, Tone
from affray_server.engine import EVERYONE, Change, Game, Reader, sheet_audience
from affray_server.kit.appearances import has_public_sheet
from affray_server.kit.effects import EFFECTS, any_named


class Sum(NamedTuple):
    """A part of a line's sums, public only if all the `sheets` that it draws on are. THE_GM's never is."""

    text: str
    sheets: Sequence[str]
    otherwise: str = ""  # what the public gets in its place
    unnamed: Sequence[str] = ()  # terms that come of a secret effect: the public gets only their numbers

    @property
    def public(self) -> str:
        text = self.text
        for name in self.unnamed:
            text = text.replace(f" {name}", " modifier")
        return text


def is_evident(reader: Reader, who: str, *names: str) -> bool:
    """Whether everybody can see that it is under one of these effects."""
    return any_named(reader.get(EFFECTS, who) or (), names)


def not_evident(reader: Reader, who: str, *names: str) -> list[str]:
    """For `unnamed`, of terms that are named after the effects that they come of."""
    return [name for name in names if not is_evident(reader, who, name)]


def announce(
    game: Game,
    event: str,
    text: str,
    who: str,
    /,
    *changes: Change,
    others: Iterable[str] = (),
    sums: str | Sequence[Sum] = "",
    detail: str = "",
    tone: Tone = "",
    cue: Cue | None = None,
    **figures: Any,
) -> None:
    """Tells all who can see `who` and the `others` that the line names.

    The GM gets the whole `sums` behind it. As plain text they are as secret as `who`'s sheet. Sums that draw
    on other sheets come in parts. Whoever may see none of them gets `detail` instead.
    """
    parts = [Sum(sums, [who])] if isinstance(sums, str) else sums
    public = "".join(
        part.public if all(has_public_sheet(game, each) for each in part.sheets) else part.otherwise
        for part in parts
    )
    game.tell(
        event,
        text,
        *changes,
        to=EVERYONE,
        about=[who, *others],
        detail=public.removeprefix(", ") or detail,
        gm_detail="".join(part.text for part in parts),
        tone=tone,
        cue=cue,
        who=who,
        **figures,
    )


def dice_shown(sides: int, *faces: int) -> tuple[Die, ...]:
    """For a cue, of a roll whose faces everybody is told."""
    return tuple(Die(face, sides) for face in faces)


def dice_if_public(game: Game, who: str, sides: int, *faces: int) -> tuple[Die, ...]:
    """For a cue, of a roll that is as secret as `who`'s sheet."""
    return dice_shown(sides, *faces) if has_public_sheet(game, who) else ()


def tell_keepers(game: Game, event: str, text: str, who: str, /, *changes: Change, sums: str = "") -> None:
    """For a `text` that itself holds figures: only those who see `who`'s sheet are told."""
    game.tell(event, text, *changes, to=sheet_audience(game, who), about=[who], detail=sums, who=who)


def tell_cut_short(game: Game, attacker: str) -> None:
    """For an attack that was on its way when the attacker or the target left the fight."""
    announce(game, "attack.cut-short", f"The attack by {game.name(attacker)} is cut short.", attacker)
