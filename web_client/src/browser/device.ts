// What the device can do for us, by means that also work on plain http.
import { sound } from "./settings";

let audio: AudioContext | undefined;
// Browsers allow sound only once the user has touched the page, and take it away when a phone sleeps.
addEventListener("click", () => {
  if (!sound.get()) return;
  audio ??= new AudioContext();
  if (audio.state !== "running") audio.resume();
});

/** Two rising notes and a buzz. */
export function nudge(): void {
  if (!audio || !sound.get()) return;
  navigator.vibrate?.([120, 60, 120]);
  if (audio.state !== "running") return;
  for (const [index, frequency] of [392, 587].entries()) {
    const start = audio.currentTime + index * 0.14;
    const note = new OscillatorNode(audio, { type: "triangle", frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.2, start).exponentialRampToValueAtTime(0.001, start + 0.6);
    note.connect(volume).connect(audio.destination);
    note.start(start);
    note.stop(start + 0.6);
  }
}

/** Tells whether it worked. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelecting(text);
  }
}

function copyBySelecting(text: string): boolean {
  const focused = document.activeElement as HTMLElement | null;
  const box = Object.assign(document.createElement("textarea"), { value: text, className: "unseen" });
  // Nothing outside a modal dialog can be selected.
  (document.querySelector("dialog[open]") ?? document.body).append(box);
  box.focus({ preventScroll: true });
  box.select();
  const copied = document.execCommand("copy");
  box.remove();
  focused?.focus();
  return copied;
}

export function save(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
