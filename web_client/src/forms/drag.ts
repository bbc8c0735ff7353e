// Dragging with a mouse or a finger. A press that hardly moves is left to become a click.

const SLACK = 8;

/** Calls `dropped` with the `data-drop` of the element under the release, if there is one. */
export function drag(press: PointerEvent, dropped: (zone: string) => void): void {
  if (press.button !== 0) return;
  const piece = press.currentTarget as HTMLElement;
  const gesture = new AbortController();
  const { signal } = gesture;
  let zone: HTMLElement | null | undefined;

  const move = (event: PointerEvent) => {
    const [dx, dy] = [event.pageX - press.pageX, event.pageY - press.pageY];
    if (!piece.classList.contains("dragged") && Math.hypot(dx, dy) < SLACK) return;
    piece.classList.add("dragged");
    piece.style.transform = `translate(${dx}px, ${dy}px)`;
    zone?.removeAttribute("data-over");
    zone = document.elementFromPoint(event.clientX, event.clientY)?.closest<HTMLElement>("[data-drop]");
    zone?.setAttribute("data-over", "");
  };
  const end = (event: PointerEvent) => {
    gesture.abort();
    piece.classList.remove("dragged");
    piece.style.transform = "";
    zone?.removeAttribute("data-over");
    if (zone && event.type === "pointerup") dropped(zone.dataset.drop ?? "");
  };
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", end, { signal });
  addEventListener("pointercancel", end, { signal });
}
