// The fight in sentences. A line with a sum behind it opens on a tap.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Line } from "../protocol/types";
import { Icon } from "../ui/Icon";
import { classes } from "../ui/words";

/** Within this many pixels of the end, the reader is following the fight and not looking something up. */
const FOLLOWING = 60;

// A line has no id, but it stays the same object while others are added on either side.
const keys = new WeakMap<Line, number>();
let lastKey = 0;

function keyOf(line: Line): number | undefined {
  if (!keys.has(line)) keys.set(line, ++lastKey);
  return keys.get(line);
}

export function Lines({ lines }: { lines: readonly Line[] }) {
  return useMemo(
    () => (
      <ol class="lines">
        {lines.map((line) => (
          <li
            key={keyOf(line)}
            class={classes(`line tone-${line.tone ?? "plain"}`, { private: line.private })}
          >
            {line.detail ? (
              <details>
                <summary>
                  <Words line={line} />
                </summary>
                <p class="sum">{line.detail}</p>
              </details>
            ) : (
              <Words line={line} />
            )}
          </li>
        ))}
      </ol>
    ),
    [lines],
  );
}

function Words({ line }: { line: Line }) {
  return (
    <span class="prose">
      {line.private && (
        <span class="secret" role="img" aria-label="Private:" title="Not everybody sees this">
          <Icon name="hidden" />
        </span>
      )}
      {line.text}
    </span>
  );
}

/** `children` go above the first line. */
export function Log({ lines, children }: { lines: readonly Line[]; children?: ComponentChildren }) {
  const box = useRef<HTMLElement>(null);
  const last = useRef({ fromEnd: 0, line: lines.at(-1) });
  const measure = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement) => {
    last.current = { fromEnd: scrollHeight - scrollTop - clientHeight, line: lines.at(-1) };
  };
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const end = element.scrollHeight - element.clientHeight;
    const { fromEnd, line } = last.current;
    if (fromEnd < FOLLOWING) element.scrollTop = end;
    else if (line === lines.at(-1)) element.scrollTop = end - fromEnd; // older lines came in above
    measure(element);
  }, [lines]);
  useLayoutEffect(() => {
    const element = box.current as HTMLElement;
    const resizing = new ResizeObserver(() => {
      if (last.current.fromEnd < FOLLOWING) element.scrollTop = element.scrollHeight;
    });
    resizing.observe(element);
    return () => resizing.disconnect();
  }, []);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the log must scroll by keyboard too
    <section class="log" ref={box} tabIndex={0} aria-label="Lines" onScroll={(e) => measure(e.currentTarget)}>
      {children}
      {lines.length ? <Lines lines={lines} /> : <p class="hint">Nothing has happened yet.</p>}
    </section>
  );
}
