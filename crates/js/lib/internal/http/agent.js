// `http.Agent`: finds a socket for each request, and keeps idle ones.

const EventEmitter = require("events");
const inherit = require("internal/inherit");
const loop = require("internal/loop");

/** A socket to a listener in the sandbox, or else one that goes through the network policy. */
function connect(protocol, options) {
  const { path, host = "localhost", port } = options;
  const isInside = path || (protocol === "http:" && !native.bindings.http.isRelayed(host, Number(port)));
  if (isInside) return require("internal/net/socket").connect(options);
  return new (require("internal/http/relay").Relay)(protocol, { ...options, host });
}

function remove(lists, name, item) {
  const at = lists[name]?.indexOf(item) ?? -1;
  if (at >= 0) lists[name].splice(at, 1);
  if (lists[name]?.length === 0) delete lists[name];
}

function add(lists, name, item) {
  lists[name] ??= [];
  lists[name].push(item);
}

function Agent(options) {
  if (!(this instanceof Agent)) return new Agent(options);
  EventEmitter.call(this);
  this.options = { __proto__: null, ...options, path: null };
  Object.assign(this, {
    defaultPort: 80,
    protocol: "http:",
    requests: Object.create(null),
    sockets: Object.create(null),
    freeSockets: Object.create(null),
    keepAlive: Boolean(options?.keepAlive),
    keepAliveMsecs: options?.keepAliveMsecs || 1000,
    maxSockets: options?.maxSockets || Agent.defaultMaxSockets,
    maxFreeSockets: options?.maxFreeSockets || 256,
    maxTotalSockets: options?.maxTotalSockets ?? Infinity,
    scheduling: options?.scheduling ?? "lifo",
    totalSocketCount: 0,
  });
  this.on("free", (socket, socketOptions) => release(this, socket, socketOptions));
}
Agent.defaultMaxSockets = Infinity;

/** Whatever an idle socket reports, it is of no more use. */
function discardIdle() {
  this.destroy();
}
const IDLE_EVENTS = ["data", "error", "timeout"];

function release(agent, socket, options) {
  const name = agent.getName(options);
  const [next] = agent.requests[name] ?? [];
  if (!socket.writable || !socket.readable) return void socket.destroy();
  if (next) {
    remove(agent.requests, name, next);
    return next.onSocket(socket);
  }
  remove(agent.sockets, name, socket);
  const isFull = agent.freeSockets[name]?.length >= agent.maxFreeSockets;
  if (!agent.keepAlive || isFull || !agent.keepSocketAlive(socket)) return void socket.destroy();
  for (const type of IDLE_EVENTS) socket.on(type, discardIdle);
  add(agent.freeSockets, name, socket);
}

const hasRoom = (agent, name) =>
  (agent.sockets[name]?.length ?? 0) < agent.maxSockets && agent.totalSocketCount < agent.maxTotalSockets;

function open(agent, request, options) {
  agent.createSocket(request, options, (error, socket) => request.onSocket(socket, error));
}

inherit(Agent, EventEmitter, {
  getName({ host, port, localAddress, family, socketPath } = {}) {
    const tail = [family === 4 || family === 6 ? family : undefined, socketPath].filter(Boolean);
    return [host || "localhost", port || "", localAddress || "", ...tail].join(":");
  },

  createConnection(options) {
    return connect("http:", options);
  },

  addRequest(request, given) {
    const options = { ...given, ...this.options, path: given.socketPath ?? null };
    const name = this.getName(options);
    const usable = this.freeSockets[name]?.filter((socket) => socket.writable && socket.readable);
    const idle = usable?.at(this.scheduling === "fifo" ? 0 : -1);
    if (idle) {
      remove(this.freeSockets, name, idle);
      add(this.sockets, name, idle);
      for (const type of IDLE_EVENTS) idle.removeListener(type, discardIdle);
      this.reuseSocket(idle, request);
      request.onSocket(idle);
    } else if (hasRoom(this, name)) open(this, request, options);
    else {
      require.define(request, { _agentOptions: options });
      add(this.requests, name, request);
    }
  },

  createSocket(_request, options, callback) {
    const name = this.getName(options);
    let isDone = false;
    const done = (error, socket) => {
      if (isDone) return;
      isDone = true;
      if (error) return callback(error);
      add(this.sockets, name, socket);
      this.totalSocketCount++;
      const listeners = Object.entries({
        free: () => this.emit("free", socket, options),
        close: () => socket.emit("agentRemove"),
        agentRemove: () => {
          for (const listener of listeners) socket.removeListener(...listener);
          this.totalSocketCount--;
          this.removeSocket(socket, options);
        },
      });
      for (const listener of listeners) socket.on(...listener);
      callback(null, socket);
    };
    // The signal belongs to one request, and the socket may outlive that.
    const socket = this.createConnection({ ...options, signal: undefined }, done);
    if (socket) done(null, socket);
  },

  removeSocket(socket, options) {
    for (const lists of [this.sockets, this.freeSockets]) remove(lists, this.getName(options), socket);
    const name = Object.keys(this.requests).find((waiting) => hasRoom(this, waiting));
    if (name === undefined) return;
    const [next] = this.requests[name];
    remove(this.requests, name, next);
    loop.inFrame(next._frame, () => open(this, next, next._agentOptions));
  },

  keepSocketAlive(socket) {
    socket.unref?.();
    socket.setTimeout?.(this.options.timeout || 0);
    return true;
  },

  reuseSocket(socket, request) {
    request.reusedSocket = true;
    socket.ref?.();
  },

  destroy() {
    for (const socket of [this.freeSockets, this.sockets].flatMap(Object.values).flat()) socket.destroy();
  },
});

function SecureAgent(options) {
  if (!(this instanceof SecureAgent)) return new SecureAgent(options);
  Agent.call(this, options);
  Object.assign(this, { defaultPort: 443, protocol: "https:" });
}

inherit(SecureAgent, Agent, {
  /** A socket that trusts any certificate must not serve a request that does not. */
  getName(options = {}) {
    return `${super.getName(options)}:${options.rejectUnauthorized ?? ""}`;
  },

  createConnection(options) {
    return connect("https:", options);
  },
});

module.exports = { Agent, SecureAgent };
