// The table's page, the same for GM, player and spectator: each is sent only what is theirs to see and do.
import type { ComponentChild } from "preact";
import { useState } from "preact/hooks";
import { DiceBadge } from "../fairness/Badge";
import { Mandala } from "../pieces/Board";
import { crowded, Declarations } from "../pieces/Declarations";
import { Lines, Log } from "../pieces/Log";
import { OrderOfPlay } from "../pieces/Order";
import { PanelBox } from "../pieces/Panel";
import { Sides } from "../pieces/Roster";
import { Status } from "../pieces/Status";
import type { Line, Replay, ViewAs } from "../protocol/types";
import { due, piece, pieces } from "../protocol/view";
import { Button } from "../ui/Button";
import { complain } from "../ui/Notices";
import { useReply } from "../ui/useReply";
import { classes } from "../ui/words";
import { jumpTo, useAttention } from "./attention";
import { Chat } from "./Chat";
import { type Table, TableContext, useTable } from "./context";
import { Banners, Header, SeeingAs, Toolbar } from "./Header";
import { Prompts } from "./Prompts";
import { ReplayBar } from "./Replay";
import { Sheet } from "./Sheet";
import type { Session } from "./session";
import { Welcome } from "./Welcome";

/** Milliseconds. A slider dragged over many steps asks only for those on which it lingers. */
const SCRUBBING = 25;

export function Room({ session }: { session: Session }) {
  const [dialog, open] = useState<ComponentChild>(null);
  const [ask, borrow] = useState<ViewAs | Replay | null>(null);
  const { reply, refusal } = useReply(session, ask, { after: session.mirror, delay: SCRUBBING });
  const seen = ask && reply;
  const replayed = seen?.kind === "replayed" ? seen : undefined;
  const borrowed = !!seen;
  const { view, log = [] } = seen ?? session.mirror;
  const table: Table = { session, view, log, borrowed, open, close: () => open(null), borrow };
  useAttention(session);
  return (
    <TableContext.Provider value={table}>
      <div class={`room as-${piece(view, "you")?.role}`} data-connection={session.status}>
        <header>
          <Header />
          <Toolbar />
          <Banners />
          {seen?.kind === "seen" && <SeeingAs />}
          {ask?.kind === "replay" && <ReplayBar asked={ask} shown={replayed} refusal={refusal} />}
        </header>
        <main>
          <Stage fresh={replayed && log.slice(log.length - (replayed.fresh ?? 0))} />
          <OrderOfPlay view={view} />
          <Fighters />
          <Story />
        </main>
        <Dock />
      </div>
      {dialog}
    </TableContext.Provider>
  );
}

/** `fresh` are the lines that a replay's step added. */
function Stage({ fresh }: { fresh?: readonly Line[] }) {
  const { view, log } = useTable();
  const blow = !fresh && log.findLast((line) => line.tone === "blow");
  const panels = (leading: boolean) =>
    pieces(view, "panel").map(
      (panel) => !!panel.leading === leading && <PanelBox key={panel.title} panel={panel} />,
    );
  return (
    <div class="stage" id="stage" tabIndex={-1}>
      <Status view={view} />
      {blow && (
        <p class="last-blow" aria-hidden="true">
          {blow.text}
        </p>
      )}
      {fresh && (
        <div class="fresh" role="status">
          {fresh.length > 0 && <Lines lines={fresh} />}
        </div>
      )}
      {panels(true)}
      <Welcome />
      {!crowded(view) && <Declarations view={view} />}
      <Prompts />
      {crowded(view) && <Declarations view={view} />}

      {pieces(view, "board").map((board) => (
        <Mandala key={board.title} board={board} view={view} />
      ))}
      {panels(false)}
      {piece(view, "table")?.notes?.map((note) => (
        <p key={note} class="hint note">
          {note}
        </p>
      ))}
      <DiceBadge />
    </div>
  );
}

function Fighters() {
  const { view, open } = useTable();
  return (
    <section class="fighters" id="fighters" tabIndex={-1} aria-label="Fighters">
      <h2 class="unseen">Fighters</h2>
      {!pieces(view, "card").length && <p class="hint">Nobody is on the field yet.</p>}
      <Sides view={view} onOpen={(card) => open(<Sheet id={card.id} />)} />
    </section>
  );
}

function Story() {
  const { session, log, borrowed } = useTable();
  return (
    <section class="story" id="story" tabIndex={-1} aria-label="Log">
      <h2 class="eyebrow">Log</h2>
      <Log lines={log}>
        {session.mirror.more && !borrowed && (
          <Button class="small" onClick={() => session.readBack().catch(complain)}>
            Earlier lines
          </Button>
        )}
      </Log>
      {!borrowed && <Chat />}
    </section>
  );
}

/** On a phone the three columns are one, and these jump between its parts. */
function Dock() {
  const yours = due(useTable().view).length > 0;
  const jump = (id: string) => () => jumpTo(id);
  return (
    <nav class="dock" aria-label="Parts of the table">
      <Button
        icon="swords"
        class={classes("quiet", { lit: yours })}
        onClick={jump(yours ? "prompts" : "stage")}
      >
        {yours ? "Act now" : "Fight"}
      </Button>
      <Button icon="shield" class="quiet" onClick={jump("fighters")}>
        Fighters
      </Button>
      <Button icon="scroll" class="quiet" onClick={jump("story")}>
        Log
      </Button>
    </nav>
  );
}
