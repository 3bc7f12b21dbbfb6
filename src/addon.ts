// Finds and loads the native addon, on first use.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { totalmem } from "node:os";
import { dirname, join } from "node:path";
import type { MessageKind, Part } from "../protocol";
import { messageOf, SunabaError } from "./errors";

export type Message = [kind: MessageKind, id: number, json: string, parts: Part[]];

/** Documented in crates/node/src/lib.rs. */
export interface NativeBridge {
  take(): Message | null;
  awaitBriefly(): boolean | null;
  request(id: number, sandbox: number, method: string, json: string, bytes?: Uint8Array, cancelled?: boolean): void;
  requestNow(sandbox: number, method: string, json: string): string;
  cancel(id: number): void;
  answer(id: number, json: string, bytes?: Uint8Array): void;
  release(sandbox: number): void;
}

// Not the module's own `require`, which a bundler would follow into the binary.
const load = createRequire(__filename);

/** Where a module is, as seen from this code or from the file `from`. */
export function resolve(request: string, from?: string): string | undefined {
  try {
    return (from ? createRequire(from) : load).resolve(request);
  } catch {
    return undefined;
  }
}

let root: string | undefined;

/** A file of the installed package, also when this code has been bundled into another. */
export function packagePath(...names: string[]): string {
  root ??= dirname(resolve("sunaba/package.json") ?? __dirname);
  return join(root, ...names);
}

/** This machine's name among the platform packages, as napi-rs spells it. */
export function platformName(): string {
  const { platform, arch } = process;
  if (platform === "win32") return `win32-${arch}-msvc`;
  if (platform !== "linux") return `${platform}-${arch}`;
  const report = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return `linux-${arch}-${report.header.glibcVersionRuntime ? "gnu" : "musl"}`;
}

let binaries: string | undefined;

/** A file that is built for this machine: from a local build, or else from the platform's package. */
export function binaryPath(...names: string[]): string {
  binaries ??= existsSync(packagePath("sunaba.node"))
    ? packagePath()
    : dirname(resolve(`sunaba-${platformName()}/package.json`) ?? packagePath("package.json"));
  return join(binaries, ...names);
}

/** The machine's memory, or the container's if that is less. Without a limit, Node reports 0 or a huge number. */
function availableMemory(): number {
  return Math.min(totalmem() || Infinity, process.constrainedMemory?.() || Infinity);
}

export function loadBridge(ring: () => void): NativeBridge {
  try {
    return new (load(binaryPath("sunaba.node")).Bridge)(ring, availableMemory());
  } catch (cause) {
    const reason = messageOf(cause).split("\n")[0];
    throw new SunabaError("unsupported", `sunaba's native addon for ${platformName()} did not load: ${reason}`, {
      hint: `Install the package sunaba-${platformName()} on this machine (node_modules copied from another system will not do), or run "npm run build" in a checkout.`,
      cause,
    });
  }
}
