"""`affray export`: a table's whole history, as a file."""

import asyncio
import gzip
import json
from pathlib import Path
from typing import Annotated

import typer

from affray_protocol.client import Client
from affray_protocol.links import Link
from affray_protocol.text import printable
from affray_protocol.transfers import download_export
from affray_server import disk
from affray_server.commands.options import JsonOption


def export(
    gm_link: Annotated[str, typer.Argument(metavar="GM_LINK", help="The GM's link, in quotes.")],
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Where to write it. A name ending in .gz is compressed.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Save a table's whole history as a file, for `affray import`.

    It holds the GM's secrets, but no link.

    Example: affray export "http://localhost:8420/t/TABLE#SECRET" campaign.json
    """
    data, notes = asyncio.run(_download(Link.parse(gm_link)))
    if file.suffix.lower() == ".gz":
        data = gzip.compress(data, 6)
    with disk.replacing(file) as draft:
        draft.write_bytes(data)
    if as_json:
        print(json.dumps({"file": str(file), "bytes": len(data), "left_out": notes}))
    else:
        print("\n".join(map(printable, [f"Wrote {file} ({len(data):,} bytes).", *notes])))


async def _download(link: Link) -> tuple[bytes, tuple[str, ...]]:
    async with Client(link) as table:
        exported, data = await download_export(table)
    return data, exported.notes
