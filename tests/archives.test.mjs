import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { describe, it } from "node:test";
import { gunzipSync } from "node:zlib";
import { folder, inOwnProcess, output, sandbox } from "./support/fixtures.mjs";

const TOOLS = ["tar", "gzip", "bzip2", "xz", "zstd", "zip", "unzip"];
const absent = TOOLS.filter((tool) => spawnSync(tool, ["-h"], { stdio: "ignore" }).error);
const withRealTools = { skip: absent.length > 0 && !process.env.CI && `needs ${absent.join(", ")}` };

/** A sandbox in a host folder, where python3 has run `code`. */
async function prepared(t, code, limits) {
  const source = folder(t);
  execFileSync("python3", ["-c", `import io, tarfile, zipfile\n${code}`], { cwd: source });
  return sandbox(t, { mounts: [{ source, target: "/in" }], limits });
}

describe("archives", () => {
  it("hold one sound gzip stream however the input falls into chunks, also with no thread to spare", async (t) => {
    const text = Buffer.from(Array.from({ length: 150_000 }, (_, index) => `${index % 5003} line\n`).join(""));
    const [box, alone] = [await sandbox(t), await sandbox(t, { limits: { maxProcesses: 1 } })];
    for (const length of [0, 2 ** 18 - 1, 2 ** 18, 2 ** 18 + 1, 2 ** 19, text.length]) {
      const options = { stdin: text.subarray(0, length), encoding: "buffer" };
      const { stdout } = await box.exec("gzip", options);
      assert.ok(gunzipSync(stdout).equals(options.stdin), `${length} bytes`);
      assert.ok((await alone.exec("gzip", options)).stdout.equals(stdout));
    }
  });

  it("are read by the real tools, and theirs by us", withRealTools, async (t) => {
    const source = folder(t, { "d/报告.txt": "砂".repeat(5000), [`d/${"long/".repeat(30)}f`]: "deep\n" });
    const box = await sandbox(t, { mounts: [{ source, target: "/m", mode: "rw" }], cwd: "/m" });
    const real = (script) =>
      execFileSync("bash", ["-ec", script], {
        cwd: source,
        encoding: "utf8",
        env: { ...process.env, LC_ALL: "C.UTF-8" },
      });
    const pack = (who, format) =>
      `for x in tgz tbz2 txz tzst; do tar ${format} -caf ${who}.$x d; done; zip -qr ${who}.zip d`;
    const check = (who) => `sums() { cd $1; find d -type f | sort | xargs md5sum; }; for f in ${who}.*; do mkdir out
      case $f in *.zip) unzip -q $f -d out;; *) tar xf $f -C out;; esac; [ "$(sums out)" = "$(sums .)" ] && echo same; rm -r out; done`;
    assert.equal(await output(box, pack("ours", "")), "");
    real(pack("theirs", "--format=pax"));
    assert.deepEqual([real(check("ours")), await output(box, check("theirs"))], Array(2).fill("same\n".repeat(5)));
  });

  it("have their Chinese names from Windows read", async (t) => {
    const box = await prepared(
      t,
      String.raw`
with zipfile.ZipFile("w.zip", "w") as archive:
    member = zipfile.ZipInfo("AAAA\\BBBB.txt")
    member.create_system = 0
    archive.writestr(member, "x")
data = open("w.zip", "rb").read()
open("w.zip", "wb").write(data.replace(b"AAAA", "资料".encode("gbk")).replace(b"BBBB", "報告".encode("gbk")))`,
    );
    assert.equal(
      await output(box, "unzip -q /in/w.zip; find -type f; unzip -O cp936 -Z1 /in/w.zip"),
      "./资料/報告.txt\n资料/報告.txt\n",
    );
  });

  it("have the encoding of their names detected, and keep the names when they are updated", async (t) => {
    const names = { gbk: "报告.txt", shift_jis: "資料/表.csv", cp437: "Größe.txt", cp866: "отчёт.txt" };
    const box = await prepared(
      t,
      `
for encoding, name in ${JSON.stringify(names)}.items():
    stored = name.encode(encoding)
    with zipfile.ZipFile(f"{encoding}.zip", "w") as archive:
        archive.writestr("A" * len(stored), "x")
        archive.comment = b"kept"
    data = open(f"{encoding}.zip", "rb").read()
    open(f"{encoding}.zip", "wb").write(data.replace(b"A" * len(stored), stored))`,
    );
    for (const [encoding, name] of Object.entries(names)) {
      const script = `cp /in/${encoding}.zip a.zip; unzip -Z1 a.zip; unzip -O ${encoding} -Z1 a.zip; : > é; zip -q a.zip é; unzip -Z1 a.zip; unzip -qz a.zip`;
      assert.equal(await output(box, script), `${name}\n${name}\n${name}\né\nkept\n`);
    }
  });

  it("put nothing outside their target", async (t) => {
    const box = await prepared(
      t,
      `
with tarfile.open("t.tar", "w") as archive:
    for name, kind, link in [("../a", b"0", ""), ("/tmp/b", b"0", ""), ("up", b"2", "/tmp"), ("up/c", b"0", ""),
                             ("hard", b"1", "up/victim"), ("soft", b"2", "/tmp/victim"), ("soft", b"0", "")]:
        member = tarfile.TarInfo(name)
        member.type, member.linkname = kind, link
        archive.addfile(member)
with zipfile.ZipFile("z.zip", "w") as archive:
    for name in ["../../d", "up/e", "soft"]:
        archive.writestr(name, "x")`,
    );
    await box.exec("echo safe > /tmp/victim; mkdir /tmp/out");
    const script =
      "cd /tmp; { tar xf /in/t.tar -C out; echo $?; unzip -qo /in/z.zip -d out; echo $?; } 2>/dev/null; cat victim; find -type f";
    assert.equal(await output(box, script), "2\n2\nsafe\n./out/d\n./out/soft\n./out/tmp/b\n./victim\n");
  });

  it("stop at the quota", async (t) => {
    const box = await prepared(
      t,
      `
open("zeros", "wb").write(bytes(5_000_000))
with zipfile.ZipFile("z.zip", "w", zipfile.ZIP_DEFLATED) as archive: archive.write("zeros")
with tarfile.open("t.tgz", "w:gz") as archive: archive.add("zeros")`,
      { maxFileSystemBytes: 1 << 20 },
    );
    assert.match(
      await output(box, "tar xf /in/t.tgz; echo $?; unzip -qo /in/z.zip; echo $?"),
      /No space left.*\n2\n.*No space left on device\n50\n$/s,
    );
  });

  it("fail on a full disk or at the deadline without a word on the host's stderr", () => {
    const program = `require("sunaba").createSandbox({ limits: { maxFileSystemBytes: 1 << 20 } }).then(async (box) => {
      const full = await box.exec("head -c 700000 /dev/urandom > f; zip -q a.zip f; echo $?; ls -A");
      const slow = await box.exec("yes | head -c 100000 > f; while :; do zip -9 a.zip f; done", { timeoutMs: 50 });
      console.log(full.stderr + full.stdout + slow.stopped);
    })`;
    const { stdout, stderr } = inOwnProcess(program);
    assert.match(stdout, /No space left on device\n14\nf\ntimeout\n$/);
    assert.equal(stderr, "");
  });

  it("fail plainly when damaged anywhere", async (t) => {
    const box = await sandbox(t);
    await box.exec(
      "mkdir d; seq 99 > d/a; ln -s a d/l; for x in tar tgz tbz2 txz tzst; do tar caf good.$x d; done; zip -qry good.zip d",
    );
    for (const name of await box.fs.readdir(".").then((names) => names.filter((each) => each.startsWith("good")))) {
      const good = await box.fs.readFile(name);
      for (let round = 0; round < 150; round++) {
        const stdin = Buffer.from(good);
        stdin[(round * 7919) % Math.min(good.length, 2048)] ^= 1 << (round % 8);
        const unpack = name.endsWith("zip") ? "unzip -qo bad" : "tar xf bad";
        const { stderr, stopped } = await box.exec(`cd $(mktemp -d); cat > bad; ${unpack}`, { stdin });
        assert.deepEqual(
          [stopped, /internal error/.test(stderr)],
          [undefined, false],
          `${name}, round ${round}: ${stderr}`,
        );
      }
    }
  });
});
