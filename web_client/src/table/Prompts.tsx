// The open questions. The most pressing one is unfolded; the others are a line each, a tap away.
import { useState } from "preact/hooks";
import { Avatar, sideClass } from "../pieces/Avatar";
import { Meters } from "../pieces/Meter";
import type { Prompt } from "../protocol/types";
import { card, due, prompts } from "../protocol/view";
import { Icon, type IconName } from "../ui/Icon";
import { classes } from "../ui/words";
import { useTable } from "./context";
import { PromptForm } from "./PromptForm";

export function Prompts() {
  const { view } = useTable();
  const all = prompts(view);
  const pressing = due(view)[0] ?? all.find((prompt) => prompt.mine && !prompt.locked);
  if (!all.length) return null;
  return (
    <section class="prompts" id="prompts" tabIndex={-1} aria-label="Decisions">
      {all.map((prompt) => (
        <PromptBox key={prompt.id} prompt={prompt} pressing={prompt === pressing} />
      ))}
    </section>
  );
}

function PromptBox({ prompt, pressing }: { prompt: Prompt; pressing: boolean }) {
  const { view } = useTable();
  // Null follows `pressing`. Touching the form pins it open, so that it never folds under a finger.
  const [pinned, pin] = useState<boolean | null>(null);
  const unfolded = pinned ?? pressing;
  const actor = card(view, prompt.actor);
  const [icon, standing] = standingOf(prompt, prompt.bot ? "the bot" : actor?.player);
  const { mine, awaited, locked } = prompt;
  return (
    <article
      class={classes(`prompt ${sideClass(view, actor?.side)}`, { mine, awaited, locked, unfolded })}
      data-prompt={prompt.id}
      data-name={prompt.name}
    >
      <h3>
        <button type="button" class="prompt-head" aria-expanded={unfolded} onClick={() => pin(!unfolded)}>
          {actor && <Avatar card={actor} />}
          <span class="prompt-words">
            <b>{prompt.name || prompt.title}</b>
            {prompt.name && <small>{prompt.title}</small>}
          </span>
          <span class={classes("tag", { lit: mine && awaited && !locked })}>
            <Icon name={icon} />
            {standing}
          </span>
          <Icon name="chevron" />
        </button>
      </h3>
      {unfolded && (
        <div class="prompt-body stack">
          {/* A whole group may be asked through one of its creatures. */}
          {actor?.name === prompt.name && <Meters meters={actor.meters} />}
          {prompt.text && <p class="prose">{prompt.text}</p>}
          <PromptForm prompt={prompt} pin={pin} />
        </div>
      )}
    </article>
  );
}

function standingOf({ mine, awaited, locked, sealed }: Prompt, player = "a player"): [IconName, string] {
  if (locked) return ["lock", mine ? "Locked · change" : "Locked"];
  if (!mine) return ["hourglass", awaited ? `Waiting for ${player}` : `With ${player}`];
  return awaited ? ["play", "Now"] : ["hourglass", sealed ? "Plan ahead" : "When you like"];
}
