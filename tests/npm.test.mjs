// npm against a registry. What needs none is recorded from the real npm, in cases/node/npm.sh.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { createSandbox } from "sunaba";
import { startRegistry } from "./support/registry.mjs";

const command = (source) => ({ bin: "cli.js", files: { "cli.js": `#!/usr/bin/env node\r\n${source}` } });
const PACKAGES = {
  "leaf@1.0.0": {},
  "leaf@1.2.0": {},
  "leaf@2.0.0": { license: "MIT" },
  "old@1.0.0": { dependencies: { leaf: "^1.0.0" }, files: { "index.js": 'module.exports = require("leaf")' } },
  "@scope/tool@1.0.0": {
    dependencies: { leaf: "2" },
    ...command('console.log(require("leaf"), process.argv.slice(2))'),
  },
  "plugin@1.0.0": {
    peerDependencies: { leaf: "^1.0.0", absent: "*" },
    peerDependenciesMeta: { absent: { optional: true } },
  },
  "mac@1.0.0": { os: ["darwin"] },
  "addon@1.0.0": { files: { "binding.gyp": "{}" } },
  "tolerant@1.0.0": { optionalDependencies: { mac: "1", addon: "1", unpublished: "1" } },
  "hooked@1.0.0": { scripts: { postinstall: "echo $npm_package_name > ran; echo noise", prepare: "touch prepared" } },
  "failing@1.0.0": { dependencies: { leaf: "2" }, scripts: { install: "echo why >&2; exit 7" } },
  "ping@1.0.0": { dependencies: { pong: "1" } },
  "pong@1.0.0": { dependencies: { ping: "1" } },
  "escaper@1.0.0": {
    bin: { "../../../escaped-bin": "../../../package.json" },
    files: { "../../escaped": "x", out: { target: "/tmp" }, "out/escaped": "x" },
  },
  "misnamed@1.0.0": { dependencies: { "../escaped": "npm:leaf@1" } },
};

describe("npm with a registry", () => {
  let registry;
  before(async () => {
    registry = await startRegistry(PACKAGES);
  });
  after(() => registry.close());

  async function run(script, options) {
    const { url } = registry;
    const box = await createSandbox({ javascript: { registry: url }, network: { allow: [url] }, ...options });
    try {
      return await box.exec(`mkdir app; cd app; echo '{"name":"app"}' > package.json\n${script}`);
    } finally {
      await box.close();
    }
  }

  async function lines(script) {
    const { stdout, stderr, exitCode } = await run(`set -e\n${script}`);
    assert.equal(exitCode, 0, stderr);
    return stdout.trimEnd().split("\n");
  }

  const LOCKED = `jq -r '.packages | del(.[""]) | to_entries[] | [.key, .value.version, (.value | to_entries[] | select(.value == true) | .key)] | join(" ")' package-lock.json`;

  it("hoists what it can, nests what conflicts, and saves ranges", async () => {
    const script = `npm i -s leaf old; npm i -s -D -E @scope/tool; npm i -s one@npm:leaf@~1.0.0 ping; ${LOCKED}
      jq -c . package.json; node -p 'require("leaf") + " " + require("old") + " " + require("one")'; npx tool -x`;
    assert.deepEqual(await lines(script), [
      "node_modules/@scope/tool 1.0.0 dev",
      "node_modules/leaf 2.0.0",
      "node_modules/old 1.0.0",
      "node_modules/old/node_modules/leaf 1.2.0",
      "node_modules/one 1.0.0",
      "node_modules/ping 1.0.0",
      "node_modules/pong 1.0.0",
      '{"name":"app","dependencies":{"leaf":"^2.0.0","old":"^1.0.0","one":"npm:leaf@~1.0.0","ping":"^1.0.0"},"devDependencies":{"@scope/tool":"1.0.0"}}',
      "leaf@2.0.0 leaf@1.2.0 leaf@1.0.0",
      "leaf@2.0.0 [ '-x' ]",
    ]);
  });

  it("keeps locked versions until it is asked to update, and moves aside what a new version would break", async () => {
    const show = `node -p 'require("leaf") + " " + require("old")'`;
    const script = `npm i -s leaf@1.0.0 old; rm -r node_modules; npm i -s; ${show}; npm update -s; ${show}
      npm i -s leaf@latest; ${show}; npm rm -s old; find node_modules -name index.js`;
    const expected = [
      "leaf@1.0.0 leaf@1.0.0",
      "leaf@1.2.0 leaf@1.2.0",
      "leaf@2.0.0 leaf@1.2.0",
      "node_modules/leaf/index.js",
    ];
    assert.deepEqual(await lines(script), expected);
  });

  it("raises ranges with update --save, and keeps both halves of a version 2 lock file", async () => {
    const script = `npm i -s --lockfile-version=2 leaf@1.0.0 old; npm i -s -D one@npm:leaf@1.0.0; npm i -s -E two@npm:leaf@2
      npm update -s; jq -c .dependencies package.json; npm update -s --save one; jq -c .dependencies.leaf package.json
      npm update -s --save; jq -c 'del(.name)' package.json; jq -c '.packages[""].dependencies.leaf' package-lock.json
      jq -c '.lockfileVersion, (.dependencies | map_values(del(.resolved, .integrity)))' package-lock.json`;
    assert.deepEqual(await lines(script), [
      '{"leaf":"^1.0.0","old":"^1.0.0","two":"npm:leaf@2.0.0"}',
      '"^1.0.0"',
      '{"dependencies":{"leaf":"^1.2.0","old":"^1.0.0","two":"npm:leaf@^2.0.0"},"devDependencies":{"one":"npm:leaf@^1.2.0"}}',
      '"^1.2.0"',
      "2",
      '{"leaf":{"version":"1.2.0"},"old":{"version":"1.0.0","requires":{"leaf":"^1.0.0"}},"one":{"version":"npm:leaf@1.2.0","dev":true},"two":{"version":"npm:leaf@2.0.0"}}',
    ]);
  });

  it("installs another registry's lock file from its own, and checks each hash", async () => {
    const setUp = `npm i -s old; npm i -s -D ping; rm -r node_modules; sed -i 's|http://[^/]*|https://elsewhere.invalid|' package-lock.json`;
    assert.deepEqual(await lines(`${setUp}; npm ci -s --omit=dev; ls node_modules`), ["leaf", "old"]);
    const damaged = await run(`${setUp}; sed -i 's/sha512-..../sha512-AAAA/' package-lock.json; npm ci; ls`);
    assert.match(damaged.stderr, /code EINTEGRITY/);
    assert.equal(damaged.stdout, "package-lock.json\npackage.json\n");
  });

  it("reads a lock file of version 1", async () => {
    const lock = {
      lockfileVersion: 1,
      dependencies: { old: { version: "1.0.0", requires: { leaf: "^1.0.0" } }, leaf: { version: "1.0.0" } },
    };
    const script = `npm pkg set dependencies.old=1; echo '${JSON.stringify(lock)}' > package-lock.json; npm ci -s; node -p 'require("old")'`;
    assert.deepEqual(await lines(script), ["leaf@1.0.0"]);
  });

  it("installs peers, refuses a conflict between them, and follows overrides", async () => {
    assert.deepEqual(await lines(`npm i -s plugin; ${LOCKED}`), [
      "node_modules/leaf 1.2.0 peer",
      "node_modules/plugin 1.0.0",
    ]);
    const { stdout, stderr } = await run(
      "npm i leaf@2 plugin || npm i -s --legacy-peer-deps leaf@2 plugin; ls node_modules",
    );
    assert.match(stderr, /code ERESOLVE.*peer leaf@"\^1.0.0" from plugin@1.0.0/s);
    assert.equal(stdout, "leaf\nplugin\n");
    assert.deepEqual(await lines(`npm pkg set overrides.old.leaf=2.0.0; npm i -s old; node -p 'require("old")'`), [
      "leaf@2.0.0",
    ]);
  });

  it("names a native addon, and does without an optional one", async () => {
    const { stderr, exitCode } = await run("npm i addon");
    assert.match(stderr, /addon@1.0.0 is a native addon/);
    assert.equal(exitCode, 1);
    assert.deepEqual(await lines("npm i -s tolerant; ls node_modules"), ["tolerant"]);
  });

  it("runs install scripts quietly and once, and none with --ignore-scripts", async () => {
    const script = `npm i -s --ignore-scripts hooked; ls node_modules/hooked | xargs; npm ci -s; ls node_modules/hooked | xargs
      rm node_modules/hooked/ran; npm i -s leaf; ls node_modules/hooked | xargs`;
    assert.deepEqual(await lines(script), [
      "index.js package.json",
      "index.js package.json ran",
      "index.js package.json",
    ]);
  });

  it("leaves the project as it was when an install fails", async () => {
    const state = "find . -type f | sort | xargs md5sum";
    const { stdout, stderr } = await run(
      `npm i -s leaf@1; ${state} > ../a; npm i failing leaf@2; echo $?; npm i nothing; npm i leaf@9; ${state} | cmp - ../a`,
    );
    assert.equal(stdout, "7\n");
    assert.match(stderr, /code 7.*why.*code E404.*No matching version found for leaf@9/s);
  });

  it("writes nothing outside a package's folder", async () => {
    const { stdout, stderr } = await run("npm i -s escaper; npm i misnamed; find /home /tmp -name 'escaped*' | sort");
    const inside = ["node_modules/.bin/escaped-bin", "node_modules/escaper/out/escaped"];
    assert.deepEqual(
      stdout
        .trimEnd()
        .split("\n")
        .map((path) => path.replace(/.*app\//, "")),
      inside,
    );
    assert.match(stderr, /EINVALIDPACKAGENAME/);
  });

  it("links to a package of another project without replacing it", async () => {
    const script = `npm i -s leaf; echo edited > node_modules/leaf/index.js; mkdir ../other; cd ../other
      npm i -s ../app/node_modules/leaf; npm ci -s; cat node_modules/leaf/index.js`;
    assert.deepEqual(await lines(script), ["edited"]);
  });

  it("fetches a command for npx away from the project, and installs one globally", async () => {
    const script =
      "npx -y @scope/tool a; npx --no @scope/tool b; ls; npm i -s -g @scope/tool; tool c; npm rm -s -g @scope/tool; ls /usr/local/bin";
    assert.deepEqual(await lines(script), [
      "leaf@2.0.0 [ 'a' ]",
      "leaf@2.0.0 [ 'b' ]",
      "package.json",
      "leaf@2.0.0 [ 'c' ]",
    ]);
  });

  it("keeps a dependency in the groups that may share it, and uninstalls it from every field", async () => {
    const script = `npm pkg set devDependencies.leaf=1 optionalDependencies.leaf=1; npm i -s leaf; jq -c keys package.json
      npm pkg set peerDependencies.leaf=1 'bundleDependencies[]=leaf'
      npm rm -s leaf; jq -c . package.json`;
    assert.deepEqual(await lines(script), ['["devDependencies","name","optionalDependencies"]', '{"name":"app"}']);
  });

  it("moves a development dependency along with the same peer", async () => {
    const script = "npm i -s -D leaf@1; npm i -s --save-peer leaf@2; jq -r '.[] | objects | .leaf' package.json";
    assert.deepEqual(await lines(script), ["^2.0.0", "^2.0.0"]);
  });

  it("warns of a setting in .npmrc that it does not follow", async () => {
    assert.match((await run("echo install-strategy=nested > .npmrc; npm i")).stderr, /Ignoring.*install-strategy/);
  });

  it("packs the commands in directories.bin", async () => {
    const script = `mkdir b; touch b/t other; npm pkg set version=1.0.0 directories.bin=b 'files[]=lib'
      npm pack --json | jq -r '.[0].files[].path'`;
    assert.deepEqual(await lines(script), ["b/t", "package.json"]);
  });

  it("takes --location=global for -g", async () => {
    const script = "npm i -s --location global @scope/tool; ls; ls /usr/local/bin";
    assert.deepEqual(await lines(script), ["package.json", "tool"]);
  });

  it("tells of versions", async () => {
    const script =
      "npm view leaf version; npm i -s leaf@1.0.0; npm outdated --json | jq -c '.leaf | [.current, .wanted, .latest]'";
    assert.deepEqual(await lines(script), ["2.0.0", '["1.0.0","1.2.0","2.0.0"]']);
  });

  it("has no registry by default, and reaches none that the network policy leaves out", async () => {
    const seen = registry.requests.length;
    assert.match((await run("npm i leaf", { javascript: true })).stderr, /ENOREGISTRY.*javascript\.registry/s);
    assert.match((await run("npm i leaf", { network: false })).stderr, /request to .* failed/);
    assert.equal(registry.requests.length, seen);
    await assert.rejects(createSandbox({ javascript: { registry: "https://a:b@example.invalid" } }), /credentials/);
  });
});
