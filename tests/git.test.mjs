// Our git beside the host's. What one command prints is in tests/cases/git.
import assert from "node:assert/strict";
import { execFile, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { promisify } from "node:util";
import { deflateSync } from "node:zlib";
import { filesIn, folder, output, sandbox } from "./support/fixtures.mjs";
import { IDENTITY, randomMerges, randomSession } from "./support/git.mjs";

const VERSION = spawnSync("git", ["--version"], { encoding: "utf8" }).stdout ?? "";
const needsGit = { skip: (!VERSION || process.platform === "win32") && "needs git and bash" };
const needsSameGit = { skip: needsGit.skip || (!VERSION.includes(" 2.47.") && "needs git 2.47") };
const SEEDS = Number(process.env.GIT_SEEDS ?? 6);

/** What the host's bash and git print for `script`. It must succeed. */
async function real(cwd, script) {
  const env = { PATH: process.env.PATH, HOME: cwd, LC_ALL: "C.UTF-8", TZ: "UTC" };
  return (await promisify(execFile)("bash", ["-c", `${IDENTITY}\n${script}`], { cwd, env, maxBuffer: 1 << 26 })).stdout;
}

/** Runs scripts in a sandbox that has `source` at /m. */
async function ours(t, source, { mode = "rw", ...options } = {}) {
  const box = await sandbox(t, { mounts: [{ source, target: "/m", mode }], cwd: "/m", ...options });
  return Object.assign((script) => output(box, `${IDENTITY}\n${script}`, { timeoutMs: 120_000 }), { box });
}

const HISTORY = `git init -q -b main; mkdir 文档; ln -s n link; echo '#!/bin/sh' > run; chmod +x run
for i in $(seq 40); do seq $((i * 20)) > n; echo $i > 文档/$((i % 5)); git add .; git commit -qm "Step $i"; done
git tag -a v1 -m one HEAD~9`;

describe("random sessions", needsSameGit, () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    it(`print the same, and leave a sound repository: seed ${seed}`, async (t) => {
      const [script, source] = [randomSession(seed, 120), folder(t)];
      const [expected, actual] = await Promise.all([real(folder(t), script), (await ours(t, source))(script)]);
      assert.deepEqual(actual.split("\n$ "), expected.split("\n$ "));
      await real(join(source, "repo"), "git fsck --strict");
    });

    it(`merge moved and replaced files in the same way: seed ${seed}`, async (t) => {
      const script = randomMerges(seed, 12);
      const [expected, actual] = await Promise.all([real(folder(t), script), (await ours(t, folder(t)))(script)]);
      assert.deepEqual(actual.split("\n$ "), expected.split("\n$ "));
    });
  }
});

describe("a repository of the host", needsGit, () => {
  const LOOK = `git status --porcelain; git log --stat --format='%h%d %s'; git diff HEAD~7; git blame n | tail -30
git ls-files -s; git describe`;

  for (const [name, change] of [
    ["packs, deltas and packed refs", "git gc -q --aggressive"],
    ["deltas that name their bases", "git -c repack.useDeltaBaseOffset=false repack -qadf"],
    ["an index of version 3", "touch new; git add -N new"],
    ["an index of version 4", "git update-index --index-version 4"],
    [
      "a split index",
      `git config splitIndex.maxPercentChange 100; git update-index --split-index
echo new > new; echo 0 >> 文档/2; git add new 文档/2; git rm -q 文档/1; ls .git/sharedindex.*`,
    ],
    [
      "a submodule",
      "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub; mkdir sub; git commit -qm sub",
    ],
    ["a shallow history", "git rev-parse HEAD~12 > .git/shallow"],
    ["autocrlf", "git config core.autocrlf true; git config core.safecrlf false; rm n; git checkout -q n"],
  ]) {
    it(`with ${name} is read from a read-only mount, and can be changed`, async (t) => {
      const source = folder(t);
      const expected = await real(source, `{ ${HISTORY}; ${change}; echo more >> run; } >&2; ${LOOK}`);
      assert.equal(await (await ours(t, source, { mode: "ro" }))(LOOK), expected);
      const git = await ours(t, source);
      assert.equal(await git("git commit -qam ours && git gc -q --prune=now"), "");
      assert.equal(
        await real(source, "git fsck --strict --no-dangling; git status -s; git log -1 --format=%s"),
        "ours\n",
      );
    });
  }

  for (const [setup, message] of [
    ["git init -q --object-format=sha256", /extension 'objectformat = sha256' is not supported/],
    ["git init -q; git config core.repositoryformatversion 2", /repo version <= 1, found 2/],
    [
      "git init -q; mkdir d; touch d/a; git add d; git commit -qm d; git sparse-checkout set --sparse-index",
      /sparse index is not supported/,
    ],
  ]) {
    it(`is refused by name after: ${setup}`, async (t) => {
      const source = folder(t);
      await real(source, setup);
      assert.match(await (await ours(t, source))("git status"), message);
    });
  }

  for (const [begin, end] of [
    ["merge side", "merge"],
    ["rebase side", "rebase"],
    ["cherry-pick main..side", "cherry-pick"],
    ["am -3 .git/mail", "am"],
  ]) {
    it(`lets either git finish the ${end} that the other began`, async (t) => {
      const setup = `git init -q -b main; c() { echo $1 > $2; git add .; git commit -qm $1; }
c base f; git checkout -qb side; c s f; c t g; git format-patch --stdout main > .git/mail; git checkout -q main; c m f; c n h`;
      const [start, finish] = [`git ${begin} || :`, `echo both > f; git add f; git ${end} --continue`];
      const results = [];
      for (const weBegin of [undefined, true, false]) {
        const source = folder(t);
        const [host, git] = [(script) => real(source, script), await ours(t, source)];
        await host(setup);
        await (weBegin ? git : host)(start);
        await (weBegin === false ? git : host)(finish);
        results.push(await host("git fsck --strict --no-dangling; git status; git log --format='%H %s'"));
      }
      assert.deepEqual(results, Array(3).fill(results[0]));
    });
  }

  for (const [edits, options] of [
    ["2d; 3s/pick/fixup/; 4s/pick/squash/", ""],
    ["1s/pick/edit/; 2s/pick/fixup -C/; 4s/pick/reword/", "--update-refs"],
    ["2a break", "--rebase-merges --autostash --exec 'git log -1 --oneline >> .git/ran'"],
    ["2d; 4s/pick/edit/", "--signoff -X patience"],
  ]) {
    it(`takes turns with the host's git in rebase -i ${options} (${edits})`, async (t) => {
      const setup = `git init -q -b main; c() { echo $1 >> $2; git add .; git commit -qm $1; }
c base f; git branch side; c a g; c b f; git branch half; c c f; c d h; git checkout -q side; c s i; git checkout -q main`;
      const steps = [
        `GIT_SEQUENCE_EDITOR="sed -i '${edits}'" git rebase -i ${options} side || :`,
        ...Array(3).fill("[ ! -d .git/rebase-merge ] || { echo more >> f; git add f; git rebase --continue || :; }"),
      ];
      const results = [];
      for (const ourTurn of [undefined, 0, 1]) {
        const source = folder(t);
        const [host, git] = [(script) => real(source, script), await ours(t, source)];
        await host(setup);
        for (const [turn, step] of steps.entries()) await (turn % 2 === ourTurn ? git : host)(step);
        results.push(await host("git fsck --strict --no-dangling; git status; git log --all --format='%H%d %B'"));
      }
      assert.deepEqual(results, Array(3).fill(results[0]));
    });
  }

  it("keeps its checkout sparse", async (t) => {
    const source = folder(t);
    await real(
      source,
      `git init -q -b main; git commit -q --allow-empty -m none; mkdir in out; touch top in/a out/b
git add .; git commit -qm all; git sparse-checkout set in`,
    );
    const git = await ours(t, source);
    assert.equal(await git("git checkout -q HEAD~; git checkout -q main; ls"), "in\ntop\n");
    assert.equal(await git("git status"), await real(source, "git status"));
  });

  it("that is large enough for several threads shows the same changes", async (t) => {
    const source = folder(t);
    const LOOK = "git status --porcelain; git diff --stat; git diff --name-status HEAD -- d1 d7";
    const expected = await real(
      source,
      `git init -q; mkdir d{0..11}; for f in d{0..11}/{0..199}; do echo $f > $f; done; ln -s 0 d0/link
touch -d 2020-01-01 d*/*; git add .; git commit -qm all
for f in d*/{7,150}; do echo x >> $f; done; rm d3/9 d11/199; chmod +x d4/4; touch d5/5 d5/new; ln -sf 1 d0/link
mv d7 moved; ln -s moved d7; rm -r d8; touch d8; git update-index --assume-unchanged d1/7
export GIT_OPTIONAL_LOCKS=0; ${LOOK}`,
    );
    for (const mode of ["ro", "overlay", "rw"]) assert.equal(await (await ours(t, source, { mode }))(LOOK), expected);
  });

  it("loses to gc only what has expired, by the times in a cruft pack", async (t) => {
    const source = folder(t);
    const said = await real(
      source,
      `git init -q; git commit -q --allow-empty -m one
for age in 30 3; do id=$(echo $age | git hash-object -w --stdin); echo $id; touch -d "$age days ago" .git/objects/\${id:0:2}/\${id:2}; done
git gc -q --cruft --prune=never; ls .git/objects/pack/*.mtimes >&2; touch -d 2020-01-01 .git/objects/pack/*`,
    );
    const ids = said.trim().split("\n");
    const exists = `for id in ${ids.join(" ")}; do git cat-file -e $id; echo $?; done`;
    assert.equal(
      await (await ours(t, source))(`git gc -q; ${exists}; git gc -q --prune=2.days.ago; ${exists}`),
      "1\n0\n1\n1\n",
    );
  });

  it("has its own gc go by the times in our cruft pack", async (t) => {
    const source = folder(t);
    const ids = await (await ours(t, source))(`git init -q; git commit -q --allow-empty -m one
for age in 9 3; do id=$(echo $age | git hash-object -w --stdin); echo $id; touch -d "$age days ago" .git/objects/\${id:0:2}/\${id:2}; done
git gc -q; git gc -q`);
    const exists = `for id in ${ids.replaceAll("\n", " ")}; do git cat-file -e $id; echo $?; done`;
    assert.equal(
      await real(
        source,
        `git fsck --strict >&2 && git count-objects; ${exists}; git gc -q --cruft --prune=5.days.ago; ${exists}`,
      ),
      "0 objects, 0 kilobytes\n0\n0\n1\n0\n",
    );
  });

  it("keeps through gc the trees that its index has noted", async (t) => {
    const source = folder(t);
    await real(
      source,
      "git init -q; git commit -q --allow-empty -m one; mkdir d; touch d/a; git add d; git write-tree",
    );
    assert.equal(await (await ours(t, source))("git gc -q --prune=now"), "");
    assert.equal(await real(source, "git fsck --strict 2>&1"), "");
  });

  it("is left alone while the host's git holds the index", async (t) => {
    const source = folder(t);
    await real(source, "git init -q; touch a .git/index.lock");
    const said = await (await ours(t, source))("git status -s; git add a");
    assert.match(said, /^\?\? a\nfatal: Unable to create '\/m\/.git\/index.lock': File exists/);
    assert.ok(existsSync(join(source, ".git/index.lock")));
  });

  it("is sound and holds no lock, wherever a command is stopped", async (t) => {
    const source = folder(t);
    const { box } = await ours(t, source);
    await real(
      source,
      `git init -q; printf '#!/bin/sh\\n[ -z "$SLOW" ] || { echo in; sleep 99; }' > .git/hooks/pre-commit; chmod +x .git/hooks/*`,
    );
    const busy =
      "while :; do for i in $(seq 30); do echo $RANDOM > f$i; done; git add .; git commit -qm x; git gc -q; done";
    for (const timeoutMs of [20, 45, 90, 150, 260, 400]) await box.exec(busy, { timeoutMs });
    const stop = new AbortController();
    await box
      .exec("SLOW=1 git commit --allow-empty -am x", { signal: stop.signal, onOutput: () => stop.abort() })
      .catch(() => {});
    await box.close();
    const leftovers = readdirSync(join(source, ".git"), { recursive: true }).filter((path) =>
      /\.lock$|tmp_/.test(path),
    );
    assert.deepEqual(leftovers, []);
    await real(source, "git fsck --strict");
  });
});

describe("damage", () => {
  /** A repository, and ways to put any bytes into it. */
  async function forge(t) {
    const source = folder(t);
    const git = await ours(t, source);
    await git("git init -q");
    const put = (path, bytes) => {
      mkdirSync(dirname(join(source, ".git", path)), { recursive: true });
      writeFileSync(join(source, ".git", path), bytes);
    };
    const store = (kind, body, id) => {
      const object = Buffer.concat([Buffer.from(`${kind} ${body.length}\0`), Buffer.from(body)]);
      id ??= createHash("sha1").update(object).digest("hex");
      put(`objects/${id.slice(0, 2)}/${id.slice(2)}`, deflateSync(object));
      return id;
    };
    const tree = (mode, name, id, as) =>
      store("tree", Buffer.concat([Buffer.from(`${mode} ${name}\0`), Buffer.from(id, "hex")]), as);
    return { source, git, put, store, tree };
  }
  const ID = "1".repeat(40);

  it("in an object is named", async (t) => {
    const { git, put, store } = await forge(t);
    for (const bytes of [
      "",
      "junk",
      deflateSync("blob 5\0ab"),
      deflateSync("blob 99999999999\0"),
      deflateSync("blob 1\0ab"),
    ]) {
      put(`objects/11/${ID.slice(2)}`, bytes);
      assert.match(await git(`git cat-file -p ${ID}`), /^fatal: loose object 1+ .* is corrupt\n$/);
    }
    assert.match(await git(`git ls-tree ${store("tree", "100644 a")}`), /^fatal: tree \w+ is corrupt/);
    assert.match(await git(`git log ${store("commit", "tree x\n")}`), /^fatal: commit \w+ is corrupt/);
    put("index", "DIRC but not an index at all");
    assert.equal(await git("git status"), "fatal: index file corrupt\n");
  });

  it("that nests without end is an error", async (t) => {
    const { git, put, store, tree } = await forge(t);
    tree("40000", "d", ID, ID);
    for (const command of [
      `ls-tree -r ${ID}`,
      `diff 4b825dc642cb6eb9a060e54bf8d69288fbee4904 ${ID}`,
      `read-tree ${ID}`,
    ]) {
      assert.equal(await git(`git ${command}`), "fatal: exceeded maximum allowed tree depth\n");
    }
    store("tag", `object ${ID}\ntype tag\ntag t\n\n`, ID);
    assert.match(await git(`git log ${ID}`), /^fatal: tag 1+ is nested too deeply/);
    // A pack whose one object is a delta against itself.
    const words = (...values) =>
      Buffer.from(values.map((value) => value.toString(16).padStart(8, "0")).join(""), "hex");
    const [self, padding] = [Buffer.alloc(20), Buffer.alloc(40)].map((bytes) => bytes.fill(2));
    put(
      "objects/pack/p.pack",
      Buffer.concat([Buffer.from("PACK"), words(2, 1), Buffer.of(0x72), self, deflateSync("\0\0"), self]),
    );
    put(
      "objects/pack/p.idx",
      Buffer.concat([words(0xff744f63, 2, 0, 0, ...Array(254).fill(1)), self, words(0, 12), padding]),
    );
    assert.match(await git(`git cat-file -p ${self.toString("hex")}`), /^fatal: a delta chain in .* is endless/);
    put("refs/heads/loop", "ref: refs/heads/loop\n");
    assert.match(await git("git log loop"), /leads back to itself/);
    put("config", "[include]\npath = config\n");
    assert.match(await git("git status"), /^fatal: exceeded maximum include depth/);
  });

  it("anywhere in a pack gives an error or an answer, and no crash", async (t) => {
    const box = await sandbox(t);
    await box.exec(`${IDENTITY}\n${HISTORY.replace("seq 40", "seq 6")}; git gc -q; chmod +w .git/objects/pack/*`);
    const errors = new Set();
    for (const path of (await output(box, "ls $PWD/.git/objects/pack/*")).trim().split("\n")) {
      const sound = await box.fs.readFile(path);
      for (let at = 0; at < sound.length; at += 29) {
        await box.fs.writeFile(path, Buffer.from(sound).fill(at % 2 ? 0xff : 0x71, at, Math.min(at + 2, sound.length)));
        const { exitCode, stderr } = await box.exec("git log -p --all >/dev/null");
        assert.ok(exitCode === 0 || (exitCode === 128 && stderr.startsWith("fatal: ")), `${path} at ${at}: ${stderr}`);
        errors.add(stderr.slice(0, 20));
      }
      await box.fs.writeFile(path, sound);
    }
    assert.ok(errors.size > 3);
  });

  it("in a path is not checked out", async (t) => {
    const { source, git, store, tree } = await forge(t);
    const inner = tree("100644", "config", store("blob", "x"));
    const before = filesIn(source)[".git/config"];
    for (const name of [".git", ".GIT", "..", "git~1", ".git. "]) {
      assert.match(await git(`git checkout ${tree("40000", name, inner)} -- .`), /^error: invalid path/);
    }
    assert.equal(filesIn(source)[".git/config"], before);
  });
});

describe("over HTTP", needsGit, () => {
  /** `git http-backend` on loopback. It wants a token. */
  async function serve(t) {
    const root = folder(t);
    await real(
      root,
      `mkdir work; cd work; ${HISTORY}; git clone -q --bare . ../r.git; git -C ../r.git config http.receivepack true`,
    );
    const server = createServer((request, response) => {
      if (request.headers.authorization !== "Bearer secret") return response.writeHead(401).end();
      const [PATH_INFO, QUERY_STRING = ""] = request.url.split("?");
      const cgi = {
        PATH_INFO,
        QUERY_STRING,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"],
      };
      const env = { PATH: process.env.PATH, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", ...cgi };
      const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
      request.pipe(backend.stdin.on("error", () => {}));
      backend.stdout.toArray().then((chunks) => {
        const reply = Buffer.concat(chunks);
        const end = reply.indexOf("\r\n\r\n");
        const headers = Object.fromEntries(
          String(reply.subarray(0, end))
            .split("\r\n")
            .map((line) => line.split(": ")),
        );
        response.writeHead(Number.parseInt(headers.Status ?? "200", 10), headers).end(reply.subarray(end + 4));
      });
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    t.after(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}/`;
    return { root, url, network: { allow: [url], headers: { [url]: { authorization: "Bearer secret" } } } };
  }

  it("clones, pushes and pulls with the operator's credentials", async (t) => {
    const [{ root, url, network }, source] = [await serve(t), folder(t)];
    const git = await ours(t, source, { network });
    assert.equal(await git(`git clone ${url}r.git; git -C r describe --abbrev=0`), "Cloning into 'r'...\nv1\n");
    const pushed = await git(
      "cd r; seq 900 > n; git commit -qam ours; git tag -a v2 -m two; git push --follow-tags origin main main:spare",
    );
    assert.match(
      pushed,
      /^To http.*\n {3}\w+\.\.\w+ {2}main -> main\n \* \[new branch\] .* spare\n \* \[new tag\] .* v2\n$/,
    );
    await real(
      root,
      "cd work; git pull -q ../r.git main; echo x > x; git add x; git commit -qm theirs; git tag -a v3 -m 3; git push -q --tags ../r.git main",
    );
    assert.match(await git("cd r; git push"), /\[rejected\] +main -> main \(fetch first\)/);
    assert.match(await git("cd r; git push -q origin :spare; git pull"), /\[new tag\] +v3 .*Fast-forward/s);
    const state = "git fsck --strict; git show-ref --heads --tags";
    assert.equal(await real(join(source, "r"), state), await real(join(root, "r.git"), state));
    assert.equal(await git("grep -r secret r/.git; git -C r config -l | grep secret"), "");
  });

  it("keeps a history shallow, and deepens it", async (t) => {
    const [{ root, url, network }, source] = [await serve(t), folder(t)];
    const git = await ours(t, source, { network });
    const count = async (script) => {
      assert.equal(await git(script), "");
      return Number(await real(source, "git fsck --strict; git rev-list --count origin/main"));
    };
    assert.equal(await count(`git clone -q --depth 2 ${url}r.git .`), 2);
    assert.equal(await count("git commit -q --allow-empty -m ours; git push -q"), 3);
    await real(
      root,
      "cd work; git pull -q ../r.git main; git commit -q --allow-empty -m theirs; git push -q ../r.git main",
    );
    assert.equal(await count("git fetch -q"), 4);
    assert.equal(await count("git fetch -q --deepen 3"), 7);
    assert.equal(await count("git fetch -q --unshallow"), 42);
  });

  it("clones from a server whose own history is cut, and from one with none", async (t) => {
    const [{ root, url, network }, source] = [await serve(t), folder(t)];
    await real(
      root,
      "git clone -q --bare --depth 3 file://$PWD/work s.git; git init -q --bare -b main e.git; git -C e.git config http.receivepack true",
    );
    const git = await ours(t, source, { network });
    assert.equal(await git(`git clone -q ${url}s.git`), "");
    assert.equal(await real(join(source, "s"), "git fsck --strict; git rev-list --count HEAD"), "3\n");
    await git(`git clone -q ${url}e.git; cd e; git commit -q --allow-empty -m first; git push -q origin HEAD:main`);
    assert.equal(await real(join(root, "e.git"), "git fsck --strict; git log --format=%s"), "first\n");
  });

  it("says why it cannot, and leaves nothing behind", async (t) => {
    const { url, network } = await serve(t);
    for (const [options, name, reason] of [
      [{ allow: [url] }, "r.git", /Authentication failed/],
      [network, "other.git", /repository '.*' not found/],
      [{ ...network, methods: ["GET"] }, "r.git", /network policy/],
    ]) {
      const source = folder(t);
      assert.match(await (await ours(t, source, { network: options }))(`git clone ${url}${name}`), reason);
      assert.deepEqual(readdirSync(source), []);
    }
  });
});

it("a commit with no identity is by the sandbox's user", async (t) => {
  const script = "git init -q; git commit -q --allow-empty -m x; git log --format='%an <%ae>'";
  assert.equal(await output(await sandbox(t), script), "user <user@sandbox>\n");
});
