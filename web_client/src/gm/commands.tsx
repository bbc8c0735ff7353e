// The table's commands as the GM's page gives them: for the selected fighters, wherever they can be.
import { answerTo, missingField, type Values } from "../forms/draft";
import type { Action, Card } from "../protocol/types";
import { commandById } from "../protocol/view";
import { CommandDialog } from "../table/CommandDialog";
import { asksFirst, runCommand, whoField } from "../table/Commands";
import { complain } from "../ui/Notices";
import { abridged, listed } from "../ui/words";
import type { Console } from "./state";

/** Its form takes one fighter, and the same answers suit any number. */
const ONE_BY_ONE = "hand";

export const namesOf = (cards: readonly Card[]) => listed(abridged(cards.map(({ name }) => name)));

export function offered({ view, borrowed }: Console, id: string): Action | undefined {
  return borrowed ? undefined : commandById(view, id);
}

/** Those of the selected fighters whom the command can be given for, all at once. */
export function subjectsOf({ selected }: Console, action: Action | undefined): Card[] {
  const field = action && whoField(action);
  if (!field || (selected.length > 1 && !field.several && action.id !== ONE_BY_ONE)) return [];
  return selected.filter(({ id }) => field.options.some((option) => option.id === id && !option.disabled));
}

export function openForm({ open }: Console, action: Action, given: Values): void {
  open(<CommandDialog key={action.id} offered={action} given={given} />);
}

/** With `entered` values, it is sent at once if it needs no others. Tells whether it was taken. */
export async function give(gm: Console, action: Action, entered?: Values): Promise<boolean> {
  const subjects = subjectsOf(gm, action);
  const ids = subjects.map(({ id }) => id);
  if (!ids[0]) {
    runCommand(gm, action, entered);
    return true;
  }
  const several = whoField(action)?.several;
  const given = { ...entered, who: several ? ids : ids[0] };
  const answer = answerTo(action, given);
  const complete = entered ? !missingField(action, answer) : action.fields?.length === 1;
  if (complete && !asksFirst(action)) {
    gm.close();
    try {
      await gm.session.command(answer);
    } catch (error) {
      complain(error);
      return false;
    }
    return true;
  }
  // A form that is filled in from a sheet may be turned to another fighter.
  const whom = action.prefill ? undefined : namesOf(subjects);
  const also = several ? [] : ids.slice(1);
  gm.open(<CommandDialog key={action.id} offered={action} given={given} whom={whom} also={also} />);
  return true;
}
