// `sunaba/pi`: the operations behind the tools of pi's coding agent.
import { posix } from "node:path";
import { readWhole } from "../tools/files";
import type { Sandbox } from "../types";
import { exists, runTool, writeWhole } from "./shared";

interface BashOptions {
  onData(data: Buffer): void;
  signal?: AbortSignal;
  /** In seconds. */
  timeout?: number;
}

/** Expands a pattern at any depth, leaves out the paths that match any further argument, and stops at a limit. */
const GLOB = `shopt -s globstar nullglob dotglob extglob; IFS=; pattern=$1 limit=$2; shift 2
for path in $pattern; do
  [[ -e $path ]] || continue
  for ignored; do [[ /$path == $ignored ]] && continue 2; done
  ((limit-- > 0)) || break
  printf '%s\\0' "$path"
done`;

/**
 * The `operations` of pi's bash, read, write, edit, ls and find tools: one object serves all. Its grep tool always
 * runs the host's rg, so leave that out.
 */
export function toPiOperations(box: Sandbox) {
  return {
    // pi also passes `env`, which is the host's whole environment, secrets included. It stays out.
    async exec(command: string, cwd: string, { onData, signal, timeout }: BashOptions) {
      const timeoutMs = timeout ? timeout * 1000 : undefined;
      const onOutput = (chunk: Buffer): void => onData(chunk);
      const { exitCode, stopped } = await box.exec(command, { cwd, signal, timeoutMs, encoding: "buffer", onOutput });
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
      const type = await runTool(box, "file", "-bL", "--mime-type", "--", path).catch(() => "");
      return /^image\/(png|jpeg|gif|webp)$/m.exec(type)?.[0];
    },
    async glob(pattern: string, cwd: string, { ignore, limit }: { ignore: string[]; limit: number }) {
      const deep = /^(\/|\*\*\/)/.test(pattern) ? pattern : `**/${pattern}`;
      const { stdout, stderr, exitCode } = await box.exec(GLOB, { cwd, args: [deep, String(limit), ...ignore] });
      if (exitCode !== 0) throw new Error(stderr.trim());
      const paths = stdout.split("\0").filter(Boolean);
      return paths.map((path) => posix.resolve(cwd, path));
    },
  };
}
