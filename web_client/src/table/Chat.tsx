// The box under the log, for the "Talk" commands: say, whisper, tell my side, roll dice.
// The server reads any /command in the line.
import { useMemo, useState } from "preact/hooks";
import { StoredValue } from "../browser/storage";
import { answerTo, type Values } from "../forms/draft";
import { Select } from "../forms/Options";
import type { Action, Field, Value } from "../protocol/types";
import { commands, piece } from "../protocol/view";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Notices";
import { Switch } from "../ui/Switch";
import { useAttempt } from "../ui/useAttempt";
import { TALK } from "./Commands";
import { useTable } from "./context";

/** The box as it was left. A private line must not go out in public because the box was drawn anew. */
interface Box {
  /** Kept whole, so that a way that is withdrawn stays picked, and is refused. */
  way?: Action;
  /** By the way's id. */
  entered?: Record<string, Values>;
  text?: string;
}

const textField = (action: Action) => action.fields?.find((field) => field.kind === "text");

/** Each tab keeps its own box. A new one starts with the selectors that this seat last used. */
function useBox(name: string): [Box, (change: (box: Box) => Box) => void] {
  const [tab, browser] = useMemo(
    () => [
      new StoredValue<Box | null>("sessionStorage", name, null),
      new StoredValue<Box>("localStorage", name, {}),
    ],
    [name],
  );
  const [, redraw] = useState<Box>();
  if (!tab.get()) tab.set(browser.get());
  const update = (change: (box: Box) => Box) => {
    const box = change(tab.get() ?? {});
    tab.set(box);
    browser.set({ ...box, text: "" });
    redraw(box);
  };
  return [tab.get() ?? {}, update];
}

export function Chat() {
  const { session, view } = useTable();
  const ways = commands(view).filter((action) => action.group === TALK && textField(action));
  const [box, update] = useBox(`talk:${session.table}:${piece(view, "you")?.seat ?? ""}`);
  const { attempt, problem } = useAttempt();
  const way = ways.find(({ id }) => id === box.way?.id) ?? box.way ?? ways[0];
  if (!way) return null;
  const [text, entered] = [box.text ?? "", box.entered?.[way.id] ?? {}];
  const { values = {} } = answerTo(way, entered);
  const enter = (values: Values) =>
    update((now) => ({
      ...now,
      entered: { ...now.entered, [way.id]: { ...now.entered?.[way.id], ...values } },
    }));

  const send = async () => {
    await session.command(answerTo(way, { ...entered, [textField(way)?.id ?? ""]: text }));
    update((now) => ({ ...now, text: now.text?.startsWith(text) ? now.text.slice(text.length) : now.text }));
    // What was picked holds for the next message; what was typed was for this one.
    const typed = way.fields?.filter(({ kind }) => kind === "text") ?? [];
    enter(Object.fromEntries(typed.map(({ id }) => [id, ""])));
  };
  const switchTo = (id: string) => update((now) => ({ ...now, way: ways.find((other) => other.id === id) }));
  const submit = (event: Event) => {
    event.preventDefault();
    if (text.trim()) attempt(send);
  };
  return (
    <form class="chat" onSubmit={submit}>
      <Problem text={problem} />
      <div class="chat-ways">
        <Select
          label="Way to talk"
          options={ways.map(({ id, label }) => ({ id, label }))}
          value={way.id}
          onPick={switchTo}
        />
        {way.fields
          ?.filter((field) => field !== textField(way))
          .map((field) => (
            <Extra
              key={field.id}
              field={field}
              value={values[field.id]}
              onChange={(value) => enter({ [field.id]: value })}
            />
          ))}
      </div>
      <div class="chat-line">
        <input
          type="text"
          autocomplete="off"
          enterkeyhint="send"
          aria-label={`${way.label}: ${textField(way)?.label}`}
          placeholder={textField(way)?.hint ?? textField(way)?.label}
          value={text}
          onInput={({ currentTarget: { value } }) => update((now) => ({ ...now, text: value }))}
        />
        <Button type="submit" icon="send" aria-label="Send" />
      </div>
    </form>
  );
}

/** A field beside the message, in the little room that there is: whom to, or who sees the roll. */
function Extra({ field, value, onChange }: { field: Field; value?: Value; onChange(value: Value): void }) {
  const { label } = field;
  const text = String(value ?? "");
  if (field.kind === "toggle") return <Switch label={label} on={!!value} onChange={onChange} />;
  if (field.kind === "choice") return <Select {...field} value={text} onPick={onChange} />;
  return (
    <input
      type="text"
      autocomplete="off"
      aria-label={label}
      placeholder={label}
      title={field.hint}
      value={text}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}
