// The client's copy of what it may see, kept in step by snapshots and patches.
import type { Line, Patch, Piece, Snapshot } from "./types";

export type View = Snapshot["view"];

export interface Mirror {
  readonly seq: number;
  readonly view: View;
  readonly log: readonly Line[];
  /** The server has lines older than the log's first. */
  readonly more: boolean;
}

export const BLANK: Mirror = { seq: -1, view: {}, log: [], more: false };

/** The mirror after a frame, or null if a patch went missing. What a patch leaves alone keeps its identity. */
export function applied(mirror: Mirror, frame: Snapshot | Patch): Mirror | null {
  if (frame.type === "snapshot") {
    return { seq: frame.seq, view: frame.view, log: frame.log ?? [], more: frame.more ?? false };
  }
  if (frame.seq !== mirror.seq + 1) return null;
  const view: Record<string, Piece> = { ...mirror.view };
  for (const key of frame.drop ?? []) delete view[key];
  for (const [key, edits] of Object.entries(frame.edit ?? {})) {
    if (key in view) view[key] = edits.reduce<unknown>(edited, view[key]) as Piece;
  }
  const log = frame.log ? [...mirror.log, ...frame.log] : mirror.log;
  return { ...mirror, seq: frame.seq, view: { ...view, ...frame.set }, log };
}

/** A copy with one value changed. An edit is the way to that value, and then the new one; null leaves it out. */
function edited(holder: unknown, [step, ...rest]: readonly unknown[]): unknown {
  if (rest.length === 0) return step;
  if (Array.isArray(holder)) return holder.map((item, place) => (place === step ? edited(item, rest) : item));
  const { [step as string]: old, ...others } = holder as Record<string, unknown>;
  const value = edited(old, rest);
  return value === null ? others : { ...others, [step as string]: value };
}
