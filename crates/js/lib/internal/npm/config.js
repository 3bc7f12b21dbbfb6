// npm's settings: the command line, then the environment, then the .npmrc files, then the sandbox's registry.

const fs = require("fs");
const process = require("process");
const { NpmError, log } = require("internal/npm/output");

const words = (text) => new Set(text.split(/\s+/));
const SWITCHES = words(`all allow-same-version commit-hooks dry-run engine-strict force foreground-scripts
  git-tag-version global help if-present ignore-scripts include-workspace-root init-private json legacy-peer-deps
  offline omit-lockfile-registry-resolved package-lock package-lock-only parseable production save save-dev save-exact
  save-optional save-peer save-prod version workspaces yes`);
const VALUES = words(`call depth init-author-name init-license init-type init-version location lockfile-version loglevel
  message only pack-destination prefix preid registry save-prefix scope script-shell tag tag-version-prefix userconfig`);
const LISTS = words("include omit package workspace");
/** They govern a cache, a terminal or a service that this npm does not have. */
const IDLE_SWITCHES = words(
  "audit color fund prefer-offline prefer-online progress unicode unsafe-perm update-notifier",
);
const IDLE_VALUES = words(`access audit-level auth-type ca cache cache-max cache-min cafile cert cidr diff
  diff-dst-prefix diff-src-prefix diff-unified editor fetch-retries fetch-retry-factor fetch-retry-maxtimeout
  fetch-retry-mintimeout fetch-timeout git heading https-proxy key local-address logs-dir logs-max maxsockets node-gyp
  noproxy otp provenance-file proxy sbom-format sbom-type searchexclude searchlimit searchopts searchstaleness shell
  user-agent viewer which`);
/** Nothing here heeds them, and a warning says so. They are listed so that their values are not taken for operands. */
const UNHEEDED_VALUES = words(`_auth allow-directory allow-file allow-git allow-remote allow-scripts also
  expect-result-count globalconfig init-author-email init-author-url init-module min-release-age
  min-release-age-exclude node-options replace-registry-host umask`);
/** They would change the result, so they are refused. */
const REFUSED = words(`before bin-links cpu global-style install-links install-strategy legacy-bundling libc
  long os prefer-dedupe save-bundle sign-git-tag strict-peer-deps`);

const SHORT = {
  a: "all",
  c: "call",
  C: "prefix",
  d: "loglevel=info",
  dd: "loglevel=verbose",
  ddd: "loglevel=silly",
  D: "save-dev",
  E: "save-exact",
  f: "force",
  g: "global",
  h: "help",
  L: "location",
  m: "message",
  n: "no-yes",
  O: "save-optional",
  p: "parseable",
  P: "save-prod",
  q: "loglevel=warn",
  s: "loglevel=silent",
  S: "save",
  v: "version",
  w: "workspace",
  y: "yes",
  dev: "include=dev",
  iwr: "include-workspace-root",
  no: "no-yes",
  "no-install": "no-yes",
  "no-optional": "omit=optional",
  porcelain: "parseable",
  prod: "production",
  quiet: "loglevel=warn",
  reg: "registry",
  silent: "loglevel=silent",
  verbose: "loglevel=verbose",
  ws: "workspaces",
};

const DEFAULTS = {
  "commit-hooks": true,
  "git-tag-version": true,
  loglevel: "notice",
  message: "%s",
  "package-lock": true,
  "save-prefix": "^",
  "script-shell": "sh",
  tag: "latest",
  "tag-version-prefix": "v",
  ...Object.fromEntries([...LISTS].map((name) => [name, []])),
};

const isSwitch = (name) => SWITCHES.has(name) || IDLE_SWITCHES.has(name);
const takesValue = (name) => VALUES.has(name) || LISTS.has(name) || IDLE_VALUES.has(name) || UNHEEDED_VALUES.has(name);

/** The long options that one word stands for, each as `name` or `name=value`. */
function expand(word, short) {
  const [, name, value = ""] = /^--?([^=]*)(=.*)?$/s.exec(word);
  if (Object.hasOwn(short, name)) return [short[name] + value];
  const isCluster = !word.startsWith("--") && [...name].every((letter) => Object.hasOwn(short, letter));
  return isCluster && !isSwitch(name) ? [...name].map((letter) => short[letter]) : [name + value];
}

/** npx leaves all that follows its first operand to the program. @param {string[]} args @param {boolean} isNpx */
function parseArguments(args, isNpx) {
  const [flags, operands, rest] = [{}, [], [...args]];
  while (rest.length > 0) {
    const word = rest.shift();
    if (word === "--") break;
    if (!/^-./.test(word)) {
      operands.push(word);
      if (isNpx) break;
      continue;
    }
    for (const option of expand(word, isNpx ? { ...SHORT, p: "package" } : SHORT)) {
      let [, name, value] = /^([^=]*)(?:=(.*))?$/s.exec(option);
      if (name.startsWith("no-") && value === undefined) [name, value] = [name.slice("no-".length), "false"];
      if (REFUSED.has(name)) throw new NpmError("EUNSUPPORTED", `--${name} is not supported in this sandbox`);
      if (takesValue(name)) value ??= rest.shift();
      else value ??= isSwitch(name) && /^(true|false)$/.test(rest[0]) ? rest.shift() : "true";
      if (value === undefined) throw new NpmError("EUSAGE", `--${name} needs a value`);
      flags[name] = LISTS.has(name) ? [...(flags[name] ?? []), value] : value;
    }
  }
  return { flags, operands: [...operands, ...rest] };
}

function readFile(file) {
  if (!fs.existsSync(file)) return {};
  const text = fs.readFileSync(file, "utf8").replace(/\$\{(\w+)\}/g, (whole, name) => process.env[name] ?? whole);
  return require("vendor/ini").parse(text);
}

function fromEnvironment() {
  const own = Object.entries(process.env).filter(([name, value]) => /^npm_config_/i.test(name) && value !== "");
  return Object.fromEntries(own.map(([name, value]) => [name.slice(11).toLowerCase().replaceAll("_", "-"), value]));
}

const userFile = (config) => config.userconfig ?? `${require("os").homedir()}/.npmrc`;

/** @param {Record<string, string | string[]>} flags @param {string} root the project's folder */
function load(flags, root) {
  const given = { ...fromEnvironment(), ...flags };
  const files = { ...readFile(userFile(given)), ...readFile(`${root}/.npmrc`) };
  const config = { ...DEFAULTS, registry: native.launch.registry, ...files, ...given };
  for (const [name, value] of Object.entries(config)) {
    if (isSwitch(name)) config[name] = value !== false && value !== "false";
    else if (LISTS.has(name) && !Array.isArray(value)) config[name] = String(value).split("\n\n");
  }
  if (!/^[123]$/.test(config["lockfile-version"] ?? 3)) {
    throw new NpmError("EUSAGE", `lockfile-version must be 1, 2 or 3, not ${config["lockfile-version"]}`);
  }
  if (config.location === "global") config.global = true;
  return config;
}

function warnOfUnknown(flags) {
  for (const name of Object.keys(flags)) {
    if (!isSwitch(name) && !takesValue(name)) log("warn", `Unknown cli config "--${name}".`);
    if (UNHEEDED_VALUES.has(name)) log("warn", `Ignoring --${name}: not supported in this sandbox`);
  }
}

/** What is refused on the command line may still come from a project's .npmrc, which must not stop its install. */
function warnOfIgnored(config) {
  for (const name of REFUSED)
    if (name in config) log("warn", `Ignoring config "${name}": not supported in this sandbox`);
}

/** Scripts, and any npm that they start, see the options of the command line. */
function toEnvironment(flags) {
  const local = words("call if-present include-workspace-root package workspace workspaces");
  const shared = Object.entries(flags).filter(([name]) => !local.has(name));
  return Object.fromEntries(
    shared.map(([name, value]) => [`npm_config_${name.replaceAll("-", "_")}`, [value].flat().join("\n\n")]),
  );
}

/** The kinds of dependency that stay off the disk. */
function omitted(config) {
  const isProduction = config.production ?? (/^prod/.test(config.only) || process.env.NODE_ENV === "production");
  const kinds = [...config.omit, ...(isProduction ? ["dev"] : [])];
  return new Set(kinds.filter((kind) => !config.include.includes(kind)));
}

module.exports = { load, omitted, parseArguments, toEnvironment, userFile, warnOfIgnored, warnOfUnknown };
