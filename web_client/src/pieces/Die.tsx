// Dice that look like dice: pips on a d6, the usual outline for the others, and a coin for a token.
import type { Die } from "../protocol/types";
import { classes } from "../ui/words";

// All are drawn around the origin, within 20 units of it.
const SQUARE = "M-11-18h22a7 7 0 017 7v22a7 7 0 01-7 7h-22a7 7 0 01-7-7v-22a7 7 0 017-7z";
const COIN = "M-17 0a17 17 0 1034 0 17 17 0 10-34 0z";
const OUTLINES: Record<number, string> = {
  4: "M0-20L20 15h-40z",
  8: "M0-20L19 0 0 20-19 0z",
  10: "M0-20L19-3v9L0 19-19 6v-9z",
  12: "M0-19.5L19.5-5 12 18h-24L-19.5-5z",
  20: "M0-20l17.5 10v20L0 20l-17.5-10v-20z",
};
/** Places on a grid of three by three, row after row. */
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

export function DieShape({ die: { face, sides = 0, spent } }: { die: Die }) {
  const outline = face ? (OUTLINES[sides] ?? SQUARE) : COIN;
  const pips = sides === 6 ? PIPS[face] : undefined;
  return (
    <g class={classes("die-shape", { spent, token: !face })}>
      <path class="die-edge" d={outline} transform="translate(0 2.5)" />
      <path class="die-body" d={outline} />
      {!face ? (
        <path class="pip" d="M0-10l3 7 7 3-7 3-3 7-3-7-7-3 7-3z" />
      ) : pips ? (
        pips.map((at) => (
          <circle
            key={at}
            class="pip"
            cx={((at % 3) - 1) * 9.5}
            cy={(Math.floor(at / 3) - 1) * 9.5}
            r={3.6}
          />
        ))
      ) : (
        <text class="pip" y={sides === 4 ? 10 : 6.5} font-size={face > 99 ? 14 : 18}>
          {face}
        </text>
      )}
      {spent && <path class="strike" d="M-19 19L19-19" />}
    </g>
  );
}

/** The picture alone, for use inside something that has a label. */
export function DieFace({ die }: { die: Die }) {
  return (
    <svg class="die" viewBox="-21 -21 42 45" aria-hidden="true">
      <DieShape die={die} />
    </svg>
  );
}

export function describeDie({ face, sides, note, spent }: Die): string {
  const remarks = [sides && sides !== 6 && `d${sides}`, note, spent && "spent"].filter(Boolean).join(", ");
  return `${face || "token"}${remarks && ` (${remarks})`}`;
}

export function Dice({ dice }: { dice: readonly Die[] }) {
  return (
    <span class="dice" role="img" aria-label={`Dice: ${dice.map(describeDie).join(", ")}`}>
      {dice.map((die, index) => (
        // A new face is a new element, and so tumbles in.
        <span key={`${index}/${die.face}`} title={describeDie(die)}>
          <DieFace die={die} />
          {die.note && !die.spent && <small>{die.note}</small>}
        </span>
      ))}
    </span>
  );
}
