// Runs a script with the real tools, in bubblewrap, without network or the host's own files.
import { spawnSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { CWD, ENV } from "./cases.mjs";

const PASSWD = "root:x:0:0:root:/root:/bin/bash\nuser:x:1000:1000:user:/home/workspace:/bin/bash\n";
const GROUP = "root:x:0:\nuser:x:1000:\n";

/** The real locations of node, python3 and all in SUNABA_ORACLE_BIN, which may lie outside /usr. */
function findPrograms() {
  const ask = (script) => spawnSync("bash", ["-c", script], { encoding: "utf8" }).stdout.split("\n").filter(Boolean);
  const [python] = ask("python3 -c 'import sys; print(sys.executable)'");
  const extra = ask('[ -z "$SUNABA_ORACLE_BIN" ] || printf "%s\\n" "$SUNABA_ORACLE_BIN"/*');
  const programs = { node: process.execPath, python3: python, python };
  for (const path of extra) programs[path.split("/").at(-1)] = path;
  return Object.entries(programs).flatMap(([name, path]) => (path ? [[name, realpathSync(path)]] : []));
}

let programs;

export function runReal(script) {
  programs ??= findPrograms();
  const prefixes = new Set(programs.map(([, path]) => dirname(dirname(path))));
  const args = [
    ...["--unshare-all", "--die-with-parent", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox", "--clearenv"],
    "--new-session",
    ...["--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--dir", CWD, "--chdir", CWD],
    ...["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/magic", ...prefixes]
      .filter((path) => path !== "/")
      .flatMap((path) => ["--ro-bind-try", path, path]),
    ...programs.flatMap(([name, path]) => ["--symlink", path, join("/oracle", name)]),
    ...Object.entries({ ...ENV, PATH: `/oracle:${ENV.PATH}`, USER: "user", LOGNAME: "user" }).flatMap((pair) => [
      "--setenv",
      ...pair,
    ]),
  ];
  // Node's own pipes are sockets, which /dev/stdout and /dev/stderr cannot reopen: hence the two `cat`.
  const wrapper = `printf %s "$2" >/etc/passwd; printf %s "$3" >/etc/group; umask 022
{ SHLVL=0 bash -c -- "$1" bash 2>&1 >&3 3>&- | cat >&2; exit "\${PIPESTATUS[0]}"; } 3>&1 | cat; exit "\${PIPESTATUS[0]}"`;
  const command = ["/bin/bash", "-c", wrapper, "bash", script, PASSWD, GROUP];
  const result = spawnSync("bwrap", [...args, ...command], { stdio: ["ignore", "pipe", "pipe"], timeout: 20_000 });
  if (result.error) throw new Error(`bubblewrap: ${result.error.message}\n${script}`);
  if (result.stderr.toString().startsWith("bwrap:")) throw new Error(result.stderr.toString());
  return result;
}
