// A live battle over the server's WebSocket, as docs/server.md specifies it.

import { Replay } from "./replay.js";

const FINAL_CLOSE_CODES = new Set([1000, 1009, 4400, 4401, 4409, 4500]);
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
const BUSY = 4429;
// A dead connection may never report it, so a quiet one is asked for the time and dropped if it stays quiet.
const IDLE_TIMEOUT_MS = 4000;

function newKey() {
  return `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;
}

export class Connection {
  replay = new Replay();
  welcome = null;
  clock = null;
  status = "connecting";
  error = null;
  #clockReadMs = 0;
  #socket = null;
  #timer = 0;
  #retryMs = FIRST_RETRY_MS;
  #unanswered = new Map();
  #options;

  constructor(
    url,
    token,
    { onchange = () => {}, WebSocket = globalThis.WebSocket, now = () => performance.now() } = {},
  ) {
    this.#options = { url, token, onchange, WebSocket, now };
    this.#open();
  }

  get position_ms() {
    if (!this.clock) return 0;
    const { position_ms, speed, running } = this.clock;
    return position_ms + (running ? speed * (this.#options.now() - this.#clockReadMs) : 0);
  }

  cast(spell, target) {
    return this.#request({ type: "cast", spell, ...(target ? { target } : {}) });
  }

  surrender() {
    return this.#request({ type: "surrender" });
  }

  setSpeed(speed) {
    return this.#request({ type: "speed", speed });
  }

  finish() {
    return this.#request({ type: "finish" });
  }

  close() {
    this.#closeSocket();
    for (const [key, { message, resolve }] of this.#unanswered) {
      resolve({ type: "receipt", to: message.type, key, accepted: false, refusal: "closed" });
    }
    this.#unanswered.clear();
    this.#setStatus("closed");
  }

  /** The key lets a message be sent again after a lost connection without taking effect twice. */
  #request(fields) {
    const message = { ...fields, key: newKey() };
    return new Promise((resolve) => {
      this.#unanswered.set(message.key, { message, resolve });
      if (this.status === "open") this.#send(message);
      else if (this.status === "closed") this.close();
    });
  }

  #open() {
    const { url, token, WebSocket } = this.#options;
    const socket = (this.#socket = new WebSocket(url));
    socket.onopen = () => this.#send({ type: "hello", token, from_ms: this.replay.segments.at(-1)?.end_ms ?? 0 });
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => this.#onDisconnect(code);
    socket.onerror = () => {}; // a close follows, but Node's ws throws if nobody listens
    this.#restartIdleTimer();
  }

  #send(message) {
    this.#socket.send(JSON.stringify(message));
  }

  #restartIdleTimer() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.status === "open") this.#send({ type: "sync" });
      this.#timer = setTimeout(() => this.#onDisconnect(1006), IDLE_TIMEOUT_MS);
    }, IDLE_TIMEOUT_MS);
  }

  #receive(message) {
    this.#restartIdleTimer();
    if (Array.isArray(message)) {
      try {
        this.replay.push(message);
      } catch (failure) {
        this.error = { code: "bad_frame", message: failure.message };
        return this.close();
      }
    } else if (message.type === "welcome") {
      const stale = this.replay.header !== null && message.rules_version !== this.welcome.rules_version;
      this.welcome = message;
      this.error = null;
      if (stale) this.#resetReplay();
    } else if (message.type === "clock") {
      this.clock = message;
      this.#clockReadMs = this.#options.now();
      this.#retryMs = FIRST_RETRY_MS;
      if (this.status !== "open") for (const asked of this.#unanswered.values()) this.#send(asked.message);
      this.status = "open";
    } else if (message.type === "receipt") {
      this.#unanswered.get(message.key)?.resolve(message);
      this.#unanswered.delete(message.key);
    } else if (message.type === "error") {
      this.error = { code: message.code, message: message.message };
    }
    this.#options.onchange(this);
  }

  /** The server was upgraded to corrected rules, so the frames that came before may no longer be the fight. */
  #resetReplay() {
    this.#closeSocket();
    this.replay.clear();
    this.#open();
  }

  #onDisconnect(code) {
    if (FINAL_CLOSE_CODES.has(code)) {
      if (code === 1000) this.error = null;
      else this.error ??= { code: "closed", message: `the server closed the connection with code ${code}` };
      return this.close();
    }
    this.#closeSocket();
    // Spread out, so that a restarted server does not meet all its clients at once.
    const wait_ms = (code === BUSY ? LONGEST_RETRY_MS : this.#retryMs) * (0.75 + Math.random() / 2);
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
    this.#timer = setTimeout(() => this.#open(), wait_ms);
    this.#setStatus("reconnecting");
  }

  #closeSocket() {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = null;
    if (!socket) return;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
  }

  #setStatus(status) {
    if (status === this.status) return;
    this.status = status;
    this.#options.onchange(this);
  }
}
