// An SSH host, as `sunaba cloud` names it in place of a machine's id.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir, userInfo } from "node:os";
import { join } from "node:path";
import { invalid } from "../../check";
import { messageOf } from "../../errors";
import type { SshAccess } from "../../types";

const USUAL_KEYS = ["id_ed25519", "id_ecdsa", "id_rsa"];
const DESTINATION = /^(?:ssh:\/\/)?(?:(?<user>.+)@)?(?:\[(?<ip>[^\]]+)\]|(?<name>[^\s:@/]+))(?::(?<port>\d{1,5}))?$/;

/** No service's ids look like this. */
export const isSshDestination = (id: string): boolean => id.includes("@") || id.startsWith("ssh://");

export interface SshFlags {
  identity?: string;
  "host-key"?: string;
}

async function readKey(path: string): Promise<string> {
  try {
    return await readFile(path, "utf8");
  } catch (error) {
    throw invalid(`cannot read the key ${path}: ${messageOf(error)}`, "Name a private key's file with --identity.");
  }
}

export async function sshAccess(destination: string, flags: SshFlags): Promise<SshAccess> {
  const { user, ip, name, port } = DESTINATION.exec(destination)?.groups ?? {};
  const host = ip ?? name;
  if (!host) throw invalid(`${destination}: expected [USER@]HOST[:PORT]`, "Put an IPv6 address in brackets.");
  const { SUNABA_SSH_PASSWORD: password, SUNABA_SSH_PASSPHRASE: passphrase } = process.env;
  const usual = () => USUAL_KEYS.map((key) => join(homedir(), ".ssh", key)).find((path) => existsSync(path));
  const keyPath = flags.identity ?? (password ? undefined : usual());
  if (!keyPath && !password) {
    throw invalid("there is no key in ~/.ssh", "Name one with --identity, or set SUNABA_SSH_PASSWORD.");
  }
  return {
    backend: "ssh",
    host,
    port: port === undefined ? undefined : Number(port),
    user: user ?? userInfo().username,
    hostKey: flags["host-key"],
    ...(keyPath ? { privateKey: await readKey(keyPath), passphrase } : { password }),
  };
}
