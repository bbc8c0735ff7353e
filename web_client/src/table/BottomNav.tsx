// On a phone the three columns are one, and these buttons jump between its parts. The timer stays in sight here.
import { Timer } from "../pieces/Status";
import { due, piece } from "../protocol/view";
import { Button } from "../ui/Button";
import { classes } from "../ui/words";
import { jumpTo } from "./attention";
import { useTable } from "./context";

export function BottomNav() {
  const { view } = useTable();
  const yours = due(view).length > 0;
  const clock = piece(view, "clock");
  const jump = (id: string) => () => jumpTo(id);
  return (
    <nav class="bottom-nav" aria-label="Parts of the table">
      <Button
        icon="swords"
        class={classes("quiet", { lit: yours })}
        onClick={jump(yours ? "prompts" : "play-area")}
      >
        {yours ? "Act now" : "Fight"}
      </Button>
      <Button icon="shield" class="quiet" onClick={jump("fighters")}>
        Fighters
      </Button>
      <Button icon="scroll" class="quiet" onClick={jump("story")}>
        Log
      </Button>
      {clock && <Timer clock={clock} />}
    </nav>
  );
}
