// The choice of what to do. What is seldom wanted, or cannot be done now, folds away.
import { useId } from "preact/hooks";
import type { Action } from "../protocol/types";
import { Fold } from "../ui/Fold";
import { grouped, listed } from "../ui/words";
import { Tiles } from "./Options";

/** Past this many actions, each named group of them is folded. */
const MOST_ACTIONS = 8;

interface Props {
  actions: readonly Action[];
  chosen?: Action;
  onPick(id: string): void;
}

export function ActionPicker({ actions, chosen, onPick }: Props) {
  const name = useId();
  // Only the chosen action's hint is shown, to keep a long list short.
  const hint = chosen?.hint ? <p class="hint">{chosen.hint}</p> : null;
  if (chosen && actions.length === 1) return hint;
  const open = actions.filter((action) => !action.disabled);
  const barred = actions.filter((action) => action.disabled);
  const barredLabels = barred.map((action) => action.label);
  const tiles = (members: Action[]) => (
    <Tiles
      name={name}
      options={members.map(({ id, label, disabled }) => ({ id, label, disabled }))}
      picked={chosen ? [chosen.id] : []}
      onPick={onPick}
    />
  );
  return (
    <fieldset class="actions">
      <legend class="unseen">What to do</legend>
      {grouped(open, (action) => action.group).map(([heading, members]) =>
        heading && actions.length > MOST_ACTIONS ? (
          <Fold key={heading} title={heading} needed={members.some((action) => action === chosen)}>
            {tiles(members)}
          </Fold>
        ) : (
          <div key={heading}>
            {heading && <p class="eyebrow">{heading}</p>}
            {tiles(members)}
          </div>
        ),
      )}
      {barred.length > 0 && (
        <Fold title={`Not now: ${listed(barredLabels, 2)}`} needed={!chosen}>
          {tiles(barred)}
        </Fold>
      )}
      {hint}
    </fieldset>
  );
}
