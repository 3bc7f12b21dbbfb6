// just-bash's `Bash` class.
import { posix } from "node:path";
import { invalid } from "../../check";
import { openLocal } from "../../local/open";
import type { HostCommand, HostCommandCall, HostCommandResult, LocalOptions, Sandbox } from "../../types";
import { unsupported, writeWhole } from "../shared";
import { type BashFs, bashFs } from "./fs";
import { combined, engineOptions, refuseRest } from "./options";
import type { BashLogger, BashOptions, CustomCommand, ExecOptions, ExecResult, InitialFiles } from "./types";

/** A sandbox's commands are fixed when it opens, so one that is registered later is a script that calls this one. */
const DISPATCHER = "sunaba-custom-command";
/** What a sandbox sets by itself, apart from PATH. */
const BASE_VARIABLES = ["HOME", "LANG", "LOGNAME", "SHELL", "USER"];

const isOpen = (given: BashOptions["sandbox"]): given is Sandbox => given !== undefined && "exec" in given;

export class Bash {
  readonly fs: BashFs = bashFs((path) => this.#ready(path));
  readonly #cwd: string;
  readonly #env: Record<string, string>;
  readonly #logger?: BashLogger;
  readonly #custom = new Map<string, CustomCommand>();
  /** Each loads one lazy file, once. */
  readonly #lazy = new Map<string, () => Promise<void>>();
  readonly #open: () => Promise<Sandbox>;
  readonly #isBorrowed: boolean;
  #box?: Promise<Sandbox>;

  constructor(options: BashOptions = {}) {
    const { files, env, cwd, commands, customCommands = [], logger, sandbox, maxCallDepth, ...others } = options;
    const { executionLimits, network, python, javascript, defenseInDepth, ...rest } = others;
    refuseRest(rest, "");
    const engine = engineOptions(options);
    this.#isBorrowed = isOpen(sandbox);
    if (this.#isBorrowed && (commands || Object.keys(engine).length > 0)) {
      throw invalid("an open sandbox has its own commands, limits, network and runtimes: give them to createSandbox");
    }
    const depth = maxCallDepth ?? executionLimits?.maxCallDepth;
    this.#cwd = cwd ?? sandbox?.cwd ?? (files ? "/" : "/home/user");
    this.#env = { ...(depth !== undefined && { FUNCNEST: String(depth) }), ...env };
    this.#logger = logger;
    for (const command of customCommands) this.registerCommand(command);
    this.#open = async () => {
      const box = isOpen(sandbox) ? sandbox : await this.#create(combined(engine, sandbox), commands);
      await this.#seed(box, files ?? {});
      return box;
    };
  }

  async #create(options: LocalOptions, allowed?: string[]): Promise<Sandbox> {
    const commands: Record<string, HostCommand> = {};
    if (allowed) {
      // Replacing a program also disarms its copies and links, which a filter on names would not.
      const probe = await openLocal({ python: options.python, javascript: options.javascript });
      const programs = await probe.fs.readdir("/usr/bin").finally(() => probe.close());
      for (const name of programs.filter((name) => name !== "bash" && !allowed.includes(name))) {
        commands[name] = () => ({ stderr: `bash: ${name}: command not found\n`, exitCode: 127 });
      }
    }
    for (const name of this.#custom.keys()) commands[name] = (call) => this.#call(name, call.args, call);
    commands[DISPATCHER] = (call) => this.#call(call.args[0] ?? "", call.args.slice(1), call);
    return openLocal({ ...options, cwd: this.#cwd, commands: { ...commands, ...options.commands } });
  }

  async #seed(box: Sandbox, files: InitialFiles): Promise<void> {
    const fs = bashFs(async () => box);
    for (const [name, given] of Object.entries(files)) {
      const path = posix.resolve("/", name);
      if (typeof given === "function") {
        let loading: Promise<void> | undefined;
        const load = async (): Promise<void> => writeWhole(box, path, await given());
        const settle = (attempt: Promise<void>): Promise<void> =>
          attempt
            .then(() => void this.#lazy.delete(path))
            .finally(() => {
              loading = undefined;
            });
        this.#lazy.set(path, () => {
          loading ??= settle(load());
          return loading;
        });
        continue;
      }
      const file = typeof given === "string" || given instanceof Uint8Array ? { content: given } : given;
      await fs.writeFile(path, file.content);
      if (file.mtime) await fs.utimes(path, file.mtime, file.mtime);
      if (file.mode !== undefined) await fs.chmod(path, file.mode);
    }
  }

  /** The sandbox, with the lazy files at or below `path` in it. */
  async #ready(path: string): Promise<Sandbox> {
    this.#box ??= this.#open();
    const box = await this.#box;
    const folder = posix.join(posix.resolve("/", path), "/");
    await Promise.all([...this.#lazy].filter(([lazy]) => `${lazy}/`.startsWith(folder)).map(([, load]) => load()));
    return box;
  }

  async #call(name: string, args: string[], call: HostCommandCall): Promise<HostCommandResult> {
    const known = this.#custom.get(name);
    if (!known) return { stderr: `bash: ${name}: command not found\n`, exitCode: 127 };
    const command = "load" in known ? await known.load() : known;
    this.#custom.set(name, command);
    const { cwd, env, signal } = call;
    const { stdout, stderr, exitCode, stdoutKind, stdoutEncoding } = await command.execute(args, {
      fs: this.fs,
      cwd,
      env: new Map(Object.entries(env)),
      exportedEnv: env,
      signal,
      get stdin() {
        return call.stdinBytes.toString("latin1");
      },
      exec: (script, options) =>
        this.exec(script, {
          cwd,
          signal,
          ...options,
          env: options?.replaceEnv ? options.env : { ...env, ...options?.env },
        }),
    });
    const isBytes = stdoutKind === "bytes" || stdoutEncoding === "binary";
    return { stdout: isBytes ? Buffer.from(stdout, "latin1") : stdout, stderr, exitCode: exitCode & 255 };
  }

  registerCommand(command: CustomCommand): void {
    const { name } = command;
    if (this.#isBorrowed) throw unsupported("A custom command on an open sandbox", "Give createSandbox its commands.");
    if (!/^\w[\w.+-]*$/.test(name)) throw invalid(`${JSON.stringify(name)} cannot be the name of a command`);
    this.#custom.set(name, command);
    this.#box = this.#box?.then(async (box) => {
      await box.fs.writeFile(`/usr/local/bin/${name}`, `exec ${DISPATCHER} ${name} "$@"\n`, { mode: 0o755 });
      return box;
    });
    // A failure is reported by the next call.
    this.#box?.catch(() => {});
  }

  async exec(commandLine: string, options: ExecOptions = {}): Promise<ExecResult> {
    const { env, replaceEnv, cwd, stdin, stdinKind, signal, args = [], rawScript, ...rest } = options;
    refuseRest(rest, "");
    if (args.length > 0 && /[;&|\n#]/.test(commandLine.trim())) {
      throw unsupported("args with more than one command", 'Use box.exec(script, { args }), and "$@" in the script.');
    }
    if (args.length > 0 && /[<>\\]$/.test(commandLine.trim())) {
      throw invalid("a command line with args cannot end in a redirection or a backslash");
    }
    this.#logger?.info("exec", { command: commandLine });
    const dropped = replaceEnv ? BASE_VARIABLES.filter((name) => !env || !(name in env)) : [];
    // After an empty line, the first argument would be run as the command.
    const script = args.length > 0 && commandLine.trim() ? `${commandLine.trim()} "$@"` : commandLine;
    const box = await this.#ready("/");
    const { stdout, stderr, exitCode } = await box.exec(
      `${dropped.map((name) => `unset ${name}; `).join("")}${script}`,
      {
        cwd: posix.resolve(this.#cwd, cwd ?? "."),
        env: replaceEnv ? env : { ...this.#env, ...env },
        stdin: stdinKind === "bytes" ? Buffer.from(stdin ?? "", "latin1") : stdin,
        signal,
        args,
      },
    );
    if (stdout) this.#logger?.debug("stdout", { output: stdout });
    if (stderr) this.#logger?.info("stderr", { output: stderr });
    this.#logger?.info("exit", { exitCode });
    return Object.defineProperty({ stdout, stderr, exitCode }, "env", {
      get() {
        throw unsupported("result.env", "Print the variables that you need, or keep them in a box.shell().");
      },
    });
  }

  readFile(path: string): Promise<string> {
    return this.fs.readFile(posix.resolve(this.#cwd, path));
  }

  writeFile(path: string, content: string): Promise<void> {
    return this.fs.writeFile(posix.resolve(this.#cwd, path), content);
  }

  getCwd(): string {
    return this.#cwd;
  }

  getEnv(): Record<string, string> {
    return { ...this.#env };
  }

  registerTransformPlugin(): never {
    throw unsupported("A transform plugin", "Use sandbox: { beforeCommand } to see or refuse each command.");
  }

  transform(): never {
    return this.registerTransformPlugin();
  }

  /** Not just-bash's: the sandbox beneath, for snapshots, jobs, `changes()` and `close()`. */
  sandbox(): Promise<Sandbox> {
    return this.#ready("/");
  }
}
