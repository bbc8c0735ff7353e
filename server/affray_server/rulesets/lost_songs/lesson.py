"""The table option `lesson`: one rule a round, told with the learner's own dice."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from affray_protocol.views import Panel
from affray_server.engine import Sight
from affray_server.kit.rounds import round_of
from affray_server.rulesets.lost_songs.characters import core_points
from affray_server.rulesets.lost_songs.figures import figures_of
from affray_server.rulesets.lost_songs.plan import PLAN, multipliers, plan_of, tally, target_of
from affray_server.rulesets.lost_songs.pool import POOL, Pool
from affray_server.rulesets.lost_songs.sheet import OPTIONS, SHEET, Sheet


class Bout(NamedTuple):
    """The round at hand, as the learner sees it."""

    sight: Sight
    who: str
    sheet: Sheet
    pool: Pool
    foe: str

    @property
    def foe_name(self) -> str:
        return self.sight.name(self.foe)


def _striking(bout: Bout) -> str:
    known = figures_of(bout.sight, bout.foe)
    base = core_points.attack(bout.sheet, shot=False)
    goal = f"{bout.foe_name}'s armour class{f' of {known.armor_class}' if known else ''}"
    return (
        "Your dice are rolled: ones are lost, and each six adds a die. Now spend them. "
        f"Dice in Attack add to your base of {base}, and hit if that meets {goal}. "
        "Dice in Damage are the wound: at least one, and no more than in Attack.\n"
        'Unsure? "Suggest" fills in an answer, and says why.'
    )


def _doubling(bout: Bout) -> str:
    faces = Counter(die.face for die in bout.pool.dice)
    face = max(faces, key=lambda face: (faces[face] > 1, face), default=0)
    alike = min(faces[face], 3)
    yours = (
        f"Place {alike} of your {face}s, and each is worth {face * multipliers(alike)[0]}. "
        "Try one in Attack and one in Damage."
        if alike > 1
        else "You hold none this round, so attack as before, and watch for them."
    )
    return (
        "Two alike each count twice, and three alike three times, even when they are split among "
        f"Attack, Damage, Defend and Soak.\n{yours}"
    )


def _ordering(bout: Bout) -> str:
    theirs = bout.sight.get(POOL, bout.foe)
    against = f", against {bout.foe_name}'s {theirs.initiative}" if theirs else ""
    advice = (
        f"Read what {bout.foe_name} has declared, and spend no more on Attack than it takes to hit."
        if bout.sight.get(PLAN, bout.foe)
        else f"{bout.foe_name} has shown nothing, so you must guess."
    )
    return (
        f"Your initiative is the sum of your roll: {bout.pool.initiative}{against}. The slower declares "
        f"first and the faster answers, but all blows land at once.\n{advice}"
    )


def _guarding(bout: Bout) -> str:
    theirs, known = plan_of(bout.sight, bout.foe), figures_of(bout.sight, bout.foe)
    armor_class = core_points.armor_class(bout.sheet)
    threat = "No attack on you has been declared, so this round any guard is a guess."
    if known and target_of(theirs) == bout.who:
        attack = known.attack + sum(tally(theirs, shield=False).attack)
        short = attack + 1 - armor_class
        remedy = f"{short} in Defend turns it aside" if short > 0 else "it misses as it is"
        threat = f"{bout.foe_name}'s attack comes to {attack}: {remedy}."
    return (
        f"Dice in Defend add to your armour class of {armor_class}. If that cannot stop a blow, "
        f"dice in Soak come off its damage; each needs a Defend die as its partner.\n{threat}"
    )


def _delaying(_: Bout) -> str:
    return (
        "Up to two dice in Delay are carried into the next round, on top of its roll. That makes doubles "
        "likelier, and one great blow out of two poor ones.\nTry it with a die that you can spare."
    )


def _tiring(bout: Bout) -> str:
    track = bout.sheet.endurance_track
    left = f"You have {track.left} of {track.total} left." if track else "You never tire."
    return (
        "Each die that you use costs one Endurance. In its last band you roll a die fewer, and at none you "
        f"collapse. A die in Regain wins back its face.\n{left} Leave out the dice that change nothing."
    )


class Teaching(NamedTuple):
    title: str
    gist: str
    words: Callable[[Bout], str]


STEPS = (
    Teaching("Attack and damage", "Attack dice must meet the armour class; Damage dice wound.", _striking),
    Teaching("Doubles", "Two alike count twice, and three alike three times.", _doubling),
    Teaching("The slower declares first", "Initiative is the sum of your roll.", _ordering),
    Teaching("Defend and soak", "Defend adds to armour class; Soak comes off damage.", _guarding),
    Teaching("Delay", "Carry up to two dice into the next round.", _delaying),
    Teaching("Endurance", "Each die used costs one; Regain wins some back.", _tiring),
)


def coaching(sight: Sight) -> Panel | None:
    """For a player with a character, from the first round on."""
    if not sight.need(OPTIONS).lesson or sight.is_gm or not (round := round_of(sight)):
        return None
    who = next((each.id for each in sight.combatants() if sight.controls(each.id)), "")
    if who and not sight.fighting:
        gists = tuple((step.title, step.gist) for step in STEPS)
        return Panel("What to remember", rows=gists)
    if not (pool := sight.get(POOL, who)) or not (foes := sight.foes(who)):
        return None
    if round > len(STEPS):
        text = "That is the whole round. The other drop dice, such as Bind, are yours to try."
        return Panel("Now finish the fight", text, leading=True)
    step, bout = STEPS[round - 1], Bout(sight, who, sight.need(SHEET, who), pool, foes[0].id)
    return Panel(f"{round} of {len(STEPS)}: {step.title}", step.words(bout), leading=True)
