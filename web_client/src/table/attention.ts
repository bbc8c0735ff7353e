// Calls for the user's attention: the tab's title, a chime and a buzz, and words for a screen reader.
import { useEffect, useRef } from "preact/hooks";
import { nudge } from "../browser/device";
import { due, piece } from "../protocol/view";
import { announce } from "../ui/Notices";
import type { Session } from "./session";

/** Brings a part of the page into sight, and the keyboard's focus with it. */
export function jumpTo(id: string): void {
  const part = document.getElementById(id);
  part?.focus({ preventScroll: true });
  part?.firstElementChild?.scrollIntoView();
}

export function useAttention(session: Session): void {
  const { view } = session.mirror;
  const waiting = due(view);
  const state = !session.online ? "Offline · " : waiting.length ? "▶ Your turn · " : "";
  const title = `${state}${piece(view, "table")?.title} · Affray`;
  useEffect(() => {
    document.title = title;
  }, [title]);

  useEffect(() => {
    let told = session.news;
    return session.watch(() => {
      if (told === session.news) return;
      told = session.news;
      for (const line of told) announce(line.text);
    });
  }, [session]);

  const called = useRef<string[]>([]);
  useEffect(() => {
    const fresh = waiting.find((prompt) => !called.current.includes(prompt.id));
    called.current = waiting.map((prompt) => prompt.id);
    if (!fresh) return;
    nudge();
    announce(`Your turn. ${fresh.name}: ${fresh.title}`);
  }, [view]);
}
