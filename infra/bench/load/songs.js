// Real Lost Songs fights, on Affray alone. A GM and five players answer whatever the server's bot suggests.

import { codec, follow, invitations, mirror } from "./affray.js";
import { perCommand, percentile, timed } from "./meters.js";
import { several } from "./table.js";

const PLAYERS = ["Gudrun", "Orm", "Ylva", "Hrolf", "Ketil"];
const isDue = (piece) => piece.kind === "prompt" && piece.mine && piece.awaited && !piece.locked;

class Bot {
  #sent = 0;
  #asked; // the id of the message that is out, and the prompt that it is about

  constructor({ socket, first }) {
    Object.assign(this, { socket, view: first.view });
    this.patchBytes = [];
    this.commands = 0;
    this.over = new Promise((resolve) => {
      socket.listen((frame) => {
        this.#receive(codec.unpack(frame), frame.length);
        if (this.view.table.status === "over") resolve();
      });
    });
  }

  send(type, fields) {
    this.#asked = { id: `m${this.#sent++}`, prompt: fields.prompt ?? fields.ask?.prompt };
    this.socket.send(codec.pack({ type, id: this.#asked.id, ...fields }));
  }

  #receive(message, bytes) {
    this.view = mirror(this.view, message);
    if (message.type === "patch" && this.view.table.status !== "gathering") this.patchBytes.push(bytes);
    if (this.#asked) {
      const { id, prompt } = this.#asked;
      if ((message.ack ?? message.id) !== id) return;
      if (message.type === "reply") return this.send("answer", { prompt, answer: message.body.answer });
      if (message.type !== "reject") this.commands++;
      // Somebody else's answer may have closed the prompt meanwhile. Any other refusal is a fault.
      else if (!prompt || this.view[`prompt/${prompt}`]) throw new Error(`Affray refused: ${message.reason}`);
      this.#asked = undefined;
    }
    const due = Object.values(this.view).find(isDue);
    if (due) this.send("request", { ask: { kind: "suggest", prompt: due.id } });
  }
}

async function gather(server) {
  const links = await invitations(server, { ruleset: "lost-songs", scenario: "brawl" });
  const bots = [];
  for (const name of PLAYERS) bots.push(new Bot(await follow(links.players, name)));
  return [new Bot(await follow(links.gm)), ...bots];
}

export async function songs(_dialect, server, size) {
  const tables = await several(size.tables, () => gather(server));
  const bots = tables.flat();
  const us = await timed(server, () => {
    for (const [gm] of tables) gm.send("command", { answer: { action: "start" } });
    return Promise.all(bots.map((bot) => bot.over));
  });
  const bytes = bots.flatMap((bot) => bot.patchBytes);
  const commands = bots.reduce((total, bot) => total + bot.commands, 0);
  const figures = {
    ...perCommand(us, commands),
    commands_per_fight: commands / size.tables,
    median_patch_bytes: percentile(bytes, 50),
    p90_patch_bytes: percentile(bytes, 90),
    bytes_per_command: bytes.reduce((a, b) => a + b) / commands,
  };
  return { figures };
}
