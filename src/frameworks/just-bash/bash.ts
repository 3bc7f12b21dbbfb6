// just-bash's `Bash` class.
import { posix } from "node:path";
import * as check from "../../check";
import { openLocal } from "../../local/open";
import { toBytes, toText } from "../../text";
import type * as sunaba from "../../types";
import { codeOf, unsupported } from "../shared";
import { withArguments } from "./args";
import { type BashFs, bashFs } from "./fs";
import { LazyFiles } from "./lazy";
import { bashOptions, combined, customCommand, engineOptions, execOptions, USE_HOOK, USE_LIMITS } from "./options";
import { disarmed, notFound } from "./programs";
import type { BashLogger, BashOptions, Command, CommandContext, CustomCommand, ExecOptions, ExecResult } from "./types";

type Settings = ReturnType<typeof bashOptions>;

/** A sandbox's commands are fixed when it opens, so one that is registered later is a script that calls this one. */
const DISPATCHER = "sunaba-custom-command";
/** Those scripts are in its first folder. */
const PATH = "/usr/local/bin:/usr/bin:/bin";
/** What a sandbox of our own exports, apart from PATH. */
const BASE_VARIABLES = ["HOME", "LANG", "LOGNAME", "OLDPWD", "SHELL", "USER"];
/** What its shell sets and does not export. */
const SHELL_VARIABLES = {
  IFS: " \t\n",
  OSTYPE: "linux-gnu",
  MACHTYPE: "x86_64-pc-linux-gnu",
  HOSTTYPE: "x86_64",
  HOSTNAME: "sandbox",
  OPTIND: "1",
};
/** Builtins here that are commands in just-bash, so that a custom one may take their place. */
const REPLACEABLE_BUILTINS = ["echo", "false", "printf", "pwd", "true"];
/** just-bash's exit codes for a script that is stopped. */
const STOP_CODES = { timeout: 124, aborted: 124, output: 126, memory: 126 };

const isOpen = (given: BashOptions["sandbox"]): given is sunaba.Sandbox => given !== undefined && "exec" in given;

/** Adds properties that just-bash has, and that say when they are read what takes their place. */
function lacking<T extends object>(target: T, owner: string, ways: Record<string, string>): T {
  for (const [name, way] of Object.entries(ways)) {
    const get = (): never => {
      throw unsupported(`${owner}.${name}`, way);
    };
    Object.defineProperty(target, name, { get });
  }
  return target;
}

export class Bash {
  readonly fs: BashFs = bashFs(() => this.#files());
  readonly #cwd: string;
  /** What the sandbox itself gives every script, if it is our own. */
  readonly #defaults?: Record<string, string>;
  readonly #env: Record<string, string>;
  readonly #logger?: BashLogger;
  readonly #isDefended: boolean;
  readonly #custom = new Map<string, CustomCommand>();
  /** What each script starts with, by the custom command that the shell would not find first without it. */
  readonly #preludes = new Map<string, string>();
  readonly #open: () => Promise<LazyFiles>;
  #opened?: Promise<LazyFiles>;

  constructor(options?: BashOptions) {
    const settings = bashOptions(options, "options");
    const { files, env = [], commands, customCommands = [], sandbox, defenseInDepth = true } = settings;
    const engine = engineOptions(settings);
    if (isOpen(sandbox) && (commands || Object.keys(engine).length > 0)) {
      throw check.invalid(
        "an open sandbox has its own commands, limits, network and runtimes: give them to createSandbox",
      );
    }
    const home = sandbox?.cwd ?? (settings.cwd || files ? "/" : "/home/user");
    const depth = settings.maxCallDepth ?? settings.executionLimits?.maxCallDepth ?? Infinity;
    this.#cwd = posix.resolve(home, settings.cwd ?? ".");
    this.#defaults = isOpen(sandbox) ? undefined : { HOME: home, PATH, OLDPWD: this.#cwd, ...sandbox?.env };
    this.#env = { ...(depth < Infinity && { FUNCNEST: String(depth) }), ...Object.fromEntries(env) };
    this.#logger = settings.logger;
    this.#isDefended = defenseInDepth;
    for (const command of customCommands) this.registerCommand(command);
    this.#open = async () =>
      this.#seed(isOpen(sandbox) ? sandbox : await this.#create(combined(engine, sandbox), commands), files);
  }

  #create(options: sunaba.LocalOptions, allowed?: string[]): Promise<sunaba.Sandbox> {
    const commands = allowed ? disarmed(allowed, options) : {};
    for (const name of this.#custom.keys()) commands[name] = (call) => this.#call(name, call.args, call);
    commands[DISPATCHER] = (call) => this.#call(call.args[0] ?? "", call.args.slice(1), call);
    return openLocal({
      ...options,
      cwd: this.#cwd,
      env: this.#defaults,
      commands: { ...commands, ...options.commands },
    });
  }

  async #seed(box: sunaba.Sandbox, files: Settings["files"] = []): Promise<LazyFiles> {
    const lazy = new LazyFiles(box);
    for (const [name, file] of files) {
      const path = posix.resolve("/", name);
      if (this.#defaults && /^(\/usr)?\/bin\//.test(path)) {
        throw unsupported(`The file ${path}, among the built-in programs,`, "Put it in /usr/local/bin.");
      }
      if (typeof file === "function") {
        await lazy.add(path, file);
        continue;
      }
      await box.fs.mkdir(posix.dirname(path), { recursive: true });
      await box.fs.writeFile(path, file.content);
      if (file.mtime) await box.fs.utimes(path, file.mtime, file.mtime);
      if (file.mode !== undefined) await box.fs.chmod(path, file.mode);
    }
    return lazy;
  }

  #files(): Promise<LazyFiles> {
    this.#opened ??= this.#open();
    return this.#opened;
  }

  /** just-bash fences such a command in. Here it would run with all rights of this process. */
  #refuseUntrusted({ name, trusted }: CustomCommand): void {
    if (trusted !== false || !this.#isDefended) return;
    const way =
      "A custom command is your own JavaScript: run code that you do not trust with node, under javascript: true.";
    throw unsupported(`trusted: false, on the command ${name},`, way);
  }

  async #load(name: string): Promise<Command | undefined> {
    const known = this.#custom.get(name);
    if (!known || !("load" in known)) return known;
    const command = await known.load();
    this.#refuseUntrusted(command);
    this.#custom.set(name, command);
    return command;
  }

  #context(call: sunaba.HostCommandCall): CommandContext {
    const { cwd, env, signal } = call;
    const context: CommandContext = {
      fs: this.fs,
      cwd,
      env: new Map(Object.entries(env)),
      exportedEnv: env,
      signal,
      get stdin() {
        return toText(call.stdinBytes, "latin1");
      },
      exec: (script, options) =>
        this.exec(script, {
          ...options,
          cwd: posix.resolve(cwd, options?.cwd ?? "."),
          signal: options?.signal ? AbortSignal.any([signal, options.signal]) : signal,
          env: options?.replaceEnv ? options.env : { ...env, ...options?.env },
        }),
    };
    return lacking(context, "A command's context", {
      limits: USE_LIMITS,
      origCommand: `Give the command another name, and call the program with context.exec. ${USE_HOOK}`,
    });
  }

  async #call(name: string, args: string[], call: sunaba.HostCommandCall): Promise<sunaba.HostCommandResult> {
    const command = await this.#load(name);
    if (!command) return notFound(name);
    const { stdout, stderr, exitCode, stdoutKind, stdoutEncoding } = await command.execute(args, this.#context(call));
    const isBytes = stdoutKind ? stdoutKind === "bytes" : stdoutEncoding === "binary";
    return { stdout: isBytes ? toBytes(stdout, "latin1") : stdout, stderr, exitCode: exitCode & 255 };
  }

  registerCommand(command: CustomCommand): void {
    const { name } = customCommand(command, "the command");
    if (!this.#defaults) throw unsupported("A custom command on an open sandbox", "Give createSandbox its commands.");
    this.#refuseUntrusted(command);
    this.#custom.set(name, command);
    const enable = REPLACEABLE_BUILTINS.includes(name) ? `enable -n ${name}; ` : "";
    this.#preludes.set(name, this.#opened ? `${enable}hash -p /usr/local/bin/${name} ${name}; ` : enable);
    this.#opened = this.#opened?.then(async (lazy) => {
      await lazy.box.fs.writeFile(`/usr/local/bin/${name}`, `exec ${DISPATCHER} ${name} "$@"\n`, { mode: 0o755 });
      return lazy;
    });
    // A failure is reported by the next call.
    this.#opened?.catch(() => {});
  }

  /** just-bash runs a script in a folder that does not exist, and makes it when the script writes there. */
  async #run(script: string, options: sunaba.ExecOptions & { cwd: string }): Promise<sunaba.ExecResult> {
    const box = await this.sandbox();
    try {
      return await box.exec(script, options);
    } catch (error) {
      if (codeOf(error) !== "ENOENT") throw error;
      await box.fs.mkdir(options.cwd, { recursive: true });
      return box.exec(script, options);
    }
  }

  async exec(commandLine: string, options?: ExecOptions): Promise<ExecResult> {
    const { env = [], replaceEnv, cwd, stdin, stdinKind, signal, args = [] } = execOptions(options, "exec options");
    const given = Object.fromEntries(env);
    const command = check.string(commandLine, "the command line");
    const script = args.length > 0 ? withArguments(command) : command;
    this.#logger?.info("exec", { command });
    const exported = [...BASE_VARIABLES, ...Object.keys(this.#defaults ?? {})];
    const dropped = replaceEnv
      ? exported.filter((name) => name !== "PATH" && /^\w+$/.test(name) && !(name in given))
      : [];
    const prelude = [...dropped.map((name) => `unset ${name}; `), ...this.#preludes.values()].join("");
    const result = await this.#run(prelude + script, {
      cwd: posix.resolve(this.#cwd, cwd ?? "."),
      env: replaceEnv ? given : { ...this.#env, ...given },
      stdin: stdinKind === "bytes" ? toBytes(stdin ?? "", "latin1") : stdin,
      signal,
      args,
    });
    const { stdout, stderr, stopped } = result;
    const exitCode = stopped ? STOP_CODES[stopped] : result.exitCode;
    if (stdout) this.#logger?.debug("stdout", { output: stdout });
    if (stderr) this.#logger?.info("stderr", { output: stderr });
    this.#logger?.info("exit", { exitCode });
    const way = "Print the variables that you need, or keep them in a box.shell().";
    return lacking({ stdout, stderr, exitCode }, "result", { env: way });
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

  /** The variables that a script starts with. Of a sandbox that was given open, only `PWD` is known. */
  getEnv(): Record<string, string> {
    return { ...(this.#defaults && { ...SHELL_VARIABLES, ...this.#defaults }), PWD: this.#cwd, ...this.#env };
  }

  registerTransformPlugin(): never {
    throw unsupported("A transform plugin", USE_HOOK);
  }

  transform(): never {
    return this.registerTransformPlugin();
  }

  /** Not just-bash's: the sandbox beneath, for snapshots, jobs, `changes()` and `close()`. */
  async sandbox(): Promise<sunaba.Sandbox> {
    const lazy = await this.#files();
    await lazy.loadBelow("/");
    return lazy.box;
  }
}
