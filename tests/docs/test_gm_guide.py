from pathlib import Path

from affray_server.commands.menu import BUILT_IN
from affray_server.engine.kinds import Options

GUIDE = Path(__file__).parents[2] / "docs" / "gm-guide.md"


def test_the_guide_lists_every_built_in_command_and_option():
    rows = [line for line in GUIDE.read_text(encoding="utf-8").splitlines() if line.startswith("| `")]
    listed = "".join(row.split("|")[1] for row in rows)
    words = [*(command.id for command in BUILT_IN), *Options.__struct_fields__]
    assert [word for word in words if f"`{word}`" not in listed] == []
