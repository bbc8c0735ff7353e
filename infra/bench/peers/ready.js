// What both peers share: how they tell the harness where they are, and their keep-alive.

export const LOOPBACK = "127.0.0.1";
export const PING_MS = 20_000; // as seldom as Affray

export function announce(server) {
  process.on("SIGUSR2", () => globalThis.gc()); // garbage is not counted as memory per connection
  console.log(JSON.stringify({ server: `http://${LOOPBACK}:${server.address().port}` }));
}
