// One value in the browser's storage. Where storage is blocked or full, it lasts as long as the page.

export class StoredValue<T> {
  private readonly key: string;
  private unsaved?: T;

  /** `sessionStorage` belongs to one tab; `localStorage` is shared by all. */
  constructor(
    private readonly area: "localStorage" | "sessionStorage",
    name: string,
    private readonly empty: T,
  ) {
    this.key = `affray:${name}`;
  }

  get(): T {
    try {
      return this.unsaved ?? JSON.parse(window[this.area].getItem(this.key) ?? "null") ?? this.empty;
    } catch {
      return this.empty;
    }
  }

  /** Tells whether the value will survive a reload. */
  set(value: T): boolean {
    try {
      window[this.area].setItem(this.key, JSON.stringify(value));
      this.unsaved = undefined;
      return true;
    } catch {
      this.unsaved = value;
      return false;
    }
  }
}
