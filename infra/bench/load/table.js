// One table on any of the servers: six players who take turns to strike, and perhaps a crowd.
// While it plays it only counts frames. Witnesses keep theirs, to be decoded and checked afterwards.

import assert from "node:assert/strict";
import { expected, SEATS, SECRET_MARK, scripted, secretOf } from "../game.js";

const AT_ONCE = 20;

/** `make(n)` for each n below `count`, a few at a time. */
export async function several(count, make) {
  const made = [];
  let next = 0;
  const work = async () => {
    for (let n = next++; n < count; n = next++) made[n] = await make(n);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return made;
}

export class Table {
  strikes = 0;
  players = [];
  spectators = [];
  /** How many frames each spectator has had. */
  watched = [];
  #awaited = 0;
  #seenByAll;

  static async open(dialect, server, number) {
    const table = Object.assign(new Table(), { dialect, number, place: await dialect.open(server, number) });
    for (let seat = 0; seat < SEATS; seat++) {
      table.players.push(await dialect.join(table.place, seat, number === 0 || seat === number % SEATS));
    }
    for (const [seat, socket] of table.players.entries()) {
      const secret = secretOf(number, seat);
      socket.send(dialect.confide(table.place, seat, secret));
      await socket.next((frame) => frame.includes(secret));
    }
    return table;
  }

  async admit(count) {
    await several(count, async (n) => {
      const socket = await this.dialect.join(this.place, undefined, n === 0 || n === count - 1);
      const index = this.spectators.push(socket) - 1;
      this.watched[index] = 0;
      socket.listen(() => this.watched[index]++);
    });
  }

  /** From here on, each player must get exactly one frame for each strike. */
  begin() {
    for (const socket of this.players) {
      let frames = 0;
      socket.listen((frame) => {
        if (++frames > this.strikes) throw new Error(`A frame came that no strike explains: ${frame}`);
        if (--this.#awaited === 0) this.#seenByAll();
      });
    }
  }

  /** Resolves when the last player has been told. */
  strike() {
    const n = this.strikes++;
    const seat = n % SEATS;
    this.#awaited = SEATS;
    this.players[seat].send(this.dialect.strike(this.place, seat, scripted(this.number, n)));
    return new Promise((resolve) => {
      this.#seenByAll = resolve;
    });
  }

  /** Throws unless each witness saw the whole game, its own secret, and no other. Returns what they saw. */
  check() {
    const due = expected(this.number, this.strikes);
    let witnessed;
    for (const [seat, { transcript }] of [...this.players, ...this.spectators].entries()) {
      if (!transcript) continue;
      const own = seat < SEATS ? secretOf(this.number, seat) : undefined;
      const { secret, ...seen } = this.dialect.decode(transcript);
      assert.deepEqual(seen, due);
      assert.equal(secret, own);
      const bytes = Buffer.concat(transcript).toString("latin1");
      assert(!bytes.replaceAll(own ?? "\0", "").includes(SECRET_MARK), "Somebody else's secret was sent.");
      witnessed = seen;
    }
    return witnessed;
  }
}
