// The top of the page: the table's name, the GM's toolbar, and whatever is wrong.
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Action } from "../protocol/types";
import { commands, piece, pieces } from "../protocol/view";
import { Button } from "../ui/Button";
import { Icon, type IconName, Logo } from "../ui/Icon";
import { CommandButton, menus, TOOLBAR } from "./Commands";
import { useTable } from "./context";
import { Invite } from "./Invite";
import { MainMenu } from "./Menu";
import { Seats } from "./Seats";

const ICONS: Record<string, IconName> = {
  start: "swords",
  accept: "spark",
  force: "eye",
  hold: "pause",
  resume: "play",
  skip: "skip",
  undo: "undo",
  redo: "redo",
};
const LEADING = ["start", "accept", "resume"];

export function Header() {
  const { session, borrowed, open } = useTable();
  const { view } = session.mirror;
  const table = piece(view, "table");
  const you = piece(view, "you");
  const players = pieces(view, "seat").filter((seat) => seat.role === "player");
  const online = players.filter((seat) => seat.online).length;
  return (
    <div class="masthead">
      <a href="/" aria-label="Affray: my tables">
        <Logo />
      </a>
      <div class="masthead-words">
        <h1>{table?.title}</h1>
        <p>
          {you?.role === "gm" ? "GM" : (you?.name ?? "Watching")} · {table?.game}
        </p>
      </div>
      {you?.role === "gm" && (
        <>
          {!borrowed && (
            <span class="masthead-menus">
              {menus(view)
                .filter(([group]) => group !== TOOLBAR)
                .map(([group]) => (
                  <Button
                    key={group}
                    class="small quiet"
                    aria-haspopup="dialog"
                    onClick={() => open(<MainMenu only={group} />)}
                  >
                    {group}
                    <Icon name="chevron" />
                  </Button>
                ))}
            </span>
          )}{" "}
          <Button
            icon="people"
            class="quiet"
            aria-label={`${online}/${players.length} players online`}
            onClick={() => open(<Seats />)}
          >
            {online}/{players.length}
          </Button>
          <Button class="small" onClick={() => open(<Invite />)}>
            Invite
          </Button>
        </>
      )}
      <Button icon="menu" class="quiet" aria-label="Menu" onClick={() => open(<MainMenu />)} />
    </div>
  );
}

export function Toolbar() {
  const { view, borrowed } = useTable();
  const actions = commands(view).filter((action) => action.group === TOOLBAR);
  // "Accept" keeps its place once used, or a second tap would land on whatever slid into it.
  const accept = useRef<Action>(null);
  const offered = actions.find((action) => action.id === "accept");
  accept.current = piece(view, "table")?.status === "fighting" ? (offered ?? accept.current) : null;
  if (accept.current && !offered)
    actions.unshift({ ...accept.current, disabled: "None of your fighters has a move to make." });
  if (borrowed || piece(view, "you")?.role !== "gm") return null;
  return (
    <nav class="toolbar" aria-label="Run the fight">
      {actions.map((action) => (
        <CommandButton
          key={action.id}
          action={action}
          icon={ICONS[action.id]}
          quick
          class={LEADING.includes(action.id) ? "small primary" : "small"}
        />
      ))}
    </nav>
  );
}

export function Banners() {
  const { session } = useTable();
  const trouble = piece(session.mirror.view, "trouble");
  return (
    <>
      {!session.online && (
        <Banner icon="offline" class="alarm offline">
          <b>You are offline.</b> {session.reason} Reconnecting…
        </Banner>
      )}
      {trouble && (
        <Banner icon="warning" class="alarm">
          {trouble.text}
        </Banner>
      )}
    </>
  );
}

export function SeeingAs() {
  const { view, borrow } = useTable();
  return (
    <Banner icon="eye" class="borrowed">
      Seeing it as <b>{piece(view, "you")?.name ?? "a spectator"}</b>, less what is sealed from you.{" "}
      <Button class="small" onClick={() => borrow(null)}>
        Back to my view
      </Button>
    </Banner>
  );
}

export function Banner(props: { icon: IconName; class: string; children: ComponentChildren }) {
  return (
    <div class={`banner ${props.class}`} role="alert">
      <Icon name={props.icon} />
      <p>{props.children}</p>
    </div>
  );
}
