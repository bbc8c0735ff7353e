// Small helpers for sentences, lists and class names.

const conjunction = new Intl.ListFormat("en-GB");
export const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** "Ann, Bo and Cy"; past `most` names, "Ann, Bo and 10 more". */
export function listed(names: readonly string[], most = 4): string {
  const cut = [...names.slice(0, most - 1), `${names.length - most + 1} more`];
  return conjunction.format(names.length > most ? cut : names);
}

/** "Goblin 1", "Goblin 2" become "Goblin 1", "2". */
export function abridged(names: readonly string[]): string[] {
  const stem = (name = "") => /^.+ (?=\d+$)/.exec(name)?.[0] ?? "";
  return names.map((name, index) =>
    stem(name) === stem(names[index - 1]) ? name.slice(stem(name).length) : name,
  );
}

/** Entries under their headings, in the order in which the headings first appear. */
export function grouped<T>(
  entries: readonly T[],
  heading: (entry: T) => string | undefined,
): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const entry of entries) {
    const name = heading(entry) ?? "";
    groups.set(name, [...(groups.get(name) ?? []), entry]);
  }
  return [...groups];
}

/** `classes("card", { out: true, hidden: false })` is "card out". */
export function classes(base: string, states: Record<string, unknown>): string {
  return [base, ...Object.keys(states).filter((state) => states[state])].join(" ");
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
