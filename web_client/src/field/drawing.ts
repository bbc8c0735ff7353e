// The GM's tools on the field. Each turns taps and drags into one of the table's commands.

import type { Values } from "../forms/draft";
import type { Action, Battlefield, Point } from "../protocol/types";
import { commandById } from "../protocol/view";
import type { IconName } from "../ui/Icon";
import { complain } from "../ui/Notices";
import type { Spot, Tool } from "./hand";
import {
  boxAround,
  closestOn,
  distance,
  distanceToLine,
  nearest,
  onGrid,
  outline,
  placeAt,
  typed,
} from "./plane";
import { carry, type FieldContext, offeredFor, run } from "./play";
import { doorAt } from "./wording";

/** Something drawn whose command needs more than the drawing gives. */
export interface Unfinished {
  action: Action;
  values: Values;
  /** The length of the line that was drawn. */
  measured: number;
}

export interface DrawingContext extends FieldContext {
  /** The points tapped so far. */
  points: readonly Point[];
  setPoints(points: readonly Point[]): void;
  finishLater(unfinished: Unfinished): void;
}

export interface GmTool {
  label: string;
  icon: IconName;
  /** It is offered if one of these is. */
  commands: readonly string[];
  hint: string;
  make(desk: DrawingContext, action: Action): Tool;
}

export const GM_TOOLS: readonly GmTool[] = [
  {
    label: "Move anybody",
    icon: "move",
    commands: ["place"],
    hint: "Drag a token anywhere, whatever the rules say.",
    make: (desk) => ({
      tap() {},
      grab({ who }) {
        const action = who && offeredFor(desk.view, "place", who);
        return action ? carry(desk, who, action) : undefined;
      },
    }),
  },
  {
    label: "Draw a place",
    icon: "place",
    commands: ["add-place"],
    hint: "Drag from corner to corner, or tap two corners.",
    make: (desk, action) =>
      line(desk, {
        shape: (points) => outline(boxAround(points)),
        done(points) {
          const { at, size } = boxAround(points);
          desk.finishLater({ action, values: { at: typed(at), size: typed(size) }, measured: 0 });
        },
      }),
  },
  {
    label: "Draw a wall",
    icon: "wall",
    commands: ["wall"],
    hint: "Drag a wall, or tap each of its corners. Tap the last corner twice.",
    make: (desk, action) =>
      line(desk, {
        open: true,
        done: (points) => send(desk, action, { points: points.map(typed).join(" ") }),
      }),
  },
  {
    label: "Draw a door",
    icon: "door",
    commands: ["add-door"],
    hint: "Drag across a doorway, or tap its two ends.",
    make: (desk, action) =>
      line(desk, { done: ([from, to]) => send(desk, action, { from: typed(from), to: typed(to) }) }),
  },
  {
    label: "Erase",
    icon: "eraser",
    commands: ["erase"],
    hint: "Tap a wall, a door or a place.",
    make: (desk, action) => pick(desk, erasable, (spot) => send(desk, action, { spot })),
  },
  {
    label: "Cover or uncover",
    icon: "eye",
    commands: ["uncover", "cover"],
    hint: "Tap a place to hide it from the players, or to show it.",
    make: (desk) =>
      pick(desk, placeUnder, (name) => {
        const hidden = desk.field.places.some((place) => place.name === name && place.hidden);
        const action = commandById(desk.view, hidden ? "uncover" : "cover");
        if (action) send(desk, action, { name });
      }),
  },
  {
    label: "Set the scale",
    icon: "ruler",
    commands: ["scale"],
    hint: "Drag across a distance that you know.",
    make: (desk, action) =>
      line(desk, {
        exact: true,
        done: ([from, to]) => desk.finishLater({ action, values: {}, measured: distance(from, to) }),
      }),
  },
];

function send(desk: DrawingContext, action: Action, values: Values): void {
  const { stroke } = desk.hand;
  run(desk, action, values)
    .catch(complain)
    .finally(() => desk.hand.stroke === stroke && desk.hand.set({ stroke: undefined }));
}

/** To the end of a wall or a door, or else to a corner of the grid or onto a wall, whichever is near. */
function snapped(field: Battlefield, spot: Spot): Point {
  const { at, near, exact } = spot;
  if (exact) return at;
  const ends = [...field.walls.flat(), ...field.doors.flatMap(({ from, to }) => [from, to])];
  const end = nearest(ends, (each) => distance(each, at), near);
  if (end) return end;
  const corner = onGrid(field, at);
  // A picture's walls need not follow its grid.
  const point = field.backdrop && distance(corner, at) > near ? at : corner;
  const wall = wallAt(field, spot);
  return wall ? closestOn(wall, point) : point;
}

const wallAt = ({ walls }: Battlefield, { at, near }: Spot) =>
  nearest(walls, (wall) => distanceToLine(at, wall), near);

interface LineKind {
  done(points: readonly [Point, Point, ...Point[]]): void;
  shape?(points: readonly Point[]): readonly Point[];
  /** It takes any number of points, and ends at a second tap on the last, or on the first. */
  open?: boolean;
  exact?: boolean;
}

/** Drawn by one drag, or a tap for each point. */
function line(
  { field, hand, points, setPoints }: DrawingContext,
  { done, shape, open, exact }: LineKind,
): Tool {
  const snap = (spot: Spot) => (exact ? spot.at : snapped(field, spot));
  const show = (all: readonly Point[]) =>
    hand.set({ stroke: all.length > 1 && shape ? shape(all) : all.length ? all : undefined });
  const finish = (all: readonly Point[]) => {
    const [first, second, ...rest] = all;
    const whole = first && second && distance(first, second) > 0;
    setPoints([]);
    show(whole ? all : []);
    if (whole) done([first, second, ...rest]);
  };
  const add = (spot: Spot) => {
    const on = (point?: Point) => point && distance(point, snap(spot)) < spot.near / 2;
    const all = [...points, snap(spot)];
    if (on(points.at(-1))) finish(points);
    else if (open && points.length > 2 && on(points[0])) finish([...points, points[0] as Point]);
    else if (!open && all.length > 1) finish(all);
    else {
      setPoints(all);
      show(all);
    }
  };
  return {
    tap: add,
    hover: (spot) => show(spot ? [...points, snap(spot)] : points),
    escape: () => finish([]),
    finish: () => finish(points),
    grab(start) {
      const begun = points.length ? points : [snap(start)];
      return {
        move: (spot) => show([...begun, snap(spot)]),
        drop: (spot) => (points.length ? add(spot) : finish([...begun, snap(spot)])),
        cancel: () => show(points),
      };
    },
  };
}

/** What is under the pointer: its outline, and how a command names it. */
type Finder = (field: Battlefield, spot: Spot) => { shape: readonly Point[]; named: string } | undefined;

function pick({ field, hand }: DrawingContext, find: Finder, act: (named: string) => void): Tool {
  return {
    tap(spot) {
      const found = find(field, spot);
      if (found) act(found.named);
    },
    hover: (spot) => hand.set({ stroke: spot && find(field, spot)?.shape }),
  };
}

const placeUnder: Finder = (field, { at }) => {
  const place = placeAt(field, at);
  return place && { shape: outline(place), named: place.name };
};

const erasable: Finder = (field, spot) => {
  // Given a point, `erase` takes a wall within half a square before the place that holds it.
  const wide = { ...spot, near: Math.max(spot.near, (field.cell ?? 0) / 2) };
  const [door, wall, place] = [doorAt(field, wide), wallAt(field, wide), placeUnder(field, spot)];
  const toWall = wall ? distanceToLine(spot.at, wall) : Infinity;
  if (door && distanceToLine(spot.at, [door.from, door.to]) <= toWall)
    return { shape: [door.from, door.to], named: door.name };
  if (wall) return { shape: wall, named: typed(closestOn(wall, spot.at)) };
  return place && { ...place, named: typed(spot.at) };
};
