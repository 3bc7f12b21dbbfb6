// Merv's server: its MCP tools and wait route, with a real sshd and a login wrapper for each machine.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Machine, Refusal, Service, send, spoil, token } from "./machine.mjs";
import { Sshd } from "./sshd.mjs";

const LOGIN = `case $SSH_ORIGINAL_COMMAND in *sftp-server* | "scp -"* | "rsync --server"*) exec bash -lc "$SSH_ORIGINAL_COMMAND" ;; esac
export MERV_EXPERIMENT_DIR=$HOME/experiment
cd "$MERV_EXPERIMENT_DIR"
printf '$ %s\\n' "$SSH_ORIGINAL_COMMAND" >>"$HOME/transcript"
echo "[merv] this command survives a disconnect" >&2
setsid -w bash -lc "$SSH_ORIGINAL_COMMAND" </dev/null 2>&1 | tee -p -a "$HOME/transcript"
exit "\${PIPESTATUS[0]}"
`;

const MERV_RUN = `#!/bin/bash
run=$MERV_EXPERIMENT_DIR/.runs/$1
mkdir -p "\${run%/*}"
[ "$2" = -- ] && mkdir "$run" 2>/dev/null || { echo "merv_run: bad usage, or the label is used" >&2; exit 2; }
shift 2
now() { date -u +%FT%TZ; }
echo "{\\"started_at\\":\\"$(now)\\"}" >"$run/meta.json"
set -m
{ "$@"; code=$?; now >"$run/finished_at"; echo $code >"$run/exit_code"; } </dev/null >"$run/log.txt" 2>&1 &
echo "merv_run: started"
`;

const OPTIONS = [
  {
    instance_type: "cpu_4x",
    gpu: null,
    gpu_count: 0,
    vcpus: 4,
    memory_gib: 16,
    price_usd_per_hour: 0.2,
    regions: ["us-1"],
    available: true,
  },
  {
    instance_type: "gpu_1x_a10",
    gpu: "A10",
    gpu_count: 1,
    vcpus: 30,
    memory_gib: 200,
    price_usd_per_hour: 0.75,
    regions: ["us-1"],
    available: true,
  },
];

/** Each tool's step, and the arguments that it takes besides the two ids. */
const TOOLS = {
  "agent.hello": ["hello"],
  project: ["projects", "action"],
  "sandbox.options": ["options", "gpu", "region"],
  "sandbox.request": [
    "create",
    "public_key",
    "experiment_id",
    "instance_type",
    "region",
    "provider",
    "gpu",
    "cpu",
    "memory",
    "time_limit",
    "additional",
  ],
  "sandbox.get": ["get", "sandbox_uid"],
  "sandbox.list": ["list"],
  "sandbox.attach": ["attach", "sandbox_uid", "experiment_id"],
  "sandbox.runs": ["runs", "sandbox_uid", "wait_seconds"],
  "sandbox.terminal": ["terminal", "sandbox_uid", "tail", "since"],
  "sandbox.extend": ["extend", "sandbox_uid", "seconds"],
  "sandbox.release": ["release", "sandbox_uid", "confirm_retained"],
};

const refuse = (code, message) => new Refusal(code === "not_found" ? -32000 : -32602, message, code);

export class Merv extends Service {
  key = token("mk_");
  agents = new Set();
  /** How many looks a new machine is still provisioning for, and how many confirmed releases stay pending. */
  provisioningPolls = 0;
  pendingReleases = 0;
  newerGeneration = false;
  /** What the hosted address runs: none of the tools below. */
  isRewrite = false;
  /** Modal has no instance types, no SFTP subsystem and no extension. */
  isModal = false;
  /** How many logins a running machine refuses before it has its key. */
  loginsWithoutKey = 0;
  /** Whether the receipts are read before a machine ends. */
  readsReceipts = true;

  get access() {
    return { backend: "merv", apiKey: this.key, baseUrl: this.url, projectId: "proj_1", stateDir: this.stateDir };
  }

  get options() {
    return { ...this.access, instanceType: "cpu_4x", keep: {} };
  }

  start() {
    return this.listen(createServer((request, response) => this.#serve(request, response)));
  }

  async #serve(request, response) {
    if (request.url.startsWith("/wait/")) return this.#wait(request, response);
    if (request.headers.authorization !== `Bearer ${this.key}`) {
      return send(response, 401, {
        detail: `unknown key in ${request.headers.authorization}`,
        error_code: "unauthorized",
      });
    }
    if (request.method !== "POST" || request.url !== "/mcp") return send(response, 405);
    if ((request.headers["mcp-protocol-version"] ?? "2025-06-18") !== "2025-06-18")
      return send(response, 400, { detail: "bad version" });
    const { id, method, params } = await json(request);
    if (id === undefined) return send(response, 202);
    const reply = (fields) => ({ jsonrpc: "2.0", id, ...fields });
    if (method !== "tools/call") return send(response, 200, reply({ result: this.#protocol(method) }));

    const { name, arguments: args = {} } = params;
    if (this.isRewrite) return send(response, 200, reply({ error: { code: -32602, message: `no tool ${name}` } }));
    if (args.project_id && args.project_id !== "proj_1") {
      // A project of someone else's is a 404. One that does not exist looks like any other missing thing.
      const error = { code: -32000, message: "not found", data: { error_code: "not_found" } };
      return send(response, args.project_id === "other" ? 404 : 200, reply({ error }));
    }
    const [plain, ...known] = TOOLS[name];
    const step = plain === "release" && !args.confirm_retained ? "preview" : plain;
    if (spoil(response, await this.step(step, { body: args }))) return;
    const outcome = await this.#call(name, plain, args, known).then(
      (answer) => ({
        result: { content: [{ type: "text", text: JSON.stringify(answer) }], structuredContent: answer },
      }),
      (error) => ({
        error: { code: error.status ?? -32603, message: error.message, data: { error_code: error.code } },
      }),
    );
    if (spoil(response, await this.step(`${step}:done`))) return;
    // The slow tools answer with events.
    if (!["create", "runs"].includes(step) || !request.headers.accept?.includes("text/event-stream"))
      return send(response, 200, reply(outcome));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`: waiting\n\nevent: message\ndata: ${JSON.stringify(reply(outcome))}\n\n`);
  }

  #protocol(method) {
    const tools = [...Object.keys(TOOLS), ...(this.newerGeneration ? ["sandbox.run"] : [])];
    const names = this.isRewrite ? ["project.get"] : tools;
    if (method === "tools/list") return { tools: names.map((name) => ({ name, inputSchema: { type: "object" } })) };
    if (method === "ping") return {};
    return { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "merv", version: "0" } };
  }

  async #call(name, method, args, known) {
    const unknown = Object.keys(args).find((key) => ![...known, "agent_id", "project_id"].includes(key));
    if (unknown) throw refuse("validation_error", `unknown argument ${unknown}`);
    if (name !== "agent.hello" && !this.agents.has(args.agent_id))
      throw refuse(args.agent_id ? "agent_id_unknown" : "agent_id_required", "call agent.hello");
    if (name.startsWith("sandbox.") && !args.project_id) throw refuse("validation_error", "project_id is required");
    const machine = this.machines.get(args.sandbox_uid);
    if (known.includes("sandbox_uid") && !machine) throw refuse("not_found", `sandbox not found: ${args.sandbox_uid}`);
    return this.#tools[method](args, machine);
  }

  #tools = {
    hello: () => {
      const agent_id = token("a");
      this.agents.add(agent_id);
      return { agent_id, created: true };
    },
    projects: () => ({ projects: [{ id: "proj_1", name: "First" }] }),
    options: ({ gpu }) =>
      this.isModal
        ? { provider: "modal", selection_required: false }
        : { options: OPTIONS.filter((option) => !gpu || option.gpu === gpu) },
    create: async (request) => {
      if (!/^(ssh|ecdsa)-\S+ [\w+/=]+( .*)?$/.test(request.public_key))
        throw refuse("validation_error", "bad public_key");
      if (!request.instance_type && !this.isModal) return { status: "needs_selection", options: OPTIONS };
      const existing = this.live().find(
        (machine) => request.experiment_id && machine.request.experiment_id === request.experiment_id,
      );
      // One that is still starting is handed out without the mark.
      if (existing && !request.additional)
        return { ...this.facts(existing), ...(existing.polls <= 0 && { reused: true }) };
      return { ...this.facts(await this.rent(request)), reused: false };
    },
    get: (_, machine) => {
      machine.polls--;
      return this.facts(machine);
    },
    list: () => ({
      sandboxes: [...this.machines.values()].map((machine) => ({ ...this.facts(machine), ssh: undefined })),
    }),
    attach: ({ experiment_id }, machine) => ({ ...this.facts(machine), active_experiment_ids: [experiment_id] }),
    runs: async ({ wait_seconds = 0 }, machine) => {
      const live = () => this.runs(machine).filter((run) => run.status === "running").length;
      for (
        const [before, end] = [live(), Date.now() + wait_seconds * 1000];
        before > 0 && live() === before && Date.now() < end;
      )
        await sleep(25);
      return { sandbox_uid: machine.id, runs: this.runs(machine) };
    },
    terminal: (_, machine) => ({ transcript: readFileSync(join(machine.home, "transcript"), "utf8").slice(-50_000) }),
    extend: ({ seconds = 1800 }, machine) => {
      if (this.isModal) throw refuse("validation_error", "this provider cannot extend");
      if (seconds > 1800) throw refuse("validation_error", "seconds is at most 1800");
      machine.endAt = new Date(machine.endAt.getTime() + seconds * 1000);
      return { ...this.facts(machine), extended: true };
    },
    release: ({ confirm_retained }, machine) => {
      if (!confirm_retained) return { status: "confirmation_required", released: false };
      machine.cleanupPending = this.pendingReleases-- > 0;
      if (!machine.cleanupPending && machine.state !== "ended") machine.destroy();
      return { sandbox_uid: machine.id, status: this.facts(machine).status };
    },
  };

  async rent(request) {
    const machine = Object.assign(new Machine(request.time_limit), { request, polls: this.provisioningPolls });
    for (const name of ["experiment", "bin"]) mkdirSync(join(machine.home, name));
    writeFileSync(join(machine.home, "login"), LOGIN);
    writeFileSync(join(machine.home, ".profile"), 'PATH=$HOME/bin:$PATH\necho "Welcome; to @ a machine"\n');
    writeFileSync(join(machine.home, "bin/merv_run"), MERV_RUN, { mode: 0o755 });
    machine.sshd = await Object.assign(new Sshd(machine), { hasSftp: !this.isModal }).start({
      publicKey: request.public_key,
      settings: [`ForceCommand bash ${machine.home}/login`],
    });
    if (this.loginsWithoutKey > 0) {
      const { sshd } = machine;
      writeFileSync(sshd.authorizedKeys, "");
      sshd.server.on("connection", () => {
        if (sshd.connections > this.loginsWithoutKey) writeFileSync(sshd.authorizedKeys, request.public_key);
      });
    }
    machine.destroy = () => {
      const lastRuns = this.runs(machine).map((run) =>
        this.readsReceipts && run.status === "finished"
          ? run
          : { label: run.label, status: this.readsReceipts ? "lost" : "unknown" },
      );
      machine.lastRuns = lastRuns;
      machine.sshd.breakConnections();
      machine.sshd.server.close();
      Machine.prototype.destroy.call(machine);
    };
    this.machines.set(machine.id, machine);
    return machine;
  }

  facts(machine) {
    const working = machine.polls > 0 ? "provisioning" : "running";
    const status = machine.state === "ended" ? "terminated" : machine.cleanupPending ? "cleanup_pending" : working;
    const ssh =
      status === "running"
        ? { host: "127.0.0.1", port: machine.sshd.port, user: machine.sshd.user }
        : { host: "", port: null, user: "" };
    const { instance_type, experiment_id = "" } = machine.request;
    return {
      sandbox_uid: machine.id,
      status,
      ssh,
      experiment_dir: join(machine.home, "experiment"),
      cpu: 4.0,
      memory: 16384,
      instance_type,
      experiment_id,
      provider: this.isModal ? "modal" : "lambda_labs",
      expires_at: machine.endAt,
      poll_after_seconds: 0.05,
    };
  }

  runs(machine) {
    const directory = join(machine.home, "experiment/.runs");
    if (machine.lastRuns || !existsSync(directory)) return machine.lastRuns ?? [];
    return readdirSync(directory).map((label) => {
      const read = (name) =>
        existsSync(join(directory, label, name)) ? readFileSync(join(directory, label, name), "utf8").trim() : "";
      const ending = read("exit_code")
        ? { status: "finished", exit_code: Number(read("exit_code")), finished_at: read("finished_at") }
        : { status: "running" };
      return {
        label,
        ...JSON.parse(read("meta.json") || "{}"),
        ...ending,
        wait_url: `${this.url}/wait/${machine.id}/${label}/5be1`,
      };
    });
  }

  async #wait(request, response) {
    const [id, label] = request.url.split("/").slice(2);
    if (spoil(response, await this.step("wait", { headers: request.headers }))) return;
    const run = () => this.runs(this.machines.get(id)).find((run) => run.label === label);
    response.writeHead(200, { "content-type": "text/plain" }).write("# waiting 0s\n");
    while (run().status === "running" && !response.destroyed) await sleep(25);
    response.end(`MERV_RUNS_WAIT done ${label} status=${run().status} exit_code=${run().exit_code ?? "none"}\n`);
  }
}
