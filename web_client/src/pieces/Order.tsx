// The order of play: a line of turns, or a countdown with each turn standing at its value.
import type { View } from "../protocol/mirror";
import type { Order, Turn } from "../protocol/types";
import { card, piece } from "../protocol/view";
import { Icon } from "../ui/Icon";
import { classes } from "../ui/words";
import { sideClass } from "./Avatar";

const MOST_TICKS = 10;

export function OrderOfPlay({ view }: { view: View }) {
  const order = piece(view, "order");
  if (!order?.turns) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long order must scroll by keyboard too
    <section class="order" tabIndex={0} aria-label={order.title}>
      <h2 class="eyebrow">{order.title}</h2>
      <ol class={order.track ? "countdown" : "turns"}>
        {order.turns.map((turn, index) => (
          <li
            key={index}
            class={classes(`turn ${sideClass(view, card(view, turn.who)?.side)}`, {
              active: turn.active,
              done: turn.done,
            })}
            aria-current={turn.active && "step"}
          >
            {order.track ? <Lane turn={turn} track={order.track} /> : <Value turn={turn} />}
            <span class="turn-name">
              <b>
                {(turn.active || turn.done) && <Icon name={turn.active ? "play" : "check"} />}
                {turn.label}
              </b>
              {turn.note && <small>{turn.note}</small>}
              {turn.done && <span class="unseen">done</span>}
            </span>
          </li>
        ))}
      </ol>
      {order.track && <Scale order={order} />}
    </section>
  );
}

function Value({ turn: { value } }: { turn: Turn }) {
  return typeof value === "number" ? <span class="turn-value">{value}</span> : null;
}

const along = (value: number, track: number) =>
  `${100 - (100 * Math.min(track, Math.max(0, value))) / track}%`;

function Lane({ turn, track }: { turn: Turn; track: number }) {
  return (
    <span class="lane" style={{ "--at": along(turn.value ?? 0, track) }}>
      <Value turn={turn} />
    </span>
  );
}

function Scale({ order: { track = 0 } }: { order: Order }) {
  const step = [1, 2, 5, 10].find((size) => track / size <= MOST_TICKS) ?? Math.ceil(track / MOST_TICKS);
  const ticks = Array.from({ length: Math.floor(track / step) + 1 }, (_, index) => index * step);
  return (
    <div class="scale" aria-hidden="true">
      {ticks.map((tick) => (
        <span key={tick} style={{ left: along(tick, track) }}>
          {tick}
        </span>
      ))}
    </div>
  );
}
