// Answering one prompt: a draft that outlives a reload, its preview, the bot's suggestion, and sending.
import { useEffect, useRef, useState } from "preact/hooks";
import { ActionPicker } from "../forms/ActionPicker";
import { answerTo, chosenAction, type Draft, draftOf, missingField } from "../forms/draft";
import { FoldedFields, goToField } from "../forms/Fields";
import { Preview } from "../forms/Preview";
import type { Action, Prompt } from "../protocol/types";
import { piece, prompts } from "../protocol/view";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { complain } from "../ui/Notices";
import { useAttempt } from "../ui/useAttempt";
import { useReply } from "../ui/useReply";
import { jumpTo } from "./attention";
import { useTable } from "./context";

export function PromptForm({ prompt, pin }: { prompt: Prompt; pin(pinned: boolean | null): void }) {
  const { session, view, borrowed } = useTable();
  const { attempt, problem, clear } = useAttempt();
  const form = useRef<HTMLFormElement>(null);
  const [why, setWhy] = useState("");
  const [sure, setSure] = useState(false);
  const draft = (!borrowed && session.draft(prompt.id)) || draftOf(prompt.answer);
  const action = chosenAction(prompt.actions, draft);
  const entered = (action && draft.entered?.[action.id]) ?? {};
  const answer = action && answerTo(action, entered);
  const missing = answer && missingField(action, answer);
  const unsent = session.unsent(prompt.id);
  const ready = draft.action || !action?.fields?.some((field) => field.kind === "allocate");
  useEffect(clear, [session.online]);
  const drafted = !borrowed && !!session.draft(prompt.id);
  const timed = drafted && prompt.mine && !prompt.locked && piece(view, "clock");
  // The server takes the latest draft when time is up, so it hears of each at once, legal or not.
  useReply(session, timed && answer ? { kind: "preview", answer, prompt: prompt.id, keep: true } : null);
  const lockedAs = action && prompt.answer?.action === action.id && answerTo(action, prompt.answer.values);

  const change = (next: Draft, reason = "") => {
    session.keepDraft(prompt.id, next);
    pin(true);
    // The preview is about to rise from below, and on a phone it would cover the slots.
    if (!ready && matchMedia("(pointer: coarse)").matches) form.current?.scrollIntoView();
    setWhy(reason);
    setSure(false);
    clear();
  };
  const suggest = async () => {
    const suggestion = await session.request({ kind: "suggest", prompt: prompt.id });
    change(draftOf(suggestion.answer, draft), suggestion.why ?? "Filled in for you to check.");
    if ((form.current?.getBoundingClientRect().top ?? 0) < 0) form.current?.scrollIntoView();
  };
  const send = async () => {
    if (!answer || action.preview_only) return;
    if (missing) return goToField(form.current, missing);
    if (action.confirm && !sure) return setSure(true);
    try {
      await session.answer(prompt, answer);
    } catch (error) {
      // If the prompt closed meanwhile, this form is gone and cannot show the refusal.
      if (!prompts(session.mirror.view).some(({ id }) => id === prompt.id)) complain(error);
      throw error;
    }
    if (session.unsent(prompt.id)) return; // a later answer has taken this one's place
    session.keepDraft(prompt.id, null);
    pin(null);
    // The form is about to fold. Unless the user has gone on to something else, show what came of it.
    const focused = document.activeElement;
    if (focused === document.body || form.current?.contains(focused)) jumpTo("play-area");
  };
  const submit = (event: Event) => {
    event.preventDefault();
    attempt(send);
  };

  return (
    <form ref={form} class={ready ? "ready" : undefined} onSubmit={submit}>
      <fieldset class="stack" disabled={borrowed} aria-label={prompt.title}>
        <ActionPicker
          actions={prompt.actions}
          chosen={action}
          onPick={(id) => change({ ...draft, action: id })}
        />
        {action && (
          <FoldedFields
            key={action.id}
            client={session}
            view={view}
            fields={action.fields ?? []}
            entered={entered}
            onChange={(values) => change(draftOf({ action: action.id, values }, draft))}
          />
        )}
        {!borrowed && (
          <div class="prompt-foot">
            {why && (
              <p class="why" role="status">
                <Icon name="spark" />
                {why}
              </p>
            )}
            <Preview
              client={session}
              prompt={prompt.id}
              answer={answer}
              missing={missing}
              problem={problem}
            />
            {prompt.locked && drafted && JSON.stringify(lockedAs) !== JSON.stringify(answer) && (
              <p class="hint">The earlier answer stands until this one is locked in.</p>
            )}
            {sure && (
              <p class="question" role="alert">
                {action?.confirm}
              </p>
            )}
            {unsent && !session.online && (
              <p class="question queued" role="status">
                Saved. It will be sent, once, when you are back online.
              </p>
            )}
            <div class="form-foot">
              <Button icon="spark" onClick={() => attempt(suggest)}>
                Suggest
              </Button>
              {action && !action.preview_only && (
                <Button type="submit" class="primary" icon={prompt.sealed ? "lock" : "check"}>
                  {sure ? "Yes, go ahead" : sendLabel(prompt, action)}
                </Button>
              )}
            </div>
          </div>
        )}
      </fieldset>
    </form>
  );
}

function sendLabel({ sealed, locked }: Prompt, action: Action): string {
  if (!sealed) return action.label;
  return locked ? "Lock in the change" : "Lock in";
}
