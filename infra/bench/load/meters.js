// Time, processor time and memory, from Linux's /proc.

import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const US_PER_TICK = 10_000;

/** With all its threads, and its children that have ended. */
function usage(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "latin1").split(") ").at(-1).split(" ").map(Number);
  return { parent: fields[1], us: (fields[11] + fields[12] + fields[13] + fields[14]) * US_PER_TICK };
}

function familyUs(pid) {
  let us = usage(pid).us;
  for (const other of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const child = usage(other);
      if (child.parent === pid) us += child.us;
    } catch {} // it has ended since
  }
  return us;
}

function reading(server) {
  return {
    postgres: server.postgres ? familyUs(server.postgres) : 0,
    server: usage(server.pid).us,
    generator: usage(process.pid).us,
    wall: performance.now() * 1000,
  };
}

/** The microseconds that `work` took: on the wall, and of each process. The harness is told when it is on. */
export async function timed(server, work) {
  console.log("start");
  const before = reading(server);
  await work();
  const after = reading(server);
  console.log("stop");
  return Object.fromEntries(Object.entries(after).map(([name, us]) => [name, us - before[name]]));
}

export async function residentKib(server) {
  if (server.collects) process.kill(server.pid, "SIGUSR2");
  await sleep(700);
  return Number(readFileSync(`/proc/${server.pid}/status`, "latin1").match(/VmRSS:\s*(\d+)/)[1]);
}

/** By nearest rank. */
export function percentile(values, percent) {
  return Float64Array.from(values).sort()[Math.ceil((values.length * percent) / 100) - 1];
}

export function perCommand(us, commands) {
  return {
    commands_per_second: commands / (us.wall / 1e6),
    cpu_us_per_command: us.server / commands,
    ...(us.postgres ? { postgres_cpu_us_per_command: us.postgres / commands } : {}),
    generator_cpu_us_per_command: us.generator / commands,
    server_busy_percent: (100 * us.server) / us.wall,
  };
}
