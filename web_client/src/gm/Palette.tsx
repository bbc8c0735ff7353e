// One box for everything: it searches the commands, and takes a line in the terminal's grammar.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Preview } from "../forms/Preview";
import type { ReadLine } from "../protocol/types";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Notices";
import { useAttempt } from "../ui/useAttempt";
import { useReply } from "../ui/useReply";
import { type Entry, entriesFor } from "./entries";
import { useConsole } from "./state";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };

export function Palette() {
  const gm = useConsole();
  const { session, prompt, borrowed, close } = gm;
  const [line, setLine] = useState("");
  const [place, setPlace] = useState(0);
  const { attempt, busy, problem, clear } = useAttempt();
  const box = useRef<HTMLInputElement>(null);
  const ask: ReadLine | null =
    line.trim() && !borrowed
      ? { kind: "read-line", line, prompt: prompt?.mine ? prompt.id : undefined }
      : null;
  // The last reply stays on show until the next is in, but is never acted on for another line.
  const { reply, current } = useReply(session, ask, { after: gm.view });
  const read = ask ? reply : undefined;
  const entries = entriesFor(gm, line, read);
  const at = Math.min(place, entries.length - 1);
  useLayoutEffect(
    () => document.getElementById(`entry-${at}`)?.scrollIntoView({ block: "nearest" }),
    [at, line],
  );

  const type = (text: string) => {
    setLine(text);
    setPlace(0);
    clear();
    box.current?.focus();
  };
  const readNow = async () =>
    !ask || !session.online ? undefined : current && reply ? reply : session.request(ask);
  const run = (pick: (entries: Entry[]) => Entry | undefined) =>
    busy ||
    attempt(async () => {
      const next = await pick(entriesFor(gm, line, await readNow()))?.run();
      if (typeof next === "string") type(next);
    });
  const complete = async () => {
    const [first] = (await readNow())?.completions ?? [];
    if (first) type(first);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    if (step) setPlace(Math.max(0, Math.min(entries.length - 1, at + step)));
    else if (event.key === "Tab" && !event.shiftKey && ask && (!current || read?.completions))
      attempt(complete);
    else return;
    event.preventDefault();
  };
  const submit = (event: Event) => {
    event.preventDefault();
    run((fresh) => fresh[Math.max(at, 0)]);
  };
  const same = (entry: Entry) => (fresh: Entry[]) =>
    fresh.find(({ label, group }) => label === entry.label && group === entry.group);
  const typed = entries[at]?.typed;
  return (
    <Dialog title="Commands" onClose={close}>
      <form class="palette" onSubmit={submit}>
        <input
          ref={box}
          type="text"
          role="combobox"
          autocomplete="off"
          autocapitalize="none"
          spellcheck={false}
          enterkeyhint="go"
          aria-label="Search, or type a command"
          placeholder="Search, or type a command: harm goblin 2 1d6"
          aria-expanded={entries.length > 0}
          aria-controls="entries"
          aria-activedescendant={at < 0 ? undefined : `entry-${at}`}
          value={line}
          onInput={(event) => type(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <Problem text={problem} />
        {!problem && typed && read?.ready && (
          <Preview client={session} answer={read.answer ?? undefined} prompt={read.prompt} problem="" />
        )}
        {!problem && ask && (typed || read?.misread || !entries.length) && !read?.ready && (
          <p class="refusal" role="status">
            {session.online
              ? read?.problem
              : "Nothing matches, and a typed command cannot be read while offline."}
          </p>
        )}
        <div
          class="palette-entries"
          id="entries"
          role="listbox"
          tabIndex={-1}
          aria-label="Matches"
          hidden={!entries.length}
        >
          {entries.map((entry, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the box above takes the keys
            <div
              key={`${entry.group}/${entry.label}/${entry.command}`}
              id={`entry-${index}`}
              role="option"
              tabIndex={-1}
              data-command={entry.command}
              aria-selected={index === at}
              onClick={() => run(same(entry))}
            >
              <b>{entry.label}</b>
              <small>{entry.note}</small>
              {entry.command && <code>{entry.command}</code>}
              {entry.key && <kbd>{entry.key}</kbd>}
              <i
                class={entry.group === entries[index - 1]?.group && !entry.forSelected ? "again" : undefined}
              >
                {entry.group}
              </i>
            </div>
          ))}
        </div>
      </form>
    </Dialog>
  );
}
