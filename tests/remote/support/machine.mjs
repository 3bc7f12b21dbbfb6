// What the stand-ins rent out: a home directory and the real processes that were started in it.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Why the stand-ins cannot run here, or false. */
export const unavailable = process.platform !== "linux" && "the test servers need Linux";

const root = realpathSync(mkdtempSync(join(tmpdir(), "sunaba-remote-")));
const machines = new Set();

process.on("exit", () => {
  for (const machine of machines) machine.stopProcesses();
  rmSync(root, { recursive: true, force: true, maxRetries: 3 });
});

/** A new directory that lasts until the test file ends. */
export const scratch = () => mkdtempSync(join(root, "d"));

export const token = (prefix) => `${prefix}${randomBytes(12).toString("hex")}`;

/** Waits for `condition`, and gives its value. */
export async function until(condition, what = String(condition)) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(25)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export function isRunning(pid) {
  try {
    return !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

export class Machine {
  id = token("m");
  home = join(scratch(), "home");
  /** Every process of the machine inherits the last variable, which is how they are found. */
  env = { PATH: "/usr/bin:/bin", HOME: this.home, USER: "user", TEST_MACHINE: this.id };
  state = "running";
  startedAt = new Date();

  constructor(seconds = 3600) {
    mkdirSync(this.home);
    this.expireIn(seconds);
    machines.add(this);
  }

  expireIn(seconds) {
    this.endAt = new Date(Date.now() + seconds * 1000);
  }

  spawn(command, args, { env, cwd = this.home, ...options } = {}) {
    return spawn(command, args, { cwd, env: { ...this.env, ...env }, detached: true, ...options });
  }

  stopProcesses() {
    for (let round = 0; round < 3; round++) {
      const ours = readdirSync("/proc").filter((pid) => {
        try {
          return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`).includes(`TEST_MACHINE=${this.id}`);
        } catch {
          return false;
        }
      });
      if (ours.length === 0) return;
      for (const pid of ours) kill(Number(pid));
    }
  }

  destroy() {
    this.state = "ended";
    this.stopProcesses();
    machines.delete(this);
    if (existsSync(this.home)) rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function kill(pid, signal = "SIGKILL") {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/** What the stand-in services share. A test sets `fault` to see, delay or spoil a step. */
export class Service {
  machines = new Map();
  key = token("e2b_");
  stateDir = scratch();
  /** `(step) => action`, where an action is "drop", "cut", `{ status, headers, body }` or nothing. */
  fault = () => undefined;
  /** The name of each step, in order. */
  steps = [];

  async step(name, details) {
    this.steps.push(name);
    return this.fault(name, details);
  }

  count(name) {
    return this.steps.filter((step) => step === name).length;
  }

  live() {
    return [...this.machines.values()].filter((machine) => machine.state !== "ended");
  }

  async listen(server) {
    this.server = server;
    this.sockets = new Set();
    server.on("connection", (socket) => {
      this.sockets.add(socket.once("close", () => this.sockets.delete(socket)));
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    this.port = server.address().port;
    this.url = `http://127.0.0.1:${this.port}`;
    return this;
  }

  async stop() {
    for (const machine of this.live()) machine.destroy();
    for (const socket of this.sockets) socket.destroy();
    await new Promise((resolve) => this.server.close(resolve));
  }
}

/** A failure that a route throws. */
export class Refusal extends Error {
  constructor(status, message, code) {
    super(message);
    Object.assign(this, { status, code });
  }
}

export function send(response, status, body, headers) {
  response.writeHead(status, { ...(body !== undefined && { "content-type": "application/json" }), ...headers });
  response.end(body === undefined ? undefined : JSON.stringify(body));
}

/** Carries out a fault's action on an HTTP response. Gives whether that ended it. */
export function spoil(response, action) {
  if (action === "drop") response.destroy();
  else if (action?.status) send(response, action.status, action.body ?? { message: "injected" }, action.headers);
  return action === "drop" || Boolean(action?.status);
}
