// Who is at the table, for the GM: online or not, what they see, and a new link if theirs is lost.
import { piece, pieces } from "../protocol/view";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { classes, listed } from "../ui/words";
import { useTable } from "./context";
import { NewLink } from "./LinkBox";

export function Seats() {
  const { close } = useTable();
  return (
    <Dialog title="At the table" onClose={close}>
      <SeatList tools />
      <div class="row">
        <SeeAs seat="" name="a spectator" />
      </div>
    </Dialog>
  );
}

export function SeatList({ tools }: { tools?: boolean }) {
  const { view } = useTable().session.mirror;
  const others = pieces(view, "seat").filter((seat) => seat.id !== piece(view, "you")?.seat);
  if (!others.length) return <p class="hint">Nobody else has come yet.</p>;
  return (
    <ul class="entries">
      {others.map(({ id, name, role, online }) => {
        const plays = pieces(view, "card").flatMap((card) => (card.player === name ? card.name : []));
        return (
          <li key={id} class="row">
            <span class={classes("presence", { online })} />
            <p class="entry-words">
              <b>{name}</b>
              <small>
                {online ? "online" : "away"} · {role === "gm" ? "GM" : listed(plays) || "no character yet"}
              </small>
            </p>
            {tools && role === "player" && <SeeAs seat={id} name={name} />}
            {tools && (
              <NewLink
                link="seat"
                seat={id}
                label="New link"
                question={`${name}’s present link will stop working.`}
              />
            )}
          </li>
        );
      })}
    </ul>
  );
}

function SeeAs({ seat, name }: { seat: string; name: string }) {
  const { borrow, close } = useTable();
  const look = () => {
    borrow({ kind: "view-as", seat });
    close();
  };
  return (
    <Button icon="eye" class="small" onClick={look}>
      See as {name}
    </Button>
  );
}
