"""The guide's game, installed as a stranger would install it, into a folder of its own."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from affray_server.engine import plugins

EXAMPLE = Path(__file__).parents[2] / "examples" / "snowball"
GUIDE = Path(__file__).parents[2] / "docs" / "writing-a-ruleset.md"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", folder, EXAMPLE], check=True
    )
    return folder


@pytest.fixture
def snowball(site, monkeypatch):
    """Its module, which the registry finds for the length of one test."""
    monkeypatch.syspath_prepend(site)
    forget_rulesets()
    yield importlib.import_module("affray_snowball")
    forget_rulesets()


@pytest.fixture(scope="session")
def powered_site(site, tmp_path_factory):
    """The game with the guide's diff applied. It takes another id, since a process has one set of kinds."""
    folder = tmp_path_factory.mktemp("powered")
    (diff,) = re.findall("```diff\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    hunks = [hunk.splitlines() for hunk in re.split("^@@.*\n", diff, flags=re.MULTILINE)[1:]]
    for file in (each for each in site.rglob("*") if each.is_file() and each.suffix != ".pyc"):
        text = file.read_text("utf-8")
        for hunk in list(hunks):
            old, new = ("\n".join(line[1:] for line in hunk if line[0] != sign) for sign in "+-")
            if old in text:
                text = text.replace(old, new)
                hunks.remove(hunk)
        copy = folder / str(file.relative_to(site)).replace("snowball", "slushball")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text.replace("snowball", "slushball"), "utf-8")
    assert hunks == []
    return folder


@pytest.fixture
def powered(powered_site, monkeypatch):
    monkeypatch.syspath_prepend(powered_site)
    forget_rulesets()
    yield importlib.import_module("affray_slushball")
    forget_rulesets()


def forget_rulesets():
    for cached in vars(plugins).values():
        if hasattr(cached, "cache_clear"):
            cached.cache_clear()
