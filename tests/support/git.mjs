// Random git sessions, as scripts that any shell with a git can run.
import { seeded } from "./fixtures.mjs";

export const IDENTITY = `export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE='1700000000 +0800'}
export GIT_EDITOR=true GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null`;

const FILES = ["a.txt", "b.py", "src/c.py", "src/d.txt", "src/lib/e.txt", "文档/f.md"];
const BRANCHES = ["main", "one", "two"];
const LINES = ["", "}", "    return x", "def f():", "  if x:", "alpha", "bravo", "charlie", "delta", "echo"];
const LIST_EDITS = [
  ...["edit", "reword", "squash", "fixup", "fixup -C", "drop"].map((verb) => `s/^pick/${verb}/`),
  ...["d", "a break", "a exec git log -1 --oneline"],
];
const ENDINGS = ["--continue", "--continue", "--skip", "--abort"];
const HISTORY_VIEWS = ["--graph --full-history", "--simplify-merges", "--first-parent --stat", "--cc -5", "-S alpha"];

// Ends whatever has stopped, in the way that is given, or after some tries by giving up.
const FINISH = `finish() {
  for try in 1 2 3 4; do
    [ -n "$(ls -d .git/{rebase-merge,sequencer,MERGE_HEAD,CHERRY_PICK_HEAD,REVERT_HEAD})" ] || return 0
    git status; git add -A; git $1 $2; echo "[$?]"
  done
  git $1 --abort
}`;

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
    ...Array(3).fill(() => {
      const verb = () => `${1 + below(3)}${pick(LIST_EDITS)}`;
      const options = pick(["", "", "--autosquash", "--autostash", "--update-refs", "-r", `--onto ${branch()}`]);
      const start = `GIT_SEQUENCE_EDITOR="sed -i -e '${verb()}' -e '${verb()}'" git rebase -i ${options}`;
      return `${start} ${pick([commit(), "HEAD~3", "--root"])}; finish rebase ${pick(ENDINGS)}; git log --format=%B -3`;
    }),
    () => `${edit()}; git commit -a --${pick(["fixup=", "squash=", "fixup=amend:"])}HEAD~${below(3)}`,
    ...["cherry-pick", "revert"].map((name) => () => {
      const range = `${pick(["", "", "-s", "-X theirs", "--no-merges"])} ${commit()}..${commit()}`;
      return `git ${name} ${range}; finish ${name} ${pick(ENDINGS)}`;
    }),
    () =>
      `git merge ${pick(["--squash", "-X ours", "--no-commit", "--autostash"])} ${commit()}; finish merge --continue`,
    () => `git stash ${pick(["-k", "--staged", `-- ${file()}`, "pop --index", "show -p", "drop"])}`,
    () => `git restore ${pick(["-S", "-SW", `-s ${commit()}`, `-SW -s ${commit()}`])} ${pick([file(), "src", "."])}`,
    () => `git diff ${pick(["-W", "-W -U1", "-C --summary", "--word-diff", "-w", "-M --stat"])} ${commit()}`,
    () => `git log --oneline ${pick(HISTORY_VIEWS)} ${pick(["--", `-- ${file()}`])}`,
    () =>
      pick([
        "git reflog -8",
        "git branch -v",
        "git show-branch",
        `git cherry -v ${branch()}`,
        `git range-diff ${branch()}...${commit()}`,
        `git name-rev ${commit()}`,
        `git grep -n -p alpha ${commit()}`,
        `git format-patch --stdout -2 ${commit()}`,
        `git log -3 -L 3,9:${file()}`,
      ]),
  ];
  const body = Array.from({ length }, (_, index) => {
    // git's own autostash fails half way over a file that is kept after `rm --cached`, and ours does not.
    const step = pick(steps)().replace(/^(?=.*--autostash)/, "git add -A; ");
    return `export GIT_COMMITTER_DATE='${1700000000 + index * 60} +0000'; cat <<'END'\n$ ${step}\nEND\n${step}; echo "[$?]"`;
  });
  const start = ["git init -q -b main repo; cd repo", ...FILES.map(create), "git add .; git commit -m first"];
  return [
    IDENTITY,
    FINISH,
    "exec 2>/dev/null",
    ...start,
    "git branch one; git branch two",
    ...body,
    "git for-each-ref; git ls-files -s\n",
  ].join("\n");
}

const PLACES = ["a", "b", "c", "d", "a/x", "b/x", "d/x", "d/y", "d/z", "d/s/x", "e/x", "e/y", "e"];

/** A script of `count` merges, in each of which both sides move, change and replace the same few files. */
export function randomMerges(seed, count) {
  const below = seeded(seed);
  const pick = (choices) => choices[below(choices.length)];
  const place = () => pick(PLACES);
  const first = ["a", "b", "d/x", "d/y"];
  const fill = (path) => `room ${path}; seq -f '${below(999)} %g' 12 > ${path}`;
  const change = () =>
    pick([
      () => fill(place()),
      ...Array(3).fill(() => `sed -i '${pick([1, 2, 6, 12])}s/$/ ${below(3)}/' ${pick(first)}`),
      ...Array(2).fill(() => `move ${pick(first)} ${place()}`),
      () => `move d ${pick(["e", "a", "c/d"])}`,
      () => `rm -r ${pick([...first, "d"])}`,
      () => pick([`chmod +x ${pick(first)}`, `link ${place()} ${below(2)}`]),
    ])();
  const side = (name) => `git checkout -qb ${name} main; ${[change(), change(), change()].join("; ")}; save ${name}`;
  const merges = Array.from({ length: count }, (_, index) => {
    const sides = `${side("one")}\n${side("two")}`;
    return `cat <<'END'\n$ ${sides}\nEND
git init -q -b main $top/${index}; cd $top/${index}; ${first.map(fill).join("; ")}; save base\n${sides}
git ${pick(["merge", "merge", "cherry-pick"])} one; echo "[$?]"; git ls-files -s; git status -s; git grep -h '^[<=>]'
git reset ${pick(["", "--hard"])}; git status -s`;
  });
  return `${IDENTITY}
exec 2>/dev/null; top=$PWD
room() { rm -rf $1; for above in \${1%%/*} $(dirname $1); do [ -d $above ] || { rm -f $above; mkdir $above; }; done; [ $1 != \${1%%/*} ] || rmdir $1; }
move() { mv $1 .git/moved && room $2 && mv .git/moved $2; }
link() { room $1; ln -s to$2 $1; }
save() { git add -A; git commit -q --allow-empty -m $1; }
${merges.join("\n")}\n`;
}
