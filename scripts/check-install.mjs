// Installs the package outside the checkout and uses it there: node scripts/check-install.mjs git|tarball
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildPlugin, fail, install, npm, ROOT } from "./shared.mjs";

const app = mkdtempSync(join(tmpdir(), "砂场 install-"));
const quietly = ["--no-audit", "--no-fund", "--loglevel=error"];
/** @param {...string} args */
const node = (...args) =>
  execFileSync(process.execPath, args, { cwd: app, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

/** Packs what is already built. @param {string} folder @param {string} name */
function pack(folder, name) {
  npm(["pack", "--ignore-scripts", "--pack-destination", app, ...quietly], {
    cwd: folder,
  });
  return `./${readdirSync(app).find((file) => file.startsWith(name) && file.endsWith(".tgz"))}`;
}

function installFromGit() {
  // The build shares this checkout's target folder, which is right only if the sources are the same.
  if (execFileSync("git", ["status", "--porcelain"], { cwd: ROOT }).length > 0)
    fail("Commit first: this installs HEAD.");
  const env = { CARGO_TARGET_DIR: join(ROOT, "target"), ...process.env };
  npm(["install", `git+${pathToFileURL(ROOT)}`, "--foreground-scripts", ...quietly], { cwd: app, env });
  npm(["run", "build"]);
}

function installFromTarball() {
  // Without install scripts, no compiler can run.
  npm(["install", pack(ROOT, "sunaba-"), "--ignore-scripts", ...quietly], { cwd: app });
}

writeFileSync(join(app, "package.json"), "{}");
({ git: installFromGit, tarball: installFromTarball })[process.argv[2]]();
install(ROOT);
buildPlugin();
npm(
  [
    "install",
    pack(join(ROOT, "koishi-plugin"), "koishi-plugin-sunaba-"),
    "koishi@4.18.11",
    "--ignore-scripts",
    ...quietly,
  ],
  { cwd: app },
);

const SCRIPT = `seq 3 | awk '{ s += $1 } END { print s }'; node -p '6 * 7'; python3 -c 'print("砂")'; sqlite3 :memory: 'select 1'`;
const EXPECTED = "6\n42\n砂\n1\n";
writeFileSync(
  join(app, "main.mjs"),
  `import { createSandbox } from "sunaba";
  import { createToolkit } from "sunaba/tools";
  createSandbox({ javascript: true, python: true }).then(async (box) => {
    const { tools } = await createToolkit(box);
    process.stdout.write((await tools.bash.execute({ command: ${JSON.stringify(SCRIPT)} })).stdout);
  });`,
);
assert.equal(node("main.mjs"), EXPECTED);
assert.equal(node("node_modules/.bin/sunaba", "--javascript", "--python", "-c", SCRIPT), EXPECTED);

const { buildSync } = await import("esbuild");
buildSync({ absWorkingDir: app, entryPoints: ["main.mjs"], bundle: true, platform: "node", outfile: "out/bundle.cjs" });
assert.equal(node("out/bundle.cjs"), EXPECTED);

const plugin = `const app = new (require("koishi").Context)();
  app.plugin(require("koishi-plugin-sunaba"), {});
  app.start().then(async () => {
    const { stdout } = await app.sunaba.use({ platform: "test", channelId: "1" }, ({ box }) => box.exec("echo hi"));
    process.stdout.write(stdout);
    await app.stop();
  });`;
const printed = node("-e", plugin);
assert.match(printed, /^hi$/m);
assert.match(printed, /\[W\].*sunaba-python-packages/, "the plugin must say that the Python packages are absent");

if (process.argv[2] === "tarball" && existsSync(join(ROOT, "python-packages/runtime"))) {
  const packed = pack(join(ROOT, "python-packages"), "sunaba-python-packages-");
  npm(["install", packed, "--ignore-scripts", ...quietly], { cwd: app });
  const chart = `import pandas; pandas.Series({"北京": 3, "上海": 5}).plot.bar().figure.savefig("图.png")`;
  const script = `python3 -W error -c '${chart}' && file -b 图.png`;
  assert.match(node("node_modules/.bin/sunaba", "--python", "-c", script), /^PNG image data, 640 x 480/);
  console.log(
    `sunaba-python-packages (${Math.round(statSync(join(app, packed)).size / 1e6)} MB packed) draws a chart.`,
  );
}

rmSync(app, { recursive: true });
console.log(
  `Installed from ${process.argv[2]}: the shell, node, python3, the command line, a bundle and the plugin work.`,
);
