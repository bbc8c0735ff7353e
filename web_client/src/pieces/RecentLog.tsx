// The end of the log as one short paragraph, for a phone, on which the log is far below the prompt.
import type { View } from "../protocol/mirror";
import type { Line } from "../protocol/types";
import { card, piece } from "../protocol/view";
import { classes } from "../ui/words";

/** A busy round's worth. Those that do not fit are a swipe away. */
const LINES_KEPT = 30;

export function RecentLog({ view, log }: { view: View; log: readonly Line[] }) {
  const lines = deeds(log).slice(-LINES_KEPT);
  const you = piece(view, "you");
  const mine = you?.role === "player" ? (you.controls ?? []).flatMap((id) => card(view, id)?.name ?? []) : [];
  if (lines.every((line) => line.tone === "heading")) return null;
  return (
    // A screen reader is told every line as it comes.
    <div class="recent-log" aria-hidden="true" tabIndex={-1}>
      <p>
        {lines.map(({ text, tone }, index) => (
          <span
            key={index}
            class={classes(`told-${tone ?? "plain"}`, { mine: mine.some((name) => text.includes(name)) })}
          >
            <bdi>{text}</bdi>{" "}
          </span>
        ))}
      </p>
    </div>
  );
}

/** From the first heading on, less what the cards show: declarations, and the rolls that open a round. */
function deeds(log: readonly Line[]): Line[] {
  const start = log.findIndex((line) => line.tone === "heading");
  let opening = false;
  return log.slice(start < 0 ? log.length : start).filter(({ tone }) => {
    if (tone === "declaration" || (opening && tone === "roll")) return false;
    opening = tone === "heading" || (opening && tone === "chat");
    return true;
  });
}
