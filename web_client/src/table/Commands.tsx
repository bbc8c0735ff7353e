// The table's commands. One with nothing to fill in is sent at a tap; any other opens its form.
import { answerTo, type Values } from "../forms/draft";
import type { View } from "../protocol/mirror";
import type { Action, Choice, Field } from "../protocol/types";
import { commands } from "../protocol/view";
import { Button } from "../ui/Button";
import type { IconName } from "../ui/Icon";
import { complain } from "../ui/Notices";
import { grouped } from "../ui/words";
import { CommandDialog } from "./CommandDialog";
import { type Table, useTable } from "./context";

/** The two groups of commands that have a place of their own on the page. */
export const TOOLBAR = "Fight";
export const TALK = "Talk";

/** Commands under their headings. */
export function menus(view: View): [string, Action[]][] {
  return grouped(commands(view), (action) => action.group ?? "More").filter(([group]) => group !== TALK);
}

/** The field that makes a command belong on combatants' cards. */
export function whoField(action: Action): Choice | undefined {
  const first = action.fields?.[0];
  return first?.id === "who" && first.kind === "choice" ? first : undefined;
}

interface ButtonProps {
  action: Action;
  /** The combatant on whose card the button stands. */
  who?: string;
  icon?: IconName;
  class?: string;
  /** Whether to spell out its hint. */
  hinted?: boolean;
  /** Takes the values that fields come with, without showing them. */
  quick?: boolean;
}

/** Sends a command, or opens its form if that has more to ask. */
export function runCommand(
  { session, open, close }: Table,
  action: Action,
  given: Values = {},
  quick = false,
) {
  const unfilled = (field: Field) => !(field.id in given) && !(quick && field.value !== undefined);
  if (asksFirst(action) || action.fields?.some(unfilled))
    return open(<CommandDialog key={action.id} offered={action} given={given} />);
  close();
  session.command(answerTo(action, given)).catch(complain);
}

/** Whether its form must be seen, however much of it is filled in. */
export const asksFirst = (action: Action) =>
  !!(action.confirm || action.preview_only || action.preview_first);

export function CommandButton({ action, who, hinted, quick, ...look }: ButtonProps) {
  const table = useTable();
  const { id, label, hint } = action;
  return (
    <Button
      {...look}
      data-command={id}
      title={hinted ? undefined : hint}
      onClick={() => runCommand(table, action, who ? { who } : {}, quick)}
    >
      <span>
        {label}
        {hinted && hint && <small>{hint}</small>}
      </span>
    </Button>
  );
}

export function CommandMenu({ actions }: { actions: readonly Action[] }) {
  return (
    <div class="menu">
      {actions.map((action) => (
        <CommandButton key={action.id} action={action} hinted />
      ))}
    </div>
  );
}
