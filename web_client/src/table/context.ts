// What every part of a table's page can reach.
import { type ComponentChild, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { View } from "../protocol/mirror";
import type { Line } from "../protocol/types";
import type { Session } from "./session";

export interface Table {
  session: Session;
  /** What is on show: the session's own view and log or, while `borrowed`, somebody else's. */
  view: View;
  log: readonly Line[];
  borrowed: boolean;
  /** Shows a dialog in place of any that is open. */
  open(dialog: ComponentChild): void;
  close(): void;
  /** Borrows a seat's view, a spectator's for "", or returns to one's own for null. */
  seeAs(seat: string | null): void;
}

export const TableContext = createContext<Table | null>(null);

export function useTable(): Table {
  return useContext(TableContext) as Table;
}
