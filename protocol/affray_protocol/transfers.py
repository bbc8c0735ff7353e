"""Exports are larger than a frame, so they travel in chunks."""

import secrets
from typing import BinaryIO

from affray_protocol.client import Client
from affray_protocol.requests import (
    CHUNK,
    Chunk,
    Done,
    Export,
    Exported,
    Fetch,
    ImportTable,
    Invitations,
    Upload,
)


async def download_export(gm: Client) -> tuple[Exported, bytes]:
    exported = await gm.request(Export(), Exported)
    chunks = [
        await gm.request(Fetch(exported.id, offset), Chunk) for offset in range(0, exported.size, CHUNK)
    ]
    return exported, b"".join(chunk.data for chunk in chunks)


async def upload_export(host: Client, file: BinaryIO) -> Invitations:
    """Opens a new table from the file."""
    id, offset = secrets.token_urlsafe(16), 0
    while True:
        await host.request(Upload(id, data := file.read(CHUNK), offset), Done)
        if not data:
            return await host.request(ImportTable(id), Invitations)
        offset += len(data)
