import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { it } from "node:test";
import { createJustBashSandbox } from "@ai-sdk/sandbox-just-bash";
import { createBashTool } from "bash-tool";
import * as theirs from "just-bash";
import * as ours from "sunaba/just-bash";

/** Requires that a program gives the same with either import. */
async function same(program) {
  assert.deepEqual(await program(ours), await program(theirs));
}

const outcome = ({ stdout, exitCode }) => ({ stdout, exitCode });

it("runs scripts with the same files, directory, variables and arguments", () =>
  same(async ({ Bash }) => {
    const files = { "/data/a.txt": "b\na\n", "/data/run": { content: "echo ran", mode: 0o755 } };
    const bash = new Bash({ files, env: { ONE: "1" } });
    const results = [
      await bash.exec("sort /data/a.txt; pwd; /data/run; x=1; exit 3"),
      await bash.exec('echo "$x|$ONE|$TWO"; pwd; cat', { cwd: "/data", env: { TWO: "2" }, stdin: "砂\n" }),
      await bash.exec('echo "$ONE|$TWO|$HOME"', { env: { TWO: "2" }, replaceEnv: true }),
      await bash.exec("printf '<%s>'", { args: ["a b", "$(x)"] }),
      await new Bash().exec("pwd"),
    ];
    return results.map(outcome);
  }));

it("has the same file calls", () =>
  same(async ({ Bash }) => {
    const { fs } = new Bash();
    await fs.writeFile("/p/q/f", "ff00", "hex");
    await fs.cp("/p", "/r", { recursive: true });
    await fs.mv("/r/q/f", "/r/g");
    await fs.symlink("/r/g", "/r/link");
    await fs.rm("/r/q");
    await fs.utimes("/r/g", new Date(1000), new Date(2000));
    const { isFile, size, mtime } = await fs.stat("/r/link");
    const missing = await fs.readFile("/none").catch(({ message }) => message.slice(0, 6));
    const seen = [await fs.readdirWithFileTypes("/r"), await fs.realpath("/r/link"), await fs.exists("/r/q")];
    return [isFile, size, mtime, missing, seen, [...(await fs.readFileBuffer("/r/g"))]];
  }));

it("runs custom commands, lazy and late ones too", () =>
  same(async ({ Bash, defineCommand, decodeBytesToUtf8 }) => {
    const shout = defineCommand("shout", async (args, context) => {
      const inner = await context.exec("echo inner", { cwd: context.cwd });
      const text = decodeBytesToUtf8(context.stdin) + (await context.fs.readFile(args[0])) + inner.stdout;
      return { stdout: text.toUpperCase() + context.env.get("WHO"), stderr: "", exitCode: 2 };
    });
    const bash = new Bash({
      files: { "/f": "file\n" },
      env: { WHO: "me" },
      customCommands: [{ name: "shout", load: async () => shout }],
    });
    const first = await bash.exec("echo é | shout /f");
    bash.registerCommand(defineCommand("late", async (args) => ({ stdout: args.join(), stderr: "", exitCode: 0 })));
    return [first, await bash.exec("late a 'b c'")].map(outcome);
  }));

it("replaces the variables when a custom command asks for it", () =>
  same(async ({ Bash, defineCommand }) => {
    const clean = defineCommand("clean", (_, { exec, cwd }) =>
      exec('echo "$KEY|$A"', { cwd, env: { A: "1" }, replaceEnv: true }),
    );
    return outcome(await new Bash({ env: { KEY: "k" }, customCommands: [clean] }).exec("clean"));
  }));

it("does not run the arguments of an empty command line", () =>
  same(async ({ Bash }) => outcome(await new Bash().exec(" ", { args: ["echo", "ran"] }))));

it("keeps executionLimits beside the limits under sandbox", async () => {
  const bash = new ours.Bash({
    executionLimits: { maxExecutionTimeMs: 300 },
    sandbox: { limits: { maxOutputBytes: 4096 } },
  });
  assert.equal((await bash.exec("sleep 3")).exitCode, 124);
});

it("does not take an argument as the target of a redirection", () =>
  same(async ({ Bash }) => {
    const bash = new Bash({ files: { "/a": "kept" } });
    await bash.exec("echo >", { args: ["/a"] }).catch(() => {});
    return bash.readFile("/a");
  }));

it("reads the relative paths of fs from the root", () =>
  same(async ({ Bash }) => {
    const { fs } = new Bash({ cwd: "/work", files: { "/lazy": () => "late" } });
    await fs.writeFile("d/a", "x");
    await fs.mv("d/a", "d/b");
    return [await fs.readdir("/d"), await fs.exists("d/b"), await fs.readFile("lazy")];
  }));

it("finds a lazy file through a link", () =>
  same(async ({ Bash }) => {
    const { fs } = new Bash({ files: { "/lazy": () => "late" } });
    await fs.symlink("../lazy", "/d/link");
    return fs.readFile("/d/link");
  }));

it("loads a lazy file once, and not before it may be needed", () =>
  same(async ({ Bash }) => {
    let loads = 0;
    const bash = new Bash({ files: { "/lazy": async () => `load ${++loads}\n`, "/plain": "" } });
    await bash.readFile("/plain");
    return [loads, outcome(await bash.exec("cat /lazy /lazy")), await bash.readFile("/lazy"), loads];
  }));

it("has only the allowed commands", async () => {
  await same(async ({ Bash }) => outcome(await new Bash({ commands: ["echo", "cat"] }).exec("echo a | cat; ls")));
  const copied = await new ours.Bash({ commands: ["cp", "chmod"] }).exec("cp /usr/bin/ls x; chmod +x x; ./x");
  assert.equal(copied.exitCode, 127);
});

it("applies the network's prefixes, methods and headers", async (t) => {
  const server = createServer((request, response) => response.end(request.headers["x-key"])).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const allowedUrlPrefixes = [{ url: `${url}/api/`, transform: [{ headers: { "X-Key": "k" } }] }];
  const script = `curl -s ${url}/api/a; curl -s ${url}/other || echo no; curl -sd x ${url}/api/a || echo no`;
  assert.equal((await new ours.Bash({ network: { allowedUrlPrefixes } }).exec(script)).stdout, "kno\nno\n");
});

it("honours limits of time and depth, and names the way for the rest", async () => {
  const bash = new ours.Bash({ executionLimits: { maxExecutionTimeMs: 300, maxCallDepth: 5 } });
  assert.equal((await bash.exec("sleep 60")).exitCode, 124);
  assert.match((await new ours.Bash({ maxCallDepth: 5 }).exec("f() { f; }; f")).stderr, /exceeded \(5\)/);
  assert.throws(
    () => new ours.Bash({ executionLimits: { maxLoopIterations: 1 } }),
    /maxLoopIterations.*maxExecutionTimeMs/,
  );
  assert.throws(() => new ours.OverlayFs({ root: "." }), /mounts/);
  assert.throws(() => new ours.Bash({ fs: new theirs.InMemoryFs() }), /mounts/);
});

it("is taken by bash-tool and by the AI SDK's just-bash provider", async () => {
  const bash = new ours.Bash();
  const { tools } = await createBashTool({ sandbox: bash, files: { "a.txt": "b\na\n" } });
  assert.equal((await tools.bash.execute({ command: "sort a.txt" }, {})).stdout, "a\nb\n");
  const session = await createJustBashSandbox({ sandbox: new theirs.Sandbox(bash) }).createSession();
  await session.writeTextFile({ path: "/tmp/x", content: "砂" });
  assert.equal((await session.run({ command: "wc -c < /tmp/x" })).stdout, "3\n");
});

/** What a call gives, or the code at the start of its error's message. */
const settled = (call) =>
  call.then(
    (value) => value ?? "done",
    ({ message }) => message.split(":")[0],
  );

it("has every name that just-bash exports", () => {
  assert.deepEqual(
    Object.keys(theirs).filter((name) => !(name in ours)),
    [],
  );
  assert.throws(() => ours.parse("ls"), /parse.*beforeCommand/);
  assert.throws(() => new ours.TeePlugin(), /TeePlugin.*beforeCommand/);
});

it("has its file calls when no program is allowed", () =>
  same(async ({ Bash }) => {
    const files = { "/d/a": { content: "A", mode: 0o400, mtime: new Date(5000) } };
    const { fs } = new Bash({ commands: [], files });
    await fs.symlink("a", "/d/link");
    await fs.cp("/d", "/e", { recursive: true });
    await fs.link("/e/a", "/f/hard");
    await fs.mv("/e", "/g");
    await fs.utimes("/d/link", new Date(1), new Date(7000));
    const [first, copied] = [await fs.stat("/d/a"), await fs.stat("/g/a")];
    return [first.mtime, copied.mtime, copied.mode, await fs.realpath("/g/link"), await fs.readFile("/f/hard")];
  }));

it("merges folders, and fails with the same codes", () =>
  same(async ({ Bash }) => {
    const { fs } = new Bash({ files: { "/a/s/x": "new", "/a/y": "", "/b/s/x": "old", "/b/s/z": "", "/p/q/r": "" } });
    await fs.mv("/a", "/b");
    await fs.mv("/p/q", "/p");
    const calls = [
      () => fs.readdir("/b/s"),
      () => fs.readFile("/b/s/x"),
      () => fs.exists("/a"),
      () => fs.readdir("/p"),
      () => fs.rm("/b"),
      () => fs.rm("/none"),
      () => fs.cp("/b", "/c"),
      () => fs.cp("/none", "/c"),
      () => fs.cp("/b", "/b/s/t", { recursive: true }),
      () => fs.mv("/b", "/b/s/t"),
      () => fs.mv("/b", "/b"),
      () => fs.link("/b/y", "/b/s/x"),
      () => fs.link("/b", "/c"),
      () => fs.realpath("/none"),
      () => fs.utimes("/none", new Date(), new Date()),
      () => fs.createExclusive("/b/y", { mode: 0o600 }),
      () => fs.createExclusive("/b/new", { mode: 0o700, directory: true }),
      async () => (await fs.stat("/b/new")).mode,
    ];
    const results = [];
    for (const call of calls) results.push(await settled(call()));
    return results;
  }));

it("does not load a lazy file to list, replace or remove it", () =>
  same(async ({ Bash }) => {
    const loaded = [];
    const files = Object.fromEntries(
      ["a", "b", "c", "e/f"].map((name) => [`/d/${name}`, () => `${loaded.push(name)}`]),
    );
    const bash = new Bash({ files: { ...files, "/plain": "plain" } });
    const seen = [
      await bash.fs.readdirWithFileTypes("/d"),
      await bash.fs.exists("/d/a"),
      await settled(bash.fs.rm("/d/e")),
    ];
    await bash.writeFile("/d/a", "written");
    await bash.fs.rm("/d/b");
    await bash.fs.mv("/plain", "/d/c");
    await bash.fs.rm("/d/e", { recursive: true });
    return [seen, outcome(await bash.exec("ls /d; cat /d/*")), loaded];
  }));

it("gives args to the first command, and not to $1", async () => {
  await same(async ({ Bash }) => {
    const lines = ['echo "[$1]" $#', "echo 'a;b' \"c|d\"", "echo a 2>&1 | cat; echo b", "A=1 echo a # note"];
    return Promise.all(lines.map(async (line) => outcome(await new Bash().exec(line, { args: ["x y", "'; ls"] }))));
  });
  for (const line of ["A=1", "> f", "for a in b; do echo; done", "echo $(a; b)"]) {
    await assert.rejects(new ours.Bash().exec(line, { args: ["echo"] }), /plain command/, line);
  }
});

it("runs a script in a folder that does not exist yet", () =>
  same(async ({ Bash }) => {
    const bash = new Bash();
    return [outcome(await bash.exec("pwd; echo a > f", { cwd: "/new/place" })), await bash.readFile("/new/place/f")];
  }));

it("tells in getEnv() what a script sees", async () => {
  await same(async ({ Bash }) =>
    [{}, { cwd: "/w" }, { files: {}, env: { A: "1" } }].map((options) => {
      const { PATH, HOSTNAME, SHELLOPTS, BASHOPTS, ...rest } = new Bash(options).getEnv();
      return rest;
    }),
  );
  const bash = new ours.Bash({ cwd: "/w", sandbox: { env: { B: "2" } } });
  for (const [name, value] of Object.entries(bash.getEnv())) {
    assert.equal((await bash.exec(`printf %s "$${name}"`)).stdout, value, name);
  }
});

it("stops a script with the same exit codes", () =>
  same(async ({ Bash }) => [
    (await new Bash({ executionLimits: { maxOutputSize: 100 } }).exec("seq 1000")).exitCode,
    (await new Bash().exec("echo a; sleep 60", { signal: AbortSignal.abort() })).exitCode,
  ]));

it("keeps the programs of an engine that is on, whatever commands lists", async () => {
  const commands = ours.getCommandNames().filter((name) => name !== "rm");
  const bash = new ours.Bash({ commands, javascript: true });
  assert.deepEqual(outcome(await bash.exec("js-exec -c 'console.log(1)' | cat; rm x")), {
    stdout: "1\n",
    exitCode: 127,
  });
});

it("takes the settings of defenseInDepth that hold here, and refuses the others", () => {
  const fenced = ours.defineCommand("fenced", async () => ({}), { trusted: false });
  for (const defenseInDepth of [true, false, { enabled: "auto" }, { auditMode: false, excludeViolationTypes: [] }]) {
    new ours.Bash({ defenseInDepth });
  }
  new ours.Bash({ defenseInDepth: false, customCommands: [fenced] });
  for (const [options, way] of [
    [{ defenseInDepth: { onViolation() {} } }, /onViolation.*beforeCommand/],
    [{ defenseInDepth: { auditMode: true } }, /auditMode.*beforeCommand/],
    [{ defenseInDepth: { excludeViolationTypes: ["eval"] } }, /excludeViolationTypes.*customCommands/],
    [{ defenseInDepth: { processLifetimeIntrinsicHardening: true } }, /frozen-intrinsics/],
    [{ customCommands: [fenced] }, /trusted: false.*node/],
    [{ network: { allowedUrlPrefixes: ["http://a.test"], denyPrivateRanges: true } }, /denyPrivateRanges/],
  ]) {
    assert.throws(() => new ours.Bash(options), { type: "unsupported", message: way });
  }
});

it("lets a custom command replace echo, or a program whatever PATH is", async () => {
  await same(async ({ Bash, defineCommand }) => {
    const own = (name) => defineCommand(name, async () => ({ stdout: `own ${name}\n`, stderr: "", exitCode: 0 }));
    const bash = new Bash({ env: { PATH: "/usr/bin:/bin" }, customCommands: [own("echo"), own("db:query")] });
    const first = await bash.exec("echo a; db:query");
    for (const name of ["ls", "pwd", "db:late"]) bash.registerCommand(own(name));
    return [first, await bash.exec("ls | cat; pwd; db:late")].map(outcome);
  });
  await assert.rejects(new ours.Bash({ files: { "/bin/x": "" } }).exec("x"), /\/usr\/local\/bin/);
});
