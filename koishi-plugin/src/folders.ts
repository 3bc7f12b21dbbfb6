// The channels' folders on the host: DATA/channels/NAME/{channel.json,workspace}.
import { createHash } from "node:crypto";
import { chmod, lstat, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/** A Koishi session is one. */
export interface Channel {
  platform: string;
  channelId?: string;
}

const RECORD = "channel.json";
const RECORD_VERSION = 1;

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

export async function createFolder(folder: string, { platform, channelId }: Channel): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeFile(
    join(dirname(folder), RECORD),
    `${JSON.stringify({ version: RECORD_VERSION, platform, channelId })}\n`,
  );
}

/** The channels that have a folder. Whatever else lies in `root` is passed over. */
export async function storedChannels(root: string): Promise<Channel[]> {
  const channels: Channel[] = [];
  for (const name of await readdir(root).catch(() => [])) {
    const record = await readFile(join(root, name, RECORD), "utf8")
      .then(JSON.parse)
      .catch(() => undefined);
    if (record?.version === RECORD_VERSION) channels.push({ platform: record.platform, channelId: record.channelId });
  }
  return channels;
}

/** The bytes in the files that can be read. Scripts may be changing them meanwhile. */
export async function folderSize(root: string): Promise<number> {
  let total = 0;
  const folders = [root];
  for (const folder of folders) {
    for (const name of await readdir(folder).catch(() => [])) {
      const stats = await lstat(join(folder, name)).catch(() => undefined);
      if (stats?.isDirectory()) folders.push(join(folder, name));
      else total += stats?.size ?? 0;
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
