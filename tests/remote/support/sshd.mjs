// A real OpenSSH server on loopback, for the user who runs the tests.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { Transform } from "node:stream";
import { Machine, unavailable as notLinux, Service, scratch } from "./machine.mjs";

const SSHD = "/usr/sbin/sshd";

/** Why these tests are skipped, or false. With SUNABA_REQUIRE_SSHD set, they fail instead. */
export const unavailable =
  !process.env.SUNABA_REQUIRE_SSHD && (notLinux || (!existsSync(SSHD) && `${SSHD} is missing: install openssh-server`));

export function makeKey(type = "ed25519", passphrase = "") {
  const path = join(scratch(), "key");
  execFileSync("ssh-keygen", [
    "-q",
    "-t",
    type,
    "-N",
    passphrase,
    "-f",
    path,
    ...(type === "rsa" ? ["-b", "2048"] : []),
  ]);
  return { path, privateKey: readFileSync(path, "utf8"), publicKey: readFileSync(`${path}.pub`, "utf8") };
}

/** Each connection gets its own `sshd -i`, so a test can break connections and no port has to be guessed. */
export class Sshd extends Service {
  user = userInfo().username;
  hostKeys = [makeKey()];
  connections = 0;
  /** More lines for sshd_config. */
  settings = [];
  hasSftp = true;
  /** Further connections are closed at once. */
  maxConnections = Infinity;
  /** While it is set, all that either side sends is lost, as when a NAT forgets the connection. */
  silent = false;

  constructor(machine = new Machine()) {
    super();
    this.machine = machine;
    this.authorizedKeys = join(scratch(), "authorized_keys");
  }

  async start({ publicKey, settings = this.settings } = {}) {
    if (!publicKey) this.userKey = makeKey();
    writeFileSync(this.authorizedKeys, publicKey ?? this.userKey.publicKey);
    // As root it insists on its privilege separation directory.
    if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
    const server = createServer({ pauseOnConnect: true, noDelay: true }, async (socket) => {
      if (this.connections++ >= this.maxConnections) return socket.destroy();
      const options = [
        ...this.hostKeys.map((key) => `HostKey ${key.path}`),
        `AuthorizedKeysFile ${this.authorizedKeys}`,
        `SetEnv HOME=${this.machine.home} TEST_MACHINE=${this.machine.id}`,
        ...(this.hasSftp ? ["Subsystem sftp /usr/lib/openssh/sftp-server"] : []),
        ...["StrictModes no", "UsePAM no", "PasswordAuthentication no", "PermitUserRC no", "LogLevel QUIET"],
        ...settings,
      ];
      const config = join(scratch(), "sshd_config");
      writeFileSync(config, `${options.join("\n")}\n`);
      const child = this.machine.spawn(SSHD, ["-i", "-e", "-f", config], {
        cwd: "/",
        stdio: ["pipe", "pipe", "ignore"],
      });
      for (const stream of [socket, child.stdin]) stream.on("error", () => {});
      const wire = () => new Transform({ transform: (chunk, _, done) => done(null, this.silent ? undefined : chunk) });
      socket.pipe(wire()).pipe(child.stdin);
      child.stdout.pipe(wire()).pipe(socket);
      await once(socket, "close").catch(() => {});
      child.stdin.destroy();
      child.stdout.destroy();
    });
    return this.listen(server);
  }

  get options() {
    const { port, user, userKey, hostKeys, machine } = this;
    return {
      backend: "ssh",
      host: "127.0.0.1",
      port,
      user,
      privateKey: userKey.privateKey,
      hostKey: hostKeys[0].publicKey,
      cwd: join(machine.home, "work"),
    };
  }

  breakConnections() {
    for (const socket of this.sockets) socket.destroy();
  }

  async stop() {
    await super.stop();
    this.machine.destroy();
  }
}
