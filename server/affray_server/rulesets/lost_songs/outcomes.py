"""How this game records what a power does: damage, death, and an effect in free words."""

from msgspec.structs import replace

from affray_server.engine import THE_GM, Game
from affray_server.kit import conditions, effects, powers
from affray_server.kit.entries import changed
from affray_server.kit.telling import announce
from affray_server.rulesets.lost_songs.sheet import SHEET

LONGEST_LABEL = 40


def hurt(game: Game, use: powers.Use, who: str, damage: int) -> None:
    """No soak applies. In a round, who is brought down still strikes, and falls with the others."""
    if game.fighting and game.active(who) and use.who != THE_GM:
        sheet = game.need(SHEET, who)
        change = SHEET.put(who, replace(sheet, health_lost=sheet.health_lost + damage))
        game.record("lost-songs.wounded", change, who=who, damage=damage)
    else:
        game.ruleset.harm(game, who, damage)


def slay(game: Game, who: str) -> None:
    """The fight is decided at the round's end, once the wounds of the others have been reckoned."""
    announce(
        game,
        "lost-songs.slain",
        f"{game.name(who)} dies.",
        who,
        changed(game, who, status="dead"),
        tone="blow",
    )


def label_of(power: powers.Power) -> str:
    """What a card shows for an effect that no rule reads, and whose entry gives no duration. Else empty."""
    if power.duration or power.modifies or conditions.usual_name(power.effect) in (*conditions.NAMES, "dead"):
        return ""
    words = power.effect.rstrip(".")
    return words if len(words) <= LONGEST_LABEL else power.name[:LONGEST_LABEL]


def put_label(game: Game, use: powers.Use, who: str) -> None:
    """Between fights it is only told, or it would hang on its bearer through the next fight."""
    text = f"{use.power.name} on {game.name(who)}: {use.power.effect.rstrip('.')}."
    if game.fighting and not effects.has(game, who, label := label_of(use.power)):
        effects.begin(game, who, effects.Effect(label, source=use.who), text)
    else:
        announce(game, "lost-songs.effect-told", text, who)
