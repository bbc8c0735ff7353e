// The workloads that every server gets. Each plays a fixed script, so all must end in the same state.

import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { SEATS } from "../game.js";
import { perCommand, percentile, residentKib, timed } from "./meters.js";
import { several, Table } from "./table.js";

const QUIET_MS = 300; // longer than any server holds a frame back
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

async function seated(dialect, server, count, first = 0) {
  const tables = await several(count, (n) => Table.open(dialect, server, first + n));
  await sleep(QUIET_MS);
  for (const table of tables) table.begin();
  return tables;
}

function flatOut(tables, strikes) {
  const play = async (table) => {
    for (let n = 0; n < strikes; n++) await table.strike();
  };
  return Promise.all(tables.map(play));
}

/** The tables strike in turn, by the clock. A strike that must wait for its table's last counts the wait. */
async function byTheClock(tables, strikes, rate) {
  const [start, latencies, queues] = [performance.now(), [], tables.map(() => Promise.resolve())];
  for (let n = 0; n < strikes * tables.length; n++) {
    const early = start + (n * 1000) / rate - performance.now();
    if (early > 0) await sleep(early);
    const [turn, sent] = [n % tables.length, performance.now()];
    queues[turn] = queues[turn].then(async () => {
      await tables[turn].strike();
      latencies.push(performance.now() - sent);
    });
  }
  await Promise.all(queues);
  return latencies;
}

/** How many frames the crowd has had, once no more are coming. */
async function delivered({ watched }) {
  for (;;) {
    const before = sum(watched);
    await sleep(QUIET_MS);
    if (sum(watched) === before && watched.every((count) => count === watched[0])) return before;
  }
}

/** Checks every table, and returns a digest of what was seen at them. */
function endState(tables) {
  const seen = tables.map((table) => table.check());
  const plain = seen.map(({ combatants, log }) => [
    combatants.map((each) => Object.entries(each).sort()),
    log,
  ]);
  return createHash("sha256").update(JSON.stringify(plain)).digest("hex").slice(0, 16);
}

export async function flat(dialect, server, size) {
  const tables = await seated(dialect, server, size.tables);
  await flatOut(tables, size.warm_up);
  const us = await timed(server, () => flatOut(tables, size.strikes));
  return { figures: perCommand(us, size.tables * size.strikes), state: endState(tables) };
}

export async function paced(dialect, server, size) {
  const tables = await seated(dialect, server, size.tables);
  await flatOut(tables, size.warm_up);
  await sleep(QUIET_MS);
  let ms;
  const us = await timed(server, async () => {
    ms = await byTheClock(tables, size.strikes, size.rate);
  });
  const figures = { ...perCommand(us, ms.length), p50_ms: percentile(ms, 50), p99_ms: percentile(ms, 99) };
  return { figures, state: endState(tables) };
}

export async function crowd(dialect, server, size) {
  const [table] = await seated(dialect, server, 1);
  await table.admit(size.spectators);
  await byTheClock([table], size.warm_up, size.rate);
  let messages = -(await delivered(table));
  const us = await timed(server, async () => {
    await byTheClock([table], size.strikes, size.rate);
    messages += await delivered(table);
  });
  const figures = {
    cpu_us_per_message: us.server / messages,
    cpu_us_per_command: us.server / (size.strikes * size.spectators),
    messages_per_command: messages / (size.strikes * size.spectators),
  };
  return { figures, state: endState([table]) };
}

export async function idle(dialect, server, size) {
  const [table] = await seated(dialect, server, 1);
  await table.admit(size.spectators / 10); // what is loaded or compiled on first use is not per connection
  const empty = await residentKib(server);
  await table.admit(size.spectators);
  const watched = await residentKib(server);
  const tables = await seated(dialect, server, size.tables, 1);
  const figures = {
    kib_per_connection: (watched - empty) / size.spectators,
    kib_per_player: ((await residentKib(server)) - watched) / (size.tables * SEATS),
  };
  return { figures, state: endState([table, ...tables]) };
}
