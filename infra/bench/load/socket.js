// The least WebSocket client that will do. It shares the machine with what it measures, so it reads into
// one buffer, and neither copies nor decodes a frame unless asked to. It connects only to loopback.

import { randomBytes } from "node:crypto";
import { connect } from "node:net";

const [TEXT, BINARY, CLOSE, PING, PONG, FINAL] = [1, 2, 8, 9, 10, 0x80];
const MASK = randomBytes(4);
const landing = Buffer.allocUnsafe(1 << 16);

export class Socket {
  /** Every frame that came, if this socket is a witness. */
  transcript;
  #tcp;
  #unread;
  #upgraded = false;
  #inbox = [];
  #wake;
  #listener;
  #keepAlive;

  /** `keepAlive(frame)` returns the reply, if that frame is a ping of the protocol above. */
  static async open(port, path, { protocol, witness, keepAlive } = {}) {
    const socket = new Socket();
    socket.transcript = witness ? [] : undefined;
    socket.#keepAlive = keepAlive;
    const onread = { buffer: landing, callback: (size) => socket.#read(landing.subarray(0, size)) };
    socket.#tcp = connect({ host: "127.0.0.1", port, noDelay: true, onread });
    socket.#tcp.on("end", () => socket.#fail("hung up"));
    const headers = [
      `GET ${path} HTTP/1.1`,
      `Host: 127.0.0.1:${port}`,
      "Connection: Upgrade",
      "Upgrade: websocket",
      "Sec-WebSocket-Version: 13",
      `Sec-WebSocket-Key: ${randomBytes(16).toString("base64")}`,
      ...(protocol ? [`Sec-WebSocket-Protocol: ${protocol}`] : []),
    ];
    socket.#tcp.write(`${headers.join("\r\n")}\r\n\r\n`);
    await socket.#news();
    return socket;
  }

  send(message, opcode = typeof message === "string" ? TEXT : BINARY) {
    const size = Buffer.byteLength(message);
    const start = size < 126 ? 6 : 8;
    const frame = Buffer.allocUnsafe(start + size);
    frame[0] = FINAL | opcode;
    frame[1] = 0x80 | Math.min(size, 126);
    if (size >= 126) frame.writeUInt16BE(size, 2);
    frame.set(MASK, start - 4);
    if (opcode === TEXT) frame.write(message, start);
    else frame.set(message, start);
    for (let at = 0; at < size; at++) frame[start + at] ^= MASK[at & 3];
    this.#tcp.write(frame);
  }

  /** The next frame that is wanted. Those before it are dropped. */
  async next(wanted = () => true) {
    for (;;) {
      while (this.#inbox.length === 0) await this.#news();
      const frame = this.#inbox.shift();
      if (wanted(frame)) return frame;
    }
  }

  /** From now on frames go to `listener`, which must not keep them. */
  listen(listener) {
    this.#inbox = [];
    this.#listener = listener;
  }

  close() {
    this.#tcp.destroy();
  }

  #news() {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #fail(what) {
    throw new Error(`The server ${what}. ${this.#inbox.at(-1) ?? ""}`);
  }

  #read(fresh) {
    const data = this.#unread ? Buffer.concat([this.#unread, fresh]) : fresh;
    let at = this.#upgraded ? 0 : this.#readUpgrade(data);
    while (this.#upgraded && at + 2 <= data.length) {
      const short = data[at + 1];
      const start = at + (short < 126 ? 2 : short === 126 ? 4 : 10);
      if (start > data.length) break;
      const size =
        short < 126 ? short : short === 126 ? data.readUInt16BE(at + 2) : data.readUInt32BE(at + 6);
      if (start + size > data.length) break;
      this.#receive(data[at], data.subarray(start, start + size));
      at = start + size;
    }
    this.#unread = at < data.length ? Buffer.from(data.subarray(at)) : undefined;
  }

  #readUpgrade(data) {
    const end = data.indexOf("\r\n\r\n");
    if (end < 0) return 0;
    if (data.indexOf("HTTP/1.1 101") !== 0) this.#fail(`refused a WebSocket: ${data}`);
    this.#upgraded = true;
    this.#wake();
    return end + 4;
  }

  #receive(head, frame) {
    if (head === (FINAL | PING)) return this.send(frame, PONG);
    if (head === (FINAL | CLOSE)) this.#fail("closed a WebSocket");
    if (!(head & FINAL)) this.#fail("split a message, which this client cannot join");
    const reply = this.#keepAlive?.(frame);
    if (reply) return this.send(reply);
    this.transcript?.push(Buffer.from(frame));
    if (this.#listener) return this.#listener(frame);
    this.#inbox.push(Buffer.from(frame));
    this.#wake();
  }
}
