// What has no oracle in Node 20: limits, options, TypeScript, js-exec and the network policy. Also real packages.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import { createSandbox } from "sunaba";
import { inOwnProcess } from "./support/fixtures.mjs";

async function run(script, options = {}, execOptions = {}) {
  const box = await createSandbox({ javascript: true, ...options });
  try {
    return await box.exec(script, execOptions);
  } finally {
    await box.close();
  }
}

/** The output of a program that must succeed. */
async function output(source, options = {}, file = "main.mjs") {
  const result = await run(`node ${file}`, { ...options, files: { ...options.files, [file]: source } });
  assert.equal(result.exitCode, 0, result.stderr);
  return result.stdout;
}

const evaluate = (code, options, execOptions) => run('node -e "$1"', options, { args: [code], ...execOptions });

describe("limits", () => {
  it("ends a TypeScript source that makes the parser backtrack without end, and tells only the script", () => {
    const stdin = `${"f</*;*/{[".repeat(45)}1${"]:1}".repeat(45)}`;
    const host = `require("sunaba").createSandbox({ javascript: true })
      .then((box) => box.exec("cat > a.ts; node a.ts", { stdin: process.argv[1] }))
      .then((result) => console.log(JSON.stringify(result)))`;
    const printed = inOwnProcess(host, stdin);
    const { stderr, stopped } = JSON.parse(printed.stdout);
    assert.match(stderr, /too complex to parse/);
    assert.deepEqual([stopped, printed.stderr], [undefined, ""]);
  });

  const ENDLESS = {
    "a loop": "for (;;);",
    "a loop that catches": "for (;;) try { for (;;); } catch {} finally { continue; }",
    "a loop that throws": "for (;;) try { null.x; } catch {}",
    "promise jobs": "(function spin() { Promise.resolve().then(spin, spin); })()",
    ticks: "(function spin() { process.nextTick(spin); })()",
    "a timer": "setInterval(() => {}, 1e6)",
    "a catastrophic regex": "/^(a+)+$/.test('a'.repeat(60) + 'b')",
    "slow built-ins": "const text = 'a'.repeat(5e6); for (;;) text.indexOf('b')",
    "a huge sparse array": "new Array(2 ** 32 - 1).includes(1)",
    ...Object.fromEntries(
      ["concat()", "copyWithin(0, 1)", "flat()", "join('')", "reverse()", "shift()", "slice()", "sort()"].map(
        (call) => [`${call} of an endless array`, `new Array(2 ** 32 - 1).${call}`],
      ),
    ),
    "an endless array-like": "Array.prototype.unshift.call({ length: 2 ** 50 }, 1)",
    "a search for a long string": "'a'.repeat(4e6).split('a'.repeat(1e5) + 'b')",
    "key derivation": "crypto.pbkdf2Sync('p', 's', 2e9, 32, 'sha512')",
    "a child": "child_process.execSync('sleep 100')",
    "a wait on shared memory": "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
    "a worker": "new worker_threads.Worker('for (;;);', { eval: true })",
    "a server": "http.createServer().listen(0)",
    "a context": "vm.runInNewContext('for (;;);')",
    "an exit handler": "process.on('exit', () => { for (;;); })",
  };
  for (const [name, code] of Object.entries(ENDLESS)) {
    it(`times out in ${name}, and keeps the output`, async () => {
      const { stdout, stopped } = await evaluate(`console.log("started"); ${code}`, {}, { timeoutMs: 500 });
      assert.deepEqual([stdout, stopped], ["started\n", "timeout"]);
    });
  }

  const GREEDY = {
    objects: "const all = []; for (;;) try { all.push({ n: all.length }); } catch {}",
    "one buffer": "Buffer.alloc(1e9)",
    "one string": "'x'.repeat(5e8)",
    "one built-in": "'x'.repeat(8e6).split('')",
    "a zip bomb": "const z = zlib.gzipSync(Buffer.alloc(4e6)); zlib.gunzipSync(Buffer.concat(Array(500).fill(z)))",
    "an endless file": "fs.readFileSync('/dev/zero')",
    "a worker": "new worker_threads.Worker('for (const all = [];;) all.push({})', { eval: true })",
    "unread messages": "for (const { port1 } = new MessageChannel();;) port1.postMessage('x'.repeat(1e5))",
    scrypt: "crypto.scryptSync('p', 's', 8, { N: 2 ** 24, maxmem: 2 ** 40 })",
  };
  for (const [name, code] of Object.entries(GREEDY)) {
    it(`stops at the memory limit with ${name}`, async () => {
      const { stopped, exitCode } = await evaluate(code, { limits: { maxMemoryBytes: 16 << 20 } });
      assert.deepEqual([stopped, exitCode], ["memory", 137]);
    });
  }

  it("collects cycles, so that garbage does not count", async () => {
    const code = "for (let i = 0; i < 2000; i++) { const a = { data: 'x'.repeat(5e4) + i }; a.self = a; }";
    assert.equal((await evaluate(code, { limits: { maxMemoryBytes: 16 << 20 } })).exitCode, 0);
  });

  it("collects contexts", async () => {
    const code = "for (let i = 0; i < 200; i++) vm.runInNewContext('var data = Array(1e4).fill(this)')";
    assert.equal((await evaluate(code, { limits: { maxMemoryBytes: 16 << 20 } })).exitCode, 0);
  });

  it("counts workers as processes, and ends them with their program", async () => {
    const code = `try { for (;;) new worker_threads.Worker("setInterval(() => {}, 1e6)", { eval: true }).unref(); }
      catch (error) { console.log(error.code); }`;
    const script = 'node -e "$1"; while pgrep node >/dev/null; do sleep 0.01; done';
    const { stdout, stderr } = await run(script, { limits: { maxProcesses: 4 } }, { args: [code] });
    assert.deepEqual([stdout, stderr], ["ERR_WORKER_INIT_FAILED\n", ""]);
  });

  const nested = "let deep = []; for (let i = 0; i < 1e5; i++) deep = [deep];";
  const DEEP = {
    calls: "(function f() { f(); })()",
    "async calls": "(async function f() { await f(); })()",
    "parsed JSON": "JSON.parse('['.repeat(1e6))",
    "written JSON": `${nested} JSON.stringify(deep)`,
    clones: `${nested} structuredClone(deep)`,
    source: "eval('('.repeat(1e5))",
    operators: "eval('!'.repeat(2e6))",
    proxies: "let p = {}; for (let i = 0; i < 2e5; i++) p = new Proxy(p, {}); p.x",
  };
  for (const [name, code] of Object.entries(DEEP)) {
    it(`reports too deep ${name}`, async () => {
      const { stderr, exitCode } = await evaluate(code);
      assert.match(stderr, /Maximum call stack size exceeded/);
      assert.equal(exitCode, 1);
    });
  }

  for (const opening of ["(", "[", "{", "`${", "!", "a=>", "new ", "a as (", "a as A<", "f<(a=", "@(", "if (a) "]) {
    it(`refuses TypeScript nested with ${opening}`, async () => {
      for (const depth of [30_000, 300_000]) {
        const { stderr, exitCode } = await run("node a.ts", { files: { "a.ts": opening.repeat(depth) } });
        assert.match(stderr, /SyntaxError/);
        assert.equal(exitCode, 1);
      }
    });
  }

  it("charges the call for the TypeScript parser's stack", async () => {
    const limits = { maxMemoryBytes: 14 << 20 };
    const parse = (source, options) => run("node a.ts", { files: { "a.ts": source }, ...options });
    const large = `let sum: number = 0;\n${"sum += Math.abs(-1);\n".repeat(8000)}console.log(sum)`;
    assert.equal((await parse(large)).stdout, "8000\n");
    assert.equal((await parse(large, { limits })).stopped, "memory");
    // This fits a pooled thread's stack, and is charged for what it touches.
    assert.equal((await parse("[".repeat(15_000), { limits })).stopped, "memory");
    assert.equal((await parse("[];".repeat(5000), { limits })).exitCode, 0);
  });

  it("dies of a signal, and of a closed pipe", async () => {
    const script = `timeout 0.1 node -e 'for (;;);'; echo $?; node -e 'for (;;) console.log(1)' | head -1`;
    assert.equal((await run(script)).stdout, "124\n1\n");
  });
});

describe("options", () => {
  it("is off by default", async () => {
    assert.equal((await run("node -v", { javascript: false })).exitCode, 127);
  });

  it("starts fresh for each command, after the bootstrap code", async () => {
    const javascript = { bootstrap: "var runs = (globalThis.runs ?? 0) + 1" };
    assert.equal((await run("node -p runs; js-exec -c 'console.log(runs)'", { javascript })).stdout, "1\n1\n");
  });

  it("draws other random numbers in each command, thread and context", async () => {
    const draw = "console.log(Math.random())";
    const code = `${draw}; new worker_threads.Worker("${draw}", { eval: true }); vm.runInNewContext("${draw}", { console })`;
    const { stdout } = await run('node -e "$1"; node -e "$1"', {}, { args: [code] });
    assert.equal(new Set(stdout.trim().split("\n")).size, 6);
  });

  it("calls host functions with JSON, side by side", async () => {
    const { promise: released, resolve: release } = withResolvers();
    const functions = {
      add: (a, { b }) => ({ sum: a + b }),
      wait: () => released,
      release: () => release("released"),
      fail() {
        throw new Error("no such row");
      },
    };
    const source = `console.log(await host.add(1, { b: 2 }), await Promise.all([host.wait(), host.release()]));
      await host.fail().catch((error) => console.log(error.message));`;
    assert.equal(
      await output(source, { javascript: { functions } }),
      "{ sum: 3 } [ 'released', undefined ]\nno such row\n",
    );
  });

  it("aborts a host function when its script ends", async () => {
    const { promise: aborted, resolve } = withResolvers();
    const functions = {
      hang() {
        return once(this.signal, "abort").then(resolve);
      },
      ping() {},
    };
    await output("host.hang(); await host.ping(); process.exit()", { javascript: { functions } });
    assert.equal((await aborted)[0].type, "abort");
  });

  it("refuses an unknown option", async () => {
    await assert.rejects(createSandbox({ javascript: { boot: "" } }), { type: "validation" });
  });

  it("names what is absent", async () => {
    const ABSENT = {
      "https.createServer()": "https.createServer",
      "require('tls').connect(443)": "tls.connect",
      "crypto.generateKeyPairSync('dsa')": "The key type dsa",
      "(1).toLocaleString('th-TH')": "The locale th-TH",
    };
    for (const [code, name] of Object.entries(ABSENT)) {
      assert.ok((await evaluate(code)).stderr.includes(`${name} is not available in this sandbox`), code);
    }
  });
});

function withResolvers() {
  const deferred = {};
  deferred.promise = new Promise((resolve) => Object.assign(deferred, { resolve }));
  return deferred;
}

describe("js-exec", () => {
  it("reads a file as an ArrayBuffer", async () => {
    const script = `printf 'a\\377' > f; js-exec -c 'console.log(fs.readFileBuffer("f"))'`;
    assert.equal((await run(script)).stdout, "ArrayBuffer { [Uint8Contents]: <61 ff>, byteLength: 2 }\n");
  });

  it("takes just-bash's flags", async () => {
    const script = `
      js-exec -c 'fs.writeFileSync("f", await "x"); console.log(process.argv.slice(1)); return' -a b
      js-exec -m -c 'import { readFileSync } from "fs"; console.log(readFileSync("f", "utf8"), require("path").sep)'
      echo 'const n: number = 2; console.log(n)' | js-exec --strip-types
      js-exec none.js; echo $?; js-exec </dev/null; echo $?; js-exec -c 'throw 1'; echo $?`;
    assert.equal((await run(script)).stdout, "[ '-a', 'b' ]\nx /\n2\n2\n2\n1\n");
  });
});

describe("TypeScript", () => {
  it("runs what the compiler would emit", async () => {
    const shapes = `export interface Shape { area(): number }
      export type Id = string | number;
      export enum Kind { Round, Square = Round + 5, Next, Named = "n" }
      export abstract class Base<T = unknown> implements Shape {
        declare tag: string;
        private static count?: number = 0
        protected [Symbol.toPrimitive]() { return 1 }
        constructor(public readonly id: Id, protected kind: Kind = Kind.Round) {}
        abstract area(): number;
      }
      export namespace Units.Metric { export const cm = 10; export let used = 0; export function use() { used++ } }`;
    const main = `import { Shape, Base, Kind, Units, type Id } from "./shapes.js";
      import type { Stats } from "fs";
      class Square extends Base<string> { side!: number; constructor(private size: number) { super("sq", Kind.Square) }
        override area(): number { return this.size ** 2 } }
      function first(this: void, list: string): string;
      function first<T>(this: void, list: T[] | string, _?: number) { return list[0]! }
      const pair = async <A,>(a: A): Promise<{
        a: A
      }> => <{ a: A }>{ a };
      const shape = new Square(3) satisfies Shape as Shape;
      Units.Metric.use();
      console.log(shape, shape.area(), Kind, first<number>([7]), await pair(1), { ...Units.Metric });`;
    const expected = `Square { id: 'sq', kind: 5, size: 3, side: undefined } 9 {
  '0': 'Round',
  '5': 'Square',
  '6': 'Next',
  Round: 0,
  Square: 5,
  Next: 6,
  Named: 'n'
} 7 { a: 1 } { cm: 10, used: 1, use: [Function: use] }\n`;
    assert.equal(await output(main, { files: { "shapes.ts": shapes } }, "main.ts"), expected);
  });

  it("names the line of an error", async () => {
    const files = {
      "a.ts": "interface A {\n  x: 1\n}\nthrow new Error('here' as string);",
      "b.ts": "\nlet x: = 1",
      "c.ts": "@log class A {}",
    };
    assert.match((await run("node a.ts", { files })).stderr, /Error: here\n {4}at .*\/a\.ts:4:/);
    assert.match((await run("node b.ts", { files })).stderr, /b\.ts:2\nlet x: = 1\n {7}\^/);
    assert.match((await run("node c.ts", { files })).stderr, /Decorators are not supported/);
  });
});

describe("packages", () => {
  const require = createRequire(import.meta.url);
  const PROGRAMS = {
    lodash: `import _ from "lodash"; import fp from "lodash/fp.js";
      const rows = [{ t: "a", n: 2 }, { t: "b", n: 1 }, { t: "a", n: 5 }];
      console.log(_(rows).groupBy("t").mapValues((g) => _.sumBy(g, "n")).value(), _.template("<%= x %>!")({ x: 1 }),
        _.cloneDeep(new Map([[1, rows]])), _.camelCase("Foo Bar"), fp.map(fp.get("n"))(rows));
      _.debounce(() => console.log("later"), 1)();`,
    dayjs: `import dayjs from "dayjs"; import utc from "dayjs/plugin/utc.js"; import zones from "dayjs/plugin/timezone.js";
      import "dayjs/locale/zh-cn.js"; dayjs.extend(utc); dayjs.extend(zones);
      const day = dayjs("2024-01-31 09:30").add(1, "month");
      console.log(day.format(), day.locale("zh-cn").format("MMMM dddd"), day.diff("2023-01-01", "day"),
        day.tz("America/New_York").format(), dayjs.tz("2024-07-01 12:00", "Europe/London").toISOString());`,
    yaml: `import YAML, { parseDocument } from "yaml";
      const text = "# top\\nbase: &b { n: 1 }\\ncopy: *b\\nlist:\\n  - 茶\\n  - |\\n    two\\n    lines\\n";
      const doc = parseDocument(text); doc.setIn(["base", "n"], 2);
      console.log(YAML.parse(text), String(doc), YAML.stringify({ a: [1, { b: null }] }), parseDocument("a: [").errors[0].message);`,
    papaparse: `import Papa from "papaparse"; import { Readable } from "node:stream";
      const text = 'name,n\\r\\n"Lee, ""J""",1\\r\\n张三,2.5';
      const { data } = Papa.parse(text, { header: true, dynamicTyping: true });
      console.log(data, Papa.unparse(data));
      for await (const row of Readable.from([text]).pipe(Papa.parse(Papa.NODE_STREAM_INPUT))) console.log(row);`,
  };
  for (const [name, source] of Object.entries(PROGRAMS)) {
    it(`runs ${name} as Node does`, async () => {
      const folder = dirname(require.resolve(`${name}/package.json`));
      const env = { TZ: "Asia/Shanghai" };
      const expected = execFileSync(process.execPath, ["--input-type=module"], {
        input: source,
        cwd: folder,
        env,
        encoding: "utf8",
      });
      const mounts = [{ source: folder, target: `/home/workspace/node_modules/${name}` }];
      assert.equal(await output(source, { mounts, env }), expected);
    });
  }
});

describe("network", () => {
  let origin;
  let network;
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    if (url === "/api/moved") response.writeHead(302, { location: "/api/echo" }).end();
    else if (url === "/api/away") response.writeHead(302, { location: "/private" }).end();
    else if (url === "/api/gzip") response.writeHead(404, { "content-encoding": "gzip" }).end(gzipSync("unpacked"));
    else if (url === "/api/stall") response.write("first");
    else
      response.end(
        JSON.stringify({
          method,
          url,
          type: headers["content-type"],
          key: headers["x-key"],
          body: `${await buffer(request)}`,
        }),
      );
  });
  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    origin = `http://127.0.0.1:${server.address().port}`;
    network = { allow: [`${origin}/api/`], headers: { [`${origin}/api/`]: { "x-key": "secret" } } };
  });
  after(() => server.close().closeAllConnections());
  const online = (source) => output(`const api = "${origin}/api/"; ${source}`, { network });

  it("fetches", async () => {
    const source = `
      console.log(JSON.stringify(await (await fetch(api + "echo", { method: "PUT", body: "茶" })).json()));
      const moved = await fetch(api + "moved");
      console.log(moved.redirected, moved.url === api + "echo", (await fetch(api + "moved", { redirect: "manual" })).status);
      const packed = await fetch(api + "gzip");
      console.log(packed.ok, packed.statusText, await packed.text());
      const form = new FormData(); form.append("f", new Blob(["data"]), "a.txt");
      const { type, body } = await (await fetch(api + "echo", { method: "POST", body: form })).json();
      console.log(body.includes('name="f"; filename="a.txt"'), body.endsWith(type.split("=")[1] + "--\\r\\n"));`;
    const echo = '{"method":"PUT","url":"/api/echo","type":"text/plain;charset=UTF-8","key":"secret","body":"茶"}';
    assert.equal(await online(source), `${echo}\ntrue true 302\nfalse Not Found unpacked\ntrue true\n`);
  });

  it("streams a body, and aborts it", async () => {
    const source = `const controller = new AbortController();
      const reader = (await fetch(api + "stall", controller)).body.getReader();
      console.log(Buffer.from((await reader.read()).value).toString());
      setTimeout(() => controller.abort(), 5);
      await reader.read().catch((error) => console.log(error.name));`;
    assert.equal(await online(source), "first\nAbortError\n");
  });

  it("has http as a client", async () => {
    const source = `import http from "node:http"; import { once } from "node:events"; import { json } from "node:stream/consumers";
      const request = http.request(api + "echo?q=1", { method: "POST", headers: { "Content-Type": "a/b" } });
      request.write("one "); request.end("two");
      const [response] = await once(request, "response");
      const { url, type, body } = await json(response);
      console.log(response.statusCode, url, type, body);
      const slow = http.get(api + "stall", (res) => res.on("data", () => slow.setTimeout(5, () => { console.log("timeout"); slow.destroy(); })));`;
    assert.equal(await online(source), "200 /api/echo?q=1 a/b one two\ntimeout\n");
  });

  it("opens no socket to the host, even where a request is allowed", async () => {
    const source = `(await import("net")).connect(new URL(api).port, "127.0.0.1").on("error", (error) => console.log(error.code));`;
    assert.equal(await online(source), "ECONNREFUSED\n");
  });

  it("prefers a listener inside, which gets no injected header", async () => {
    const source = `import http from "node:http"; import { once } from "node:events"; import { text } from "node:stream/consumers";
      const server = http.createServer((request, response) => response.end("inside " + request.headers["x-key"]));
      await once(server.listen(new URL(api).port), "listening");
      console.log(await (await fetch(api + "echo")).text(), await text((await once(http.get(api + "echo"), "response"))[0]));
      server.close();`;
    assert.equal(await online(source), "inside undefined inside undefined\n");
  });

  it("obeys the policy, on redirects too", async () => {
    const source = `for (const path of ["../private", "away"]) await fetch(api + path).catch((error) => console.log(error.cause.code));
      (await import("http")).get(api + "../private").on("error", (error) => console.log(error.code));`;
    assert.equal(await online(source), "ERR_ACCESS_DENIED\n".repeat(3));
    assert.match((await evaluate(`fetch("${origin}/api/echo")`)).stderr, /ECONNREFUSED/);
    assert.match(
      (await evaluate('fetch("http://outside.invalid/")')).stderr,
      /fetch failed: the network is switched off/,
    );
  });
});
