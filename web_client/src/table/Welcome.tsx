// Outside play: a GM gathers a table, a player picks a character, and a finished fight offers its replay.
import { commands, piece, pieces, prompts } from "../protocol/view";
import { Button } from "../ui/Button";
import { CommandButton, whoField } from "./Commands";
import { useTable } from "./context";
import { FightsButton } from "./Fights";
import { Invite } from "./Invite";
import { SeatList } from "./Seats";

export function Welcome() {
  const { view, borrowed } = useTable();
  const you = piece(view, "you");
  const status = piece(view, "table")?.status;
  const gathering = status === "gathering";
  if (borrowed) return null;
  if (you?.role === "player" && !you.controls && !prompts(view).length) return <PickCharacter />;
  if (status === "over")
    return (
      <div class="row">
        <FightsButton />
      </div>
    );
  if (!gathering) return null;
  return you?.role === "gm" ? (
    <Gather />
  ) : (
    <p class="hint note">The GM will start the fight when everybody is ready.</p>
  );
}

function Gather() {
  const { view, open } = useTable();
  const adding = commands(view).filter((action) => action.group === "Combatants" && !whoField(action));
  const start = commands(view).find((action) => action.id === "start");
  return (
    <ol class="steps plate">
      <li>
        <h3>Bring your players</h3>
        {pieces(view, "seat").some((seat) => seat.role === "player") && <SeatList />}
        <Button icon="people" onClick={() => open(<Invite />)}>
          Get the link
        </Button>
      </li>
      <li>
        <h3>Set the field</h3>
        <p class="hint">Tap a fighter to change or hide it. You play all whom no player picks.</p>
        <div class="row">
          {adding.map((action) => (
            <CommandButton key={action.id} action={action} />
          ))}
        </div>
      </li>
      <li>
        <h3>Begin</h3>
        <p class="hint">
          {start?.disabled ?? `Press “${start?.label ?? "Start"}” above. Latecomers can still join.`}
        </p>
      </li>
    </ol>
  );
}

function PickCharacter() {
  const offered = commands(useTable().view);
  const claim = offered.find((action) => action.id === "claim");
  const make = offered.find((action) => action.id === "make");
  const free = (claim && whoField(claim)?.options.filter((option) => !option.disabled)) ?? [];
  return (
    <section class="plate stack pick" aria-label="Pick a character">
      <h2>Who will you be?</h2>
      {!free.length && (
        <p class="hint">No character is free. {make ? "Make your own." : "Ask the GM for one."}</p>
      )}
      <div class="menu">
        {claim &&
          free.map(({ id, label, hint }) => (
            <CommandButton
              key={id}
              action={{ ...claim, hint }}
              who={id}
              label={`Play ${label}`}
              icon="shield"
              hinted
            />
          ))}
        {make && <CommandButton action={make} icon="plus" hinted />}
      </div>
    </section>
  );
}
