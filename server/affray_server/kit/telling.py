"""Lines of the log that everybody may hear."""

from collections.abc import Iterable
from typing import Any

from affray_protocol.views import Tone
from affray_server.engine import EVERYONE, Change, Game
from affray_server.kit.appearances import if_open


def announce(
    game: Game,
    event: str,
    text: str,
    who: str,
    /,
    *changes: Change,
    others: Iterable[str] = (),
    sums: str = "",
    detail: str = "",
    tone: Tone = "",
    **figures: Any,
) -> None:
    """Tells all who can see `who` and the `others` that the line names.

    The `sums` behind it are as secret as `who`'s sheet. Whoever may not see that gets `detail` instead.
    """
    game.tell(
        event,
        text,
        *changes,
        to=EVERYONE,
        about=[who, *others],
        detail=if_open(game, who, sums, detail) if sums else detail,
        gm_detail=sums,
        tone=tone,
        who=who,
        **figures,
    )


def tell_cut_short(game: Game, attacker: str) -> None:
    """For an attack that was on its way when the attacker or the target left the fight."""
    announce(game, "attack.cut-short", f"The attack by {game.name(attacker)} is cut short.", attacker)
