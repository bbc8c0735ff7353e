// The open questions. The most pressing one is unfolded; the others are a line each, a tap away.
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { answerTo, chosenAction, type Draft, draftOf, missingField } from "../forms/draft";
import { FoldedFields } from "../forms/Fields";
import { Tiles } from "../forms/Options";
import { Preview } from "../forms/Preview";
import { Crest, tincture } from "../pieces/Crest";
import { Meters } from "../pieces/Meter";
import type { Action, Prompt } from "../protocol/types";
import { card, due, prompts } from "../protocol/view";
import { Button } from "../ui/Button";
import { Fold } from "../ui/Fold";
import { Icon, type IconName } from "../ui/Icon";
import { complain } from "../ui/Notices";
import { useAttempt } from "../ui/useAttempt";
import { classes, grouped } from "../ui/words";
import { jumpTo } from "./attention";
import { useTable } from "./context";

/** Past this many actions, each named group of them is folded. */
const MOST_ACTIONS = 8;

export function Prompts() {
  const { view } = useTable();
  const all = prompts(view);
  const pressing = due(view)[0] ?? all.find((prompt) => prompt.mine && !prompt.locked);
  if (!all.length) return null;
  return (
    <section class="prompts" id="prompts" tabIndex={-1} aria-label="Decisions">
      {all.map((prompt) => (
        <PromptBox key={prompt.id} prompt={prompt} pressing={prompt === pressing} />
      ))}
    </section>
  );
}

function PromptBox({ prompt, pressing }: { prompt: Prompt; pressing: boolean }) {
  const { view } = useTable();
  // Null follows `pressing`. Touching the form pins it open, so that it never folds under a finger.
  const [pinned, pin] = useState<boolean | null>(null);
  const unfolded = pinned ?? pressing;
  const actor = card(view, prompt.actor);
  const [icon, standing] = standingOf(prompt, actor?.player);
  const { mine, awaited, locked } = prompt;
  return (
    <article
      class={classes(`prompt ${tincture(view, actor?.side)}`, { mine, awaited, locked, unfolded })}
      data-prompt={prompt.id}
      data-name={prompt.name}
    >
      <h3>
        <button type="button" class="prompt-head" aria-expanded={unfolded} onClick={() => pin(!unfolded)}>
          {actor && <Crest card={actor} />}
          <span class="prompt-words">
            <b>{prompt.name || prompt.title}</b>
            {prompt.name && <small>{prompt.title}</small>}
          </span>
          <span class={classes("tag", { lit: mine && awaited && !locked })}>
            <Icon name={icon} />
            {standing}
          </span>
          <Icon name="chevron" />
        </button>
      </h3>
      {unfolded && (
        <div class="prompt-body stack">
          {/* A whole group may be asked through one of its creatures. */}
          {actor?.name === prompt.name && <Meters meters={actor.meters} />}
          {prompt.text && <p class="prose">{prompt.text}</p>}
          <PromptForm prompt={prompt} pin={pin} />
        </div>
      )}
    </article>
  );
}

function standingOf({ mine, awaited, locked, sealed }: Prompt, player = "a player"): [IconName, string] {
  if (locked) return ["lock", mine ? "Locked · change" : "Locked"];
  if (!mine) return ["hourglass", awaited ? `Waiting for ${player}` : `With ${player}`];
  return awaited ? ["play", "Now"] : ["hourglass", sealed ? "Plan ahead" : "When you like"];
}

function PromptForm({ prompt, pin }: { prompt: Prompt; pin(pinned: boolean | null): void }) {
  const { session, borrowed } = useTable();
  const { attempt, problem, clear } = useAttempt();
  const form = useRef<HTMLFormElement>(null);
  const [why, setWhy] = useState("");
  const [sure, setSure] = useState(false);
  const draft = (!borrowed && session.draft(prompt.id)) || draftOf(prompt.answer);
  const action = chosenAction(prompt.actions, draft);
  const entered = (action && draft.entered?.[action.id]) ?? {};
  const answer = action && answerTo(action, entered);
  const unsent = session.unsent(prompt.id);
  const ready = draft.action || !action?.fields?.some((field) => field.kind === "allocate");
  useEffect(clear, [session.online]);

  const change = (next: Draft, reason = "") => {
    session.keepDraft(prompt.id, next);
    pin(true);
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
    if (action.confirm && !sure) return setSure(true);
    try {
      await session.answer(prompt.id, answer);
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
    if (focused === document.body || form.current?.contains(focused)) jumpTo("stage");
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
              answer={answer && !missingField(action, answer) ? answer : null}
              problem={problem}
            />
            {prompt.locked && session.draft(prompt.id) && (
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

function ActionPicker(props: { actions: readonly Action[]; chosen?: Action; onPick(id: string): void }) {
  const { actions, chosen } = props;
  const name = useId();
  if (chosen && actions.length === 1) return chosen.hint ? <p class="hint">{chosen.hint}</p> : null;
  const tiles = (members: Action[]) => (
    <Tiles
      name={name}
      // Only the chosen action's hint is shown, to keep a long list short.
      options={members.map(({ id, label, disabled }) => ({ id, label, disabled }))}
      picked={chosen ? [chosen.id] : []}
      onPick={props.onPick}
    />
  );
  return (
    <fieldset class="actions">
      <legend class="unseen">What to do</legend>
      {grouped(actions, (action) => action.group).map(([heading, members]) =>
        heading && actions.length > MOST_ACTIONS ? (
          <Fold key={heading} title={heading} needed={members.some((action) => action === chosen)}>
            {tiles(members)}
          </Fold>
        ) : (
          <div key={heading}>
            {heading && <p class="eyebrow">{heading}</p>}
            {tiles(members)}
          </div>
        ),
      )}
      {chosen?.hint && <p class="hint">{chosen.hint}</p>}
    </fieldset>
  );
}
