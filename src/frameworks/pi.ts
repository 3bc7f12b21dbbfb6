// `sunaba/pi`: the operations behind the tools of pi's coding agent.
import { posix } from "node:path";
import { imageType } from "../tools/content";
import { readWhole } from "../tools/files";
import type { Sandbox } from "../types";
import { checked, exists, writeWhole } from "./shared";

interface BashOptions {
  onData(data: Buffer): void;
  signal?: AbortSignal;
  /** In seconds. */
  timeout?: number;
  env?: NodeJS.ProcessEnv;
}

/**
 * Its arguments are a limit, a count, that many patterns to expand, and patterns of paths to leave out. The limit is
 * for each pattern.
 */
const GLOB = `shopt -s globstar nullglob dotglob extglob; IFS=; limit=$1 patterns=("\${@:3:$2}"); shift $(($2 + 2))
for pattern in "\${patterns[@]}"; do left=$limit; for path in $pattern; do
  [[ -e $path || -L $path ]] || continue
  for ignored; do [[ /$path == $ignored ]] && continue 2; done
  ((left-- > 0)) || break
  printf '%s\\0' "$path"
done; done`;
const MAX_PATTERNS = 256;

/** `*.{ts,js}` as its two patterns. The shell expands braces only in a script's own text. */
function withoutBraces(pattern: string): string[] {
  const [open, done] = [[pattern], new Set<string>()];
  for (const each of open) {
    const [, before, choices, after] = /^(.*)(?<!\\)\{([^{}]*)\}(.*)$/s.exec(each) ?? [];
    if (choices === undefined) done.add(each);
    else open.push(...choices.split(",").map((choice) => `${before}${choice}${after}`));
    if (open.length > MAX_PATTERNS) throw new Error("The pattern has too many alternatives");
  }
  return [...done];
}

/**
 * What pi or a `spawnHook` set. The rest of `env` is the host's whole environment, secrets included, and its `PATH` leads
 * to the host's programs.
 */
function addedVariables(env: NodeJS.ProcessEnv = {}): Record<string, string> {
  const added = Object.entries(env).flatMap(([name, value]) =>
    value === undefined || value === process.env[name] || name.toUpperCase() === "PATH" ? [] : [[name, value]],
  );
  return Object.fromEntries(added);
}

/**
 * The `operations` of pi's bash, read, write, edit, ls and find tools: one object serves all. Its grep tool always
 * runs the host's rg, so leave that out.
 */
export function toPiOperations(box: Sandbox) {
  checked(box);
  return {
    async exec(command: string, cwd: string, { onData, signal, timeout, env }: BashOptions) {
      const timeoutMs = timeout ? timeout * 1000 : undefined;
      const onOutput = (chunk: Buffer): void => onData(chunk);
      const options = { cwd, env: addedVariables(env), signal, timeoutMs, onOutput };
      const { exitCode, stopped } = await box.exec(command, { ...options, encoding: "buffer" });
      // pi recognises these two messages.
      if (stopped === "aborted") throw new Error("aborted");
      if (stopped === "timeout" && timeout) throw new Error(`timeout:${timeout}`);
      return { exitCode };
    },
    readFile: (path: string) => readWhole(box, path),
    writeFile: (path: string, content: string) => writeWhole(box, path, content),
    mkdir: (path: string) => box.fs.mkdir(path, { recursive: true }),
    access: async (path: string): Promise<void> => void (await box.fs.stat(path)),
    exists: (path: string) => exists(box, path),
    stat: (path: string) => box.fs.stat(path),
    readdir: (path: string) => box.fs.readdir(path),
    async detectImageMimeType(path: string): Promise<string | undefined> {
      const { stdout } = await box.exec('head -c 12 <"$1"', { args: [path], encoding: "buffer" });
      return imageType(stdout);
    },
    async glob(pattern: string, cwd: string, { ignore, limit }: { ignore: string[]; limit: number }) {
      const deep = withoutBraces(pattern).map((each) => (/^(\/|\*\*\/)/.test(each) ? each : `**/${each}`));
      const args = [String(limit), String(deep.length), ...deep, ...ignore];
      const { stdout, stderr, exitCode } = await box.exec(GLOB, { cwd, args });
      if (exitCode !== 0) throw new Error(stderr.trim());
      const paths = [...new Set(stdout.split("\0").filter(Boolean))].slice(0, limit);
      return paths.map((path) => posix.resolve(cwd, path));
    },
  };
}
