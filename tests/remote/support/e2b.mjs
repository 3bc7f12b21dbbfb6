// The control planes of E2B and Bailian, with envd behind the same port. The official SDK passes against both.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { serveEnvd } from "./envd.mjs";
import { Machine, Refusal, Service, send, spoil, token } from "./machine.mjs";

const BAILIAN_BASE = "/api/v1/agentstudio";

class ControlPlane extends Service {
  domain = "sandbox.example.test";
  templates = new Map([["base", { templateID: "base", cpuCount: 1, memoryMB: 2048, polls: Infinity }]]);
  /** The headers of all that the data plane received. */
  dataPlaneHeaders = [];
  /** The longest that a machine may run. More is cut off without a word. */
  planSeconds = Infinity;

  start() {
    return this.listen(
      createServer((request, response) =>
        this.#serve(request, response).catch((error) => {
          if (response.headersSent) response.destroy();
          else
            send(response, error.status ?? 500, { code: error.code ?? this.errorCode(error), message: error.message });
        }),
      ),
    );
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.url);
    const envd = url.pathname.match(/^(?:\/envd\/(\w+))?(\/(?:health|files|\w+\.\w+\/\w+))$/);
    if (envd) {
      this.dataPlaneHeaders.push(request.headers);
      const machine = this.machines.get(envd[1] ?? request.headers["e2b-sandbox-id"]);
      if (machine?.state !== "running") throw new Refusal(502, "The sandbox was not found");
      return serveEnvd(this, machine, envd[2], url, request, response);
    }
    this.authorize(request.headers);
    const bytes = await buffer(request);
    const type = request.headers["content-type"] ?? "";
    const body = type.startsWith("multipart/")
      ? await new Response(bytes, { headers: { "content-type": type } }).formData()
      : JSON.parse(bytes.toString() || "{}");
    for (const [pattern, name, handler] of this.routes()) {
      const match = `${request.method} ${url.pathname}`.match(`^${pattern.replace(/:\w+/g, "([^/]+)")}$`);
      if (!match) continue;
      if (spoil(response, await this.step(name, { body }))) return;
      const [status, answer, headers] = handler(
        { body, query: url.searchParams },
        ...match.slice(1).map(decodeURIComponent),
      );
      if (!spoil(response, await this.step(`${name}:done`))) send(response, status, answer, headers);
      return;
    }
    throw new Refusal(405, `no route ${request.method} ${url.pathname}`);
  }

  errorCode(error) {
    return error.status ?? 500;
  }

  machine(id) {
    const machine = this.machines.get(id);
    if (!machine || machine.state === "ended") throw new Refusal(404, `sandbox ${id} not found`);
    return machine;
  }

  template(id) {
    if (!this.templates.has(id)) throw new Refusal(404, `template ${id} not found`);
    return this.templates.get(id);
  }

  create(request, secured) {
    const { cpuCount, memoryMB } = this.template(request.templateID);
    const machine = Object.assign(new Machine(request.timeout ?? 15), {
      request,
      cpuCount,
      memoryMB,
      envVars: request.envVars,
      processes: new Map(),
      token: secured ? token("envd-") : undefined,
      trafficToken: request.network?.allowPublicTraffic === false ? token("traffic-") : null,
    });
    this.machines.set(machine.id, machine);
    return [201, this.connection(machine)];
  }

  connection(machine) {
    const { id: sandboxID, request, token: envdAccessToken, trafficToken: trafficAccessToken } = machine;
    const { envdVersion, domain } = this;
    return {
      sandboxID,
      templateID: request.templateID,
      clientID: "c1",
      envdVersion,
      envdAccessToken,
      trafficAccessToken,
      domain,
    };
  }

  listed({ id: sandboxID, request: { templateID, metadata }, state, startedAt, endAt, cpuCount, memoryMB }) {
    return {
      sandboxID,
      templateID,
      clientID: "c1",
      state,
      startedAt,
      endAt,
      cpuCount,
      memoryMB,
      diskSizeMB: 1024,
      envdVersion: this.envdVersion,
      metadata,
    };
  }

  connect(id, timeout = 300) {
    const machine = this.machine(id);
    const paused = machine.state === "paused";
    if (paused || machine.endAt < Date.now() + timeout * 1000) machine.expireIn(Math.min(timeout, this.planSeconds));
    if (paused) Object.assign(machine, { state: "running", token: machine.token && token("envd-") });
    return [paused ? 201 : 200, this.connection(machine)];
  }

  /** A build is ready on the third look, unless its image is called "missing". */
  build(templateID, fields) {
    const template = { ...this.templates.get(templateID), ...fields, templateID, buildID: token("b"), polls: 0 };
    this.templates.set(templateID, template);
    return { templateID, buildID: template.buildID, buildStatus: "building" };
  }

  sharedRoutes(base) {
    const pause = (_, id) => {
      if (this.machine(id).state === "paused") throw new Refusal(409, "already paused");
      this.machine(id).state = "paused";
      return [204];
    };
    const buildStatus = (_, templateID, buildID) => {
      const template = this.template(templateID);
      const ending =
        template.fromImage === "missing"
          ? { status: "error", reason: { message: "image not found" } }
          : { status: "ready" };
      return [
        200,
        { templateID, buildID, logs: [], logEntries: [], ...(++template.polls < 3 ? { status: "building" } : ending) },
      ];
    };
    const deleteTemplate = (_, id) => {
      if (this.live().some((machine) => machine.request.templateID === id)) throw new Refusal(409, "template in use");
      this.templates.delete(this.template(id).templateID);
      return [204];
    };
    return [
      [`DELETE ${base}/sandboxes/:id`, "release", (_, id) => [204, this.machine(id).destroy()]],
      [`POST ${base}/sandboxes/:id/pause`, "pause", pause],
      [`POST ${base}/sandboxes/:id/connect`, "connect", ({ body }, id) => this.connect(id, this.lifetime(body))],
      [`GET ${base}/templates/:id`, "template", (_, id) => [200, this.describeTemplate(id)]],
      [`DELETE ${base}/templates/:id`, "deleteTemplate", deleteTemplate],
      [`GET ${base}/templates/:id/builds/:build/status`, "buildStatus", buildStatus],
    ];
  }

  lifetime(body) {
    return body.timeout;
  }

  describeTemplate(id) {
    return this.template(id);
  }
}

export class E2b extends ControlPlane {
  envdVersion = "0.6.13";
  pageSize = 100;
  /** How a server without the `/v2` routes for create and connect refuses them: `[status, message]`. */
  refusesV2 = undefined;

  /** Sizes are only in the builds, and a public template is shown only to its owner. */
  describeTemplate(id) {
    if (id === "base") throw new Refusal(403, "You don't have access to this sandbox template");
    const { cpuCount, memoryMB, ...template } = this.template(id);
    return { ...template, builds: [{ buildID: template.buildID, status: "ready", cpuCount, memoryMB }] };
  }

  get access() {
    return {
      backend: "e2b",
      apiKey: this.key,
      apiUrl: this.url,
      sandboxUrl: this.url,
      domain: this.domain,
      stateDir: this.stateDir,
    };
  }

  get options() {
    return this.access;
  }

  authorize(headers) {
    if (headers["x-api-key"] !== this.key) throw new Refusal(401, `Invalid API key ${headers["x-api-key"]}`);
  }

  page(items, query) {
    const start = Number(query.get("nextToken"));
    const end = start + Math.min(this.pageSize, query.get("limit") ?? 100);
    return [200, items.slice(start, end), end < items.length ? { "x-next-token": `${end}` } : {}];
  }

  routes() {
    const list = ({ query }) => {
      const wanted = [...new URLSearchParams(decodeURIComponent(query.get("metadata") ?? ""))];
      const matches = ({ state, request }) =>
        (query.get("state") ?? state).includes(state) &&
        wanted.every(([name, value]) => request.metadata?.[name] === value);
      return this.page(
        this.live()
          .filter(matches)
          .map((machine) => this.listed(machine)),
        query,
      );
    };
    const detail = (machine) => ({
      ...this.listed(machine),
      envdAccessToken: machine.token,
      domain: this.domain,
      network: machine.request.network,
    });
    const extend = ({ body }, id) => {
      const machine = this.machine(id);
      machine.endAt = new Date(
        Math.min(Date.now() + body.timeout * 1000, +machine.startedAt + this.planSeconds * 1000),
      );
      return [204];
    };
    const own = () => [...this.templates.values()].filter(({ templateID }) => templateID !== "base");
    const refuse = () => {
      throw new Refusal(...this.refusesV2);
    };
    return [
      ...(this.refusesV2 ? [["POST /v2/sandboxes.*", "v2", refuse]] : []),
      ...this.sharedRoutes(""),
      ["POST /sandboxes", "create", ({ body }) => this.create(body, body.secure)],
      ["POST /v2/sandboxes", "create", ({ body }) => this.create({ timeout: 300, ...body }, true)],
      ["GET /v2/sandboxes", "list", list],
      ["GET /sandboxes/:id", "get", (_, id) => [200, detail(this.machine(id))]],
      ["POST /sandboxes/:id/timeout", "extend", extend],
      ["POST /v2/sandboxes/:id/connect", "connect", ({ body }, id) => this.connect(id, body.timeout)],
      ["GET /v2/templates", "templates", ({ query }) => this.page(own(), query)],
      ["POST /v3/templates", "declare", ({ body }) => [202, this.build(token("t"), body)]],
      [
        "POST /v2/templates/:id/builds/:build",
        "build",
        ({ body }, id) => [202, void Object.assign(this.template(id), body)],
      ],
    ];
  }
}

export class Bailian extends ControlPlane {
  envdVersion = "0.2.4";
  key = token("sk-");
  files = new Map();

  get access() {
    return {
      backend: "bailian",
      apiKey: this.key,
      baseUrl: `${this.url}/compatible-mode/v1?x=1`,
      stateDir: this.stateDir,
    };
  }

  get options() {
    return { ...this.access, template: "base" };
  }

  authorize(headers) {
    if (headers.authorization !== `Bearer ${this.key}`) throw new Refusal(401, `密钥无效 ${headers.authorization}`);
  }

  errorCode() {
    return 100004;
  }

  lifetime({ timeout }) {
    if (timeout < 300 || timeout > 604800) throw new Refusal(400, "参数无效");
    return timeout;
  }

  connection(machine) {
    return { ...super.connection(machine), state: machine.state, envdUrl: `${this.url}/envd/${machine.id}` };
  }

  routes() {
    const base = `${BAILIAN_BASE}/sandbox`;
    const list = ({ query }) => {
      const matches = ({ id, state, request: { templateID } }) =>
        (query.get("sandboxID") ?? id) === id &&
        (query.get("state") ?? state) === state &&
        (query.get("templateID") ?? templateID) === templateID;
      return [
        200,
        this.live()
          .filter(matches)
          .slice(0, Math.min(query.get("limit") ?? 20, 50))
          .map((machine) => this.listed(machine)),
      ];
    };
    const resume = ({ body }, id) => {
      if (this.machine(id).state !== "paused") throw new Refusal(409, "状态错误");
      return [200, this.connect(id, this.lifetime(body))[1]];
    };
    const upload = ({ body }) => {
      if (body.get("source") !== "sandbox_template") throw new Refusal(400, "参数缺失");
      const id = token("file_");
      this.files.set(id, { file: body.get("file"), polls: 0 });
      return [200, { id, filename: body.get("file").name, status: "checking" }];
    };
    // The API reference leaves the expiry out of the detail.
    const detail = (machine) => ({
      ...this.connection(machine),
      cpuCount: machine.cpuCount,
      memoryMB: machine.memoryMB,
    });
    return [
      ...this.sharedRoutes(base),
      [`POST ${base}/sandboxes`, "create", ({ body }) => this.create({ ...body, timeout: this.lifetime(body) }, true)],
      [`GET ${base}/v2/sandboxes`, "list", list],
      [`GET ${base}/sandboxes/:id`, "get", (_, id) => [200, detail(this.machine(id))]],
      [`POST ${base}/sandboxes/:id/resume`, "resume", resume],
      [
        `GET ${base}/v2/templates`,
        "templates",
        ({ query }) => [200, [...this.templates.values()].slice(Number(query.get("cursor"))).slice(0, 100)],
      ],
      [`POST ${base}/v3/templates`, "build", ({ body }) => [202, this.build(token("tpl-"), body)]],
      [`PUT ${base}/templates/:id`, "build", ({ body }, id) => [200, this.build(this.template(id).templateID, body)]],
      [`POST ${BAILIAN_BASE}/files`, "uploadFile", upload],
      [
        `GET ${BAILIAN_BASE}/files/:id`,
        "file",
        (_, id) => [200, { id, status: ++this.files.get(id).polls < 2 ? "checking" : "available" }],
      ],
    ];
  }
}
