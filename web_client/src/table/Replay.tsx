// A past fight, a step at a time. The page draws each step as it would the table; this is the bar above.
import { useLayoutEffect } from "preact/hooks";
import type { Replay, Replayed } from "../protocol/types";
import { due } from "../protocol/view";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Notices";
import { useTable } from "./context";

const STRIDES: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/** `asked` runs ahead of `shown`, so that no key press is lost to a slow reply. */
export function ReplayBar({ asked, shown, refusal }: { asked: Replay; shown?: Replayed; refusal?: string }) {
  const { session, borrow } = useTable();
  const { step = 1, fight } = asked;
  const steps = shown?.steps ?? step;
  const go = (to: number) => borrow({ ...asked, step: Math.max(1, Math.min(steps, to)) });
  const yours = due(session.mirror.view).length > 0;
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
    if (event.key === "Escape") return borrow(null);
    const stride = STRIDES[event.key];
    if (!stride) return;
    event.preventDefault();
    go(step + stride);
  };
  useLayoutEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
  return (
    <section class="replay" aria-label="Replay">
      <p>
        <b>Replay of fight {fight}</b>
        {shown && <small>{`Step ${shown.step} of ${steps}`}</small>}
      </p>
      <div class="scrubber">
        <Button icon="back" aria-label="Step back" aria-disabled={step <= 1} onClick={() => go(step - 1)} />
        <input
          type="range"
          aria-label="Step"
          min={1}
          max={steps}
          value={step}
          onInput={(event) => go(event.currentTarget.valueAsNumber)}
        />
        <Button icon="on" aria-label="Step on" aria-disabled={step >= steps} onClick={() => go(step + 1)} />
      </div>
      <Button class={yours ? "small primary" : "small"} onClick={() => borrow(null)}>
        {yours ? "Your turn: go back" : "Back to the table"}
      </Button>
      <Problem text={refusal ?? ""} />
    </section>
  );
}
