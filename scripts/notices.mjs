// Checks where each compiled-in crate comes from and how it is licensed, and writes THIRD-PARTY-NOTICES.md.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fail, ROOT } from "./shared.mjs";

const ACCEPTED =
  `0BSD Apache-2.0 BlueOak-1.0.0 BSD-2-Clause BSD-3-Clause BSL-1.0 CC0-1.0 CDLA-Permissive-2.0 ISC MIT MIT-0 Unicode-3.0
  Unicode-DFS-2016 Unlicense Zlib bzip2-1.0.6`.split(/\s+/);

/** Whether an SPDX expression can be satisfied with accepted licences. @param {string} expression @returns {boolean} */
function isAccepted(expression) {
  const flat = expression.replace(/\(([^()]*)\)/g, (_, inner) => (isAccepted(inner) ? ACCEPTED[0] : "refused"));
  if (flat !== expression) return isAccepted(flat);
  return flat
    .split(/ OR |\//)
    .some((choice) => choice.split(" AND ").every((name) => ACCEPTED.includes(name.split(" WITH ")[0].trim())));
}

/** The crates that the addon links. */
function linkedCrates() {
  /** @param {...string} args */
  const cargo = (...args) => execFileSync("cargo", args, { cwd: ROOT, encoding: "utf8", maxBuffer: 1 << 28 });
  const target = process.env.CARGO_BUILD_TARGET ?? /^host: (.*)$/m.exec(cargo("-vV"))[1];
  const tree = cargo(
    "tree",
    "--locked",
    "-p",
    "sunaba-node",
    "--target",
    target,
    "-e",
    "normal,no-proc-macro",
    "--prefix",
    "none",
  );
  const linked = new Set(tree.match(/^\S+ v\S+/gm));
  const { packages } = JSON.parse(cargo("metadata", "--locked", "--format-version", "1", "--filter-platform", target));
  return packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`));
}

/** A crate's licence files, and those of the C libraries one folder down. @param {string} folder */
function licenceTexts(folder, depth = 1) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return depth > 0 ? licenceTexts(path, depth - 1) : [];
    const text = /^(licen[cs]e|copying|copyright|notice)/i.test(entry.name) ? readFileSync(path, "utf8").trim() : "";
    // zstd offers the GPL as a second choice, which we do not take.
    return text && !text.startsWith("GNU GENERAL") ? [text] : [];
  });
}

/** The npm packages that the JavaScript runtime's library is built with, described as crates are. */
function bundledPackages() {
  const folder = join(ROOT, "crates/js/vendor");
  const { packages } = JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8"));
  const shipped = Object.keys(packages).filter((location) => location !== "" && !packages[location].dev);
  return shipped.map((location) => {
    const manifest_path = join(folder, location, "package.json");
    const { name, version, license, author = "" } = JSON.parse(readFileSync(manifest_path, "utf8"));
    return { name, version, license, authors: [author.name ?? author], manifest_path, source: "registry+npm" };
  });
}

const crates = [...linkedCrates(), ...bundledPackages()];
const refused = crates.filter(
  ({ license, source }) => !isAccepted(license ?? "") || !/^(registry|sparse)\+/.test(source),
);
if (refused.length > 0)
  fail(
    `Not from the registry, or not under an accepted licence:\n${refused.map(({ name, license }) => `  ${name}: ${license}`).join("\n")}`,
  );

/** @type {Map<string, string[]>} */
const users = new Map();
for (const { name, manifest_path } of crates) {
  for (const text of licenceTexts(dirname(manifest_path))) users.set(text, [...(users.get(text) ?? []), name]);
}
writeFileSync(
  join(ROOT, "THIRD-PARTY-NOTICES.md"),
  `# Third-party notices

The addon and its runtimes contain these Rust crates and npm packages. SQLite and the time zone database are in the
public domain. The licences of CPython and of what comes with it are beside it, under \`runtime/\`.

| Crate | Licence | Authors |
| --- | --- | --- |
${crates.map(({ name, version, license, authors }) => `| ${name} ${version} | ${license} | ${authors.map((author) => author.replace(/ *<.*/, "")).join(", ")} |`).join("\n")}

${[...users].map(([text, names]) => `## ${[...new Set(names)].join(", ")}\n\n\`\`\`\`text\n${text}\n\`\`\`\`\n`).join("\n")}`,
);
