"""What a character gets out of a fight: XP, awards, an edge, a nickname, and the telling of it."""

from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer, Text
from affray_protocol.text import fold
from affray_server.engine import EVERYONE, Game, Kind, Life, Offer, Question, Reader, Sight
from affray_server.kit.entries import changed
from affray_server.kit.forms import LEAVE_IT
from affray_server.kit.severity import EDGE
from affray_server.kit.telling import announce
from affray_server.rulesets.be67.sheet import SHEET
from affray_server.rulesets.be67.standing import LEARNED, breed_of

INSTANT_KILL = "Instant Kill"
MOST_AWARDS = 100  # different ones

# The Environmental Damage that a character has yet to describe. A new kill takes an old one's place.
UNTOLD = Kind("be67.untold", tuple[int, int], audience=EVERYONE, life=Life.FIGHT)  # which kill, how much


def gain_xp(game: Game, who: str, points: int, *, double: bool = False) -> None:
    sheet, xp = game.get(SHEET, who), points * (2 if double else 1)
    if sheet and not sheet.npc and xp:
        text = f"{game.name(who)} gains {xp} XP{', double for the lesson' if double else ''}."
        richer = SHEET.put(who, replace(sheet, xp=sheet.xp + xp))
        announce(game, "be67.xp-gained", text, who, richer, xp=xp)


def give_award(game: Game, who: str, award: str) -> None:
    sheet = game.need(SHEET, who)
    award = next((known for known in sheet.awards if fold(known) == fold(award)), award)
    awards = sheet.awards | {award: sheet.awards.get(award, 0) + 1}
    text = f"{game.name(who)} earns the {award} award."
    honoured = SHEET.put(who, replace(sheet, awards=awards))
    announce(game, "be67.awarded", text, who, honoured, tone="ruling", award=award)


def learn_edge(game: Game, who: str, breed: str, *, lasting: bool) -> None:
    sheet = game.need(SHEET, who)
    if lasting:
        sheet = replace(sheet, edges=tuple(dict.fromkeys((*sheet.edges, breed))))
    else:
        sheet = replace(sheet, edges_once=tuple(dict.fromkeys((*sheet.edges_once, breed))))
        game.record("be67.edge-noted", LEARNED.put(who, (*(game.get(LEARNED, who) or ()), breed)))
    when = "from now on" if lasting else "in the next fight with them"
    text = f"{game.name(who)} has +{EDGE} against {breed} {when}."
    announce(game, "be67.edge-won", text, who, SHEET.put(who, sheet), breed=breed)


def use_up_edges(game: Game) -> None:
    """At the end of a fight: an edge for one fight goes once its breed has been met again."""
    present = [each for each in game.combatants() if not each.benched]
    for each in present:
        met = {fold(breed_of(game, foe.id)) for foe in present if foe.side != each.side and not foe.hidden}
        sheet, learned = game.need(SHEET, each.id), game.get(LEARNED, each.id) or ()
        kept = tuple(breed for breed in sheet.edges_once if breed in learned or fold(breed) not in met)
        game.record("be67.edges-used", SHEET.put(each.id, replace(sheet, edges_once=kept)))


class Describe(Question, frozen=True, tag="be67.describe"):
    kill: int

    def stands(self, game: Reader) -> bool:
        untold = game.get(UNTOLD, self.actor)
        return untold is not None and untold[0] == self.kill

    def offer(self, sight: Sight) -> Offer:
        _, excess = sight.need(UNTOLD, self.actor)
        story = Text("text", "What happens", 2000, lines=True)
        actions = [Action("describe", "Describe it", (story,)), LEAVE_IT]
        title = f"Describe {excess} Environmental Damage" if excess else "Describe the blow"
        return Offer(title, actions, Answer("pass"), "What else breaks, bursts or burns?")

    def resolve(self, game: Game, answer: Answer) -> None:
        if story := " ".join(answer.text("text").split()):
            text = f"{game.name(self.actor)} tells it: {story}"
            announce(game, "be67.described", text, self.actor, tone="blow")


def describing(game: Game, who: str, excess: int) -> Describe:
    kill = (game.get(UNTOLD, who) or (0, 0))[0] + 1
    game.record("be67.story-due", UNTOLD.put(who, (kill, excess)))
    return Describe(who, kill)


class Nickname(Question, frozen=True, tag="be67.nickname"):
    def stands(self, game: Reader) -> bool:
        return True  # the dead are remembered by theirs

    def offer(self, sight: Sight) -> Offer:
        actions = [Action("nickname", "Take a nickname", (Text("text", "Nickname", 60),)), LEAVE_IT]
        return Offer("That blow has earned a nickname", actions, Answer("pass"))

    def resolve(self, game: Game, answer: Answer) -> None:
        if nickname := answer.text("text"):
            named = changed(game, self.actor, nickname=nickname)
            text = f"{game.name(self.actor)} is known as “{nickname}” from now on."
            announce(game, "be67.nicknamed", text, self.actor, named)
