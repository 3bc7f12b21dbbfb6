// The engines under comparison, each through its public asynchronous API.
import { execFile, execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, posix } from "node:path";

import { PACKAGES_BUILD_PATH, ROOT } from "../scripts/shared.mjs";

const CWD = "/home/workspace";
const ENV = { LC_ALL: "C.UTF-8", TZ: "UTC" };
const TIMEOUT_MS = 60_000;
/** The peers count steps. Their counters are lifted, so that only time stops them. */
const MANY = 1e9;

/** The folder of a native Python of the sandbox's version, with the same packages. */
function nativePackages() {
  const env = { ...process.env, PYTHONPATH: PACKAGES_BUILD_PATH };
  const script = join(ROOT, "python-packages/build/native_command.py");
  return execFileSync("python3", ["-B", script], { env, encoding: "utf8" }).trim();
}

/**
 * @typedef {{ exec(script: string): Promise<{ stdout: string }>, write(path: string, text: string): unknown, close(): unknown }} Box
 * @type {Record<string, (folder?: string) => Promise<(runtimes?: { javascript?: boolean, python?: boolean | { bundled: boolean } }) => Box | Promise<Box>>>}
 */
export const ENGINES = {
  baseline: () => ENGINES.sunaba(process.env.SUNABA_BASELINE),

  async sunaba(folder = "..") {
    const { createSandbox } = createRequire(import.meta.url)(folder);
    return async (runtimes) => {
      const box = await createSandbox({ cwd: CWD, env: ENV, limits: { timeoutMs: TIMEOUT_MS }, ...runtimes });
      return {
        exec: (script) => box.exec(script),
        write: (path, text) =>
          box.fs.mkdir(posix.dirname(path), { recursive: true }).then(() => box.fs.writeFile(path, text)),
        close: () => box.close(),
      };
    };
  },

  async "just-bash"() {
    const { Bash } = await import("just-bash");
    const counters = `CommandCount LoopIterations AwkIterations SedIterations JqIterations QueryElements WorkUnits
      TraversalEntries TraversalWork GlobOperations ArrayElements BraceExpansionResults StringLength OutputSize`;
    const executionLimits = Object.fromEntries(counters.split(/\s+/).map((name) => [`max${name}`, MANY]));
    executionLimits.maxExecutionTimeMs = TIMEOUT_MS;
    return (runtimes) => {
      const bash = new Bash({ cwd: CWD, env: ENV, executionLimits, ...runtimes });
      return {
        exec: (script) => bash.exec(script, { rawScript: true }),
        write: (path, text) => bash.fs.writeFile(posix.join(CWD, path), text),
        close() {},
      };
    };
  },

  async bashkit() {
    const { Bash } = await import("@everruns/bashkit");
    const counters = "Commands LoopIterations TotalLoopIterations InputBytes Memory";
    const limits = Object.fromEntries(counters.split(" ").map((name) => [`max${name}`, MANY]));
    return ({ python } = {}) => {
      const bash = new Bash({
        cwd: CWD,
        env: ENV,
        timeoutMs: TIMEOUT_MS,
        profile: "Interactive",
        sqlite: true,
        python: Boolean(python),
        ...limits,
      });
      return {
        exec: (script) => bash.execute(script),
        write(path, text) {
          bash.mkdir(posix.dirname(posix.join(CWD, path)), true);
          bash.writeFile(posix.join(CWD, path), text);
        },
        close() {},
      };
    };
  },

  /** The host's bash and tools, in a temporary folder. Its time includes starting the process. */
  async bash() {
    // A version manager's shim would take longer than the program.
    const python = execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" });
    return (runtimes) => {
      const pythons = runtimes?.python?.bundled ? nativePackages() : dirname(python);
      const PATH = [pythons, dirname(process.execPath), process.env.PATH].join(delimiter);
      const cwd = mkdtempSync(join(tmpdir(), "sunaba-bench-"));
      const options = { cwd, env: { PATH, HOME: process.env.HOME, ...ENV }, maxBuffer: 1 << 28 };
      return {
        exec: (script) =>
          new Promise((resolve, reject) => {
            execFile("bash", ["--norc", "-c", script], options, (error, stdout) =>
              error ? reject(error) : resolve({ stdout }),
            ).stdin.end();
          }),
        write(path, text) {
          mkdirSync(dirname(join(cwd, path)), { recursive: true });
          writeFileSync(join(cwd, path), text);
        },
        close: () => rmSync(cwd, { recursive: true }),
      };
    };
  },
};
