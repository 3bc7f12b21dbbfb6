// The packed plugin in a Koishi process of its own, loaded through koishi.yml.
import { execFileSync, fork } from "node:child_process";
import { on, once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { folder, ROOT } from "../../../tests/support/fixtures.mjs";
import { require } from "./app.mjs";

export const PLUGIN = join(ROOT, "koishi-plugin");

/** Packs a package, and unpacks it in a project's node_modules. */
export function installPacked(source, root) {
  const { scripts, ...manifest } = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  // npm runs `prepare` even when told to run no scripts, and that would build everything again.
  const staged = scripts?.prepare && join(root, "staged");
  if (staged) {
    for (const name of manifest.files.filter((name) => existsSync(join(source, name))))
      cpSync(join(source, name), join(staged, name), { recursive: true });
    writeFileSync(join(staged, "package.json"), JSON.stringify(manifest));
  }
  const pack = ["pack", "--silent", "--ignore-scripts", "--pack-destination", root];
  const options = { cwd: staged || source, encoding: "utf8", shell: process.platform === "win32" };
  const tarball = execFileSync("npm", pack, options).trim();
  execFileSync("tar", ["-xzf", tarball], { cwd: root });
  const target = join(root, "node_modules", manifest.name);
  renameSync(join(root, "package"), target);
  for (const name of [tarball, "staged"]) rmSync(join(root, name), { recursive: true, force: true });
  return target;
}

/** A Koishi project with the plugin's tarball unpacked in it, and links to the other packages. */
export function project(t, files, { without } = {}) {
  const root = folder(t, { "package.json": "{}", ...files });
  const modules = join(root, "node_modules");
  mkdirSync(modules);
  for (const name of readdirSync(join(PLUGIN, "node_modules"))) {
    if (!name.startsWith(".") && name !== without)
      symlinkSync(join(PLUGIN, "node_modules", name), join(modules, name), "junction");
  }
  installPacked(PLUGIN, root);
  return root;
}

/** ChatLuna downloads these tables unless it finds them. */
export function tokenizerFiles() {
  const table = (name) => [`tmp/chatluna/tiktoken/${name}.json`, JSON.stringify(require(`js-tiktoken/ranks/${name}`))];
  return Object.fromEntries(["gpt2", "cl100k_base", "o200k_base"].map(table));
}

/** `ask` calls a function of support/driver.cjs in that process. `install` may add packages before it starts. */
export async function startKoishi(t, { plugins, locale, files, env, without, install }) {
  let child;
  // Registered before the folder's own hook, so that Koishi ends first.
  t.after(() => child?.kill("SIGKILL") && once(child, "exit"));
  const config = { i18n: { locales: [locale] }, plugins: { "database-memory": {}, ...plugins, "./driver.cjs": {} } };
  const support = ["driver.cjs", "scripted-model.cjs"].map((name) => [
    name,
    readFileSync(join(PLUGIN, "tests/support", name)),
  ]);
  const root = project(
    t,
    { "koishi.yml": JSON.stringify(config), ...Object.fromEntries(support), ...files },
    { without },
  );
  install?.(root);
  const tmp = join(root, "tmp");
  mkdirSync(tmp, { recursive: true });
  // Koishi looks for plugins beside itself, so it must take the links for the real thing.
  const execArgv = ["--preserve-symlinks", "--preserve-symlinks-main"];
  const options = { cwd: root, env: { ...env, TMPDIR: tmp, TEMP: tmp }, execArgv, silent: true };
  child = fork(join(root, "node_modules/koishi/lib/worker"), options);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));

  async function answerTo(id) {
    try {
      for await (const [message] of on(child, "message", { signal: AbortSignal.timeout(180_000) })) {
        if (message.answers !== id) continue;
        if (message.error) throw new Error(message.error);
        return message.value;
      }
    } catch (cause) {
      throw new Error(`Koishi did not answer. Its log:\n${log}`, { cause });
    }
  }
  let asked = 0;
  function ask(name, ...args) {
    child.send({ id: ++asked, name, args });
    return answerTo(asked);
  }
  await answerTo(0);
  return { root, ask, log: () => log };
}
