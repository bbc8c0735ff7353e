// The board's geometry. The centre is the origin, and angles run clockwise from the top, in radians.
// A narrow wedge at the top carries the rings' names; the sectors share the rest.
import type { Board, Marker } from "../protocol/types";

/** Radii: the centre's disc, the outermost ring's edge, the band of names, and the rim. */
export const HUB = 58;
export const FIELD = 232;
export const NAMES = 286;
export const RIM = 328;
export const WEDGE = 0.2;

const DIE = 40; // the width that a die is drawn at
const LARGEST = 34;
const FILLED = 0.92; // of a sector's width, so that no die touches a spoke
const RIM_STEP = 0.155;

type Point = [x: number, y: number];

interface Laid {
  key: string;
  marker: Marker;
  shared: boolean;
  at: Point;
  scale: number;
}

export function polar(radius: number, angle: number): Point {
  return [radius * Math.sin(angle), -radius * Math.cos(angle)];
}

export function span(board: Board, sector: number): [from: number, to: number] {
  const width = (2 * Math.PI - 2 * WEDGE) / board.sectors.length;
  return [WEDGE + sector * width, WEDGE + (sector + 1) * width];
}

export function ringEdges(board: Board, ring: number): [outer: number, inner: number] {
  const width = (FIELD - HUB) / Math.max(1, board.rings.length);
  return [FIELD - ring * width, FIELD - (ring + 1) * width];
}

function curve(radius: number, from: number, to: number): string {
  const large = Number(Math.abs(to - from) > Math.PI);
  return `${polar(radius, from)}A${radius} ${radius} 0 ${large} ${Number(to > from)} ${polar(radius, to)}`;
}

export function segment(outer: number, inner: number, from: number, to: number): string {
  return `M${curve(outer, from, to)}L${curve(inner, to, from)}z`;
}

export function upsideDown(from: number, to: number): boolean {
  return Math.cos((from + to) / 2) < -0.01;
}

/** An arc to write along, centred on `radius` and turned so that the words are never upside down. */
export function baseline(radius: number, size: number, from: number, to: number): string {
  const lift = size * 0.32;
  return `M${upsideDown(from, to) ? curve(radius + lift, to, from) : curve(radius - lift, from, to)}`;
}

/** The type size at which a text fits a length, up to `largest`. */
export function fitted(text: string, length: number, largest: number): number {
  return Math.min(largest, length / (0.56 * text.length));
}

/** Every die on the board, with its place. A die keeps its key as it moves, so that it glides. */
export function layOut(board: Board): Laid[] {
  const rim = board.rim ?? [];
  const sectorOf = ({ owner = "" }: Marker) =>
    board.sectors.findIndex((sector) => sector.label === owner || sector.foes?.includes(owner));
  const ringOf = ({ ring = 0 }: Marker) => Math.min(ring, board.rings.length - 1);
  const spots = board.sectors.flatMap((sector, index) => {
    const markers = [...(sector.markers ?? []), ...rim.filter((marker) => sectorOf(marker) === index)];
    markers.sort((a, b) => Number(!!a.foe) - Number(!!b.foe));
    return board.rings.flatMap((_, ring) =>
      inCell(
        markers.filter((marker) => ringOf(marker) === ring),
        ringEdges(board, ring),
        span(board, index),
      ),
    );
  });
  spots.push(...inHub(board.centre ?? []), ...onRim(rim.filter((marker) => sectorOf(marker) < 0)));

  const seen = new Map<string, number>();
  const laid = spots.map((spot) => {
    const shared = rim.includes(spot.marker);
    const name = shared ? `rim/${rim.indexOf(spot.marker)}` : `${spot.marker.owner}/${spot.marker.die.face}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return { ...spot, shared, key: `${name}/${seen.get(name)}` };
  });
  return laid.sort((a, b) => a.key.localeCompare(b.key)); // reordering elements would cut the glide short
}

type Spot = Pick<Laid, "marker" | "at" | "scale">;

/** In one row along the ring or in several, whichever leaves the dice larger. */
function inCell(markers: Marker[], [outer, inner]: [number, number], [from, to]: [number, number]): Spot[] {
  const sizeIn = (rows: number) => {
    const depth = (outer - inner) / rows;
    return Math.min(
      LARGEST + 6,
      depth,
      (FILLED * (inner + depth / 2) * (to - from)) / Math.ceil(markers.length / rows),
    );
  };
  const rows = [1, 2, 3, 4].reduce((best, count) => (sizeIn(count) > sizeIn(best) ? count : best));
  const size = sizeIn(rows);
  const perRow = Math.ceil(markers.length / rows);
  return markers.map((marker, index) => {
    const row = Math.floor(index / perRow);
    const radius = (outer + inner) / 2 + ((rows - 1) / 2 - row) * size;
    const offset = (index % perRow) - (Math.min(perRow, markers.length - row * perRow) - 1) / 2;
    return {
      marker,
      at: polar(radius, (from + to) / 2 + (offset * size) / radius),
      scale: (size * 0.84) / DIE,
    };
  });
}

function inHub(markers: readonly Marker[]): Spot[] {
  const columns = Math.ceil(Math.sqrt(markers.length * 1.5));
  const rows = Math.ceil(markers.length / columns);
  const size = Math.min(LARGEST, (HUB * 1.55) / columns);
  return markers.map((marker, index) => {
    const row = Math.floor(index / columns);
    const x = (index % columns) - (Math.min(columns, markers.length - row * columns) - 1) / 2;
    return { marker, at: [x * size, 9 + (row - (rows - 1) / 2) * size], scale: (size * 0.9) / DIE };
  });
}

/** To the left and right of the rim's name, by turns. */
function onRim(markers: Marker[]): Spot[] {
  return markers.map((marker, index) => {
    const angle = (0.42 + Math.floor(index / 2) * RIM_STEP) * (index % 2 ? 1 : -1);
    return { marker, at: polar((NAMES + RIM) / 2, angle), scale: 30 / DIE };
  });
}
