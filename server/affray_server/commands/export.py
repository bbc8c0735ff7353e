"""`affray export`"""

import asyncio
import gzip
import json
import os
from pathlib import Path
from typing import Annotated

import typer

from affray_protocol.client import Client
from affray_protocol.errors import AffrayError
from affray_protocol.links import Link
from affray_protocol.text import printable
from affray_protocol.transfers import download_export
from affray_server.commands import hosting


def export(
    gm_link: Annotated[str, typer.Argument(help="The GM's link, in quotes.")],
    file: Annotated[Path, typer.Argument(help="Where to write it. A name ending in .gz is compressed.")],
    as_json: hosting.JsonOption = False,
) -> None:
    """Save a table's whole history as a file, for `affray import`. It holds the GM's secrets, but no link.

    Example: affray export "http://localhost:8420/t/TABLE#SECRET" campaign.json
    """
    data, notes = asyncio.run(_download(Link.parse(gm_link)))
    if file.suffix.lower() == ".gz":
        data = gzip.compress(data, 6)
    _write(file, data)
    if as_json:
        print(json.dumps({"file": str(file), "bytes": len(data), "left_out": notes}))
    else:
        print("\n".join(map(printable, [f"Wrote {file} ({len(data):,} bytes).", *notes])))


async def _download(link: Link) -> tuple[bytes, tuple[str, ...]]:
    async with Client(link) as table:
        exported, data = await download_export(table)
    return data, exported.notes


def _write(file: Path, data: bytes) -> None:
    """Whole or not at all, so that a full disk cannot spoil last week's export of the same name."""
    if file.exists() and not file.is_file():
        raise AffrayError(f"{file} is a folder or a device. Name a file, such as campaign.json.")
    draft = file.resolve().with_name(f".affray-export-{os.getpid()}")
    try:
        with draft.open("wb") as out:
            try:
                out.write(data)
                out.flush()
                os.fsync(out.fileno())
            except OSError:
                draft.unlink()
                raise
        draft.replace(file.resolve())
    except OSError as error:
        raise AffrayError(f"{file} cannot be written: {error.strerror or error}.") from None
