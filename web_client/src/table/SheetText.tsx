// A sheet's details and notes, in which any dice can be tapped to roll them.
import { useEffect, useState } from "preact/hooks";
import { Stats } from "../pieces/Card";
import type { Card, Line, Stat } from "../protocol/types";
import { commands, piece } from "../protocol/view";
import { Problem } from "../ui/Notices";
import { Switch } from "../ui/Switch";
import { useAttempt } from "../ui/useAttempt";
import { useTable } from "./context";

// In 3d10+1d10, the 1 belongs to the second dice.
const DICE = /\b(\d{0,3}d\d{1,3}(?: ?[-+−] ?\d{1,3}(?!\d*d))?)\b/;

export function SheetText({ card, stats }: { card: Card; stats: readonly Stat[] }) {
  const { session, view, log, borrowed } = useTable();
  const [secret, setSecret] = useState(piece(view, "you")?.role === "gm" && !!(card.npc || card.hidden));
  const [rolls, setRolls] = useState(0);
  const [result, setResult] = useState<Line>();
  const { attempt, problem } = useAttempt();
  // The dialog covers the log, so the roll's line is shown here too.
  useEffect(() => {
    if (rolls) setResult(log.at(-1));
  }, [rolls]);

  const mayRoll = !borrowed && commands(view).some(({ id }) => id === "roll");
  const roll = (dice: string) =>
    attempt(async () => {
      await session.command({ action: "roll", values: { dice, show: secret ? "secret" : "open" } });
      setRolls((count) => count + 1);
    });
  const withDice = (text: string) =>
    text.split(DICE).map((part, index) =>
      mayRoll && index % 2 ? (
        <button
          key={index}
          type="button"
          class="dice-text"
          aria-label={`Roll ${part}`}
          onClick={() => roll(part)}
        >
          {part}
        </button>
      ) : (
        part
      ),
    );
  const { notes = "" } = card;
  const hasDice = [notes, ...stats.map(({ value }) => value)].some((text) => DICE.test(text));
  return (
    <>
      <Stats class="details" stats={stats} draw={withDice} />
      {notes && (
        <section class="notes" aria-label="Notes">
          {notes.split(/\n{2,}/).map((paragraph, index) => (
            <p key={index}>{withDice(paragraph)}</p>
          ))}
        </section>
      )}
      {mayRoll && hasDice && (
        <div class="tapped-roll">
          <Problem text={problem} />
          <output>{result?.text ?? "Tap dice to roll them."}</output>
          <Switch label="In secret" on={secret} onChange={setSecret} />
        </div>
      )}
    </>
  );
}
