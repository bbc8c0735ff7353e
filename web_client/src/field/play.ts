// The tool that everybody has: taps and drags answer a prompt, or move a token where no rule measures that.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { draftOf, readDraft, type Values } from "../forms/draft";
import type { View } from "../protocol/mirror";
import type { Action, Answer, Battlefield, Gesture, Point, Prompt } from "../protocol/types";
import { card, commandById, due, piece, promptFor, prompts } from "../protocol/view";
import { whoField } from "../table/Commands";
import { useTable } from "../table/context";
import type { Session } from "../table/session";
import { complain } from "../ui/Notices";
import type { Gestures } from "./gestures";
import type { Drag, PointerState, Spot, Tool } from "./hand";
import { footing, rounded, typed } from "./plane";
import { doorAt } from "./wording";

export interface Selection {
  /** A combatant's id. */
  selected?: string;
  /** `acts` is false for one that is only aimed at. */
  onSelect(who: string | undefined, acts?: boolean): void;
  /** Given where several may be selected: all of them, and how one is added or taken away. */
  several?: { all: readonly string[]; toggle(who: string): void };
  /** The prompt that the page has open, if the page and not the field decides that. */
  answering?: Prompt;
}

/** What every tool works with. */
export interface FieldContext {
  session: Session;
  view: View;
  field: Battlefield;
  hand: PointerState;
}

/** Sends a command with these values, and leaves its other fields to the server. */
export function run({ session }: FieldContext, action: Action, values: Values): Promise<unknown> {
  return session.command({ action: action.id, values, guard: action.guard });
}

/** The command, if it is on offer for this combatant. */
export function offeredFor(view: View, id: string, who: string): Action | undefined {
  const action = commandById(view, id);
  const options = action && whoField(action)?.options;
  const fits = options ? options.some((option) => option.id === who && !option.disabled) : isMine(view, who);
  return fits ? action : undefined;
}

const isMine = (view: View, who: string) => piece(view, "you")?.controls?.includes(who);

/** Carries a token, and puts it down by a command. */
export function carry(bench: FieldContext, who: string, action: Action): Drag {
  const { field, hand } = bench;
  const landing = ({ at, exact }: Spot) => (exact ? at : footing(field, at));
  const chooser = whoField(action);
  return {
    move: ({ at }) => hand.set({ held: { who, at } }),
    drop(spot) {
      const values = { ...(chooser && { who: chooser.several ? [who] : who }), spot: typed(landing(spot)) };
      hand.set({ held: { who, at: landing(spot) } });
      hand.putDownWhile(run(bench, action, values)).catch(complain);
    },
    cancel: () => hand.set({ held: undefined }),
  };
}

export function usePlay(bench: FieldContext, gestures: Gestures, selection: Selection) {
  const { selected, onSelect, several, answering } = selection;
  const { session, view, field, hand } = bench;
  const { borrowed } = useTable();
  // Selecting a fighter brings up its prompt, unless it was selected by being aimed at.
  const [chosen, choose] = useState(selected);
  const aimedAt = useRef<string>(undefined);
  useLayoutEffect(() => void (selected !== aimedAt.current && choose(selected)), [selected]);
  const mine = borrowed ? [] : prompts(view).filter((each) => each.mine);
  const pressing = borrowed ? undefined : (due(view)[0] ?? mine.find((each) => !each.locked) ?? mine[0]);
  const preferred = promptFor(mine, chosen);
  const prompt = answering ?? preferred ?? pressing;
  // A choice lasts for one answer, so that it never hides the next question.
  useLayoutEffect(
    () => () => void (preferred && choose((now) => (now === preferred.actor ? undefined : now))),
    [preferred?.id, preferred?.revision],
  );
  useLayoutEffect(() => gestures.turnTo(prompt?.id), [prompt?.id]);

  const ask = (asked: Prompt, does: Gesture["does"], { at, who }: Spot, filling: boolean) => {
    const { answer, drafted } = readDraft(asked, session.draft(asked.id));
    const draft = drafted || asked.answer ? answer : undefined;
    const fill = (filled: Answer) => session.keepDraft(asked.id, draftOf(filled, session.draft(asked.id)));
    gestures.turnTo(asked.id);
    gestures.ask(
      { kind: "gesture", prompt: asked.id, does, at: rounded(at), who, draft },
      filling ? fill : undefined,
    );
  };
  const select = (who: string | undefined, acts: boolean) => {
    aimedAt.current = acts ? undefined : who;
    if (acts) choose(who);
    onSelect(who, acts);
  };
  /** Taps a spot for the prompt, whatever is there. */
  const aim = (spot: Spot) => {
    if (prompt?.actor) ask(prompt, "tap", spot, true);
    if (spot.who) select(spot.who, false);
  };

  const plan = (asked: Prompt, start: Spot): Drag => {
    const who = asked.actor;
    const aimed = (spot: Spot): Spot => {
      const other = spot.who === who ? undefined : spot.who;
      return { ...spot, who: other, at: field.cell && !spot.exact ? footing(field, spot.at) : spot.at };
    };
    let last = "";
    const move = (spot: Spot) => {
      hand.set({ held: { who, at: spot.at } });
      const meant = aimed(spot);
      if (last !== `${meant.at}${meant.who}`) ask(asked, "drag", meant, false);
      last = `${meant.at}${meant.who}`;
    };
    const cancel = () => {
      hand.set({ held: undefined });
      gestures.drop();
    };
    move(start);
    return {
      move,
      cancel,
      drop(spot) {
        hand.set({ held: undefined });
        ask(asked, "drag", aimed(spot), true);
      },
    };
  };

  /** What a drag of this token would be: a command, or a move for its prompt. */
  const wayToMove = (who: string): Action | Prompt | undefined =>
    borrowed
      ? undefined
      : (offeredFor(view, "stand", who) ?? promptFor(mine, who) ?? offeredFor(view, "place", who));

  const tool: Tool = {
    tap(spot) {
      const [door, opening] = [doorAt(field, spot), !borrowed && commandById(view, "door")];
      const { who } = spot;
      // Until something is entered, a tap on another of one's own side brings up its prompt.
      const comrade = promptFor(mine, who) && card(view, who)?.side === card(view, prompt?.actor)?.side;
      const turns = comrade && prompt && !session.draft(prompt.id);
      if (who && spot.adding && several) several.toggle(who);
      else if (!who && door && opening) run(bench, opening, { name: door.name }).catch(complain);
      else if (prompt?.actor && !turns) aim(spot);
      else select(who, true);
    },
    grab(spot) {
      const way = spot.who && wayToMove(spot.who);
      if (!way || !spot.who) return;
      if (!("actor" in way)) return carry(bench, spot.who, way);
      select(spot.who, true);
      return plan(way, spot);
    },
    hover(spot) {
      if (!prompt || !gestures.drafted?.area) return;
      if (spot) ask(prompt, "tap", spot, false);
      else gestures.drop();
    },
    escape() {
      gestures.drop();
      if (prompt && session.draft(prompt.id)) session.keepDraft(prompt.id, null);
      else select(undefined, true);
    },
  };

  /** A drag from where a token stands to a point, in one go. */
  const moveTo = (who: string, from: Point, to: Spot) => tool.grab?.({ at: from, who, near: 0 })?.drop(to);
  return { prompt, tool, aim, moveTo, movable: (who: string) => !!wayToMove(who) };
}

export type Play = ReturnType<typeof usePlay>;
