// Keeps the marks on the field in step with a prompt's draft, wherever that is being changed.
import { useLayoutEffect } from "preact/hooks";
import { knowsGestures } from "../browser/settings";
import { draftOf, readDraft } from "../forms/draft";
import type { Field, Previewed, Prompt } from "../protocol/types";
import type { Gestures } from "./gestures";

type Read = Pick<ReturnType<typeof readDraft>, "answer" | "drafted">;

/** The reply to the gesture that made the draft what it is, if one did. */
export function gestureBehind({ filled }: Gestures, prompt: Prompt, { answer, drafted }: Read) {
  const made = filled?.answer && readDraft(prompt, draftOf(filled.answer)).answer;
  return drafted && JSON.stringify(made) === JSON.stringify(answer) ? filled : undefined;
}

export function useDraftMarks(gestures: Gestures | undefined, prompt: Prompt, read: Read, reply?: Previewed) {
  useLayoutEffect(
    () => gestures?.showDraft(reply?.marks ?? gestureBehind(gestures, prompt, read)?.marks),
    [reply, gestures],
  );
  useLayoutEffect(() => {
    if (!gestures || gestureBehind(gestures, prompt, read)) return;
    gestures.drop();
    gestures.showDraft(undefined);
  }, [JSON.stringify(read.answer)]);
}

const takesGestures = ({ id, kind }: Field) => ["target", "spot", "aim"].includes(id) || kind === "allocate";

/** For somebody who has yet to answer by a gesture. */
export function gestureHint({ actor, actions, locked }: Prompt, drafted: boolean): string | undefined {
  const aimable = actor && actions.some(({ disabled, fields }) => !disabled && fields?.some(takesGestures));
  const wanted = aimable && !drafted && !locked && !knowsGestures.get();
  return wanted ? "Tap somebody to aim at them, or drag your token to move." : undefined;
}
