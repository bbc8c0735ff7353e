"""Finds what would change a roll in the words after it, so that it is refused and not taken for a comment."""

import re

ADVANTAGE = r"(adv(?:antage)?|dis(?:adv(?:antage)?)?)\b"
BOON = r"(boon|bane)(s?)\b"
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER = rf"(?:\d+|{'|'.join(NUMBER_WORDS)})\b"

KEEP = "to keep or drop dice, write 4d6kh3 or 4d6dl1"
EXPLODE = "to explode dice on their top face, write 2d6!"
ONE_ROLL = "make rolls one at a time, or add them up, as in 1d8+1d6"
ADV = "for advantage or disadvantage, write d20+1 adv or d20+1 dis"
_REROLL = "to re-roll once, write 4d6ro<3 or 4d6ro1"
_SUCCESSES = "to count successes, write 7d10cs>=6"
_SUM = "write all the arithmetic first and in figures, as in d20+4, (1d8+2)*2 or 8d6/2"
_UNKNOWN = "the only modifiers are kh, kl, dh, dl, !, ro<3 and cs>=6"

_ABILITY = r"(?:str|dex|con|int|wis|cha|strength|dexterity|prof|proficiency|mod|modifier|bonus)\b"
_TAIL = r" *(?:$|[,;.])"
_STRANDED = rf"(?:\+| [-*]) *(?:\d*[dw]\d|\d+\b)|\b\d+ *{BOON}|\b(?:{ADVANTAGE}|echo) *$"


def _modifier(letters: str) -> str:
    """Another bot's, such as `e20`. Further on in a comment, one in capitals is a name, as in "room B2"."""
    numbered = rf"(?:^(?:{letters})|(?<= )(?-i:{letters}))[<>=]*\d+(?!\w*d\d)"
    return rf"{numbered}|^(?-i:{letters})(?: +[<>=\d]|$)"


# The first that is found decides which spelling is offered.
_MEANT = (
    (_modifier("k|kh|kl|km|dh|dl|p|ph|pl"), KEEP),
    (_modifier("t|f|b|cs|cf|df|sf|ms"), _SUCCESSES),
    (_modifier("e|ie|xo"), EXPLODE),
    (_modifier("r|rr|ro|ra|ir"), _REROLL),
    (_modifier("mi|ma|min|max"), _UNKNOWN),
    (rf"\b(?:plus|minus|times|(?:divided|multiplied) by) +(?:{NUMBER}|\d*d\d|(?:my )?{_ABILITY})", _SUM),
    (rf"\b(?:\d*d(?:\d+\b|\d+[a-z]|%)|\d+w\d+\b|\d+df\b)|\b{NUMBER} times\b|\brepeat \d", ONE_ROLL),
    (rf"^(?:roll(?:ed)? )?(?:twice|thrice)\b|\btwice{_TAIL}", ONE_ROLL),
    (
        r"\b(?:drop|keep|discard|remove|ignore|take|without|minus)\w* (?:the )?(?:\w+ )?(?:high|low)est\b",
        KEEP,
    ),
    (rf"\b(?:drop|keep) (?:\w+ )?(?:{NUMBER}|high(?:er)?|low(?:er)?|best|worst){_TAIL}", KEEP),
    (rf"^(?:the )?(?:highest|lowest|higher|lower|best|worst|top)(?: (?:of )?{NUMBER}|{_TAIL})", KEEP),
    (
        rf"\bre-?roll\w* (?:on |all |any |an? |the |below |under )*(?:[<\d]|ones|twos|once|lowest|{NUMBER})",
        _REROLL,
    ),
    (rf"\b(?:explod(?:e|es|ing)|acing|open.ended)(?: dice| on\b| \d| sixes| tens|{_TAIL})", EXPLODE),
    (
        r"\b(?:count|success(?:es)?|hits) (?:on|over|above) (?:an? )?\d|^count (?:\d|succ|hits|sixes)",
        _SUCCESSES,
    ),
    (rf"\b(?:add|subtract|less|bonus|penalty|mod|modifier) {NUMBER}|^(?:and|with) {NUMBER} *$", _SUM),
    (rf"(?:^| )[x/^%] *\d|\* *\d|\b{_ABILITY}-\d|\b(?:halved|doubled|tripled){_TAIL}", _SUM),
    (r"^(?:half|halve|double|triple)(?: damage| dmg| it| dice)? *$", _SUM),
    (rf"\b(?:with|at) {ADVANTAGE}|^(?:disad|ea) *$", ADV),
    (rf"\b(?:{NUMBER}|with(?: an?)?) {BOON}", "put boons and banes after the dice, as in d20+2 2 boons"),
    (r"\b(?:min|max)(?:imum)? (?:of )?\d|^at (?:least|most) \d|\bround(?:ed)? up *$", _UNKNOWN),
    (r"^maxi?(?:mum|mi[sz]ed?)(?: damage)? *$", _UNKNOWN),
)
_FLAGS = re.ASCII | re.IGNORECASE


def stranded_at(comment: str) -> int | None:
    """Where our own notation stands in `comment`: `1d8 slashing + 1d6` must not lose its second half."""
    found = re.search(_STRANDED, comment, _FLAGS)
    return found.start() if found else None


def meant_as_dice(comment: str) -> tuple[int, str] | None:
    """Where words or another bot's notation stand in `comment`, and how we write that."""
    for pattern, spelling in _MEANT:
        if found := re.search(pattern, comment, _FLAGS):
            return found.start(), spelling
    return None
