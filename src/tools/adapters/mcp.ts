// A Model Context Protocol server with tools only: JSON-RPC, one message a line.
import type { Readable, Writable } from "node:stream";
import type { Fields, Toolkit } from "../types";

/** It has no handshake: each request names it, and each result says that it is complete. */
const STATELESS_VERSION = "2026-07-28";
/** Those that begin with `initialize`, newest first. What this server uses is the same in all of them. */
const PROTOCOL_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;
const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;
const UNSUPPORTED_VERSION = -32022;

type Answer = { result: object } | { error: { code: number; message: string; data?: object } };

function refusal(code: number, message: string, data?: object): Answer {
  return { error: { code, message, data } };
}

/** Answers in the revision that a request names, if it names one. */
async function answerAsAsked(...request: Parameters<typeof answer>): Promise<Answer> {
  const [, version, method, params] = request;
  const requested = Object(params._meta)["io.modelcontextprotocol/protocolVersion"];
  if (requested === undefined && method !== "server/discover") return answer(...request);
  if (requested !== undefined && requested !== STATELESS_VERSION) {
    return refusal(UNSUPPORTED_VERSION, "Unsupported protocol version", { supported: [STATELESS_VERSION], requested });
  }
  const answered = await answer(...request);
  if (!("result" in answered)) return answered;
  const caching = method === "tools/call" ? {} : { ttlMs: 0, cacheScope: "private" };
  const _meta = { "io.modelcontextprotocol/serverInfo": { name: "sunaba", version } };
  return { result: { resultType: "complete", ...caching, ...answered.result, _meta } };
}

async function answer(
  kit: Toolkit,
  version: string,
  method: string,
  params: Fields,
  signal: AbortSignal,
): Promise<Answer> {
  switch (method) {
    case "initialize": {
      const protocolVersion = PROTOCOL_VERSIONS.find((each) => each === params.protocolVersion) ?? PROTOCOL_VERSIONS[0];
      const serverInfo = { name: "sunaba", version };
      return { result: { protocolVersion, serverInfo, capabilities: { tools: {} }, instructions: kit.instructions } };
    }
    case "server/discover": {
      const { instructions } = kit;
      return { result: { supportedVersions: [STATELESS_VERSION], capabilities: { tools: {} }, instructions } };
    }
    case "ping":
      return { result: {} };
    case "tools/list": {
      const tools = Object.entries(kit.tools).map(([name, { description, inputSchema, readOnly }]) => ({
        name,
        description,
        inputSchema,
        annotations: { readOnlyHint: readOnly },
      }));
      return { result: { tools } };
    }
    case "tools/call": {
      const name = String(params.name);
      const { text, isError, image } = await kit.call(name, params.arguments, { signal });
      if (!Object.hasOwn(kit.tools, name)) return refusal(INVALID_PARAMS, text);
      const images = image ? [{ type: "image", data: image.data, mimeType: image.mediaType }] : [];
      return { result: { content: [{ type: "text", text }, ...images], isError } };
    }
    default:
      return refusal(METHOD_NOT_FOUND, `there is no method "${method}"`);
  }
}

// Not `readline`, which also ends a line at U+2028, and JSON may hold that unescaped.
async function* lines(input: Readable): AsyncGenerator<string> {
  let partial = "";
  for await (const chunk of input.setEncoding("utf8")) {
    const pieces = (chunk as string).split("\n");
    pieces[0] = partial + pieces[0];
    partial = pieces.pop() as string;
    yield* pieces;
  }
  yield partial;
}

/** Serves until `input` ends and the calls in flight have been answered. */
export async function serveMcp(kit: Toolkit, version: string, input: Readable, output: Writable): Promise<void> {
  const controllers = new Map<unknown, AbortController>();
  const inFlight = new Set<Promise<void>>();

  /** Gives nothing for a notification, a response or a cancelled request. */
  async function handle(message: unknown): Promise<object | undefined> {
    const { id, method, params, result, error } = Object(message);
    if (typeof method !== "string") {
      if (result || error) return undefined;
      return { jsonrpc: "2.0", id: id ?? null, ...refusal(INVALID_REQUEST, "the message has no method") };
    }
    if (method === "notifications/cancelled") controllers.get(params?.requestId)?.abort();
    if (id === undefined) return undefined;
    const controller = new AbortController();
    controllers.set(id, controller);
    const answered = await answerAsAsked(kit, version, method, Object(params), controller.signal);
    controllers.delete(id);
    return controller.signal.aborted ? undefined : { jsonrpc: "2.0", id, ...answered };
  }

  async function reply(line: string): Promise<object | undefined> {
    let message: unknown;
    try {
      message = JSON.parse(line);
    } catch {
      return { jsonrpc: "2.0", id: null, ...refusal(PARSE_ERROR, "the line is not JSON") };
    }
    if (!Array.isArray(message)) return handle(message);
    const replies = (await Promise.all(message.map(handle))).filter(Boolean);
    return replies.length > 0 ? replies : undefined;
  }

  // The client has gone, so nobody waits for the calls.
  output.on("error", () => {
    for (const controller of controllers.values()) controller.abort();
  });
  for await (const line of lines(input)) {
    if (line.trim() === "") continue;
    const sent = reply(line).then((message) => {
      inFlight.delete(sent);
      if (message) output.write(`${JSON.stringify(message)}\n`);
    });
    inFlight.add(sent);
  }
  await Promise.all(inFlight);
}
