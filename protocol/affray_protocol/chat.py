"""The commands that people bring from other chats: `/w Bo psst`, `/gmroll d20`, `/me bows`.

The server obeys them in the text of any command that talks. A client only needs to know one when it sees it.
"""

import re
from typing import Literal, NamedTuple

Verb = Literal["say", "whisper", "side", "me", "roll", "gmroll", "blindroll", "selfroll"]

_SPELLINGS: dict[Verb, str] = {
    "say": "say ooc ic",
    "whisper": "w whisper tell msg pm",
    "side": "side party team",
    "me": "me em emote",
    "roll": "r roll pr publicroll",
    "gmroll": "gr gmr gmroll",
    "blindroll": "br broll blindroll",
    "selfroll": "sr selfroll secretroll",
}
VERBS: dict[str, Verb] = {word: verb for verb, words in _SPELLINGS.items() for word in words.split()}
_SLASHED = re.compile(r"\s*[/／](?![/／])\s*([^\W\d_]*)(.*)", re.DOTALL)
_OTHERWISE_MARKED = re.compile(r"\s*[!\\]([a-z]+)(\s.*)", re.DOTALL | re.IGNORECASE)


class ChatCommand(NamedTuple):
    word: str
    verb: Verb | None  # None if the word is unknown
    rest: str


def chat_command(line: str) -> ChatCommand | None:
    """None for plain text. `!` and a backslash serve as the slash, but only before a known word."""
    found = _SLASHED.match(line)
    if not found and (marked := _OTHERWISE_MARKED.match(line)) and marked[1].lower() in VERBS:
        found = marked
    return ChatCommand(found[1], VERBS.get(found[1].lower()), found[2].strip()) if found else None
