"""The container, Compose and systemd files are never run here, so hold them and the guide to the code."""

import json
import re

import pytest
import typer

from affray_cli.main import assemble
from tests.hosting.haproxy import INFRA

GUIDE = (INFRA.parent / "docs/hosting.md").read_text(encoding="utf-8")
SERVE = typer.main.get_command(assemble(["serve"])).commands["serve"]
OF_THE_SERVER = {each.envvar for each in SERVE.params if each.envvar} | {"AFFRAY_DATA", "AFFRAY_HOST_KEY"}


def variables_in(name):
    return set(re.findall(r"AFFRAY_\w+", (INFRA / name).read_text()))


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("Dockerfile", r'CMD \["serve", (.*)\]'),
        ("compose.yaml", r"command: \[serve, (.*)\]"),
        ("affray.service", "ExecStart=.*/affray serve (.*)"),
    ],
)
def test_serve_takes_the_flags_and_variables_that_it_is_given(name, pattern):
    flags = re.findall(r'[^\s,"]+', re.search(pattern, (INFRA / name).read_text())[1])
    assert SERVE.make_context("serve", flags).params["log_json"], "or the host's link would be logged"
    assert variables_in(name) <= OF_THE_SERVER | variables_in("haproxy.cfg")


def test_the_image_is_given_every_folder_that_the_package_is_built_from():
    wheel = re.search(r"^packages = (\[.*?),\n\]", (INFRA.parent / "pyproject.toml").read_text(), re.S | re.M)
    allowed = (INFRA.parent / ".dockerignore").read_text().splitlines()
    assert {f"!{package.partition('/')[0]}" for package in json.loads(f"{wheel[1]}]")} <= set(allowed)


def test_the_guide_names_every_flag_and_variable():
    flags = [flag for each in SERVE.params for flag in each.opts]
    names = [*flags, *OF_THE_SERVER, *variables_in("haproxy.cfg")]
    assert [name for name in names if not re.search(rf"`{name}[` ]", GUIDE)] == []
