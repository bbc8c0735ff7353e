// Everybody once, in the order of play. A turn may be one fighter's, a group's or a whole side's.
import type { View } from "../protocol/mirror";
import type { Card, Turn } from "../protocol/types";
import { card, piece } from "../protocol/view";

export interface Row {
  card: Card;
  /** Left out where its section has the turn. */
  turn?: Turn;
  /** The fighter through whom it is asked, and declares: itself, or the first of its group. */
  actor: string;
}

export interface Section {
  /** Left out for a run of single turns. */
  title?: string;
  turn?: Turn;
  rows: Row[];
}

export function sectionsOf(view: View): Section[] {
  const sides = piece(view, "roster")?.sides ?? [];
  const turns = piece(view, "order")?.turns ?? [];
  const left = new Set(sides.flatMap((side) => side.combatants.flatMap((id) => card(view, id) ?? [])));
  const take = (fits: (card: Card) => boolean, actor?: string) =>
    [...left]
      .filter((each) => fits(each) && left.delete(each))
      .map((card) => ({ card, actor: actor ?? card.id }));
  const shares = (turn: Turn, { id }: Card) => turn.who === id || Boolean(turn.members?.includes(id));
  const hasTurn = (card: Card) => turns.some((turn) => shares(turn, card));

  const sections: Section[] = [];
  for (const turn of turns) {
    const first = card(view, turn.who);
    if (turn.members || !first) {
      // A group's fallen stay with it.
      const fellFrom = (other: Card) =>
        other.group === first?.group && other.side === first?.side && !other.hidden && !hasTurn(other);
      const rows = take((other) => shares(turn, other) || fellFrom(other), first?.id);
      sections.push({ title: turn.label, turn, rows });
    } else {
      const last = sections.at(-1);
      const rows = take((other) => other === first).map((row) => ({ ...row, turn }));
      if (last && !last.title) last.rows.push(...rows);
      else sections.push({ rows });
    }
  }
  // Those without a turn: everybody between fights, and in one the fallen and the benched.
  if (
    sections.length &&
    sections.some(({ rows }) => rows.some((row) => row.turn)) &&
    [...left].every((each) => each.out)
  )
    sections.push({ title: "Out of the fight", rows: take(() => true) });
  for (const { name } of sides) sections.push({ title: name, rows: take(({ side }) => side === name) });
  return sections.filter(({ rows, turn }) => rows.length || turn);
}
