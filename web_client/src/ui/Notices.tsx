// Passing messages: a toast for the eye, and announcements for screen readers.
import { useEffect, useRef } from "preact/hooks";
import { Icon } from "./Icon";
import { Store, useStore } from "./store";
import { reasonOf } from "./words";

const TOAST_LASTS = 8000;
const ANNOUNCEMENTS_KEPT = 20;

const store = new Store();
let toast = "";
let timer: number | undefined;
let announced: { key: number; text: string }[] = [];

function show(text: string): void {
  toast = text;
  clearTimeout(timer);
  if (text) timer = setTimeout(() => show(""), TOAST_LASTS);
  store.changed();
}

/** For a failure that has no form of its own to appear in. */
export function complain(error: unknown): void {
  show(reasonOf(error));
}

export function announce(text: string): void {
  announced = [...announced, { key: (announced.at(-1)?.key ?? 0) + 1, text }].slice(-ANNOUNCEMENTS_KEPT);
  store.changed();
}

export function Notices() {
  useStore(store);
  return (
    <>
      <div class="unseen" aria-live="polite">
        {announced.map(({ key, text }) => (
          <p key={key}>{text}</p>
        ))}
      </div>
      {toast && (
        <div class="toast" role="alert">
          <Icon name="warning" />
          <p>{toast}</p>
          <button type="button" class="quiet" aria-label="Dismiss" onClick={() => show("")}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </>
  );
}

export function Problem({ text }: { text: string }) {
  // At the end of a long form, it would otherwise appear out of sight.
  const line = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    line.current?.scrollIntoView({ block: "nearest" });
  }, [text]);
  return text ? (
    <p class="problem" role="alert" ref={line}>
      <Icon name="warning" />
      {text}
    </p>
  ) : null;
}

/** For something that worked, but perhaps not as it was meant to. */
export function Warning({ text }: { text: string }) {
  return text ? (
    <p class="question" role="status">
      {text}
    </p>
  ) : null;
}
