// The disk that all channels share. An open sandbox holds its whole quota, so the total cannot be passed.
import { folderSize } from "./folders";

/** Measuring reads every file's size, and the console asks every few seconds. */
const SIZE_LIFETIME_MS = 30_000;

export class Disk {
  private readonly sizes = new Map<string, { bytes: Promise<number>; measuredAt: number }>();
  private readonly held = new Map<string, number>();

  constructor(readonly totalBytes: number) {}

  sizeOf(folder: string, maxAgeMs = SIZE_LIFETIME_MS): Promise<number> {
    const known = this.sizes.get(folder);
    if (known && Date.now() - known.measuredAt < maxAgeMs) return known.bytes;
    const bytes = folderSize(folder);
    this.sizes.set(folder, { bytes, measuredAt: Date.now() });
    return bytes;
  }

  /** Holds up to `quota` for `folder` beside the other `folders`, and gives how much. It is less when the disk is full. */
  async hold(folder: string, quota: number, folders: string[], maxAgeMs = Infinity): Promise<number> {
    const others = new Set([...folders, ...this.held.keys()].filter((other) => other !== folder));
    const sizes = new Map<string, number>();
    for (const other of others) {
      const size = await this.sizeOf(other, maxAgeMs);
      // If it closes while the rest are measured, its size here is stale, and what it held is the safe figure.
      sizes.set(other, Math.max(size, this.held.get(other) ?? 0));
    }
    for (const [other, bytes] of this.held) {
      if (other !== folder) sizes.set(other, Math.max(bytes, sizes.get(other) ?? 0));
    }
    const taken = [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0);
    const granted = Math.max(1, Math.min(quota, this.totalBytes - taken));
    // Only the operator changes a closed workspace, so it is measured again only when that could help.
    if (granted < quota && maxAgeMs === Infinity) return this.hold(folder, quota, folders, SIZE_LIFETIME_MS);
    this.held.set(folder, granted);
    return granted;
  }

  heldBy(folder: string): number | undefined {
    return this.held.get(folder);
  }

  /** For a folder whose sandbox has closed, or which has been deleted. */
  release(folder: string): void {
    this.sizes.delete(folder);
    this.held.delete(folder);
  }
}
