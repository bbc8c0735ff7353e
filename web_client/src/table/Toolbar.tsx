// The GM's buttons for running a fight.
import { useRef } from "preact/hooks";
import type { Action } from "../protocol/types";
import { commands, due, piece } from "../protocol/view";
import { Button } from "../ui/Button";
import type { IconName } from "../ui/Icon";
import { jumpTo } from "./attention";
import { CommandButton, TOOLBAR } from "./Commands";
import { useTable } from "./context";

const ICONS: Record<string, IconName> = {
  start: "swords",
  accept: "spark",
  force: "eye",
  hold: "pause",
  resume: "play",
  skip: "skip",
  undo: "undo",
  redo: "redo",
};
const LEADING = ["start", "accept", "resume"];

export function Toolbar() {
  const { view, borrowed } = useTable();
  const actions = commands(view).filter((action) => action.group === TOOLBAR);
  // "Accept" keeps its place once used, or a second tap would land on whatever slid into it.
  const accept = useRef<Action>(null);
  const offered = actions.find((action) => action.id === "accept");
  accept.current = piece(view, "table")?.status === "fighting" ? (offered ?? accept.current) : null;
  if (accept.current && !offered)
    actions.unshift({ ...accept.current, disabled: "None of your fighters has a move to make." });
  if (borrowed || !actions.length || piece(view, "you")?.role !== "gm") return null;
  // A question for the GM in person, such as a ruling, outranks the buttons that would pass over it.
  const asked = due(view).find((prompt) => !prompt.actor);
  return (
    <nav class="toolbar" aria-label="Run the fight">
      {actions.map((action) => (
        <CommandButton
          key={action.id}
          action={action}
          icon={ICONS[action.id]}
          quick
          class={LEADING.includes(action.id) && !asked ? "small primary" : "small"}
        />
      ))}
      {asked && (
        <Button icon="play" class="small primary asked" onClick={() => jumpTo("prompts")}>
          <span>Play waits for you · {asked.title}</span>
        </Button>
      )}
    </nav>
  );
}
