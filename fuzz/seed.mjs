// Writes seeds and dictionaries into fuzz/corpus, from what the recorded cases run: node fuzz/seed.mjs, after a build.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { createSandbox } from "sunaba";
import { CWD, ENV, findTopics } from "../tests/support/cases.mjs";

const LONGEST = 4096;
const OWN_TARGET = ["awk", "date", "git", "jq", "make", "patch", "sed", "yq"];
const GUESTS = /^(node|python|sqlite)/;

/** What reads each of git's files, as the arguments of one run. */
const GIT_READERS = [
  [/index$/, ["status", "commit -m x", "diff HEAD", "ls-files -s --debug", "stash"]],
  [/objects/, ["log --all -p --graph --notes", "fsck", "gc", "blame a", "for-each-ref", "clone . copy", "archive v2"]],
  [/config$/, ["config -l", "config a.b.c d", "config --rename-section user u", "fetch", "status"]],
  [/logs/, ["reflog --all --date=relative", "stash pop", "show main@{1} @{yesterday}", "checkout -"]],
  [/refs|HEAD/, ["log --all --decorate", "branch -avv", "tag -d v1", "describe"]],
];

/** Saves a command's arguments, its input and the small files around it, in the form that src/input.rs reads. */
const SPY = String.raw`
spy() {
  local seed=/tmp/seeds/$BASHPID-$RANDOM file IFS=$'\t'
  /usr/bin/head -c 2000 > $seed.in
  {
    printf %s "$*"
    [[ -s $seed.in ]] && printf '\n#### -\n' && /usr/bin/cat $seed.in
    for file in *; do
      [[ -f $file && ( $* == *"$file"* || $1 =~ make|patch ) ]] && printf '\n#### %s\n' "$file" && /usr/bin/head -c 2000 "./$file"
    done
  } > $seed.seed
  command "$@" < $seed.in
}`;

// Text here is Latin-1, so that a character is a byte.
const seeds = new Map();
function add(target, text) {
  if (text.length <= LONGEST) seeds.set(target, (seeds.get(target) ?? new Set()).add(text));
}

function addCommand(text) {
  const [, name, rest] = /^([^\t\n]*)\t?(.*)$/s.exec(text);
  if (OWN_TARGET.includes(name)) add(name, rest);
  else add("commands", text);
  if (name === "grep" || name === "rg") {
    const [head, subject = ""] = rest.split(/\n#### .*\n/);
    add("regex", `${head.split("\t").find((word) => !word.startsWith("-"))}\n#### text\n${subject}`);
  }
}

async function addCase(script, spies) {
  const box = await createSandbox({ cwd: CWD, env: ENV });
  await box.exec(`mkdir /tmp/seeds; ${SPY}\n${spies}\n${script}`, { timeoutMs: 2000 });
  for (const name of await box.fs.readdir("/tmp/seeds").catch(() => [])) {
    if (name.endsWith(".seed")) addCommand(await box.fs.readFile(`/tmp/seeds/${name}`, "latin1"));
  }
  await box.exec("rm -r /tmp/seeds");
  add("snapshot", (await box.snapshot()).toString("latin1").slice(0, -32));
  await box.close();
}

async function addGitFiles(box) {
  await box.exec(readFileSync(new URL("repository.sh", import.meta.url), "utf8"));
  for (const path of (await box.exec("find .git -type f")).stdout.trim().split("\n")) {
    let data = await box.fs.readFile(path);
    if (/objects\/..\//.test(path)) data = inflateSync(data);
    // An index whose checksum is zero is read unchecked.
    if (path === ".git/index") data.fill(0, data.length - 20);
    for (const reader of GIT_READERS.find(([pattern]) => pattern.test(path))?.[1] ?? []) {
      add("git_files", `${reader.replaceAll(" ", "\t")}\n#### ${path}\n${data.toString("latin1")}`);
    }
  }
}

/** The words, options and runs of punctuation in `texts`, in libFuzzer's form. */
function dictionary(texts) {
  const words = new Set(
    [...texts].flatMap((text) => text.match(/\t--?[\w-]{1,30}=?|[a-z_]{2,20}|[!-/:-@[-`{-~]{2,3}/gi) ?? []),
  );
  const escaped = (word) => word.replace(/[\t"\\]/g, (byte) => `\\x${Buffer.from(byte).toString("hex")}`);
  return [...words].map((word) => `"${escaped(word)}"\n`).join("");
}

const box = await createSandbox({ cwd: CWD });
const { stdout: spies } = await box.exec(
  `for name in $(ls /usr/bin); do [[ $(type -t $name) == file ]] && echo "$name() { spy $name \\"\\$@\\"; }"; done`,
);
await addGitFiles(box);
await box.close();
for (const topic of findTopics([]).filter(({ name }) => !GUESTS.test(name))) {
  for (const { script } of topic.cases) {
    const text = Buffer.from(script).toString("latin1");
    if (topic.name.startsWith("shell/")) for (const part of [text, ...text.split("\n")]) add("shell", part);
    for (const [, expression] of text.matchAll(/\(\((.+?)\)\)(?!\))/g)) add("arithmetic", expression);
    await addCase(script, spies);
  }
}
for (const [target, texts] of seeds) {
  const folder = new URL(`corpus/${target}/`, import.meta.url);
  mkdirSync(folder, { recursive: true });
  for (const text of texts)
    writeFileSync(new URL(createHash("sha1").update(text).digest("hex"), folder), text, "latin1");
  writeFileSync(new URL(`../${target}.dict`, folder), dictionary(texts));
  console.log(`${target}: ${texts.size} seeds`);
}
