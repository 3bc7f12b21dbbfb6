// Compares git with the host's, on 5,000 files with 1,000 commits: node bench/git.mjs
import { execFile, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const { createSandbox } = createRequire(import.meta.url)("..");

const FILES = 5000;
const COMMITS = 1000;
const TURNS = Number(process.env.TURNS ?? 9);
const DATE = "1700000000 +0000";
const ENV = {
  LC_ALL: "C.UTF-8",
  TZ: "UTC",
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  ...Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) =>
      Object.entries({ NAME: "Dev", EMAIL: "dev@example.com", DATE }).map(([key, value]) => [
        `GIT_${role}_${key}`,
        value,
      ]),
    ),
  ),
};
const HOST_ENV = { ...ENV, PATH: process.env.PATH };

/** @param {number} index */
const pathOf = (index) => `src/p${index % 20}/m${index % 250}/f${index}.py`;
const EDIT = `for f in ${Array.from({ length: 20 }, (_, index) => pathOf(index * 37 + 1)).join(" ")}; do echo edit >> $f; done`;

/** Each row's name, what is done before each turn, and what is timed. */
const ROWS = [
  ["status", EDIT, "git status"],
  ["diff", EDIT, "git diff"],
  ["add with commit", EDIT, "git add -A && git commit -m edit"],
  ["log --stat", ":", "git log --stat"],
  ["blame", ":", `git blame ${pathOf(0)}`],
];

/** Each commit changes three files, and every fifth the one that is blamed. @param {string} cwd */
function makeRepository(cwd) {
  const files = Array.from({ length: FILES }, (_, file) =>
    Array.from({ length: file ? 40 : 400 }, (_, line) => `value_${file}_${line} = compute(${line}, ${file})\n`),
  );
  const stream = [];
  for (let commit = 0; commit < COMMITS; commit++) {
    const some = [1, 2, 3].map((step) => (commit * 131 + step * 1601) % FILES).concat(commit % 5 ? [] : [0]);
    stream.push(
      `commit refs/heads/main\ncommitter Dev <dev@example.com> ${1600000000 + commit} +0000\ndata 7\nChange\n`,
    );
    for (const index of commit ? some : files.keys()) {
      files[index][(commit * 7) % files[index].length] = `changed_in(${commit})\n`;
      const text = files[index].join("");
      stream.push(`M 100644 inline ${pathOf(index)}\ndata ${text.length}\n${text}`);
    }
  }
  const script = "git init -q -b main && git fast-import --quiet && git repack -qadf && git reset -q --hard";
  execFileSync("sh", ["-c", script], { cwd, env: HOST_ENV, input: stream.join("") });
}

/** @param {string} cwd @param {string} script */
const onHost = (cwd, script) => promisify(execFile)("sh", ["-c", script], { cwd, env: HOST_ENV, maxBuffer: 1 << 28 });

/** @param {string} source @param {object} [limits] */
const mounted = (source, limits) =>
  createSandbox({
    mounts: [{ source, target: "/m", mode: "rw" }],
    cwd: "/m",
    env: ENV,
    limits: { timeoutMs: 600_000, maxOutputBytes: 1 << 26, ...limits },
  });

/** @param {string} root */
async function compareSpeed(root) {
  const [theirs, ours] = [mkdtempSync(join(root, "host-")), join(root, "mount")];
  makeRepository(theirs);
  cpSync(theirs, ours, { recursive: true });
  const box = await mounted(ours);
  await box.exec("cp -r /m /tmp/repo");
  /** @type {((script: string) => Promise<{ stdout: string }>)[]} */
  const engines = [
    (script) => onHost(theirs, script),
    (script) => box.exec(script, { cwd: "/tmp/repo" }),
    (script) => box.exec(script),
  ];
  // Files as new as the index are read every time, by either git.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  for (const run of engines) await run("git status");

  console.log("| git | Real git | In memory | On a host mount |\n| --- | --- | --- | --- |");
  for (const [name, before, script] of ROWS) {
    /** @type {number[][]} */
    const times = engines.map(() => []);
    for (let turn = 0; turn < TURNS; turn++) {
      const outputs = new Set();
      for (const [index, run] of engines.entries()) {
        await run(before);
        const start = performance.now();
        const { stdout } = await run(script);
        times[index].push(performance.now() - start);
        outputs.add(stdout);
      }
      if (outputs.size !== 1 || outputs.has("")) throw new Error(`${name}: wrong output`);
    }
    const [real, ...rest] = times.map((each) => each.sort((a, b) => a - b)[TURNS >> 1]);
    console.log(
      `| ${name} | ${real.toFixed(1)} ms | ${rest.map((ms) => `${ms.toFixed(1)} ms, ${(real / ms).toFixed(2)}×`).join(" | ")} |`,
    );
  }
  await box.close();
}

/** The least memory limit, in steps of 8 MiB, under which every object of a pack can be read. @param {string} root */
async function compareMemory(root) {
  console.log("\n| Pack | Memory to read all of it |\n| --- | --- |");
  for (const megabytes of [64, 256]) {
    const cwd = mkdtempSync(join(root, "pack-"));
    for (let index = 0; index < megabytes * 4; index++) writeFileSync(join(cwd, `f${index}`), randomBytes(1 << 18));
    await onHost(
      cwd,
      "git init -q && git -c core.compression=0 -c core.bigFileThreshold=1 add . && git commit -qm all",
    );
    for (let limit = 8; limit <= megabytes + 64; limit += 8) {
      const box = await mounted(cwd, { maxMemoryBytes: limit << 20 });
      const { exitCode } = await box.exec("git cat-file --batch --batch-all-objects > /dev/null");
      await box.close();
      if (exitCode !== 0) continue;
      console.log(`| ${megabytes} MiB | ${limit} MiB |`);
      break;
    }
  }
}

const root = mkdtempSync(join(tmpdir(), "sunaba-bench-"));
try {
  console.log(
    `${execFileSync("git", ["--version"], { encoding: "utf8" }).trim()}. A ratio is its median time over sunaba's.\n`,
  );
  await compareSpeed(root);
  await compareMemory(root);
} finally {
  rmSync(root, { recursive: true, force: true });
}
