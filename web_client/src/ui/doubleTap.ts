// A tap can bring another control to its place: the next prompt's button, a confirmation, a dialog.
// The rest of a double tap was not meant for that one, and is dropped, anywhere on the page.

/** Milliseconds. Not every phone's browser counts taps in `detail`. */
const DOUBLE_TAP = 400;
const CONTROLS = "button, a, label, summary, input, select";

interface Tap {
  control: Element | null;
  /** A submit button that changes its words has become a confirmation. */
  words: string;
  box?: DOMRect;
  at: number;
}

export function dropStrayTaps(): void {
  let last: Tap | undefined;
  const onClick = (event: MouseEvent) => {
    const target = event.target as Element;
    // A key made this click, or a label has passed its own on.
    if (!event.detail || (last?.control as HTMLLabelElement | undefined)?.control === target) return;
    const control = target.closest(CONTROLS);
    const words = control?.matches("[type=submit]") ? (control.textContent ?? "") : "";
    if (last && repeats(event, last) && (control !== last.control || words !== last.words)) {
      event.preventDefault();
      event.stopPropagation();
    } else last = { control, words, box: control?.getBoundingClientRect(), at: event.timeStamp };
  };
  addEventListener("click", onClick, { capture: true });
}

function repeats(event: MouseEvent, { box, at }: Tap): boolean {
  const { detail, x, y, timeStamp, pointerType } = event as PointerEvent;
  if (pointerType !== "touch") return detail > 1;
  // A quick finger on the control next door means that one.
  const inPlace = !!box && x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  return inPlace && (detail > 1 || timeStamp - at < DOUBLE_TAP);
}
