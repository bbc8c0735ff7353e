// The GM's toolbar on the field, and the bar under it that says what a tool wants next.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Values, valuesOf } from "../forms/draft";
import { Fields } from "../forms/Fields";
import { Progress } from "../forms/FileButton";
import { upload } from "../protocol/transfers";
import type { Battlefield, Field, Point } from "../protocol/types";
import { commandById } from "../protocol/view";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { complain, Problem } from "../ui/Notices";
import { useAttempt } from "../ui/useAttempt";
import { GM_TOOLS, type GmTool, type Unfinished } from "./drawing";
import type { Tool } from "./hand";
import { hundredths } from "./plane";
import { type FieldContext, run } from "./play";

const ONLY_YOU = "Only you see this map. Draw a covered place over each secret room, and then show it.";

/** For anybody but the GM, `tools` is empty. */
export function useGmTools(bench: FieldContext, live: boolean) {
  const { view, hand } = bench;
  const [picked, setPicked] = useState<GmTool>();
  const [points, setPoints] = useState<readonly Point[]>([]);
  const [unfinished, setUnfinished] = useState<Unfinished>();
  const actionOf = (tool: GmTool) => tool.commands.map((id) => commandById(view, id)).find(Boolean);
  const tools = live && GM_TOOLS.some(actionOf) ? GM_TOOLS : [];
  const current = tools.find((each) => each === picked);
  const startOver = () => {
    setPoints([]);
    setUnfinished(undefined);
    hand.set({ stroke: undefined });
  };
  const pick = (next?: GmTool) => {
    startOver();
    setPicked(next);
  };
  const action = current && actionOf(current);
  const made = action && current.make({ ...bench, points, setPoints, finishLater: setUnfinished }, action);
  const giveUp = () => (unfinished || points.length ? startOver() : pick());
  // What is drawn stays on show while its form is filled in.
  const tool: Tool | undefined = current && {
    tap() {},
    ...made,
    ...(unfinished && { hover: undefined }),
    escape: giveUp,
  };
  return {
    tools,
    actionOf,
    current,
    tool,
    points,
    unfinished,
    pick,
    startOver,
    map: useMapUpload(bench, live),
  };
}

type GmTools = ReturnType<typeof useGmTools>;

function useMapUpload(bench: FieldContext, live: boolean) {
  const { attempt, busy, problem, clear } = useAttempt();
  const [sent, setSent] = useState({ name: "", share: 0 });
  const action = live ? commandById(bench.view, "map") : undefined;
  const send = (file?: File) => {
    if (!file || !action) return;
    if (busy) return complain(`Wait until ${sent.name} is in.`);
    attempt(async () => {
      const id = await upload(bench.session, file, (share) => setSent({ name: file.name, share }));
      await run(bench, action, { upload: id });
    });
  };
  return (
    action && { send, sent: busy ? sent : undefined, problem: problem && `${sent.name}: ${problem}`, clear }
  );
}

export function GmToolbar({ gm: { tools, actionOf, current, pick, map } }: { gm: GmTools }) {
  if (!tools.length) return null;
  const choose = (input: HTMLInputElement) => {
    map?.send(input.files?.[0]);
    input.value = ""; // so that the same file, once mended, can be picked again
  };
  return (
    <fieldset class="stage-tools" aria-label="Field tools">
      {[undefined, ...tools].map((tool) => (
        <Button
          key={tool?.label ?? ""}
          icon={tool?.icon ?? "pointer"}
          aria-label={tool?.label ?? "Play"}
          title={tool?.label ?? "Play"}
          aria-pressed={tool === current}
          disabled={tool && !actionOf(tool)}
          onClick={() => pick(tool)}
        />
      ))}
      {map && (
        <label class="button file" title="Use a picture or a Universal VTT file">
          <input type="file" aria-label="Use a map" onChange={({ currentTarget }) => choose(currentTarget)} />
          <Icon name="picture" />
        </label>
      )}
    </fieldset>
  );
}

/** A map on its way, why it was refused, or that it waits to be shown. */
export function MapNotice({ bench, gm: { map } }: { bench: FieldContext; gm: GmTools }) {
  const showing = map && commandById(bench.view, "show-map");
  if (map?.sent) {
    const { name, share } = map.sent;
    return (
      <div class="tool-bar" role="status">
        {share < 1 ? (
          <Progress label={`Sending ${name}`} share={share} />
        ) : (
          <Progress label="Reading the map…" />
        )}
      </div>
    );
  }
  if (map?.problem) {
    return (
      <div class="tool-bar">
        <Problem text={map.problem} />
        <Button icon="close" class="quiet" aria-label="Dismiss" onClick={map.clear} />
      </div>
    );
  }
  return showing ? (
    <div class="tool-bar only-you">
      <p>{ONLY_YOU}</p>
      <Button icon="eye" class="small" onClick={() => run(bench, showing, {}).catch(complain)}>
        {showing.label}
      </Button>
    </div>
  ) : null;
}

export function ToolBar({ bench, gm }: { bench: FieldContext; gm: GmTools }) {
  const { current, tool, points, unfinished, pick, startOver } = gm;
  const scaling = current?.commands.includes("scale") && commandById(bench.view, "scale");
  const asked = unfinished ?? (scaling ? { action: scaling, values: {}, measured: 0 } : undefined);
  return (
    <>
      {!unfinished && (
        <div class="tool-bar">
          <p role="status">
            <b>{current?.label}.</b> {current?.hint} {scaling && "Or type it:"}
          </p>
          {points.length > 1 ? (
            <Button class="small primary" onClick={tool?.finish}>
              End the wall
            </Button>
          ) : (
            <Button class="small" onClick={() => pick()}>
              Done
            </Button>
          )}
        </div>
      )}
      {asked && (
        <Finishing
          key={JSON.stringify([asked.values, asked.measured])}
          bench={bench}
          unfinished={asked}
          onCancel={unfinished && startOver}
          onDone={scaling ? () => pick() : startOver}
        />
      )}
    </>
  );
}

/** With fewer squares across than this, a whole number of them would be too rough a scale. */
const FEWEST_ACROSS = 10;

/** A plain picture's grid is only a guess, so it gets more squares or fewer. One that came with walls is right. */
function rescaled({ cell, backdrop, walls }: Battlefield, factor: number): Values {
  const side = cell || 1;
  const across = backdrop && !walls.length ? Math.round((backdrop.size[0] * factor) / side) : 0;
  return across >= FEWEST_ACROSS ? { across } : { cell: String(hundredths(side * factor)) };
}

interface FinishingProps {
  bench: FieldContext;
  unfinished: Unfinished;
  /** Given if something was drawn. */
  onCancel?(): void;
  onDone(): void;
}

/** The rest of a command's own form or, for a line that was measured, its true length. */
function Finishing({ bench, unfinished: { action, values, measured }, onCancel, onDone }: FinishingProps) {
  const { session, field } = bench;
  const [entered, setEntered] = useState<Values>({});
  const { attempt, busy, problem } = useAttempt();
  const form = useRef<HTMLFormElement>(null);
  const backToStage = () =>
    form.current?.closest("section")?.querySelector<HTMLElement>(".stage-view")?.focus();
  useLayoutEffect(() => void (onCancel && form.current?.querySelector("input")?.focus()), []);
  const length: Field = {
    kind: "text",
    id: "length",
    label: `How far is that${field.unit ? `, in ${field.unit}` : ""}?`,
    length: 12,
  };
  const fields = measured ? [length] : (action.fields ?? []).filter(({ id }) => !(id in values));
  const given = (): Values => {
    if (!measured)
      return valuesOf(
        fields.filter(({ id }) => id in entered),
        entered,
      );
    const far = Number(String(entered.length ?? "").replace(",", "."));
    if (!(far > 0 && far < Infinity))
      throw new Error("Give the distance as a number above 0, such as 12 or 7.5.");
    return rescaled(field, far / measured);
  };
  const leave = (then?: () => void) => {
    backToStage();
    then?.();
  };
  const submit = (event: Event) => {
    event.preventDefault();
    if (!busy) attempt(() => run(bench, action, { ...given(), ...values }).then(() => leave(onDone)));
  };
  return (
    <form
      ref={form}
      class="tool-form stack"
      onSubmit={submit}
      onKeyDown={({ key }) => key === "Escape" && leave(onCancel)}
    >
      <Fields client={session} fields={fields} entered={entered} onChange={setEntered} />
      <Problem text={problem} />
      <div class="form-foot">
        {onCancel && <Button onClick={() => leave(onCancel)}>Cancel</Button>}
        <Button type="submit" class="primary" aria-disabled={busy}>
          {action.label}
        </Button>
      </div>
    </form>
  );
}
