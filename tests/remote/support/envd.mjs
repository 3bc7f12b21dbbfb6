// envd's Connect services and file routes, over real processes and files.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { buffer, json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setImmediate as yieldToSocket } from "node:timers/promises";
import { kill, Refusal, scratch, send, spoil } from "./machine.mjs";

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;
const atLeast = (version, wanted) => version.localeCompare(wanted, "en", { numeric: true }) >= 0;

function frame(message, flags = 0) {
  const body = Buffer.from(JSON.stringify(message));
  const head = Buffer.from([flags, 0, 0, 0, 0]);
  head.writeUInt32BE(body.length, 1);
  return Buffer.concat([head, body]);
}

export async function serveEnvd(service, machine, route, url, request, response) {
  if (route === "/health") return send(response, 204);
  if (machine.token && request.headers["x-access-token"] !== machine.token) throw new Refusal(401, "bad token");
  const basic = request.headers.authorization?.replace("Basic ", "");
  const user = route === "/files" ? url.searchParams.get("username") : basic && atob(basic).replace(/:$/, "");
  const needsUser = /^\/files|Start$/.test(route) && !atLeast(service.envdVersion, "0.4.0");
  if (user ? user !== "user" : needsUser) throw new Refusal(401, "invalid username");
  const place = (path) => resolve(machine.home, path.replace(/^~\/?/, ""));
  if (route === "/files") {
    const path = url.searchParams.get("path");
    return (request.method === "GET" ? download : upload)(service, path && place(path), request, response, place);
  }
  if (request.headers["connect-protocol-version"] !== "1") throw new Refusal(400, "no protocol version");
  if (route === "/process.Process/Start") return start(service, machine, request, response);
  const method = { ...processCalls(machine), ...fileCalls(place) }[route.split("/")[2]];
  if (!method) throw new Refusal(501, route, "unimplemented");
  send(response, 200, (await method(await json(request))) ?? {});
}

async function download(service, path, _request, response) {
  const action = await service.step("download", { path });
  if (spoil(response, action)) return;
  const found = fs.statSync(path, { throwIfNoEntry: false });
  if (!found?.isFile()) throw new Refusal(found ? 400 : 404, `${path} is not a file`);
  response.writeHead(200, { "content-length": found.size });
  // It trusts the size, which is 0 for a file of /proc.
  if (found.size === 0) response.end();
  else if (action === "cut")
    response.write(fs.readFileSync(path).subarray(0, found.size >> 1), () => response.destroy());
  else if (action === "damage") response.end(fs.readFileSync(path).fill(0, 0, 1));
  else await pipeline(fs.createReadStream(path, { highWaterMark: 1 << 20 }), response);
}

async function upload(service, path, request, response, place) {
  const action = await service.step("upload", { path });
  if (spoil(response, action)) return;
  const type = request.headers["content-type"];
  const target = (name) => {
    fs.mkdirSync(dirname(name), { recursive: true });
    return name;
  };
  let written = [path];
  if (type.startsWith("multipart/")) {
    const form = await new Response(await buffer(request), { headers: { "content-type": type } }).formData();
    const files = form.getAll("file");
    written = files.map((file) => path ?? place(file.name));
    for (const [index, file] of files.entries())
      fs.writeFileSync(target(written[index]), Buffer.from(await file.arrayBuffer()));
  } else if (atLeast(service.envdVersion, "0.5.7")) {
    await pipeline(request, fs.createWriteStream(target(path)));
  } else {
    throw new Refusal(400, "multipart is required");
  }
  if (action === "damage") fs.truncateSync(path, 1);
  send(
    response,
    200,
    written.map((name) => ({ name: basename(name), path: name, type: "file" })),
  );
}

async function start(service, machine, request, response) {
  const { process: config, pty, stdin = true } = JSON.parse((await buffer(request)).subarray(5));
  // A test recognises a call by its text, wherever the client put that.
  const action = await service.step("start", { text: JSON.stringify(config) });
  if (spoil(response, action)) return;
  let [command, args] = [config.cmd, config.args ?? []];
  const ttyFile = pty && join(scratch(), "tty");
  if (pty) {
    const line = `tty >${ttyFile}; stty cols ${pty.size.cols} rows ${pty.size.rows}; exec ${[command, ...args].map(quote).join(" ")}`;
    [command, args] = ["script", ["-qfec", line, "/dev/null"]];
  }
  const child = machine.spawn(command, args, {
    env: { ...machine.envVars, ...config.envs },
    cwd: config.cwd || undefined,
  });
  child.stdin.on("error", () => {});
  if (!pty && !stdin && atLeast(service.envdVersion, "0.3.0")) child.stdin.end();
  machine.processes.set(child.pid, { child, config, ttyFile });

  response.writeHead(200, { "content-type": "application/connect+json" });
  let room = action?.cutAt ?? Infinity;
  let sending = Promise.resolve();
  const write = async (bytes) => {
    for (const piece of action === "split" ? Array.from(bytes, (byte) => Buffer.of(byte)) : [bytes]) {
      if (piece.length > room) {
        response.end(piece.subarray(0, room));
      } else if (!response.writableEnded && !response.destroyed) {
        room -= piece.length;
        await new Promise((resolve) => response.write(piece, resolve));
        await yieldToSocket();
      }
      if (response.writableEnded) room = Infinity;
    }
  };
  const emit = (message, flags) => {
    sending = sending.then(() => write(frame(message, flags)));
    return sending;
  };
  const relay = async (stream, name) => {
    for await (const chunk of stream) await emit({ event: { data: { [name]: chunk.toString("base64") } } });
  };
  emit({ event: { start: { pid: child.pid } } });
  emit({ event: { keepalive: {} } });
  const ended = once(child, "exit");
  await Promise.all([relay(child.stdout, pty ? "pty" : "stdout"), relay(child.stderr, pty ? "pty" : "stderr")]);
  const [code] = await ended;
  machine.processes.delete(child.pid);
  if (machine.state === "ended") return response.destroy();
  const status = code === null ? "signal: killed" : `exit status ${code}`;
  emit({
    event: {
      end: {
        ...(code !== null && { exited: true }),
        status,
        ...(code !== 0 && { exitCode: code ?? -1, error: status }),
      },
    },
  });
  await emit({}, 2);
  response.end();
}

function processCalls(machine) {
  const find = (selector) => {
    if (!machine.processes.has(selector.pid)) throw new Refusal(404, "no such process", "not_found");
    return machine.processes.get(selector.pid);
  };
  return {
    List: () => ({ processes: [...machine.processes].map(([pid, { config }]) => ({ pid, config })) }),
    SendInput: ({ process, input }) =>
      void find(process).child.stdin.write(Buffer.from(input.pty ?? input.stdin, "base64")),
    CloseStdin: ({ process }) => void find(process).child.stdin.end(),
    SendSignal: ({ process, signal }) => kill(find(process).child.pid, signal.replace("SIGNAL_", "")),
    Update({ process, pty: { size } }) {
      const tty = fs.readFileSync(find(process).ttyFile, "utf8").trim();
      execFileSync("stty", ["-F", tty, "cols", `${size.cols}`, "rows", `${size.rows}`]);
    },
  };
}

function fileCalls(place) {
  const entry = (path) => {
    const found = fs.statSync(path, { throwIfNoEntry: false });
    if (!found) throw new Refusal(404, "no such file", "not_found");
    const type = found.isDirectory() ? "FILE_TYPE_DIRECTORY" : "FILE_TYPE_FILE";
    return {
      name: basename(path),
      type,
      path,
      size: `${found.size}`,
      mode: found.mode & 0o777,
      modifiedTime: found.mtime,
    };
  };
  return {
    Stat: ({ path }) => ({ entry: entry(place(path)) }),
    ListDir: ({ path }) => ({
      entries: fs.readdirSync(entry(place(path)).path).map((name) => entry(join(place(path), name))),
    }),
    Remove: ({ path }) => fs.rmSync(place(path), { recursive: true, force: true }),
  };
}
