"""The guide's game, installed as a stranger would install it, into a folder of its own."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from affray_server.engine import plugins

EXAMPLE = Path(__file__).parents[2] / "examples" / "snowball"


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


def forget_rulesets():
    for cached in vars(plugins).values():
        if hasattr(cached, "cache_clear"):
            cached.cache_clear()
