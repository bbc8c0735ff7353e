// What the main button says and does.
import type { Action } from "../protocol/types";
import { card, commands, due, piece, pieces } from "../protocol/view";
import { runCommand } from "../table/Commands";
import type { IconName } from "../ui/Icon";
import { listed } from "../ui/words";
import { BuilderDialog } from "./BuilderDialog";
import { askedInPerson, type Console } from "./state";

export interface NextStep {
  label: string;
  icon: IconName;
  command?: Action;
  /** It opens the encounter builder. */
  builds?: boolean;
  /** Left out while the next step is somebody else's. */
  run?(): void;
}

const ICONS: Record<string, IconName> = {
  start: "swords",
  accept: "spark",
  resume: "play",
  clear: "eraser",
};

/** A command of this rank only hurries the players, which a second tap must never do. */
const HURRIES = 1;
export const OPEN_FORM = ".now .prompt form";

export function goToQuestion({ goTo }: Console): void {
  goTo(
    "now",
    `${OPEN_FORM} :is(input:checked, input:not([type=radio]), select, button), .now .prompt button`,
  );
}

export function sendOpenAnswer(gm: Console): void {
  gm.showPane("now"); // where a refusal, or a request to confirm, will be shown
  document.querySelector<HTMLFormElement>(OPEN_FORM)?.requestSubmit();
}

export function nextStep(gm: Console): NextStep {
  const { session, view, prompt, open } = gm;
  if (prompt && session.draft(prompt.id)) {
    const label = prompt.actor ? `Send the answer for ${prompt.name}` : "Send your answer";
    return { label, icon: prompt.sealed ? "lock" : "check", run: () => sendOpenAnswer(gm) };
  }
  const waitsFor = ({ id, title }: { id: string; title: string }): NextStep => ({
    label: `Play waits for you · ${title}`,
    icon: "play",
    run() {
      gm.openPrompt(id);
      goToQuestion(gm);
    },
  });
  const asked = askedInPerson(view);
  if (asked) return waitsFor(asked);

  const [command] = commands(view)
    .filter(({ next_step = 0 }) => next_step > HURRIES)
    .sort((a, b) => (b.next_step ?? 0) - (a.next_step ?? 0));
  if (command) {
    const run = () => runCommand(gm, command, {}, true);
    return { label: command.label, icon: ICONS[command.id] ?? "play", command, run };
  }
  const [mine] = due(view);
  if (mine) return waitsFor(mine);
  if (piece(view, "table")?.status !== "fighting")
    return { label: "Build an encounter", icon: "plus", builds: true, run: () => open(<BuilderDialog />) };
  const awaited = pieces(view, "prompt").filter((each) => each.awaited && !each.locked);
  const names = awaited.map(({ bot, actor, name }) =>
    bot ? "the bot" : (card(view, actor)?.player ?? name),
  );
  return { label: `Waiting for ${listed([...new Set(names)], 3) || "the table"}`, icon: "hourglass" };
}
