// The field as a list: who and what is where, with a button for each thing that a tap or a drag would do.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Point } from "../protocol/types";
import { commandById } from "../protocol/view";
import { Button } from "../ui/Button";
import { complain } from "../ui/Notices";
import type { Fighter } from "./figures";
import { between, centre } from "./plane";
import { type FieldContext, type Play, run, type Selection } from "./play";
import { doorInWords, fighterInWords, placeInWords, pointInWords } from "./wording";

interface Props extends Selection {
  bench: FieldContext;
  fighters: readonly Fighter[];
  play: Play;
  live: boolean;
  ping?(at: Point): void;
}

export function InWords(props: Props) {
  const [open, setOpen] = useState(false);
  return (
    <details class="in-words" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>The field in words</summary>
      {open && <Entries {...props} />}
    </details>
  );
}

function Entries({ bench, fighters, play, live, selected, onSelect, ping }: Props) {
  const { view, field } = bench;
  const named = (who?: string) => fighters.find(({ token }) => token.who === who);
  const actor = named(play.prompt?.actor);
  const movers = fighters.filter(({ token }) => play.movable(token.who));
  const mover = [actor, named(selected), ...(movers.length > 1 ? [] : movers)].find(
    (each) => each && movers.includes(each),
  );
  const button = (label: string, of: string, onClick: () => void) => (
    <Button class="small" aria-label={`${label}: ${of}`} onClick={onClick}>
      {label}
    </Button>
  );
  const gestures = (name: string, at: Point, who?: string) => (
    <>
      {actor && button(who ? "Target" : "Aim", name, () => play.aim({ at, who, near: 0 }))}
      {mover &&
        mover.token.who !== who &&
        button(`Move ${mover.card.name} there`, name, () =>
          play.moveTo(mover.token.who, mover.token.at, { at, who, near: 0 }),
        )}
      {ping && button("Ping", name, () => ping(at))}
    </>
  );
  const command = (id: string, label: string, name: string) => {
    const action = live && commandById(view, id);
    return action && button(label, name, () => run(bench, action, { name }).catch(complain));
  };
  return (
    <ul class="entries">
      {fighters.map((fighter) => {
        const { card, token } = fighter;
        return (
          <Entry
            key={token.who}
            name={card.name}
            words={fighterInWords(fighter, field, fighters, actor ?? mover)}
          >
            {button("Select", card.name, () => onSelect(token.who))}
            {gestures(card.name, token.at, token.who)}
          </Entry>
        );
      })}
      {field.places.map((place) => (
        <Entry key={`place/${place.name}`} name={place.name} words={placeInWords(place)}>
          {gestures(place.name, centre(place))}
          {place.hidden ? command("uncover", "Uncover", place.name) : command("cover", "Cover", place.name)}
        </Entry>
      ))}
      {field.doors.map((door) => (
        <Entry key={`door/${door.name}`} name={door.name} words={doorInWords(door)}>
          {gestures(door.name, between(door.from, door.to))}
          {command("door", door.open ? "Shut" : "Open", door.name)}
        </Entry>
      ))}
      {field.walls.length > 0 && <Entry name="Walls" words={wallsInWords(field.walls)} />}
    </ul>
  );
}

const MOST_CORNERS_TOLD = 30;

function wallsInWords(walls: readonly (readonly Point[])[]): string {
  if (walls.flat().length > MOST_CORNERS_TOLD)
    return "Too many to list. In the picture, the cursor tells you when it is next to a wall";
  return walls.map((wall) => `From ${wall.map(pointInWords).join(" to ")}`).join(". ");
}

function Entry({ name, words, children }: { name: string; words: string; children?: ComponentChildren }) {
  return (
    <li class="row">
      <p class="entry-words">
        <b>{name}</b>
        <small>{words}.</small>
      </p>
      {children}
    </li>
  );
}
