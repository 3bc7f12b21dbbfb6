// The channels' folders on the host: DATA/channels/NAME/{channel.json,workspace}.
import { createHash } from "node:crypto";
import { chmod, lstat, mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** A Koishi session is one. */
export interface Channel {
  platform: string;
  channelId?: string;
}

export interface StoredChannel extends Channel {
  /** The group's name, or the user's, when it was last opened. */
  name?: string;
  /** When its sandbox was last used or closed, in milliseconds since 1970. */
  usedAt: number;
}

const RECORD = "channel.json";
const RECORD_VERSION = 1;
/** What sunaba's quota charges for a name. */
const ENTRY_BYTES = 512;

export function channelLabel({ platform, channelId }: Channel): string {
  return `${platform}:${channelId}`;
}

/** The start of the name is for people. The hash keeps apart ids that a filesystem would confuse. */
export function workspaceFolder(root: string, { platform, channelId }: Channel): string {
  if (!platform || !channelId) throw new TypeError("a workspace needs a platform and a channelId");
  const readable = `${platform}-${channelId}`.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  const hash = createHash("sha256")
    .update(JSON.stringify([platform, channelId]))
    .digest("hex");
  return join(root, `${readable.slice(0, 40)}-${hash.slice(0, 24)}`, "workspace");
}

async function readRecord(path: string): Promise<StoredChannel | undefined> {
  try {
    const { version, platform, channelId, name } = JSON.parse(await readFile(path, "utf8"));
    if (version !== RECORD_VERSION || !platform || !channelId) return undefined;
    return { platform, channelId, name, usedAt: (await stat(path)).mtimeMs };
  } catch {
    return undefined;
  }
}

/** Without a `name`, the one that it had is kept. */
export async function createFolder(folder: string, { platform, channelId }: Channel, name?: string): Promise<void> {
  const path = join(dirname(folder), RECORD);
  const record = { version: RECORD_VERSION, platform, channelId, name: name || (await readRecord(path))?.name };
  await mkdir(folder, { recursive: true });
  // Renamed into place: a folder whose record cannot be read would count for no total.
  await writeFile(`${path}.new`, `${JSON.stringify(record)}\n`);
  await rename(`${path}.new`, path);
}

export async function markUsed(folder: string): Promise<void> {
  const now = new Date();
  // The operator may have deleted it.
  await utimes(join(dirname(folder), RECORD), now, now).catch(() => undefined);
}

/** The channels that have a folder. Whatever else lies in `root` is passed over. */
export async function storedChannels(root: string): Promise<StoredChannel[]> {
  const channels: StoredChannel[] = [];
  for (const name of await readdir(root).catch(() => [])) {
    const channel = await readRecord(join(root, name, RECORD));
    if (channel && dirname(workspaceFolder(root, channel)) === join(root, name)) channels.push(channel);
  }
  return channels;
}

/** As the quota counts it, of the files that can be read. Scripts may be changing them meanwhile. */
export async function folderSize(root: string): Promise<number> {
  let total = 0;
  const folders = [root];
  for (const folder of folders) {
    for (const name of await readdir(folder).catch(() => [])) {
      const stats = await lstat(join(folder, name)).catch(() => undefined);
      total += ENTRY_BYTES + (stats?.isFile() ? stats.size : 0);
      if (stats?.isDirectory()) folders.push(join(folder, name));
    }
  }
  return total;
}

/** Also where a script has taken away a folder's permissions. No sandbox may have it open. */
export async function removeFolder(root: string): Promise<void> {
  const folders = [root];
  for (const folder of folders) {
    // What fails here fails again in `rm`, which reports it.
    await chmod(folder, 0o700).catch(() => undefined);
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    for (const entry of entries) if (entry.isDirectory()) folders.push(join(folder, entry.name));
  }
  await rm(root, { recursive: true, force: true });
}
