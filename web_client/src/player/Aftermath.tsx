// After a fight: what comes next. A guided fight has no GM to carry on from it.
import { piece } from "../protocol/view";
import { useTable } from "../table/context";
import { FightsButton } from "../table/Fights";

export function Aftermath() {
  const guided = piece(useTable().view, "you")?.solo;
  return (
    <section class="plate stack" aria-label="After the fight">
      <h3>{guided ? "Next: play with friends" : "Before the next fight"}</h3>
      <p class="hint">
        {guided
          ? "Open a table and invite them, or ask your GM for a link. You can also play this again from the home page."
          : "The GM starts it, and this page will tell you. Tap your character to see its sheet or change its powers."}
      </p>
      <div class="row">
        {guided && (
          <a class="button primary" href="/">
            Go to the home page
          </a>
        )}
        <FightsButton />
      </div>
    </section>
  );
}
