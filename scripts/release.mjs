// Lays out a release. `platform` moves a build into its package under npm/; `main` makes the root package use those.
// `python-packages` does the first for sunaba-python-packages, into python-packages/npm/.
import { copyFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail, ROOT } from "./shared.mjs";

const BUNDLE = join(ROOT, "python-packages");
const BUILT = ["sunaba.node", "runtime"];

/** @param {string} folder @param {(manifest: any) => void} change */
function editManifest(folder, change) {
  const path = join(folder, "package.json");
  const manifest = JSON.parse(readFileSync(path, "utf8"));
  change(manifest);
  writeFileSync(path, `${JSON.stringify(manifest, null, 2)}\n`);
}

const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const platforms = readdirSync(join(ROOT, "npm"));
const [step, platform] = process.argv.slice(2);

if (step === "platform" && platforms.includes(platform)) {
  const folder = join(ROOT, "npm", platform);
  for (const name of BUILT) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  for (const name of ["LICENSE-APACHE", "LICENSE-MIT", "THIRD-PARTY-NOTICES.md"])
    copyFileSync(join(ROOT, name), join(folder, name));
  editManifest(folder, (manifest) => Object.assign(manifest, { version }));
} else if (step === "python-packages" && platforms.includes(platform)) {
  const folder = join(BUNDLE, "npm", platform);
  cpSync(join(BUNDLE, "runtime"), join(folder, "runtime"), { recursive: true });
  copyFileSync(join(ROOT, "npm", platform, "package.json"), join(folder, "package.json"));
  const { name, description, license, files } = JSON.parse(readFileSync(join(BUNDLE, "package.json"), "utf8"));
  editManifest(folder, (manifest) =>
    Object.assign(manifest, { name: `${name}-${platform}`, version, description, license, files }),
  );
} else if (step === "main") {
  editManifest(BUNDLE, (manifest) => {
    manifest.optionalDependencies = Object.fromEntries(platforms.map((name) => [`${manifest.name}-${name}`, version]));
    Object.assign(manifest, { version, files: [], peerDependencies: { sunaba: version } });
  });
  // Not in the checked-in manifest, whose lock file could not resolve packages that are not published yet.
  editManifest(ROOT, (manifest) => {
    manifest.optionalDependencies = Object.fromEntries(platforms.map((name) => [`sunaba-${name}`, version]));
    manifest.files = manifest.files.filter((name) => !BUILT.includes(name));
    delete manifest.scripts.prepare;
  });
  editManifest(join(ROOT, "koishi-plugin"), (manifest) => {
    manifest.optionalDependencies = { "sunaba-python-packages": version };
    delete manifest.peerDependencies["sunaba-python-packages"];
    delete manifest.peerDependenciesMeta;
  });
} else {
  fail(`usage: node scripts/release.mjs main | platform|python-packages ${platforms.join("|")}`);
}
