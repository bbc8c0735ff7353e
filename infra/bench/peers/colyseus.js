// The game on Colyseus, set up for speed. docs/performance.md gives the reasons.

import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { combatants, strike } from "../game.js";
import { announce, LOOPBACK, PING_MS } from "./ready.js";

const fields = Object.entries(combatants()[0]).map(([name, value]) => [
  name,
  typeof value === "string" ? t.string() : t.uint16(),
]);
const Combatant = schema(Object.fromEntries(fields), "Combatant");
const State = schema({ combatants: t.array(Combatant), line: t.string() }, "State");

class Skirmish extends Room {
  onCreate() {
    this.patchRate = 3_600_000; // patches go out by hand; with null, each room would tick 60 times a second
    this.state = new State();
    this.state.combatants.push(...combatants().map((each) => new Combatant(each)));
    this.onMessage("strike", (client, blow) => {
      const line = client.userData.seated && strike(this.state.combatants, blow);
      if (line) {
        this.state.line = line;
        this.broadcastPatch();
      }
    });
    // A message, since with a StateView each patch would be encoded once for every client.
    this.onMessage("confide", (client, secret) => {
      client.userData.secret = secret;
      client.send("secret", secret);
    });
  }

  onJoin(client, { seated }) {
    client.userData = { seated };
  }
}

const transport = new WebSocketTransport({ pingInterval: PING_MS });
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("skirmish", Skirmish);
await server.listen(0, LOOPBACK);
announce(transport.server);
