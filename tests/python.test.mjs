// What has no oracle: limits, the network, pip and real packages.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import { createSandbox } from "sunaba";
import { folder, inOwnProcess, ROOT, sandbox } from "./support/fixtures.mjs";
import { VERSION, wheels } from "./support/wheels.mjs";

const open = (t, { python = {}, ...options } = {}) =>
  sandbox(t, { ...options, python: python && { ...python, bundled: false } });

const python = (box, code, options) => box.exec('python3 -c "$1"', { args: [code], ...options });

async function output(running) {
  const { stdout, stderr, exitCode } = await running;
  assert.equal(exitCode, 0, stderr);
  return stdout;
}

describe("the option", () => {
  it("is off by default", async (t) => {
    const box = await open(t, { python: false });
    assert.equal((await box.exec("python3 -V")).exitCode, 127);
    assert.equal((await box.exec(`test -e /usr/lib/python${VERSION}`)).exitCode, 1);
  });

  it("mounts the operator's packages, read-only", async (t) => {
    const packages = join(folder(t, { "包/house/__init__.py": "rule = 42\n" }), "包");
    const box = await open(t, { python: { packages } });
    const { stdout, stderr } = await python(box, "import house; print(house.rule); open(house.__file__, 'w')");
    assert.equal(stdout, "42\n");
    assert.match(stderr, /Read-only file system/);
  });

  it("compiles a read-only module once for each sandbox and content", async (t) => {
    // Only the compiler gives this warning.
    const packages = folder(t, { "house.py": "rule = 1 is 1 and 42\n", "broken.py": "(" });
    const [box, other] = [await open(t, { python: { packages } }), await open(t, { python: { packages } })];
    const load = async (where, flags = "") => {
      const { stdout, stderr } = await where.exec(`python3 ${flags} -c 'import house; print(house.rule)'`);
      return `${stdout.trim()} ${stderr.includes("SyntaxWarning") ? "compiled" : "kept"}`;
    };
    assert.deepEqual([await load(box), await load(box), await load(other)], ["42 compiled", "42 kept", "42 compiled"]);
    assert.equal(await load(box, "-O"), "42 compiled");
    writeFileSync(join(packages, "house.py"), "rule = 1 is 1 and 43\n");
    assert.deepEqual([await load(box), await load(box)], ["43 compiled", "43 kept"]);
    assert.doesNotMatch((await python(box, "import broken")).stderr, /importlib|_sandbox/);
  });

  it("makes commands of the console scripts in the operator's packages", async (t) => {
    const packages = folder(t, {
      "house.py": "import sys\ndef main(): print(sys.argv); return 3\n",
      "house-1.dist-info/entry_points.txt":
        "[console_scripts]\r\nhouse-rule = house:main [cli]\r\n[other]\r\nhidden = house:main\r\n",
    });
    const { stdout } = await (await open(t, { python: { packages } })).exec(
      "house-rule --help 茶; echo $?; which hidden",
    );
    assert.equal(stdout, "['house-rule', '--help', '茶']\n3\n");
  });

  it("refuses an index that is no URL or holds a password", async () => {
    for (const index of ["simple", "ftp://index.test/", "https://me:secret@index.test/"]) {
      await assert.rejects(
        createSandbox({ python: { index } }),
        (error) => error.type === "validation" && !/secret/.test(error.message),
      );
    }
  });

  it("says what to install for a package that is missing", async (t) => {
    const box = await open(t);
    for (const script of [
      "python3 -c 'import numpy'",
      "python3 -c 'from docx import Document'",
      "pip install Pillow",
    ]) {
      assert.match((await box.exec(script)).stderr, /comes with the npm package sunaba-python-packages/, script);
    }
    assert.match((await python(box, "import torch")).stderr, /No module named 'torch'\ntorch needs native code/);
  });

  it("has no C function whose type differs from the one it is called with", async (t) => {
    const box = await open(t, { files: { "check.py": readFileSync(join(ROOT, "tests/support/signatures.py")) } });
    assert.match(await output(box.exec("python3 check.py")), /^\d{4,} functions, 0 of the wrong type\n$/);
  });

  it("starts every command fresh", async (t) => {
    const box = await open(t);
    await output(python(box, "import json, os; json.marker = 1; os.environ['LEFT'] = '1'"));
    assert.equal(
      await output(python(box, "import json, os; print(hasattr(json, 'marker'), 'LEFT' in os.environ)")),
      "False False\n",
    );
  });
});

describe("limits", () => {
  it("stop endless work and endless waits", async (t) => {
    const box = await open(t);
    const thread = "import threading as t; w = t.Thread(target=lambda: sum(iter(int, 1))); w.start(); w.join()";
    const codes = [
      "while True: pass",
      "sum(iter(int, 1))",
      "9 ** 9 ** 9",
      "import re; re.match('(a*)*b', 'a' * 99)",
      thread,
    ];
    codes.push("import queue; queue.Queue().get()", "import os; os.system('sleep 99')");
    for (const code of codes) assert.equal((await python(box, code, { timeoutMs: 100 })).stopped, "timeout", code);
    assert.equal((await python(box, "while True: pass", { signal: AbortSignal.timeout(50) })).stopped, "aborted");
  });

  it("stop endless allocation, and give the memory back after each command", async (t) => {
    const box = await open(t, { limits: { maxMemoryBytes: 48 << 20 } });
    for (const code of ["a = []\nwhile True: a.append([0] * 9)", "bytes(10 ** 9)"]) {
      assert.equal((await python(box, code)).stopped, "memory", code);
    }
    await output(box.exec("for i in 1 2 3 4; do python3 -c 'bytes(30 << 20)' || exit; done"));
  });

  it("survive an interrupt that comes during another", async (t) => {
    const code = `import signal
caught = []
signal.signal(signal.SIGUSR1, caught.insert)
open('ready', 'w').close()
while len(caught) < 1000: pass
print('done')`;
    const flood = `python3 -c "$1" & until [ -e ready ]; do :; done; while kill -USR1 $! 2>&-; do :; done; wait $!`;
    assert.equal(await output((await open(t)).exec(flood, { args: [code] })), "done\n");
  });

  it("count workers, and their memory", async (t) => {
    const start = (work) =>
      `import multiprocessing as m, time\nwhile True: m.Process(target=lambda: [${work}, time.sleep(99)], daemon=True).start()`;
    const few = await open(t, { limits: { maxProcesses: 4 } });
    assert.match((await python(few, start("0"))).stderr, /BlockingIOError/);
    const small = await open(t, { limits: { maxMemoryBytes: 128 << 20 } });
    // Walking the saved objects copies their pages, though nothing is allocated.
    for (const work of ["b'x' * (30 << 20)", "__import__('gc').unfreeze(), __import__('gc').collect()"])
      assert.equal((await python(small, start(work))).stopped, "memory", work);
  });

  it("let the workers of a pool share a large heap", { skip: process.platform !== "linux" }, async (t) => {
    const code = `import multiprocessing as m
table = bytearray(b'x') * (60 << 20)
def change(index): table[index] = 0; return table[:4].count(0), table[-1]
with m.Pool(4, maxtasksperchild=1) as pool: print(pool.map(change, range(4), 1), table[:4].count(0))`;
    const box = await open(t, { limits: { maxMemoryBytes: 200 << 20 } });
    assert.equal(await output(python(box, code)), `[${Array(4).fill("(1, 120)").join(", ")}] 0\n`);
  });

  it("refuse a worker that would get only a copy of shared memory", async (t) => {
    const box = await open(t);
    const start = (mapping) =>
      python(box, `import mmap, multiprocessing\n${mapping}\nmultiprocessing.Process(target=print, args=[1]).start()`);
    for (const mapping of ["m = mmap.mmap(-1, 8)", "m = mmap.mmap(-1, 8); m.resize(9000)"]) {
      assert.match((await start(mapping)).stderr, /OSError: .* cannot share an anonymous mmap/);
    }
    for (const mapping of ["m = mmap.mmap(-1, 8, flags=mmap.MAP_PRIVATE)", "m = mmap.mmap(-1, 8); m.close()"]) {
      assert.equal(await output(start(mapping)), "1\n");
    }
  });

  it("count threads as processes", async (t) => {
    const box = await open(t, { limits: { maxProcesses: 8 } });
    const code =
      "import threading, time\nwhile True: threading.Thread(target=time.sleep, args=[99], daemon=True).start()";
    assert.match((await python(box, code)).stderr, /can't start new thread/);
  });

  it("turn deep recursion and deeply nested source into errors", async (t) => {
    const box = await open(t);
    const unlimited = "import sys, json, threading; sys.setrecursionlimit(10 ** 8); sys.tracebacklimit = 0\n";
    const viaC = "def f(): list(map(lambda _: f(), [0]))\n";
    for (const code of [
      `${unlimited}${viaC}f()`,
      `${unlimited}${viaC}threading.Thread(target=f).start()`,
      `${unlimited}json.loads('[' * 10 ** 6)`,
      "eval('(' * 100000 + ')' * 100000)",
      "eval('-' * 1000000 + '1')",
      "eval('1' + '+1' * 300000)",
    ]) {
      assert.match(
        (await python(box, code)).stderr.slice(-300),
        /RecursionError|too many nested|too complex|too deep/,
        code,
      );
    }
  });

  it("release a killed program's database locks", async (t) => {
    const box = await open(t);
    const code =
      "import sqlite3; db = sqlite3.connect('a.db'); db.execute('CREATE TABLE t(x)'); db.execute('INSERT INTO t VALUES(1)')";
    assert.equal((await python(box, `${code}\nimport os; os.kill(os.getpid(), 9)`)).exitCode, 137);
    assert.equal(await output(box.exec("sqlite3 a.db 'INSERT INTO t VALUES(2)' 'SELECT * FROM t'")), "2\n");
  });

  it("leave V8's own traps working, in workers too, and let Node end in mid-call", () => {
    const job = `(async () => {
      const box = await require("sunaba").createSandbox({ python: true });
      const module = "0061736d0100000001040160000003020100050301000007050101660000" + "0a0a01080041002802001a0b";
      const trap = () => { try { new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(module, "hex"))).exports.f() } catch (e) { return e.name } };
      const overflow = await box.exec("python3 -c 'a = ()\\nfor _ in range(3 * 10 ** 6): a = (a,)\\nhash(a)'");
      require("fs").writeSync(1, [overflow.exitCode, /stack overflow/.test(overflow.stderr), trap()] + "\\n");
      await new Promise((onOutput) => box.exec("python3 -uc 'print(1)\\nwhile True: pass'", { onOutput }));
    })()`;
    const program = `const { Worker } = require("worker_threads");
      const worker = new Worker(${JSON.stringify(`${job}.then(() => require("worker_threads").parentPort.postMessage(0))`)}, { eval: true });
      worker.on("message", () => worker.terminate().then(() => ${job}).then(() => process.exit(7)));`;
    const { stdout, stderr, status } = inOwnProcess(program);
    assert.deepEqual([stdout, stderr, status], ["139,true,RuntimeError\n".repeat(2), "", 7]);
  });
});

describe("with a server", () => {
  const HTML = { "content-type": "text/html" };
  const pages = {
    "/open/echo": (request, response, body) => {
      const { method, url, headers } = request;
      response.setHeader("set-cookie", "visit=1");
      response.end(
        JSON.stringify({ method, url, body: body.toString(), cookie: headers.cookie, token: headers.authorization }),
      );
    },
    "/open/packed": (_, response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("茶".repeat(99))),
    "/open/stream": (_, response) => response.write(Buffer.alloc(3 << 20), () => response.end("end")),
    "/open/moved": (_, response) => response.writeHead(302, { location: "/open/echo" }).end(),
    "/open/escape": (_, response) => response.writeHead(302, { location: "/closed" }).end(),
    "/open/silent": () => {},
    "/open/simple/native/": (_, response) =>
      response.writeHead(200, HTML).end('<a href="/open/large/native-1.0-cp39-abi3-manylinux_2_28_x86_64.whl"></a>'),
    "/open/large/": (_, response) => response.end(Buffer.alloc(9 << 20)),
    "/open/simple/forged/": (_, response) =>
      response.writeHead(200, HTML).end('<a href="/open/echo/forged-1.0-py3-none-any.whl#sha256=00"></a>'),
  };
  const seen = [];
  const server = createServer(async (request, response) => {
    const path = request.url.split("?")[0];
    seen.push(path);
    const body = Buffer.concat(await request.toArray());
    const page = Object.keys(pages).find((prefix) => path.startsWith(prefix));
    if (page) pages[page](request, response, body);
    else response.writeHead(404).end("missing");
  });
  let base;
  let online;

  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    base = `http://127.0.0.1:${server.address().port}/open`;
    online = { network: { allow: [`${base}/`] }, python: { index: `${base}/simple` }, env: { BASE: base } };
    const folder = wheels();
    for (const file of readdirSync(folder)) {
      const bytes = readFileSync(join(folder, file));
      const link = `<a href="../../files/${file}#sha256=${createHash("sha256").update(bytes).digest("hex")}">${file}</a>`;
      pages[`/open/simple/${file.split("-")[0].replaceAll("_", "-")}/`] = (_, response) =>
        response.writeHead(200, HTML).end(link);
      pages[`/open/files/${file}`] = (_, response) => response.end(bytes);
    }
  });
  after(() => server.close().closeAllConnections());

  const PRELUDE = `import http.client, json, os, socket, urllib.error
from urllib.request import Request, urlopen
base = os.environ['BASE']
def failure(work):
    try: work()
    except OSError as error: print(type(error).__name__, error)
`;

  it("urllib and http.client send requests", async (t) => {
    const code = `${PRELUDE}
print(json.load(urlopen(Request(base + '/echo?q=1', b'data', method='PUT'))))
print(json.load(urlopen(base + '/moved'))['url'], len(urlopen(base + '/stream').read()))
failure(lambda: urlopen(base + '/nothing'))
failure(lambda: urlopen(base + '/silent', timeout=0.05))
connection = http.client.HTTPConnection(base.split('/')[2])
for method in 'HEAD', 'POST':
    connection.request(method, '/open/echo', iter([b'in ', b'chunks']) if method == 'POST' else None)
    print(connection.getresponse().read()[-12:])`;
    assert.equal(
      await output(python(await open(t, online), code)),
      `{'method': 'PUT', 'url': '/open/echo?q=1', 'body': 'data'}
/open/echo 3145731
HTTPError HTTP Error 404: Not Found
TimeoutError timed out
b''
b'"in chunks"}'
`,
    );
  });

  it("the policy holds for redirects and raw sockets", async (t) => {
    const code = `${PRELUDE}
failure(lambda: urlopen(base + '/escape'))
raw = socket.create_connection(base.split('/')[2].split(':'))
raw.sendall(b'PING\\r\\n')
failure(lambda: raw.recv(1))`;
    assert.match(
      await output(python(await open(t, online), code)),
      /^URLError .*network policy.*\nOSError .*only direct HTTP/,
    );
    assert.ok(seen.includes("/open/escape") && !seen.includes("/closed"));
    const count = seen.length;
    const offline = await python(
      await open(t, { env: online.env }),
      `${PRELUDE}for url in base + '/echo', 'http://example.invalid': failure(lambda: urlopen(url))`,
    );
    assert.match(offline.stdout, /^URLError .*Connection refused.*\nURLError .*switched off/);
    assert.equal(seen.length, count);
  });

  it("pip installs requests from the index, and it runs", async (t) => {
    const box = await open(t, online);
    assert.match(
      await output(box.exec("pip install --no-compile requests")),
      /Successfully installed certifi.* requests-\S+ urllib3/,
    );
    const code = `${PRELUDE}import requests
session = requests.Session()
print(session.post(base + '/echo', json={'a': 1}, params={'q': '茶'}, auth=('u', 'p')).json())
print(session.get(base + '/moved').json()['cookie'], len(session.get(base + '/packed').content))
print(sum(map(len, session.get(base + '/stream', stream=True).iter_content(65536))))
for url in base + '/nothing', base + '/silent', base + '/escape', base.replace('http', 'https'):
    try: requests.get(url, timeout=0.05 if 'silent' in url else 9).raise_for_status()
    except requests.RequestException as error: print(type(error).__name__, 'network policy' in str(error))`;
    const { stdout, stderr } = await python(box, code);
    assert.equal(stderr, "");
    assert.equal(
      stdout,
      `{'method': 'POST', 'url': '/open/echo?q=%E8%8C%B6', 'body': '{"a": 1}', 'token': 'Basic dTpw'}
visit=1 297
3145731
HTTPError False
ReadTimeout False
ConnectionError True
ConnectionError True
`,
    );
  });

  it("pip refuses what cannot run or be trusted, and says why", async (t) => {
    const box = await open(t, online);
    for (const [words, message] of [
      ["native", /native contains native code/],
      ["forged", /DO NOT MATCH THE HASHES/],
      ["unknown", /No matching distribution/],
      ['-i "$BASE/../closed" tabulate', /network policy/],
    ]) {
      const { stderr, exitCode } = await box.exec(`pip install ${words}`);
      assert.match(stderr, message);
      assert.equal(exitCode, 1);
    }
    assert.match((await (await open(t)).exec("pip install tabulate")).stderr, /no package index/);
  });
});

describe("wheel files", () => {
  const withWheels = () => ({ mounts: [{ source: wheels(), target: "/wheels" }] });

  it("tabulate installs into a virtual environment, with its command, and uninstalls", async (t) => {
    const script = `set -e
      python3 -m venv env && . env/bin/activate
      pip install -q -f /wheels tabulate
      python -c 'from tabulate import tabulate; print(tabulate([["tea", 2.5]], ["item", "price"], "github"))'
      echo a 1 | tabulate -f plain
      pip freeze; pip show tabulate | grep Location
      pip uninstall -qy tabulate; ls env/lib/python${VERSION}/site-packages; deactivate; pip freeze`;
    assert.equal(
      await output((await open(t, withWheels())).exec(script)),
      `| item   |   price |
|--------|---------|
| tea    |     2.5 |
a  1
tabulate==0.10.0
Location: /home/workspace/env/lib/python${VERSION}/site-packages
`,
    );
  });

  // sunaba 0.1 made the snapshot: `pip install` put house 1.0 into /usr/local, and garden 1.0 into the environment env.
  it("that were installed under Python 3.14 still import, run, upgrade and uninstall", async (t) => {
    const snapshot = readFileSync(join(ROOT, "tests/fixtures/snapshot-v1-python.bin"));
    const script = `set -e
      python3 -c 'import house; print(house.__file__)'; house; pip freeze
      env/bin/python3.14 -c 'import garden; print(garden.__file__)'
      . env/bin/activate; garden; pip freeze
      mkdir garden-2.0.dist-info; echo 'Wheel-Version: 1.0' > garden-2.0.dist-info/WHEEL; touch garden-2.0.dist-info/RECORD
      zip -q garden-2.0-py3-none-any.whl garden-2.0.dist-info/*; rm -r garden-2.0.dist-info
      pip install -qU -f . garden; garden; pip freeze; ls env/lib/python3.14/site-packages
      deactivate; pip uninstall -qy house; pip freeze; ls /usr/local/lib/python3.14/site-packages`;
    assert.equal(
      await output((await open(t, { snapshot })).exec(script)),
      `/usr/local/lib/python3.14/site-packages/house/__init__.py
house 1.0
house==1.0
/home/workspace/env/lib/python3.14/site-packages/garden/__init__.py
garden 1.0
garden==1.0
garden 2.0
garden==2.0
`,
    );
  });

  it("openpyxl writes a workbook and reads it back", async (t) => {
    const box = await open(t, { ...withWheels(), files: { "requirements.txt": "\ufeff# reports\r\nopenpyxl>=3\r\n" } });
    await output(box.exec("python3 -m pip install --no-index -f /wheels -r requirements.txt"));
    const code = `import datetime, openpyxl
book = openpyxl.Workbook()
book.active.append(['茶', 2.5, datetime.date(2024, 5, 1), '=B1*2'])
book.active['A1'].font = openpyxl.styles.Font(bold=True)
book.save('表.xlsx')
sheet = openpyxl.load_workbook('表.xlsx').active
print(*sheet.values, sheet['A1'].font.b)`;
    assert.equal(await output(python(box, code)), "('茶', 2.5, datetime.datetime(2024, 5, 1, 0, 0), '=B1*2') True\n");
  });
});
