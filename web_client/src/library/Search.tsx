// Searching the bestiary and the library as one list. Enter takes the marked hit, which starts as the top one.
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Entry, Found, Hit, SearchLibrary } from "../protocol/types";
import { commandById } from "../protocol/view";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Problem } from "../ui/Notices";
import { classes } from "../ui/words";
import { add, addAll, type BuilderContext, bringPrepared, keepParty, openEncounter, read } from "./actions";

export type Query = Omit<SearchLibrary, "kind">;

const SORTS = [undefined, "creature", "encounter", "character", "power"] as const;
const TABS = ["All", "Creatures", "Encounters", "Characters", "Powers"];
const SOURCES = { library: "Library", table: "This table", bestiary: "", game: "Kept table" };
const USUAL_COUNTS = [2, 3, 4, 6, 8, 12];
const MOST_ADDED_AT_ONCE = 12;

/** "4 gho" asks for four of the best match for "gho". */
export function searchFor({ words = "", ...filters }: Query): [SearchLibrary, number] {
  const [, count, rest] = /^\s*([1-9]\d{0,2})\s*[x×]?\s+(\S.*)$/i.exec(words) ?? [];
  return [{ kind: "search-library", ...filters, words: rest ?? words }, Number(count ?? 1)];
}

export function isEnter({ key, isComposing, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return key === "Enter" && !(isComposing || ctrlKey || metaKey);
}

interface Props {
  on: BuilderContext;
  query: Query;
  refusal?: string;
  onQuery(query: Query): void;
  onEdit(entry: Entry): void;
  onPaste(text: string): void;
  onCommand(id: string): void;
}

export function Search({ on, query, refusal = "", onQuery, onEdit, onPaste, onCommand }: Props) {
  const { found, feedback, session } = on;
  const [marked, mark] = useState(0);
  const [later, setLater] = useState<readonly Hit[]>([]);
  const input = useRef<HTMLInputElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const hint = useId();
  const hits = [...(found?.hits ?? []), ...later];
  const [ask, typedCount] = searchFor(query);
  useEffect(() => input.current?.focus(), []);
  useEffect(() => setLater([]), [found]);
  useEffect(() => {
    list.current?.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
  }, [marked]);
  const change = (part: Query) => {
    onQuery({ ...query, ...part });
    mark(0);
    list.current?.scrollTo(0, 0);
  };
  const take = async (hit: Hit | undefined, count: number) => {
    if (!hit) return;
    if (hit.sort === "encounter") return openEncounter(on, hit);
    const entry = await read(on, hit.id);
    return hit.sort === "power" ? onEdit(entry) : add(on, entry, count);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) mark(Math.max(0, Math.min(hits.length - 1, marked + step)));
    else if (isEnter(event)) {
      // The list may be a keystroke behind, so the top hit is asked for anew.
      const [asked, count] = searchFor({ ...query, words: input.current?.value });
      feedback.attempt(async () =>
        take(marked ? hits[marked] : (await session.request(asked)).hits?.[0], count),
      );
      input.current?.select(); // so that the next letters begin another search
    } else return;
    event.preventDefault();
  };
  const pasted = (event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text") ?? "";
    // Several lines, or several numbers, are a creature's figures and not a name to search for.
    if (!/\S\s*\n\s*\S|\d\D+\d/.test(text)) return;
    event.preventDefault();
    onPaste(text);
  };
  const showMore = async () =>
    setLater([...later, ...((await session.request({ ...ask, skip: hits.length })).hits ?? [])]);
  const row = (hit: Hit, place: number) => (
    <HitRow
      key={hit.id}
      hit={hit}
      marked={place === marked}
      counts={place === marked && hit.sort === "creature" && !!(query.words || marked)}
      onTake={(count = typedCount) => {
        feedback.attempt(() => take(hit, count));
        // On a touch screen, that would raise the keyboard over what was just added.
        if (matchMedia("(hover: hover)").matches) input.current?.select();
      }}
      onOpen={() => feedback.attempt(async () => onEdit(await read(on, hit.id)))}
      onBring={() => feedback.attempt(() => bringPrepared(on, hit), hit.id)}
    />
  );
  return (
    <section class="builder-search" aria-label="Bestiary and library">
      <div class="search-line">
        <input
          ref={input}
          type="text"
          aria-label="Search"
          aria-describedby={hint}
          placeholder="Search by name"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          enterkeyhint="enter"
          value={query.words ?? ""}
          onInput={(event) => change({ words: event.currentTarget.value })}
          onKeyDown={onKeyDown}
          onPaste={pasted}
        />
        {found?.rated_by && <Ratings found={found} query={query} onChange={change} />}
      </div>
      <div class="sorts">
        {SORTS.map((sort, place) => (
          <Button
            key={sort}
            class="small quiet"
            aria-pressed={sort === query.sort}
            onClick={() => change({ sort })}
          >
            {TABS[place]}
          </Button>
        ))}
      </div>
      <p class="unseen" id={hint} role="status">
        {found && `${found.total ?? 0} found.`} {hits[marked] && `Enter takes ${hits[marked].name}.`}
      </p>
      <div class="hits" ref={list}>
        <Problem text={refusal} />
        <Shortcuts on={on} sort={query.sort} hits={hits} onEdit={onEdit} onCommand={onCommand} />
        <ul>{hits.map(row)}</ul>
        {found && !hits.length && <p class="hint note">Nothing was found.</p>}
        {hits.length < (found?.total ?? 0) && (
          <Button class="small" onClick={() => feedback.attempt(showMore)}>
            Show more of {found?.total}
          </Button>
        )}
        {found?.credits && <p class="builder-credit">Bestiary: {found.credits.join(" ")}</p>}
      </div>
    </section>
  );
}

function Ratings({ found, query, onChange }: { found: Found; query: Query; onChange(part: Query): void }) {
  const pick = (end: "least" | "most", word: string) => (
    <select
      aria-label={`${found.rated_by} ${word}`}
      class={classes("", { set: query[end] !== undefined })}
      value={query[end] ?? ""}
      onChange={({ currentTarget: { value } }) => onChange({ [end]: value ? Number(value) : undefined })}
    >
      <option value="">{word}</option>
      {found.ratings?.map((rating) => (
        <option key={rating} value={rating}>
          {rating || "<1"}
        </option>
      ))}
    </select>
  );
  return (
    <div class="ratings">
      <span aria-hidden="true">{found.rated_by}</span>
      {pick("least", "from")}
      {pick("most", "to")}
    </div>
  );
}

interface RowProps {
  hit: Hit;
  marked: boolean;
  counts: boolean;
  onTake(count?: number): void;
  onOpen(): void;
  onBring(): void;
}

function HitRow({ hit, marked, counts, onTake, onOpen, onBring }: RowProps) {
  const { name, sort } = hit;
  const fighter = sort === "creature" || sort === "character";
  const bring = hit.command ? "Fight" : "Bring in";
  return (
    <li class={classes("hit", { marked })} data-hit={hit.id}>
      <button type="button" class="hit-words" onClick={() => onTake()}>
        <span class="unseen">{fighter ? "Add " : "Open "}</span>
        <Icon name={fighter ? "plus" : sort === "power" ? "spark" : "swords"} />
        <span>
          <b>{name}</b> {hit.rating && <span class="tag">{hit.rating}</span>}{" "}
          {sort === "character" && <span class="tag">Character</span>}{" "}
          <span class="source">{SOURCES[hit.source]}</span>
          {hit.summary !== name && <small>{hit.summary}</small>}
        </span>
      </button>
      {fighter && (
        <Button icon="scroll" class="quiet" title="Sheet" aria-label={`Sheet of ${name}`} onClick={onOpen} />
      )}
      {sort === "encounter" && (
        <Button class="small" aria-label={`${bring} ${name}`} onClick={onBring}>
          {bring}
        </Button>
      )}
      {counts && (
        <div class="counts">
          {USUAL_COUNTS.map((count) => (
            <Button
              key={count}
              class="small"
              aria-label={`Add ${count} × ${name}`}
              onClick={() => onTake(count)}
            >
              +{count}
            </Button>
          ))}
        </div>
      )}
    </li>
  );
}

type ShortcutProps = Pick<Props, "on" | "onEdit" | "onCommand"> & { sort: Query["sort"]; hits: Hit[] };

/** What can be made of the sort that is on show. */
function Shortcuts({ on, sort, hits, onEdit, onCommand }: ShortcutProps) {
  const { attempt } = on.feedback;
  const tables = commandById(on.session.mirror.view, "keep-table");
  const button = (label: string, onClick: () => void) => (
    <Button key={label} class="small" onClick={onClick}>
      {label}
    </Button>
  );
  const blank = (id: string, noun: string) =>
    button(`New ${noun.toLowerCase()}`, () => attempt(async () => onEdit(await read(on, id))));
  const several = hits.length > 1 && hits.length <= MOST_ADDED_AT_ONCE;
  const buttons = [
    (sort === "creature" || sort === "character") && blank(`new:${sort}`, sort),
    sort === "character" && on.found?.host && button("Keep this table’s", () => attempt(() => keepParty(on))),
    sort === "character" &&
      several &&
      button(`Add all ${hits.length}`, () => attempt(() => addAll(on, hits), "all")),
    sort === "encounter" && tables && button(tables.label, () => onCommand(tables.id)),
    ...(sort === "power" ? (on.found?.blanks ?? []).map(({ id, label }) => blank(id, label)) : []),
  ].filter(Boolean);
  return buttons.length ? <div class="row shortcuts">{buttons}</div> : null;
}
