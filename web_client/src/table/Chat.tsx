// The box under the log, for the "Talk" commands: say, whisper, tell my side, roll dice.
import { useState } from "preact/hooks";
import { answerTo, type Values } from "../forms/draft";
import { Select } from "../forms/Options";
import type { Action, Field, Value } from "../protocol/types";
import { commands } from "../protocol/view";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Notices";
import { Switch } from "../ui/Switch";
import { useAttempt } from "../ui/useAttempt";
import { TALK } from "./Commands";
import { useTable } from "./context";

/** How people roll in other chats: "/r d20", "!roll 2d6". */
const ROLL_PREFIX = /^[/!]r(oll)?\s/i;

const textField = (action: Action) => action.fields?.find((field) => field.kind === "text");

export function Chat() {
  const { session, view } = useTable();
  const ways = commands(view).filter((action) => action.group === TALK && textField(action));
  const [picked, pick] = useState<Action>();
  const [text, setText] = useState("");
  const [entered, setEntered] = useState<Values>({});
  const { attempt, problem } = useAttempt();
  // A way that is withdrawn stays picked, and is refused: a whisper must never turn into speech.
  const way = ways.find(({ id }) => id === picked?.id) ?? picked ?? ways[0];
  if (!way) return null;
  const { values = {} } = answerTo(way, entered);

  const send = async () => {
    const roll = way.id === "say" && ROLL_PREFIX.test(text) && ways.find(({ id }) => id === "roll");
    const action = roll || way;
    await session.command(
      answerTo(action, { ...(roll ? {} : entered), [textField(action)?.id ?? ""]: text }),
    );
    setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    // What was picked holds for the next message; what was typed was for this one.
    const picks = way.fields?.filter(({ id, kind }) => kind !== "text" && id in entered) ?? [];
    setEntered(Object.fromEntries(picks.map(({ id }) => [id, entered[id] ?? null])));
  };
  const switchTo = (id: string) => {
    pick(ways.find((other) => other.id === id));
    setEntered({});
  };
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
          options={ways.map(({ id, label, disabled }) => ({ id, label, disabled }))}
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
              onChange={(value) => setEntered({ ...entered, [field.id]: value })}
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
          onInput={(event) => setText(event.currentTarget.value)}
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
