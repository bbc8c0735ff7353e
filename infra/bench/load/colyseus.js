// How the load generator speaks to Colyseus. What came back is read afterwards, by Colyseus's own client.

import { Protocol, Room } from "@colyseus/sdk";
import { pack } from "msgpackr";
import { Socket } from "./socket.js";

async function reserve(port, path, options) {
  const response = await fetch(`http://127.0.0.1:${port}/matchmake/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(options),
  });
  if (!response.ok) throw new Error(`Colyseus refused: ${await response.text()}`);
  return response.json();
}

function message(type, payload) {
  return Buffer.concat([Buffer.of(Protocol.ROOM_DATA), pack(type), pack(payload)]);
}

export default {
  async open({ port }) {
    return { port, founder: await reserve(port, "create/skirmish", { seated: true }) };
  },

  async join({ port, founder }, seat, witness) {
    const { processId, roomId, sessionId } =
      seat === 0
        ? founder
        : await reserve(port, `joinById/${founder.roomId}`, { seated: seat !== undefined });
    const socket = await Socket.open(port, `/${processId}/${roomId}?sessionId=${sessionId}`, { witness });
    await socket.next((frame) => frame[0] === Protocol.JOIN_ROOM);
    socket.send(Buffer.of(Protocol.JOIN_ROOM));
    await socket.next((frame) => frame[0] === Protocol.ROOM_STATE);
    return socket;
  },

  confide: (_table, _seat, secret) => message("confide", secret),

  strike: (_table, _seat, blow) => message("strike", blow),

  decode(transcript) {
    const room = new Room("skirmish");
    room.connection = { send() {} }; // it acknowledges the join, which is long over
    const seen = { log: [], secret: undefined };
    room.onStateChange((state) => state.line && seen.log.push(state.line));
    room.onMessage("secret", (secret) => Object.assign(seen, { secret }));
    for (const data of transcript) room.onMessageCallback({ data });
    return { combatants: room.state.combatants.toJSON(), ...seen };
  },
};
