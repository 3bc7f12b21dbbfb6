// Where packages come from: the registry, a tarball or a folder.

const { Buffer } = require("buffer");
const { createHash } = require("crypto");
const fs = require("fs");
const path = require("path");
const semver = require("vendor/semver");
const { Exchange } = require("internal/exchange");
const { NpmError } = require("internal/npm/output");
const tar = require("internal/npm/tar");

/** The registry's short form of a package's versions. */
const ABBREVIATED = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*";
const ALGORITHMS = ["sha512", "sha384", "sha256", "sha1"];
const AT_ONCE = 8;

const integrityOf = (bytes, algorithm = "sha512") =>
  `${algorithm}-${createHash(algorithm).update(bytes).digest("base64")}`;

function verify(bytes, integrity, what) {
  const listed = integrity.split(/\s+/).map((hash) => hash.replace(/\?.*/, ""));
  const algorithm = ALGORITHMS.find((name) => listed.some((hash) => hash.startsWith(`${name}-`)));
  const actual = integrityOf(bytes, algorithm);
  if (listed.includes(actual)) return;
  throw new NpmError("EINTEGRITY", `${what}: integrity checksum failed: wanted ${integrity} but got ${actual}`);
}

/** Calls `work` for each item, a few at a time. After a failure it starts no more, and waits for the rest. */
async function inParallel(items, work) {
  const pending = [...items];
  const failures = [];
  const worker = async () => {
    while (pending.length > 0 && failures.length === 0)
      await work(pending.shift()).catch((error) => failures.push(error));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  if (failures.length > 0) throw failures[0];
}

class Sources {
  #config;
  #root;
  #documents = new Map();

  constructor({ config, root }) {
    this.#config = config;
    this.#root = root;
  }

  #registryOf(name) {
    const url = this.#config[`${name.split("/")[0]}:registry`] ?? this.#config.registry;
    if (url) return url.replace(/\/*$/, "/");
    const advice = "Only file: dependencies can be installed. The operator can set the option javascript.registry.";
    throw new NpmError("ENOREGISTRY", `Cannot fetch ${name}: this sandbox has no npm registry.\n${advice}`);
  }

  /** A token from .npmrc goes only to the addresses that it is listed for. */
  #authorization(url) {
    const suffix = ":_authToken";
    const address = url.replace(/^https?:/, "");
    const covers = (key) => address.startsWith(key.slice(0, -suffix.length).replace(/\/*$/, "/"));
    const keys = Object.keys(this.#config).filter((key) => key.startsWith("//") && key.endsWith(suffix) && covers(key));
    const [closest] = keys.sort((a, b) => b.length - a.length);
    return closest === undefined ? [] : [["authorization", `Bearer ${this.#config[closest]}`]];
  }

  async #get(url, accept = "*/*") {
    if (this.#config.offline) throw new NpmError("ENOTCACHED", `request to ${url} failed: --offline is set`);
    const headers = [["accept", accept], ["accept-encoding", "gzip"], ...this.#authorization(url)];
    const exchange = new Exchange();
    const chunks = [];
    let response;
    try {
      response = await exchange.send({ method: "GET", url, headers, redirects: 20 });
      for (let chunk = await exchange.read(); chunk !== undefined; chunk = await exchange.read()) chunks.push(chunk);
    } catch (error) {
      throw new NpmError(error.code, `request to ${url} failed, reason: ${error.message}`);
    }
    const { status, reason } = response;
    if (status !== 200) throw new NpmError(`E${status}`, `${status} ${reason} - GET ${url}`);
    const isPacked = response.headers.some(([name, value]) => /^content-encoding$/i.test(name) && value === "gzip");
    return isPacked ? require("zlib").gunzipSync(Buffer.concat(chunks)) : Buffer.concat(chunks);
  }

  /** All that the registry knows of a package. */
  async document(name, accept = "application/json") {
    const url = this.#registryOf(name) + name.replace("/", "%2f");
    const body = await this.#get(url, accept);
    try {
      return JSON.parse(body.toString());
    } catch (error) {
      throw new NpmError("FETCH_ERROR", `invalid json response body at ${url} reason: ${error.message}`);
    }
  }

  knows(name) {
    return this.#documents.has(name);
  }

  versions(name) {
    if (!this.#documents.has(name)) this.#documents.set(name, this.document(name, ABBREVIATED));
    return this.#documents.get(name);
  }

  /** npm's choice: the default tag if it fits, else the highest version, rather one that is current and runs here. */
  pick(document, wanted) {
    const { versions = {}, "dist-tags": tags = {} } = document;
    const range = semver.validRange(wanted, true) === null ? undefined : new semver.Range(wanted, true);
    const runsHere = ({ engines }) => !engines?.node || semver.satisfies(native.launch.version, engines.node);
    const merit = (manifest) => Number(runsHere(manifest)) * 2 + Number(!manifest.deprecated);
    const tagged = versions[tags[range === undefined ? wanted : this.#config.tag]];
    if (tagged && (!range || ((wanted === "*" || range.test(tagged.version)) && merit(tagged) === 3))) return tagged;
    const fitting = Object.values(versions).filter(({ version }) => range?.test(version));
    const [best] = fitting.sort((a, b) => merit(b) - merit(a) || semver.rcompare(a.version, b.version, true));
    if (best) return best;
    throw new NpmError("ETARGET", `No matching version found for ${document.name}@${wanted}.`);
  }

  /** The manifest that a parsed specifier leads to, with `resolved` and `integrity`. */
  async manifest(spec) {
    if (spec.type === "alias") return this.manifest(spec.subSpec);
    if (spec.registry) {
      const { dist = {}, ...manifest } = this.pick(await this.versions(spec.name), spec.fetchSpec);
      const sha1 = dist.shasum && `sha1-${Buffer.from(dist.shasum, "hex").toString("base64")}`;
      return { ...manifest, name: spec.name, resolved: dist.tarball, integrity: dist.integrity ?? sha1 };
    }
    if (spec.type === "git") {
      throw new NpmError("EUNSUPPORTED", `${spec.raw}: git dependencies are not supported in this sandbox`);
    }
    const resolved = spec.type === "file" ? `file:${path.relative(this.#root, spec.fetchSpec)}` : spec.fetchSpec;
    const packed = await this.tarball(spec.raw, { resolved });
    return { ...tar.manifestOf(packed), resolved, integrity: integrityOf(packed) };
  }

  /** A lock file names its author's registry. The same tarball is asked of ours, and its hash shows that it is the same. */
  #addressOf(name, { version, resolved, integrity }) {
    const usual = `${name}/-/${name.split("/").pop()}-${version}.tgz`;
    const isUsual = resolved === undefined || (integrity !== undefined && resolved.endsWith(`/${usual}`));
    return isUsual ? this.#registryOf(name) + usual : resolved;
  }

  /** @param {{ version?: string, resolved?: string, integrity?: string }} entry */
  async tarball(name, entry) {
    const packed = entry.resolved?.startsWith("file:")
      ? fs.readFileSync(path.resolve(this.#root, entry.resolved.slice("file:".length)))
      : await this.#get(this.#addressOf(name, entry));
    if (entry.integrity !== undefined) verify(packed, entry.integrity, `${name}@${entry.version}`);
    return packed;
  }
}

module.exports = { Sources, inParallel, integrityOf };
