// What the palette lists for a line: commands, the page's own dialogs, fighters, and the line as the server reads it.
import { draftOf } from "../forms/draft";
import type { Action, LineRead } from "../protocol/types";
import { commands } from "../protocol/view";
import { asksFirst } from "../table/Commands";
import { BuilderDialog } from "./BuilderDialog";
import { give, namesOf, openForm, subjectsOf } from "./commands";
import { goToQuestion } from "./nextStep";
import { SHORTCUTS } from "./shortcuts";
import type { Console } from "./state";

export interface Entry {
  label: string;
  group: string;
  note?: string;
  /** The word for it in the typed grammar. */
  command?: string;
  key?: string;
  /** Other words that find it. */
  words?: string;
  forSelected?: boolean;
  /** It stands for the whole line, as the server read it. */
  typed?: boolean;
  /** A text that it returns takes the line's place, and the palette stays open. */
  run(): unknown;
}

const plain = (text: string) =>
  text
    .normalize("NFD")
    .replace(/\p{M}|['’]/gu, "")
    .toLowerCase();
const wordsIn = (text: string) =>
  plain(text)
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

/** The line as read ranks after whatever is named by it, and before what only mentions it. */
const [EXACT, BEGUN, NAMED, TYPED, COMPLETED, MENTIONED] = [0, 1, 2, 3, 4, 5];

/** The terminal searches the library by itself, so the server does not read these lines. */
const SEARCH_LINE = /^\s*(?:summon|find)\s+(\S.*?)(?:\s+(\d+))?\s*$/i;

function rank(
  { label, command = "", note = "", words = "", group }: Entry,
  line: string,
): number | undefined {
  const sought = wordsIn(line);
  const has = (text: string) => sought.every((word) => wordsIn(text).some((each) => each.startsWith(word)));
  const whole = plain(line).trim();
  if (!sought.length || /^\/|:/.test(whole)) return undefined;
  if (command === whole || plain(label) === whole) return EXACT;
  if (plain(label).startsWith(whole) || command.startsWith(whole)) return BEGUN;
  if (has(`${label} ${command}`)) return NAMED;
  return has(`${label} ${command} ${note} ${words} ${group}`) ? MENTIONED : undefined;
}

export function entriesFor(gm: Console, line: string, read?: LineRead): Entry[] {
  const all = [...commandEntries(gm), ...pageEntries(gm)];
  if (!line.trim()) {
    const forSelected = all.filter((entry) => entry.forSelected);
    return [...new Set([...forSelected, ...all.filter(({ command }) => !command), ...all])];
  }
  const [, monster, count = ""] = (!gm.borrowed && SEARCH_LINE.exec(line)) || [];
  if (monster) {
    const run = () => gm.open(<BuilderDialog words={`${count} ${monster}`.trim()} />);
    return [{ label: `Find “${monster}”`, group: "Build an encounter", run }];
  }
  const ranked = [...all, ...fighterEntries(gm)].map((entry) => [rank(entry, line), entry] as const);
  const typed = read && typedEntry(gm, line, read);
  // A command's bare word is in the list already.
  const bare = !read?.prompt && !/\S\s+\S/.test(line) && !line.startsWith("/");
  if (typed && !bare) ranked.push([TYPED, typed]);
  if (/\s/.test(line.trimStart()) || read?.prompt)
    for (const whole of read?.completions ?? [])
      if (whole.trim() !== line.trim() && (!read?.misread || plain(whole).startsWith(plain(line))))
        ranked.push([COMPLETED, { label: whole.trim(), group: "Tab completes", run: () => whole }]);
  return ranked
    .filter(([place]) => place !== undefined)
    .sort(([a = 0], [b = 0]) => a - b)
    .map(([, entry]) => entry);
}

function commandEntries(gm: Console): Entry[] {
  return (gm.borrowed ? [] : commands(gm.view)).map((action) => {
    const subjects = subjectsOf(gm, action);
    return {
      label: action.label,
      group: subjects.length ? `For ${namesOf(subjects)}` : (action.group ?? "More"),
      note: action.hint,
      command: action.id,
      key: SHORTCUTS.find(({ command }) => command === action.id)?.key,
      forSelected: subjects.length > 0,
      run: () => give(gm, action),
    };
  });
}

function pageEntries(gm: Console): Entry[] {
  return SHORTCUTS.filter(({ words }) => words).map(({ run, ...rest }) => ({
    ...rest,
    group: "Open",
    run: () => run(gm),
  }));
}

function fighterEntries({ rows, select, close, goTo }: Console): Entry[] {
  return rows.map(({ card }) => ({
    label: card.name,
    group: "Select",
    note: card.side,
    run() {
      close();
      select([card.id]);
      goTo("fighters", `#row-${CSS.escape(card.id)}`);
    },
  }));
}

/** A line that is whole is sent, and one that stops short opens its form. A misread one is kept, to be mended. */
function typedEntry(gm: Console, line: string, read: LineRead): Entry | undefined {
  const { answer, prompt: id, ready, misread } = read;
  const { session, view, questions, close } = gm;
  const prompt = questions.find((each) => each.id === id);
  const action: Action | undefined = (id ? prompt?.actions : commands(view))?.find(
    (each) => each.id === answer?.action,
  );
  if (!answer || !action || misread) return undefined;
  const sends = ready && !asksFirst(action);
  const run = async () => {
    if (sends) {
      await (prompt ? session.answer(prompt, answer) : session.command(answer));
      if (prompt) session.keepDraft(prompt.id, null);
      return close();
    }
    if (!prompt) return openForm(gm, action, answer.values ?? {});
    session.keepDraft(prompt.id, draftOf(answer, session.draft(prompt.id)));
    gm.openPrompt(prompt.id);
    close();
    goToQuestion(gm);
  };
  const label = prompt?.name ? `${prompt.name}: ${action.label}` : action.label;
  return {
    label,
    note: line.trim(),
    group: sends ? "Enter sends it" : "Enter opens its form",
    typed: true,
    run,
  };
}
