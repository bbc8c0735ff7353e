// Declarations as playing cards: an empty place, then a card face down, which turns over at the reveal.
import { useEffect, useState } from "preact/hooks";
import type { View } from "../protocol/mirror";
import type { Declaration } from "../protocol/types";
import { card, piece, pieces } from "../protocol/view";
import { Icon } from "../ui/Icon";
import { classes } from "../ui/words";
import { tincture } from "./Crest";

const CROWD = 6;
const LINGER = 3500;
const WORDS = { thinking: "Thinking", awaited: "Awaited", locked: "Locked in", revealed: "Revealed" };

/** So many cards that they are drawn small, and must not push a prompt out of sight. */
export function crowded(view: View): boolean {
  return pieces(view, "declaration").length > CROWD;
}

export function Declarations({ view }: { view: View }) {
  // Pieces come in no order. The roster's is steady from round to round, so a card turns where it lies.
  const ranking = piece(view, "roster")?.sides?.flatMap((side) => side.combatants) ?? [];
  const all = pieces(view, "declaration").sort((a, b) => ranking.indexOf(a.who) - ranking.indexOf(b.who));
  if (!all.length) return null;
  return (
    <section aria-label="Declarations">
      <ul class={classes("declarations", { crowd: crowded(view) })}>
        {all.map((declaration) => (
          <PlayingCard key={declaration.who} declaration={declaration} view={view} />
        ))}
      </ul>
    </section>
  );
}

function PlayingCard({ declaration, view }: { declaration: Declaration; view: View }) {
  const { who, name, state, text, previous } = declaration;
  const revealed = state === "revealed";
  const empty = !revealed && state !== "locked";
  // The last reveal of a round comes together with the next round, so that card is shown for a while.
  const lingering = useChangedLately(`${piece(view, "phase")?.round}/${previous}`) && empty && !!previous;
  const faceUp = revealed || lingering;
  return (
    <li
      class={classes(`declaration ${state} ${tincture(view, card(view, who)?.side)}`, { "face-up": faceUp })}
    >
      <div class="card-back" aria-hidden={revealed}>
        <b>{name}</b>
        <span>
          <Icon name={empty ? "hourglass" : "lock"} />
          {WORDS[state]}
        </span>
        {state === "locked" && text && <small>{text}</small>}
      </div>
      <div class="card-front" aria-hidden={!revealed}>
        {faceUp && (
          <>
            <b>
              {name} {lingering && <i>just now</i>}
            </b>
            <span>{revealed ? text : previous}</span>
          </>
        )}
      </div>
    </li>
  );
}

function useChangedLately(value: string): boolean {
  const [settled, settle] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => settle(value), LINGER);
    return () => clearTimeout(timer);
  }, [value]);
  return settled !== value;
}
