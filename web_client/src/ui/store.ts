// State that lives outside the components, and the hooks that redraw one when it changes.
import { useLayoutEffect, useState } from "preact/hooks";

export class Store {
  private readonly watchers = new Set<() => void>();

  /** Returns the function that stops watching. */
  watch(watcher: () => void): () => void {
    this.watchers.add(watcher);
    return () => this.watchers.delete(watcher);
  }

  changed(): void {
    for (const watcher of this.watchers) watcher();
  }
}

export function useRedraw(): () => void {
  const [, set] = useState({});
  return () => set({});
}

export function useStore<S extends Store>(store: S): S {
  const redraw = useRedraw();
  useLayoutEffect(() => store.watch(redraw), [store]);
  return store;
}
