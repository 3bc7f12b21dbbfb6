#### wrong arguments get Node's codes and words
cat > a.js <<'E'
const fs = require("fs"), zlib = require("zlib"), cp = require("child_process"), crypto = require("crypto"), { Readable, Writable } = require("stream");
const calls = [
  () => fs.readFileSync({}), () => fs.openSync("f", "w", "9"), () => fs.readSync(0, Buffer.alloc(2), 1, 4), () => fs.stat("f"),
  () => fs.writeFileSync("f", 3), () => fs.rmSync("f", { force: 1 }), () => fs.chownSync("f", -2, 0), () => fs.createReadStream("f", { start: 2, end: 1 }),
  () => Buffer.alloc(2).writeIntBE(2 ** 47, 0, 6), () => Buffer.alloc(2).write("a", 3), () => Buffer.from(new ArrayBuffer(2), 3), () => Buffer.alloc(1).indexOf({}),
  () => zlib.gzipSync("", { level: 10 }), () => zlib.inflateSync(1), () => cp.spawn("ls", [], { cwd: 1 }), () => cp.execSync("a\0"),
  () => crypto.randomBytes(-1), () => crypto.createHash("md5").update(1), () => new Writable().write(1), () => new Readable({ highWaterMark: -1 }),
  () => require("events").setMaxListeners(-1), () => require("url").fileURLToPath("file:///a%2fb"), () => new (require("util").MIMEType)("a"),
];
for (const call of calls) try { call(); console.log("accepted") } catch (e) { console.log(e.name, e.code, e.code === "ERR_INVALID_MIME_SYNTAX" || e.message) }
E
node a.js

#### rmdir does not remove a file, and a write does not overtake those before it
echo precious > notes
node --no-warnings -e 'const fs = require("fs");
try { fs.rmdirSync("notes", { recursive: true }) } catch (e) { console.log(e.code) }
const out = fs.createWriteStream("o").on("open", () => { out.write("first "); process.nextTick(() => out.end("second\n")) })'
cat notes o

#### a paused stream that is empty still ends
node -e 'const s = new (require("stream").Readable)({ read() { this.push(null) } });
s.on("data", console.log).pause(); setTimeout(() => s.on("end", () => console.log("finished")).resume(), 5)'

#### between Node's streams and the web's
cat > a.mjs <<'E'
import { Duplex, Readable, Writable } from "node:stream"; import { finished, pipeline } from "node:stream/promises"; import { text } from "node:stream/consumers";
const upper = () => new TransformStream({ transform: (chunk, out) => out.enqueue(`${Buffer.from(chunk)}`.toUpperCase()) });
console.log(await text(Readable.toWeb(Readable.from([Buffer.from("a"), Buffer.from("b")])).pipeThrough(upper())));
console.log(await pipeline(Readable.from(["c"]), Duplex.fromWeb(upper()), text));
const seen = [], sink = new WritableStream({ write: (chunk) => seen.push(`${chunk}`) });
Writable.fromWeb(sink).end("d"); await finished(sink); console.log(seen);
const bytes = new ReadableStream({ type: "bytes", start: (out) => out.enqueue(Uint8Array.of(1, 2, 3)) });
console.log((await bytes.getReader({ mode: "byob" }).read(new Uint8Array(2))).value);
await Readable.fromWeb(new ReadableStream({ pull() { throw new Error("broken") } })).toArray().catch((e) => console.log(e.message));
E
node a.mjs

#### messages and pipes between processes
cat > child.js <<'E'
process.once("message", (m) => { require("fs").writeSync(4, "extra"); process.send({ echo: m.text.length }); process.send("last"); process.exit(3) });
E
node -e 'const child = require("child_process").spawn(process.execPath, ["child.js"], { stdio: ["ignore", "inherit", "inherit", "ipc", "pipe"] }), got = [];
let extra = ""; child.stdio[4].on("data", (chunk) => (extra += chunk));
child.on("message", (m) => got.push(m)).on("close", (code) => console.log(code, got, extra, child.connected)).send({ text: "x".repeat(1e6) })'
node -e 'const { spawnSync } = require("child_process");
console.log(spawnSync(process.execPath, ["-p", "process.argv0"], { argv0: "other", encoding: "utf8" }).stdout, spawnSync("nothing").error.code)'

#### watching a folder and a file
mkdir d; echo 1 > d/old
cat > a.mjs <<'E'
import fs from "node:fs"; import { exec } from "node:child_process"; import { on, once } from "node:events";
const watcher = fs.watch("d"), events = on(watcher, "change");
const until = async (wanted) => { while (`${(await events.next()).value}` !== wanted); console.log(wanted) };
exec("echo 2 >> d/old"); await until("change,old");
fs.writeFileSync("d/brief", ""); fs.unlinkSync("d/brief"); await until("rename,brief");
watcher.close();
const timer = setInterval(() => fs.appendFileSync("d/old", "3"), 5);
const [now, before] = await once(fs.watchFile("d/old", { interval: 1 }, () => {}), "change");
clearInterval(timer); fs.unwatchFile("d/old"); console.log(now.size >= before.size, before.isFile());
E
node a.mjs

#### zlib's dictionaries and levels
node -e 'const zlib = require("zlib"), dictionary = Buffer.from("north south east west"), packed = zlib.deflateSync("east west", { dictionary });
console.log(`${zlib.inflateSync(packed, { dictionary })}`, `${zlib.inflateRawSync(zlib.deflateRawSync("south", { dictionary }), { dictionary })}`);
for (const options of [{}, { dictionary: Buffer.from("x") }]) try { zlib.inflateSync(packed, options) } catch (e) { console.log(e.code, e.message) }
const stream = zlib.createGzip({ level: 9 }); stream.write("a".repeat(999)); stream.params(0, 0, () => stream.end("b".repeat(999)));
stream.toArray().then(Buffer.concat).then((all) => console.log(zlib.gunzipSync(all).length))'

#### diagnostics_channel
node -e 'const dc = require("diagnostics_channel"), log = (message, name) => console.log(name, message), trace = dc.tracingChannel("job");
dc.subscribe("sale", log); dc.channel("sale").publish(3); console.log(dc.unsubscribe("sale", log), dc.hasSubscribers("sale"));
trace.subscribe({ start: log, end: log, asyncEnd: log }); trace.tracePromise(async (n) => n + 1, { id: 1 }, null, 4).then(console.log)'

#### the older URL functions, and Windows paths
node --no-warnings -e 'const url = require("url"), { win32 } = require("path");
for (const to of ["../../g", "//h/x", "?y", "#s", "https:g/h", "mailto:a@b"]) console.log(url.resolve("http://u:p@a/b/c/d;p?q", to));
console.log({ ...url.parse("HTTP://u%40:p@Bücher.example:80/a b\\c?x=1#h", true) }, url.format({ protocol: "http", hostname: "[::2]", search: "a=#b" }));
console.log(win32.resolve("c:/a", "d:\\b", "..\\e"), win32.join("//srv/share", "..", "x"), win32.relative("c:\\a\\b", "C:\\a\\c"), win32.normalize("a/../C:x"))'

#### a tool can transform what is required
echo 'module.exports = ANSWER' > a.x; echo 'console.log(require("./a"), require.main === module)' > main.js
cat > hook.js <<'E'
const load = require.extensions[".js"];
require.extensions[".x"] = (module, file) => {
  const compile = module._compile;
  module._compile = (source, name) => compile.call(module, source.replace("ANSWER", "42"), name);
  load(module, file);
};
E
node -r ./hook.js main.js

#### line editing over any stream
node -e 'const { PassThrough } = require("stream"), input = new PassThrough();
const reader = require("readline").createInterface({ input, output: new PassThrough(), terminal: true }).on("line", console.log);
input.on("keypress", (text, key) => key.name === "up" && console.log(key));
for (const keys of ["ac", "\x1b[D", "b", "\rone two\x17three\r\x1b[A\x7f!\r"]) input.write(keys)'

#### a domain catches what its work throws later
node -e 'const domain = require("domain").create().on("error", (e) => console.log("caught", e.message, e.domainThrown));
domain.run(() => setTimeout(() => require("fs").stat(".", () => { throw new Error("late") })));
console.log(process.domain === domain, require("os").totalmem() > 0, require("fs").statfsSync(".").bsize)'
