// On a phone the three columns are one, and these buttons jump between its parts.
import { due } from "../protocol/view";
import { Button } from "../ui/Button";
import { classes } from "../ui/words";
import { jumpTo } from "./attention";
import { useTable } from "./context";

export function Dock() {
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
