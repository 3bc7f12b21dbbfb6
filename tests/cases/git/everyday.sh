#### submitting work
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
mkdir -p pkg/sub tests; printf 'class A:\n    def f(self):\n        pass\n\n    def g(self):\n        a = 1\n        b = 2\n        c = 3\n        return a\n' > pkg/m.py; echo t > tests/t.py; echo '__pycache__/' > .gitignore; git add -A; git diff --cached --stat; git diff HEAD; git show; git reset; git stash; git branch; git checkout -b work; git rev-parse HEAD; git add -A; git commit -qm init
sed -i 's/return a/return b/' pkg/m.py; mkdir pkg/__pycache__; touch pkg/__pycache__/x.pyc repro.py; git -c core.fileMode=false diff --no-color --no-ext-diff; git add -A && git diff --cached HEAD; git add pkg/__pycache__/x.pyc; git add pkg/*
git restore --staged .; git add -N .; git diff; git diff --cached; git diff HEAD --name-status; git commit -m x; git stash; git reset -q; git diff -- . ':(exclude)tests' ':!*.md'; git diff --stat -- "$PWD/pkg"; git add /etc
echo '*.py diff=python' > .git/info/attributes; git diff; git diff --unified=0 --minimal; git --no-pager log --oneline -n 3 -- pkg/m.py; git ls-files --others; git ls-files -o --directory --exclude-standard; git check-ignore pkg/__pycache__ pkg
git stash && git stash pop; git checkout -- pkg/m.py tests; git checkout pkg/m.py; git checkout HEAD pkg; git checkout -- repro.py; git diff --name-only HEAD~1; git log -1 --stat -p --format=fuller; git show HEAD --stat --format=
git log --all --grep=init --oneline; git log -3 --pretty='%h %ad | %s%d [%an]' --date=short --graph; git remote -v; git tag; git describe --tags; git describe --always; git stash list; git config --get remote.origin.url; git log origin/main..HEAD; git rev-parse --abbrev-ref --symbolic-full-name @{u}
git -C pkg status -s; git --git-dir=.git --work-tree=. status -s; git -C nope status; git clean -fdxn; git log --bogus; git show -s --format=%ci HEAD~5; git status pkg; git branch -a -v; git diff --staged --quiet; git version; git mv pkg/m.py nowhere/; git mv pkg/m.py nowhere/m.py

#### odd files
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
printf 'a\r\nb\r\n' > crlf; printf '\xef\xbb\xbfbom\n' > bom; printf 'x' > 'tab	name'; echo q > 'quo"te'; echo l > $'lat\xe9'; ln -s crlf link; : > empty; mkdir d; echo f > d/f; echo s > '[x]*'; echo m > -m; git add .; git commit -m 'odd'
rm link; echo now a file > link; rm -r d; echo d > d; rm bom; mkdir bom; echo i > bom/i; echo c >> crlf; echo y > 'tab	name'; git status; git status -s; git diff; git add -A; git diff --cached --stat --summary; git diff --cached > ../p; git commit -qm two
git checkout -q HEAD~; git apply --index ../p; git status -s; git diff main --stat; git checkout -q -f main; git checkout -q HEAD~; ls -F; git checkout -q main; git ls-files -- '[x]*' -m; git rm -q -- -m '\[x\]\*'; git status -s; git reset -q --hard
git config core.autocrlf true; printf 'l\nf\n' > lf; git add lf; git commit -qm lf; rm lf; git checkout lf; od -c lf; git status -s; git config core.autocrlf input; printf 'w\r\n' > w; git add w; git ls-files --eol w lf; git config core.safecrlf false
git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z a-z'; printf '*.up filter=up\n*.id ident\nlog merge=union\n' > .gitattributes; echo hi > a.up; echo '$Id$' > a.id; git add .; git show :a.up; rm a.*; git checkout -- .; cat a.*
printf 'Proper Name <p@n> <dev@example.com>\n' > .mailmap; git log -1 --format='%an %aN %aE'; git log -1 | grep Author; git shortlog -se HEAD

#### histories that cross
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
c() { echo "$1" >> "${2:-$1}"; git add -A; git commit -qm "$1"; }; seq 9 > f; c base; git checkout -qb b; sed -i 's/5/b/' f; c b1; git checkout -q main; sed -i 's/5/m/' f; c m1; git branch old
git merge b >/dev/null; git checkout -q --ours f; c m2; git checkout -q b; git merge old >/dev/null; git checkout -q --ours f; c b2; git checkout -q main; git merge-base --all main b; git -c merge.conflictStyle=zdiff3 merge b; cat f; git diff --cached; git diff HEAD --stat; git show :1:f; git show :f; git ls-files -u; git status --porcelain=v2
git restore --theirs f; git restore --merge f; cat f; git rm f; git commit --no-edit; git log --cherry-mark --oneline main...b; git log --graph --oneline --all; git branch --merged; git tag --contains old; git log --first-parent -p -1; git revert HEAD; git cherry-pick -m 1 HEAD
git checkout -qb x; ln -s a t; c x; git checkout -q main; c t; git merge x; git status -s; git merge --abort; echo dirty >> base; git merge --autostash -s ours x; git status -s; git reset -q --hard; git checkout -qb y HEAD~; echo u > x; git merge main; git pull . main

#### colours and settings
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
echo 1 > f; git add f; git commit -qm 'The first of all commits'; git tag -a v1 -m v1; git tag v1-rc1; git commit -q --allow-empty -m two; git branch b; echo 2 >> f; git add f; echo 3 >> f; touch n
git -c color.ui=always status | cat -v; git -c color.status=always status -sb | cat -v; git branch -v --color | cat -v; git -c diff.mnemonicPrefix=true diff HEAD; git -c diff.srcPrefix=old/ diff
git -c versionsort.suffix=-rc tag --sort=v:refname; git tag --sort=v:refname; git log -1 --format='%(describe) %(describe:abbrev=4)'; git shortlog -w20 HEAD; git log --simplify-merges --oneline -- f; git comit; git stauts
