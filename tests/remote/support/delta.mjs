// A stand-in for delta-cli, after its vendor's manuals. The program only passes its arguments to a loopback server,
// where the sandboxes and the faults are.
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { kill, Machine, Refusal, Service, scratch, token } from "./machine.mjs";

const PROGRAM = `#!/bin/bash
exec 3<>"/dev/tcp/127.0.0.1/\${DELTA_INFRA_BASE_URL##*:}"
printf '%s\\0' "$#" "$$" "\${DELTA_INFRA_API_KEY:-$DELTA_INFRA_TOKEN}" "$@" >&3
cat <&3
read -r code 2>/dev/null <"$0.$$"
exit "\${code:-10}"
`;

const EXIT_CODES = { validation: 2, auth: 3, not_found: 5, network: 6, api: 7, command_failed: 8, internal: 10 };
const SWITCHES = ["wait", "no-auto-cleanup"];
const LATER_FLAGS = ["idempotency-key", "ready-timeout"];
const FLAGS = {
  images: [],
  resources: [],
  recommend: ["cpu", "memory", "gpu", "gpu-mem"],
  list: ["status", "days"],
  create: [
    "image-name",
    "cpu",
    "memory",
    "gpu",
    "gpu-mem",
    "gpu-type",
    "shm-size",
    "devices",
    "max-life",
    "no-auto-cleanup",
    "shared-workspace",
    ...LATER_FLAGS,
  ],
  status: [],
  extend: ["max-life"],
  finish: ["results"],
  kill: [],
  run: ["command", "timeout"],
  "run-bg": ["command", "timeout", "wait"],
  logs: ["execution-id", "tail", "grep", "context", "max-bytes"],
  cancel: ["execution-id"],
  "working-directory": [],
  write: ["source", "path"],
  read: ["path"],
  pull: ["source", "target"],
  expose: ["port"],
  exposes: [],
  dispose: ["port"],
};

const failure = (type, message) => new Refusal(EXIT_CODES[type], message, type);

export class Delta extends Service {
  /** "later", or "1.1.17", whose frames lose their line ends, or "old-server", which sends no frames at all. */
  generation = "later";
  cliPath = join(scratch(), "delta-cli");
  /** The arguments of each run. */
  calls = [];

  get access() {
    return { backend: "delta", apiKey: this.key, baseUrl: this.url, cliPath: this.cliPath, stateDir: this.stateDir };
  }

  get options() {
    return this.access;
  }

  start() {
    fs.writeFileSync(this.cliPath, PROGRAM, { mode: 0o755 });
    const server = createServer({ noDelay: true }, (socket) => {
      let text = "";
      socket
        .on("error", () => {})
        .setEncoding("utf8")
        .on("data", async (chunk) => {
          text += chunk;
          const [count, pid, key, ...args] = text.split("\0").slice(0, -1);
          if (args.length !== Number(count)) return;
          const print = (envelope) => socket.write(`${JSON.stringify(envelope, null, 2)}\n`);
          let code = 0;
          try {
            const data = await this.#run(key, args, socket);
            if (data !== undefined) print({ ok: true, data, _notice: { update: "9.9.9" } });
          } catch (error) {
            code = error.status ?? 10;
            print({
              ok: false,
              error: { type: error.status ? error.code : "internal", message: error.message, hint: "see the manual" },
            });
          }
          fs.writeFileSync(`${this.cliPath}.${pid}`, `${code}\n`);
          socket.end();
        });
    });
    return this.listen(server);
  }

  async #run(key, args, socket) {
    this.calls.push(args);
    if (key !== this.key) throw failure("auth", `credential ${key} was refused`);
    if (args[0] === "usage") return { user_id: "u9", resources: { credit: 10 } };
    const verb = args[1];
    const known = FLAGS[verb].filter((flag) => this.generation === "later" || !LATER_FLAGS.includes(flag));
    const options = Object.fromEntries(
      known.map((flag) => [flag, { type: SWITCHES.includes(flag) ? "boolean" : "string" }]),
    );
    const { values: flags, positionals } = parseArgs({ args: args.slice(2), options, strict: false });
    const unknown = Object.keys(flags).find((flag) => !known.includes(flag));
    if (unknown) throw failure("validation", `unknown flag: --${unknown}`);

    const name =
      {
        kill: "release",
        finish: "release",
        pull: "download",
        write: "upload",
        run: "start",
        "run-bg": "start",
        status: "get",
      }[verb] ?? verb;
    const action = await this.step(name, { body: flags, text: flags.command, verb });
    if (action === "drop" || action?.status) throw failure(action.status ? "api" : "network", "injected");
    const machine = this.machines.get(positionals[0]);
    if (positionals.length > 0 && (!machine || (machine.state === "ended" && verb !== "status")))
      throw failure("not_found", "no such sandbox");
    const data = await this.#verbs[verb](flags, machine, socket, action);
    if ((await this.step(`${name}:done`)) === "drop") throw failure("network", "connection reset");
    return data;
  }

  #verbs = {
    images: () => ({ images: [{ image_name: "PyTorch CUDA13 (GPU)", description: "PyTorch", tags: ["gpu"] }] }),
    resources: () => ({
      compute_sources: [
        { source: "third_party", gpu_types: [{ gpu_name: "RTX 4090", total_gpu_num: 8, idle_gpu_num: 2 }] },
      ],
    }),
    recommend: (flags) => ({ asked: flags }),
    list: () => ({ sandboxes: [...this.machines.values()].map((machine) => this.#verbs.status({}, machine)) }),
    create: (flags) => {
      const key = flags["idempotency-key"];
      const earlier = key && [...this.machines.values()].find((machine) => machine.request["idempotency-key"] === key);
      if (earlier) return { sandbox_id: earlier.id, replayed: true };
      const machine = Object.assign(new Machine((flags["max-life"] ?? 30) * 60), {
        request: flags,
        executions: new Map(),
        ports: new Set(),
      });
      fs.mkdirSync(join(machine.home, "workspace"));
      this.machines.set(machine.id, machine);
      return { sandbox_id: machine.id };
    },
    status: (_, { id, state, endAt, endedAs = "killed" }) => ({
      sandbox_id: id,
      status: state === "ended" ? endedAs : "running",
      ...(this.generation === "later" && { expires_at: endAt }),
    }),
    extend: (flags, machine) => {
      machine.endAt = new Date(machine.startedAt.getTime() + flags["max-life"] * 60_000);
      return {};
    },
    finish: (flags, machine) => {
      machine.results = flags.results;
      return this.#verbs.kill(flags, machine);
    },
    kill: (_, machine) => machine.destroy() ?? {},
    run: (...args) => this.#stream(...args),
    "run-bg": (flags, machine, ...rest) =>
      flags.wait
        ? this.#stream(flags, machine, ...rest)
        : { execution_id: this.#launch(flags, machine).id, sandbox_id: machine.id },
    logs: (flags, { executions }) =>
      flags["execution-id"] ? snapshot(executions.get(flags["execution-id"])) : [...executions.values()].map(snapshot),
    cancel: (flags, { executions }) => kill(-executions.get(flags["execution-id"]).child.pid) ?? {},
    "working-directory": (_, machine) => ({ path: join(machine.home, "workspace") }),
    write: async ({ source, path }, _machine, _socket, action) => {
      fs.mkdirSync(dirname(path), { recursive: true });
      await fs.promises.copyFile(source, path);
      if (action === "damage") fs.truncateSync(path, 1);
      return { size: fs.statSync(path).size };
    },
    read: ({ path }) => ({ content: fs.readFileSync(path, "utf8") }),
    pull: async ({ source, target }, _machine, _socket, action) => {
      if (!fs.existsSync(source)) throw failure("not_found", "no such file");
      if (action === "cut") throw failure("network", "connection reset");
      await fs.promises.cp(source, target, { recursive: true, dereference: true });
      if (action === "damage") fs.truncateSync(target, 1);
      return {};
    },
    expose: ({ port }, machine) => ({
      service_port: [...machine.ports.add(port)].at(-1),
      public_url: "http://tunnel.example.test:20001",
    }),
    exposes: (_, machine) => [...machine.ports].map((port) => ({ service_port: Number(port) })),
    dispose: ({ port }, machine) => ({ closed: machine.ports.delete(port) }),
  };

  #launch({ command }, machine) {
    const child = machine.spawn("/bin/sh", ["-c", command], { stdio: ["ignore", "pipe", "pipe"] });
    const execution = { id: token("ex-"), child, command, stdout: "", stderr: "", finished: false };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        execution[name] += text;
      });
    }
    // What a command leaves in the background dies with it.
    child.on("exit", () => kill(-child.pid));
    execution.done = once(child, "close").then(([code]) => {
      Object.assign(execution, {
        finished: true,
        exit_code: code ?? 137,
        log_file: join(dirname(machine.home), `${execution.id}.json`),
      });
      fs.writeFileSync(execution.log_file, JSON.stringify({ ...execution, child: undefined }));
    });
    machine.executions.set(execution.id, execution);
    return execution;
  }

  async #stream(flags, machine, socket, action) {
    const execution = this.#launch(flags, machine);
    if (this.generation === "old-server") return execution.done.then(() => snapshot(execution));
    let room = action?.cutAt ?? Infinity;
    const frame = (fields) => {
      const text = `data: ${JSON.stringify(fields)}\n\n`;
      if (room > 0) socket.write(text.slice(0, room));
      room -= text.length;
    };
    const joined = this.generation === "1.1.17";
    frame({ type: "init", execution_id: execution.id });
    for (const type of ["stdout", "stderr"]) {
      execution.child[type].on("data", (text) => {
        for (const data of joined ? text.split("\n") : [text]) frame({ type, data });
      });
    }
    await execution.done;
    if (machine.state === "ended") return undefined;
    const { id: execution_id, exit_code, log_file, stdout, stderr } = execution;
    frame({
      type: "complete",
      execution_id,
      exit_code,
      log_file,
      stderr,
      stdout: joined ? stdout.replaceAll("\n", "") : stdout,
    });
    if (exit_code !== 0 && room > 0) throw failure("command_failed", stderr.slice(-200));
    return undefined;
  }
}

function snapshot({ id, command, finished, exit_code, log_file, stdout, stderr }) {
  return {
    execution_id: id,
    command,
    running: !finished,
    finished,
    exit_code,
    log_file,
    stdout_tail: stdout.slice(-800),
    stderr_tail: stderr.slice(-200),
  };
}
