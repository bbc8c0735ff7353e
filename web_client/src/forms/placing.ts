// Moving dice and tokens between the hand and the slots, within the limits that the field states.
import type { Allocate, Item, Placement, Slot } from "../protocol/types";

export function fits(item: Item, slot: Slot): boolean {
  return !slot.disabled && (!item.slots || item.slots.includes(slot.id));
}

/** Drops what is no longer on offer. A target that has gone is cleared, never swapped for another. */
export function stillLegal(field: Allocate, placed: readonly Placement[]): Placement[] {
  return placed.flatMap((placement) => {
    const item = field.items.find(({ id }) => id === placement.item);
    const slot = field.slots.find(({ id }) => id === placement.slot);
    if (!item || !slot || !fits(item, slot)) return [];
    const target = openTargets(slot).find((id) => id === placement.target);
    return [{ item: item.id, slot: slot.id, target }];
  });
}

/** Puts items in a slot, aimed like those already there. In a full slot, the oldest make room. */
export function place(placed: readonly Placement[], items: readonly Item[], slot: Slot): Placement[] {
  const moving = items.filter((item) => fits(item, slot)).map((item) => item.id);
  const staying = placed.filter((placement) => !moving.includes(placement.item));
  const target = placed.findLast((placement) => placement.slot === slot.id)?.target ?? openTargets(slot)[0];
  const inside = [
    ...staying.filter((placement) => placement.slot === slot.id),
    ...moving.map((item) => ({ item, slot: slot.id, target })),
  ];
  return [...staying.filter((placement) => placement.slot !== slot.id), ...inside.slice(-(slot.max ?? 0))];
}

export function aim(placed: readonly Placement[], items: readonly string[], target: string): Placement[] {
  return placed.map((placement) => (items.includes(placement.item) ? { ...placement, target } : placement));
}

function openTargets(slot: Slot): string[] {
  return (slot.targets ?? []).filter((target) => !target.disabled).map((target) => target.id);
}
