import type { Context } from "koishi";
import { setProcessLimits } from "sunaba";
import { MIB } from "./config";

/** Leaves a 2 GB server room for Koishi, its other plugins and the QQ client. */
const DEFAULT_CAP_BYTES = 768 * MIB;

/** Caps the memory of all sandboxes while the plugin runs, and gives the cap. The default never raises sunaba's own. */
export function capMemory(ctx: Context, memoryMiB: number | undefined): number {
  try {
    const before = setProcessLimits({}).maxMemoryBytes;
    const maxMemoryBytes = memoryMiB ? memoryMiB * MIB : Math.min(DEFAULT_CAP_BYTES, before);
    setProcessLimits({ maxMemoryBytes });
    ctx.on("dispose", () => void setProcessLimits({ maxMemoryBytes: before }));
    return maxMemoryBytes;
  } catch {
    // The addon did not load, so nothing can run. That is reported with the settings' problems.
    return 0;
  }
}
