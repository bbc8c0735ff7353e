"""The options that several subcommands take."""

from pathlib import Path
from typing import Annotated

import typer

DataOption = Annotated[
    Path | None, typer.Option("--data", metavar="DIR", help="The data folder (also AFFRAY_DATA).")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
