// boardgame.io's server, with its in-memory store, on WebSockets alone.

import { Server, SocketIO } from "boardgame.io/dist/cjs/server.js";
import { Skirmish } from "./boardgame-game.js";
import { announce, LOOPBACK, PING_MS } from "./ready.js";

const socketOpts = { transports: ["websocket"], perMessageDeflate: false, pingInterval: PING_MS };
const server = Server({ games: [Skirmish], origins: false, transport: new SocketIO({ socketOpts }) });
const { appServer } = await server.run({ port: { port: 0, host: LOOPBACK } }); // it is handed to listen()
announce(appServer);
