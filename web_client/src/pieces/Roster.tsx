// Everybody in the fight, side by side.
import type { View } from "../protocol/mirror";
import type { Card } from "../protocol/types";
import { card, piece } from "../protocol/view";
import { grouped } from "../ui/words";
import { sideClass } from "./Avatar";
import { CardBox, GroupBox } from "./Card";

/** Fewer of a kind than this keep their full cards. */
const SMALLEST_GROUP = 3;

interface Props {
  view: View;
  onOpen?(card: Card): void;
}

export function Sides({ view, onOpen }: Props) {
  const sides = piece(view, "roster")?.sides;
  const you = piece(view, "you");
  const turns = piece(view, "order")?.turns ?? [];
  const propsOf = (card: Card) => ({
    card,
    mine: you?.role === "player" && you.controls?.includes(card.id),
    active: turns.some((turn) => turn.active && turn.who === card.id),
    onOpen: onOpen && (() => onOpen(card)),
  });
  return (
    <div class="sides">
      {sides?.map((side) => {
        const cards = side.combatants.flatMap((id) => card(view, id) ?? []);
        return (
          <div key={side.name} class={`side ${sideClass(view, side.name)}`}>
            <h3>{side.name}</h3>
            {grouped(cards, (card) => (card.group ? `group/${card.group}` : card.id)).flatMap(
              ([key, members]) =>
                members.length < SMALLEST_GROUP
                  ? members.map((card) => <CardBox key={card.id} {...propsOf(card)} />)
                  : [<GroupBox key={key} members={members.map(propsOf)} />],
            )}
          </div>
        );
      })}
    </div>
  );
}
