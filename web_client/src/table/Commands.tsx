// The table's commands. One with nothing to fill in is sent at a tap; any other opens its form.
import { useEffect, useState } from "preact/hooks";
import { answerTo, missingField, type Values } from "../forms/draft";
import { Fields, goToField } from "../forms/Fields";
import { isWarning, Preview } from "../forms/Preview";
import type { View } from "../protocol/mirror";
import type { Action, Choice, Field } from "../protocol/types";
import { commands } from "../protocol/view";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import type { IconName } from "../ui/Icon";
import { complain, Problem } from "../ui/Notices";
import { useAttempt } from "../ui/useAttempt";
import { useReply } from "../ui/useReply";
import { grouped } from "../ui/words";
import { useTable } from "./context";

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
  label?: string;
  icon?: IconName;
  class?: string;
  /** Whether to spell out its hint. */
  hinted?: boolean;
  /** Takes the values that fields come with, without showing them. */
  quick?: boolean;
}

export function CommandButton({ action, who, label = action.label, hinted, quick, ...look }: ButtonProps) {
  const { session, open, close } = useTable();
  const given: Values = who ? { who } : {};
  const note = action.disabled ?? action.hint;
  const unfilled = (field: Field) => !(field.id in given) && !(quick && field.value !== undefined);
  const needsForm = async () => {
    if (action.confirm || action.preview_only || action.fields?.some(unfilled)) return true;
    if (action.id !== "undo") return false;
    return (await session.request({ kind: "preview", answer: answerTo(action) })).lines?.some(isWarning);
  };
  const run = async () => {
    if (action.disabled) return complain(action.disabled);
    if (await needsForm()) return open(<CommandDialog key={action.id} offered={action} given={given} />);
    close();
    await session.command(answerTo(action, given));
  };
  return (
    <Button
      {...look}
      data-command={action.id}
      title={hinted ? undefined : note}
      aria-disabled={!!action.disabled}
      onClick={() => run().catch(complain)}
    >
      <span>
        {label}
        {hinted && note && <small>{note}</small>}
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

function CommandDialog({ offered, given }: { offered: Action; given: Values }) {
  const { session, view, close } = useTable();
  const action = commands(view).find(({ id }) => id === offered.id) ?? offered;
  const [entered, setEntered] = useState(given);
  const { attempt, busy, problem, clear } = useAttempt();
  const answer = answerTo(action, entered);
  const prefill = usePrefill(action, entered, setEntered);
  const missing = prefill.done ? missingField(action, answer) : undefined;
  const submit = (event: Event) => {
    event.preventDefault();
    if (missing) goToField(event.currentTarget as HTMLElement, missing);
    else if (!action.preview_only && prefill.done) attempt(() => session.command(answer).then(close));
  };
  const change = (values: Values) => {
    setEntered(values);
    clear();
  };
  const fields = action.fields ?? [];
  return (
    <Dialog title={action.label} onClose={close} firm>
      <form class="stack" data-form={action.id} onSubmit={submit}>
        {action.hint && <p class="hint">{action.hint}</p>}
        <Fields
          client={session}
          view={view}
          fields={prefill.done ? fields : fields.slice(0, 1)}
          entered={entered}
          onChange={change}
        />
        <Problem text={prefill.refusal ?? ""} />
        <Preview
          client={session}
          answer={prefill.done ? answer : undefined}
          missing={missing}
          problem={problem}
        />
        {action.confirm && <p class="question">{action.confirm}</p>}
        {!action.preview_only && (
          <div class="form-foot">
            <Button onClick={close}>Cancel</Button>
            <Button type="submit" class="primary" aria-disabled={busy || !prefill.done}>
              {action.label}
            </Button>
          </div>
        )}
      </form>
    </Dialog>
  );
}

/** Once the first field is chosen, the server fills in the rest. Until then, they must not be sent. */
function usePrefill(action: Action, entered: Values, fill: (values: Values) => void) {
  const { session } = useTable();
  const first = action.fields?.[0]?.id ?? "";
  const chosen = action.prefill ? answerTo(action, entered).values?.[first] : null;
  const [filledFor, setFilledFor] = useState("");
  const done = !action.prefill || filledFor === String(chosen);
  const draft = chosen && !done ? { action: action.id, values: { [first]: chosen } } : null;
  const { reply, refusal } = useReply(session, draft && { kind: "suggest", draft });
  useEffect(() => {
    if (!reply || !draft) return;
    fill({ ...reply.answer.values, ...draft.values });
    setFilledFor(String(chosen));
  }, [reply]);
  return { done, refusal };
}
