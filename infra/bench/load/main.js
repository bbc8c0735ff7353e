// The load generator: one workload against one server, both given as JSON. Its last line is the result.

import { songs } from "./songs.js";
import { crowd, flat, idle, paced } from "./workloads.js";

const WORKLOADS = { flat, paced, crowd, idle, songs, tenfold: flat };
const DIALECTS = { affray: "./affray.js", colyseus: "./colyseus.js", "boardgame.io": "./boardgame.js" };

const { server, workload, size, seconds } = JSON.parse(process.argv[2]);
setTimeout(() => {
  throw new Error(`It was not done in ${seconds} seconds: a command was lost, or the machine is too busy.`);
}, seconds * 1000);
const { default: dialect } = await import(DIALECTS[server.name]);
const result = await WORKLOADS[workload](dialect, server, size);
process.stdout.write(`${JSON.stringify(result)}\n`, () => process.exit());
