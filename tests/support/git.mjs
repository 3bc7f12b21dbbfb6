// Random git sessions, as scripts that any shell with a git can run.
import { seeded } from "./fixtures.mjs";

export const IDENTITY = `export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE='1700000000 +0800'}
export GIT_EDITOR=true GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null`;

const FILES = ["a.txt", "b.py", "src/c.py", "src/d.txt", "src/lib/e.txt", "文档/f.md"];
const BRANCHES = ["main", "one", "two"];
const LINES = ["", "}", "    return x", "def f():", "  if x:", "alpha", "bravo", "charlie", "delta", "echo"];

/** A script of `length` steps. It prints each, with its standard output and status, and at last every ref. */
export function randomSession(seed, length) {
  const below = seeded(seed);
  const pick = (choices) => choices[below(choices.length)];
  const file = () => pick(FILES);
  const branch = () => pick(BRANCHES);
  const commit = () => `${pick(["HEAD", ...BRANCHES])}${pick(["", "", "~1", "~2"])}`;
  const text = (count) => Array.from({ length: count }, () => (below(2) ? pick(LINES) : `line ${below(999)}`));
  const create = (path) => `mkdir -p $(dirname ${path}); printf '%s\\n' '${text(25).join("' '")}' > ${path}`;
  const edit = () =>
    `sed -i '${1 + below(20)}${pick(["d", `s/.*/${text(1)}/`, `s/$/\\n${text(3).join("\\n")}/`])}' ${file()}`;
  const steps = [
    () => create(file()),
    edit,
    edit,
    ...Array(6).fill(() => `${edit()}; ${edit()}; git add -A; git commit -m 'change ${below(999)}'`),
    () =>
      `${pick(["rm", "chmod +x", "git add", "git rm -f", "git rm --cached", "git restore", "git reset --"])} ${file()}`,
    () => `git mv ${file()} ${file()}`,
    () => `git commit ${pick(["-a", "--amend", file()])} -m 'more ${below(999)}'`,
    ...Array(3).fill(() => `git checkout ${pick(["", "", "-f"])} ${branch()}`),
    () => `git checkout ${commit()} -- ${file()}`,
    () => `git reset ${pick(["--soft", "--mixed", "--hard", "--hard", "--keep"])} ${commit()}`,
    () => `git stash ${pick(["", "-u", "pop", "apply", "list"])}`,
    ...["merge", "merge", "merge --no-ff", "rebase", "cherry-pick", "revert --no-edit"].map((command) => () => {
      const name = command.split(" ")[0];
      const ending = pick([`git ${name} --abort`, `git add -A; git ${name} --continue || git ${name} --abort`]);
      return `git ${command} ${commit()} || { git status; git diff; ${ending}; }`;
    }),
    () => `git status ${pick(["", "-s", "--porcelain=v2"])}`,
    () =>
      `git diff ${pick(["", "--stat", "--patience", "--histogram", "-U1"])} ${pick(["", "--cached", commit(), `${commit()} ${commit()}`])}`,
    () =>
      `git log ${pick(["--graph --oneline --all", "--stat -3", "-p -2", `--oneline -- ${file()}`, `--graph --oneline -- ${file()}`])}`,
    () => `git show ${commit()}`,
    () => `git blame ${commit()} -- ${file()}`,
    () => pick(["git gc -q", "git clean -fd", "git ls-files -s", `git tag -f v${below(3)}`, "git describe --tags"]),
  ];
  const body = Array.from({ length }, (_, index) => {
    const step = pick(steps)();
    return `export GIT_COMMITTER_DATE='${1700000000 + index * 60} +0000'; cat <<'END'\n$ ${step}\nEND\n${step}; echo "[$?]"`;
  });
  const start = ["git init -q -b main repo; cd repo", ...FILES.map(create), "git add .; git commit -m first"];
  return [
    IDENTITY,
    "exec 2>/dev/null",
    ...start,
    "git branch one; git branch two",
    ...body,
    "git for-each-ref; git ls-files -s\n",
  ].join("\n");
}
