// How the load generator speaks to boardgame.io, over Socket.IO. What came back is read afterwards, by
// boardgame.io's own client.

import { Client } from "boardgame.io/dist/cjs/client.js";
import { Transport } from "boardgame.io/dist/cjs/internal.js";
import { SEATS } from "../game.js";
import { Skirmish } from "../peers/boardgame-game.js";
import { Socket } from "./socket.js";

const [CONNECT, EVENT] = ["40/skirmish,", "42/skirmish,"];
const event = (...parts) => EVENT + JSON.stringify(parts);
const keepAlive = (frame) => frame.length === 1 && "3"; // Engine.IO's ping is the frame "2"

function move(table, seat, type, args) {
  const action = { type: "MAKE_MOVE", payload: { type, args, playerID: `${seat}` } };
  return event("update", action, table.version++, table.match, `${seat}`);
}

export default {
  async open({ port }, number) {
    return { port, match: `table-${number}`, version: 0 }; // the first to come creates it
  },

  async join({ port, match }, seat, witness) {
    const socket = await Socket.open(port, "/socket.io/?EIO=4&transport=websocket", { witness, keepAlive });
    await socket.next();
    socket.send(CONNECT);
    await socket.next((frame) => frame.includes(CONNECT));
    socket.send(event("sync", match, seat?.toString(), undefined, SEATS));
    await socket.next((frame) => frame.includes(`${EVENT}["sync"`));
    return socket;
  },

  confide: (table, seat, secret) => move(table, seat, "confide", [secret]),

  strike: (table, seat, blow) => move(table, seat, "strike", blow),

  decode(transcript) {
    const texts = transcript.map(String).filter((text) => text.startsWith(EVENT));
    const events = texts.map((text) => JSON.parse(text.slice(EVENT.length)));
    const multiplayer = (options) => new Transport(options);
    const client = Client({ game: Skirmish, matchID: events[0][1], multiplayer, debug: false });
    const log = [];
    for (const [type, ...args] of events) {
      client.transport.notifyClient({ type, args });
      const { line } = client.store.getState().G;
      if (line) log.push(line);
    }
    const { combatants, secret } = client.store.getState().G;
    return { combatants, log, secret };
  },
};
