"""The pages for GMs and players name commands, labels and keys that exist, and the contents are whole."""

import functools
import re

import pytest

from affray_protocol.chat import VERBS
from affray_server.commands.menu import BUILT_IN
from affray_server.engine.kinds import Options
from affray_server.engine.plugins import rulesets
from tests.docs.pages import DOCS, ROOT, bold, code, page, rows, section

WEB = ROOT / "web_client" / "src"
# On these pages, bold type is only for the words on a screen.
FOR_USERS = (
    "adventure",
    *("first-evening", "gm-guide", "player-guide", "streaming", "terminal", "library", "bestiary", "field"),
    *("maps", "powers", "files", "stat-lines", "forecast", "encounters", "fair-dice"),
)


@functools.cache
def source_lines():
    files = [*WEB.rglob("*.ts*"), *(ROOT / "server").rglob("*.py")]
    return "".join(each.read_text(encoding="utf-8") for each in files).replace("’", "'").split("\n")


def first_column(text):
    return {word for row in rows(text) for word in code(row[0])}


def test_the_guide_lists_every_built_in_command_and_option():
    assert {command.id for command in BUILT_IN} <= first_column(section("gm-guide", "Commands"))
    assert set(Options.__struct_fields__) <= first_column(section("gm-guide", "Table options"))


@pytest.mark.parametrize("name", ["gm-guide", "files", "encounters"])
def test_commands_are_listed_beside_their_own_labels(name):
    commands = [*BUILT_IN, *(command for game in rulesets() for command in game.commands)]
    named = [row for row in rows(page(name)) if code(row[0]) and row[1].startswith("**")]
    listed = {pair for row in named for pair in zip(code(row[0]), bold(row[1]), strict=True)}
    assert listed and listed <= {(command.id, command.label) for command in commands}


@pytest.mark.parametrize("name", FOR_USERS)
def test_words_in_bold_are_labels_in_the_source(name):
    def is_label(words):
        lines = "\n".join(line for line in source_lines() if words in line)
        return re.search(rf"""(["`>]|^ +){re.escape(words)}(["`<{{:]| ?\$?{{| ·|$)""", lines, re.M)

    assert [words for words in set(bold(page(name))) if not is_label(words)] == []


def test_the_guide_lists_the_keys_of_the_gms_page():
    shortcuts = (WEB / "gm" / "shortcuts.tsx").read_text(encoding="utf-8")
    bound = set(re.findall(r'(?:key: |command\()"(.)"', shortcuts))
    listed = {key for row in rows(section("gm-guide", "Keys")) for key in row[0].split(", ")}
    assert listed == bound | {"Esc", "0–9"}


def test_the_players_guide_lists_the_chat_commands():
    table = rows(section("player-guide", "Chat commands"))
    assert {word for row in table for word in re.findall(r"`/(\w+)", row[0] + row[1])} == set(VERBS)


def test_the_streaming_page_lists_the_overlays_parts():
    parts = (WEB / "table" / "overlayParts.ts").read_text(encoding="utf-8")
    listed = [
        (address.strip("`").removeprefix("?overlay="), *bold(title), size)
        for title, _, address, size in rows(section("streaming", "Separate parts"))
    ]
    assert listed == re.findall(r'(\w+): { title: "(.*?)", size: "(.*?)" }', parts)


def test_the_streaming_page_names_styles_that_exist():
    styles = "".join(each.read_text(encoding="utf-8") for each in (WEB / "styles").glob("*.css"))
    named = set(re.findall(r"(?<=[`\s])(?:--|\.)[a-z][\w-]+", section("streaming", "Changing its look")))
    assert named and named <= set(re.findall(r"(?:--|\.)[a-z][\w-]+", styles))


def test_the_contents_list_every_page():
    pages = {each.relative_to(DOCS).as_posix() for each in DOCS.rglob("*.md")} - {"README.md"}
    assert pages <= set(re.findall(r"\]\((.*?)\)", page("README")))
