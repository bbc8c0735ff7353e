// How the load generator speaks to Affray: docs/protocol.md.

import { randomBytes } from "node:crypto";
import { Packr } from "msgpackr";
import { combatants } from "../game.js";
import { Socket } from "./socket.js";

export const codec = new Packr({ useRecords: false });
const everybody = combatants();
const SCENARIO = JSON.stringify({
  ruleset: "skirmish",
  combatants: everybody.map(({ name, side }) => ({ name, side })),
});

async function hello(port, place, fields, witness) {
  const socket = await Socket.open(port, `/ws/${place}`, { protocol: "affray.v1", witness });
  socket.send(codec.pack({ type: "hello", edits: true, ...fields }));
  return { socket, first: accepted(await socket.next()) };
}

function accepted(frame) {
  const message = codec.unpack(frame);
  if (message.type === "reject") throw new Error(`Affray refused: ${message.reason}`);
  return message;
}

/** Opens a table, and returns its links by role. */
export async function invitations({ port, key }, ask) {
  const { socket } = await hello(port, "host", { secret: key });
  socket.send(codec.pack({ type: "request", id: "open", ask: { kind: "open-table", ...ask } }));
  const { links } = accepted(await socket.next()).body;
  socket.close();
  return Object.fromEntries(links.map(({ role, url }) => [role, new URL(url)]));
}

/** Returns the socket, and the `first` message. With a name, it takes a seat. */
export function follow(link, name, witness) {
  const seat = name ? { name, seat: randomBytes(16).toString("hex") } : {};
  return hello(link.port, link.pathname.split("/").at(-1), { secret: link.hash.slice(1), ...seat }, witness);
}

/** Applies a snapshot or a patch. */
export function mirror(view, message) {
  for (const key of message.drop ?? []) delete view[key];
  for (const [key, edits] of Object.entries(message.edit ?? {})) {
    for (const edit of edits) {
      const holder = edit.slice(0, -2).reduce((inner, step) => inner[step], view[key]);
      holder[edit.at(-2)] = edit.at(-1) ?? undefined;
    }
  }
  return Object.assign(message.view ?? view, message.set);
}

function cardsInOrder(view) {
  const cards = Object.values(view).filter((piece) => piece.kind === "card");
  return everybody.map(({ name }) => cards.find((card) => card.name === name));
}

function sheet({ name, side, meters, stats = [], details = [] }, id) {
  const shown = [...stats, ...details].map(({ label, value }) => [
    label,
    /^\d+$/.test(value) ? +value : value,
  ]);
  return { id, name, side, health: meters?.[0].value, ...Object.fromEntries(shown) };
}

function command(table, action, values) {
  return codec.pack({ type: "command", id: `c${table.commands++}`, answer: { action, values } });
}

export default {
  async open(server) {
    return { links: await invitations(server, { file: SCENARIO, start: true }), commands: 0 };
  },

  async join(table, seat, witness) {
    const [link, name] = seat === undefined ? [table.links.watch] : [table.links.players, `Player ${seat}`];
    const { socket, first } = await follow(link, name, witness);
    table.ids ??= cardsInOrder(first.view).map((card) => card.id);
    return socket;
  },

  confide: (table, _seat, secret) => command(table, "confide", { secret }),

  strike: (table, _seat, [who, target, damage]) =>
    command(table, "strike", { attacker: table.ids[who], target: table.ids[target], damage }),

  decode(transcript) {
    let view = {};
    const log = [];
    for (const message of transcript.map(accepted)) {
      view = mirror(view, message);
      log.push(...(message.log ?? []).map((line) => line.text).filter((text) => text.includes(" strikes ")));
    }
    return { combatants: cardsInOrder(view).map(sheet), log, secret: view.panel?.text };
  },
};
