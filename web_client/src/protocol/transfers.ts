// Exports are larger than a frame, so they travel in chunks.
import type { Client } from "./client";
import { token } from "./codec";
import { type Exported, type Invitations, MAX_FRAME } from "./types";

const CHUNK = MAX_FRAME / 2;

export async function downloadExport(gm: Client): Promise<[Exported, Blob]> {
  const exported = await gm.request({ kind: "export" });
  const chunks: BlobPart[] = [];
  for (let offset = 0; offset < exported.size; offset += CHUNK) {
    chunks.push((await gm.request({ kind: "fetch", id: exported.id, offset })).data.slice());
  }
  return [exported, new Blob(chunks)];
}

/** Opens a new table from the file. */
export async function uploadExport(host: Client, file: Blob): Promise<Invitations> {
  const id = token();
  // An empty file is sent too, for the server to say what is wrong with it.
  for (let offset = 0; offset === 0 || offset < file.size; offset += CHUNK) {
    const data = new Uint8Array(await file.slice(offset, offset + CHUNK).arrayBuffer());
    await host.request({ kind: "upload", id, data, offset });
  }
  return host.request({ kind: "import-table", id });
}
