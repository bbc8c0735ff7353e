// The tables that this browser has been to and, with the host's key, all others on the server.
import { useState } from "preact/hooks";
import { enterAs, forget, goToTable, type Visit, visits } from "../browser/links";
import type { Client } from "../protocol/client";
import type { GameInfo } from "../protocol/types";
import { Button, CarefulButton } from "../ui/Button";
import { complain } from "../ui/Notices";
import { useRedraw } from "../ui/store";
import { useReply } from "../ui/useReply";
import { grouped, when } from "../ui/words";

/** Past this many, the older tables are folded away so that opening a new one stays in sight. */
const FIRST_FEW = 4;

interface Entry {
  id: string;
  title: string;
  game: string;
  played: number;
  places: Visit[];
  /** The host's connection, if the table is on its server. */
  host?: Client;
}

export function VisitedTables() {
  return <List entries={visited()} onChange={useRedraw()} />;
}

export function HostedTables({ host, games }: { host: Client; games: readonly GameInfo[] }) {
  const [changes, setChanges] = useState(0);
  const tables = useReply(host, { kind: "list-tables" }, { after: changes }).reply?.tables ?? [];
  const entries = new Map(visited().map((entry) => [entry.id, entry]));
  for (const { id, title, ruleset, played } of tables) {
    const game = games.find((known) => known.id === ruleset)?.name ?? ruleset;
    entries.set(id, { id, title, game, played, host, places: entries.get(id)?.places ?? [] });
  }
  return <List entries={[...entries.values()]} onChange={() => setChanges(changes + 1)} />;
}

function visited(): Entry[] {
  return grouped(visits(), (visit) => visit.table).map(([id, places]) => {
    const [{ title, game, played }] = places as [Visit];
    return { id, title, game, played, places };
  });
}

function List({ entries, onChange }: { entries: Entry[]; onChange(): void }) {
  const [all, showAll] = useState(false);
  const newestFirst = [...entries].sort((a, b) => b.played - a.played);
  if (!entries.length) return null;
  return (
    <section class="plate stack" aria-label="My tables">
      <h2>My tables</h2>
      <ul class="entries">
        {newestFirst.slice(0, all ? undefined : FIRST_FEW).map((entry) => (
          <Row key={entry.id} entry={entry} onChange={onChange} />
        ))}
      </ul>
      {!all && entries.length > FIRST_FEW && (
        <Button onClick={() => showAll(true)}>Show all {entries.length}</Button>
      )}
    </section>
  );
}

function Row({
  entry: { id, title, game, played, places, host },
  onChange,
}: {
  entry: Entry;
  onChange(): void;
}) {
  const recover = async (host: Client) =>
    enterAs("gm", await host.request({ kind: "recover-table", table: id }));
  const remove = async () => {
    await host?.request({ kind: "delete-table", table: id });
    forget((visit) => visit.table === id);
    onChange();
  };
  return (
    <li class="row">
      <p class="entry-words">
        <b>{title}</b>
        <small>
          {game} · {when.format(played)}
        </small>
      </p>
      {places.map((visit) => (
        <VisitButton key={visit.seat} visit={visit} />
      ))}
      {host && (
        <CarefulButton
          label="New GM link"
          question="You will enter as its GM. The GM link in use until now stops working."
          onConfirm={() => recover(host).catch(complain)}
        />
      )}
      <CarefulButton
        label={host ? "Delete" : "Forget"}
        question={
          host ? `“${title}” and its whole log will be gone for good.` : "You will need a link to return."
        }
        onConfirm={() => remove().catch(complain)}
      />
    </li>
  );
}

/** A button and not a link, since a browser shows a link's address, secret and all. */
export function VisitButton({ visit }: { visit: Visit }) {
  const label = { gm: "Enter as GM", player: `Enter as ${visit.name}`, spectator: "Watch" }[visit.role];
  return (
    <Button class="small primary" onClick={() => goToTable(visit.table, visit.secret)}>
      {label}
    </Button>
  );
}
