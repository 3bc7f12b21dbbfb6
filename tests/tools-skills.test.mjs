import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { createSandbox } from "sunaba";
import { createToolkit } from "sunaba/tools";
import { E2b } from "./remote/support/e2b.mjs";
import { unavailable } from "./remote/support/machine.mjs";
import { serve } from "./remote/support/services.mjs";
import { folder, output } from "./support/fixtures.mjs";
import { toolkit } from "./support/toolkit.mjs";

const skill = (description) => `---\ndescription: ${description}\n---\nBody\n`;
const BUNDLED = "/home/skills/sandbox-environment";

test("a later root wins, and skills are listed and mounted read-only", async (t) => {
  const first = folder(t, { "tea/SKILL.md": skill("old"), "cake/SKILL.md": skill("Bakes {{ cwd }}"), "no/skill": "" });
  const second = folder(t, { "tea/SKILL.md": skill("new"), "tea/brew.sh": "echo brewed" });
  const skills = [first, join(first, "missing"), join(second, "tea")];
  const { box, kit, warnings } = await toolkit(t, {}, { skills });
  const names = kit.skills.map(({ name }) => name);
  assert.deepEqual(names, ["sandbox-environment", "cake", "tea"]);
  assert.deepEqual(warnings, [
    `no skills were read from ${join(first, "missing")}: it does not exist`,
    `the skill tea in ${join(first, "tea")} is hidden by the one in ${join(second, "tea")}`,
  ]);
  assert.match(kit.instructions, /- cake: Bakes {{ cwd }} .*\n- tea: new \(\/home\/skills\/tea\/SKILL.md\)$/);
  const script = `bash /home/skills/tea/brew.sh; touch /home/skills/tea/x ${BUNDLED}/x`;
  assert.match(await output(box, script), /^brewed\n(.*Read-only file system\n){2}$/);
  const fork = await box.fork();
  assert.match(await output(fork, `cat ${BUNDLED}/SKILL.md`), /^---\nname: sandbox-environment/);
  await fork.close();
});

test("skills are found in nested folders, and a path with none is a warning", async (t) => {
  const names = [".claude/skills/tea", "a/b/cake", "a/b/cake/examples/inner", "node_modules/p", "sandbox-environment"];
  const root = folder(t, {
    ...Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skill("x")])),
    "docs/x": "",
  });
  const skills = [root, join(root, "a"), join(root, "docs"), join(root, "docs/x")];
  const { kit, warnings } = await toolkit(t, {}, { skills });
  assert.deepEqual(kit.skills.map(({ name }) => name).sort(), ["cake", "sandbox-environment", "tea"]);
  assert.equal(warnings.length, 3);
  assert.match(warnings.join("\n"), /docs: no folder in it.*\n.*x: it is not a folder\n.*comes with sunaba is hidden/);
});

test("SKILL.md is read as people save it, and a bad one is a warning that names the cause", async (t) => {
  const good = {
    bom: `\ufeff${skill("泡茶")}`,
    crlf: skill("泡茶").replaceAll("\n", "\r\n"),
    spaces: "\n--- \nname:  spaces \ndescription: >\n  泡茶\n---  ",
    utf16: Buffer.from(`\ufeff${skill("泡茶")}`, "utf16le"),
    2048: "---\nname: 2048\ndescription: 泡茶\n---\n",
  };
  const bad = {
    bare: ["# Tea", /must start with front matter/],
    colon: [skill("use when: always"), /not YAML.*line 2.*needs quotes/],
    wide: ["---\ndescription：泡茶\n---\n", /ASCII colon/],
    gbk: [Buffer.from(skill("\xc4\xe3"), "latin1"), /not UTF-8/],
    other: ["---\nname: tea\ndescription: x\n---\n", /"tea" must be that of its folder, "other"/],
    Upper_Case: [skill("x"), /lower-case/],
  };
  const texts = [...Object.entries(good), ...Object.entries(bad).map(([name, [text]]) => [name, text])];
  const root = folder(t, Object.fromEntries(texts.map(([name, text]) => [`${name}/SKILL.md`, text])));
  const { kit, warnings } = await toolkit(t, {}, { skills: [root], bundledSkills: false });
  const found = kit.skills.map(({ name, description }) => `${name} ${description}`);
  assert.deepEqual(found, ["2048 泡茶", "bom 泡茶", "crlf 泡茶", "spaces 泡茶", "utf16 泡茶"]);
  assert.equal(warnings.length, 6);
  for (const [name, [, cause]] of Object.entries(bad)) {
    const warning = warnings.find((text) => text.includes(join(root, name)));
    assert.match(warning, cause);
  }
});

test("on the native backend a skill is named by its host path", async (t) => {
  const root = folder(t, { "tea/SKILL.md": skill("Tea") });
  const { kit, say } = await toolkit(t, { backend: "native", cwd: folder(t) }, { skills: [root] });
  assert.deepEqual(kit.skills, [
    { name: "tea", description: "Tea", path: join(root, "tea"), source: join(root, "tea") },
  ]);
  assert.equal(await say("read_file", { path: `${kit.skills[0].path}/SKILL.md` }), skill("Tea"));
});

test("a lazy remote sandbox gets its machine and its skills on first use", { skip: unavailable }, async (t) => {
  const service = await serve(t, E2b);
  const box = await createSandbox({ ...service.options, lazy: true });
  try {
    const kit = await createToolkit(box, { skills: [folder(t, { "tea/SKILL.md": skill("Tea") })] });
    assert.equal(box.id, "");
    assert.match(kit.instructions, /remote Linux machine \(e2b\)/);
    const path = `${kit.skills.find(({ name }) => name === "tea").path}/SKILL.md`;
    await kit.tools.edit_file.execute({ path, old_string: "Body", new_string: "Edited" });
    assert.equal((await kit.tools.bash.execute({ command: `tail -n 1 ${path}` })).stdout, "Edited\n");
  } finally {
    await box.close();
  }
});

for (const [name, options] of [
  ["nothing", {}],
  ["everything", { javascript: true, python: true, network: true, commands: { hello() {} } }],
]) {
  test(`the bundled skill is true with ${name} switched on`, async (t) => {
    const { box } = await toolkit(t, options);
    const main = await box.fs.readFile(`${BUNDLED}/SKILL.md`, "utf8");
    const listed = /builtins:\n\n(.*)/.exec(main)[1].split(" ");
    assert.deepEqual(listed.sort(), (await box.fs.readdir("/usr/bin")).sort());
    const references = await box.fs.readdir(`${BUNDLED}/references`);
    const mentioned = Array.from(main.matchAll(/`references\/(\S+)`/g), ([, file]) => file);
    assert.deepEqual(references, mentioned.sort());
    assert.equal(references.length, name === "nothing" ? 2 : 4);

    const text = await output(box, `cat ${BUNDLED}/references/*`);
    const examples = [...text.matchAll(/```bash\n(.*?)```\n\n```text\n(.*?)```/gs)];
    assert.equal(examples.length, text.split("```bash").length - 1);
    assert.ok(examples.length >= 3);
    for (const [, script, printed] of examples) assert.equal(await output(box, script), printed, script);
  });
}
