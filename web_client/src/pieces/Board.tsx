// The combat mandala: a sector for each occupant, with dice that gather from the outer ring inward.
import { useId } from "preact/hooks";
import type { View } from "../protocol/mirror";
import type { Board, Marker, Sector } from "../protocol/types";
import { card, pieces } from "../protocol/view";
import { abridged, classes, listed } from "../ui/words";
import { sideClass } from "./Avatar";
import { DieFace, DieShape, describeDie } from "./Die";
import {
  baseline,
  FIELD,
  fitted,
  HUB,
  layOut,
  NAMES,
  polar,
  RIM,
  ringEdges,
  segment,
  span,
  upsideDown,
  WEDGE,
} from "./mandala";
import { Grid } from "./Panel";

const NOTCHES = 72;

export function Boards({ view }: { view: View }) {
  return (
    <>
      {pieces(view, "board").map((board) => (
        <Mandala key={board.title} board={board} view={view} />
      ))}
    </>
  );
}

function Mandala({ board, view }: { board: Board; view: View }) {
  const edge = RIM + 4;
  return (
    <section class="board" aria-label={board.title}>
      <h2 class="eyebrow">{board.title}</h2>
      <svg
        viewBox={`${-edge} ${-edge} ${2 * edge} ${2 * edge}`}
        role="img"
        aria-label={`${board.title}. The same follows as a table.`}
      >
        <Frame board={board} />
        {board.sectors.map((sector, index) => (
          <g key={index} class={sideClass(view, card(view, sector.who)?.side)}>
            <Slice sector={sector} span={span(board, index)} />
          </g>
        ))}
        <circle class="hub" r={HUB} />
        <text class="legend" y={board.centre ? -32 : 5} font-size={fitted(board.centre_label ?? " ", 80, 15)}>
          {board.centre_label}
        </text>
        {layOut(board).map(({ key, marker, shared, at: [x, y], scale }) => (
          <g
            key={key}
            class={classes("marker", { foe: marker.foe, shared })}
            style={{ transform: `translate(${x}px, ${y}px) scale(${scale})` }}
          >
            <title>{describe(marker)}</title>
            {shared && <circle class="halo" r={27} />}
            <DieShape die={marker.die} />
          </g>
        ))}
      </svg>
      <Aside board={board} />
      <details>
        <summary>As a table</summary>
        <Grid label={board.title} columns={["Who", "Against", ...board.rings]} rows={rowsOf(board)} />
        <Loose label={board.centre_label} markers={board.centre} />
        <Loose label={board.aside_label} markers={board.aside} />
        <Loose label={board.rim_label} markers={board.rim} />
      </details>
    </section>
  );
}

function Frame({ board }: { board: Board }) {
  const notches = Array.from({ length: NOTCHES }, (_, index) => {
    const angle = (2 * Math.PI * index) / NOTCHES;
    return `M${polar(RIM, angle)}L${polar(RIM - (index % 3 ? 4 : 8), angle)}`;
  });
  return (
    <>
      <circle class="rim" r={RIM} />
      <path class="notches" d={notches.join("")} />
      <circle class="names" r={NAMES} />
      <Curved
        class="legend"
        text={board.rim_label}
        radius={(NAMES + RIM) / 2 - 2}
        size={16}
        span={[-0.34, 0.34]}
      />
      <path class="ornament" d={`M0 ${-NAMES + 10}l9 14-9 14-9-14z`} />
      {board.rings.map((ring, index) => {
        const [outer, inner] = ringEdges(board, index);
        return (
          <g key={index}>
            <circle class={classes("ring", { odd: index % 2 })} r={outer} />
            <Curved class="legend" text={ring} radius={(outer + inner) / 2} size={15} span={[-0.5, 0.5]} />
          </g>
        );
      })}
    </>
  );
}

function Slice({ sector, span: [from, to] }: { sector: Sector; span: [number, number] }) {
  const against = sector.foes && `against ${listed(abridged(sector.foes))}`;
  const note = [sector.note, against].filter(Boolean).join(" · ");
  const middle = (FIELD + NAMES) / 2;
  // Whichever way up the words stand, the name is above the note.
  const up = upsideDown(from, to) ? -1 : 1;
  return (
    <>
      <path class="name-band" d={segment(NAMES, FIELD, from, to)} />
      {from > WEDGE && <path class="spoke" d={`M${polar(FIELD, from)}L${polar(HUB, from)}`} />}
      <Curved
        class="occupant"
        text={sector.label}
        radius={middle + (note ? 11 * up : 0)}
        size={27}
        span={[from, to]}
      />
      <Curved class="sector-note" text={note} radius={middle - 14 * up} size={17} span={[from, to]} />
    </>
  );
}

interface CurvedProps {
  class: string;
  text?: string;
  radius: number;
  size: number;
  span: [number, number];
}

function Curved({ class: look, text, radius, size, span: [from, to] }: CurvedProps) {
  const id = useId();
  if (!text) return null;
  const fit = fitted(text, radius * (to - from), size);
  return (
    <>
      <path id={id} d={baseline(radius, fit, from, to)} fill="none" />
      <text class={look} font-size={fit}>
        <textPath href={`#${id}`} startOffset="50%">
          {text}
        </textPath>
      </text>
    </>
  );
}

function Aside({ board }: { board: Board }) {
  if (!board.aside) return null;
  return (
    <div class="aside" aria-hidden="true">
      <p class="eyebrow">{board.aside_label}</p>
      {board.aside.map((marker, index) => (
        <span key={index} class={classes("marker", { foe: marker.foe })}>
          <DieFace die={marker.die} />
          <small>
            <b>{marker.owner}</b>
            {marker.die.note}
          </small>
        </span>
      ))}
    </div>
  );
}

function Loose({ label, markers }: { label?: string; markers?: readonly Marker[] }) {
  return markers ? <p class="hint">{`${label}: ${markers.map(describe).join(", ")}`}</p> : null;
}

function describe({ die, owner }: Marker): string {
  return `${owner ? `${owner} ` : ""}${describeDie(die)}`;
}

function rowsOf(board: Board): string[][] {
  return board.sectors.map(({ label, note, foes = [], markers = [] }) => [
    note ? `${label} (${note})` : label,
    foes.join(", "),
    ...board.rings.map((_, ring) =>
      markers
        .filter((marker) => (marker.ring ?? 0) === ring)
        .map(describe)
        .join(", "),
    ),
  ]);
}
