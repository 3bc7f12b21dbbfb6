#### apply handwritten patch
mkdir -p app && printf 'import sys\n\n\ndef main():\n    name = sys.argv[1]\n    print("Hi", name)\n    return 0\n' > app/cli.py
cat > fix.diff <<'EOF'
--- a/app/cli.py
+++ b/app/cli.py
@@ -10,7 +10,9 @@
 def main():
+    if len(sys.argv) < 2:
+        return 2
     name = sys.argv[1]
     print("Hi", name)
EOF
git apply fix.diff 2>/dev/null || echo "bad hunk counts: $?"
git apply --recount --numstat fix.diff
git apply --recount --whitespace=fix - < fix.diff && cat app/cli.py

#### apply reverse reject 3way
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
seq -f 'line %g' 20 > a.txt; echo bye > old.txt; git add .; git commit -qm init
sed -i 's/^line 3$/THREE/; s/^line 18$/EIGHTEEN/' a.txt; git rm -q old.txt; echo hello > new.txt; git add -A
git diff --cached > /tmp/change.patch; git reset -q --hard
git apply --stat --summary /tmp/change.patch
git apply -v --index /tmp/change.patch 2>&1; git status -s
git apply -R --index /tmp/change.patch; git status -s | wc -l
sed -i 's/^line 16$/sixteen/' a.txt; git commit -qam drift
git apply --check /tmp/change.patch 2>&1; echo "exit $?"
git apply --reject /tmp/change.patch 2>/dev/null; cat a.txt.rej; git reset -q --hard; git clean -fq
git apply --3way /tmp/change.patch 2>/dev/null; grep -v '^line' a.txt; git status -s

#### archive release
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir src tests; echo 'v = 1' > src/app.py; echo t > tests/t.py; printf '#!/bin/sh\n' > run.sh; chmod +x run.sh; printf 'tests export-ignore\n.gitattributes export-ignore\n' > .gitattributes
git add . && git commit -qm init && git tag v1.0
echo 'v = 2' > src/app.py; git commit -qam next; echo junk > untracked.txt
git archive --format=tar.gz --prefix=app-1.0/ -o ../app.tgz v1.0; tar -tvzf ../app.tgz
git archive -o ../app.zip HEAD src; unzip -Z1 ../app.zip; unzip -p ../app.zip src/app.py
mkdir ../old; git archive HEAD~1 | tar -x -C ../old; cat ../old/src/app.py
git bundle create -q ../repo.bundle --all; git clone -q ../repo.bundle ../restored; git -C ../restored log --oneline

#### blame lines
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
c() { git add .; GIT_AUTHOR_NAME=$1 GIT_AUTHOR_EMAIL=${1,,}@example.com GIT_AUTHOR_DATE=$2T09:00:00+08:00 git commit -qm "$3"; }
printf 'def total(items):\n  s = 0\n  for i in items:\n    s += i.price\n  return s\n' > cart.py; c Ann 2024-01-02 "Add cart"
sed -i 's/i.price/i.price * i.qty/; 1i import math' cart.py; c Bartholomew 2024-02-03 "Count quantity"
sed -i 's/^\( *\)/\1\1/' cart.py; c Cy 2024-02-20 "Reindent"
git blame cart.py
git blame -w --date=short -L 4,+2 cart.py
git blame -e -L 5,5 HEAD~1 -- cart.py
git blame --ignore-rev HEAD --line-porcelain cart.py | sed -n 's/^author //p' | sort | uniq -c
git blame --porcelain -L 1,1 cart.py

#### cat file and ls tree
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir -p assets src; seq 5000 > assets/big.csv; echo 'x = 1' > src/a.py; echo hi > README.md; git add .; git commit -qm init
git rm -q assets/big.csv; git commit -qm "Remove big file"
git cat-file -t HEAD; git cat-file -p HEAD; git cat-file -p 'HEAD^{tree}'; git cat-file -s HEAD:README.md
git ls-tree -r -l HEAD~1; git ls-tree --name-only HEAD src/; git ls-tree -d HEAD~1
git cat-file -e HEAD:assets/big.csv 2>/dev/null || echo "not in HEAD"
echo "largest blobs in history:"
git rev-list --objects --all | git cat-file --batch-check='%(objecttype) %(objectsize) %(rest)' | awk '$1 == "blob"' | sort -k2,2nr
git hash-object README.md; echo hi | git hash-object --stdin
git diff-tree --no-commit-id --name-status -r HEAD

#### cherry pick backport
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
echo 'v = 1' > core.py; git add .; git commit -qm init; git branch release
echo feat > feat.py; git add .; git commit -qm "New feature"
echo fix1 > fix1.py; git add .; git commit -qm "Fix one" --author='Robin <robin@example.com>'
echo fix2 > fix2.py; git add .; git commit -qm "Fix two"; echo 'v = 2' > core.py; git commit -qam "Bump core"
git checkout -q release; echo 'v = 1.1' > core.py; git commit -qam "Patch release"
git cherry-pick -x main~3..main~1
git log -2 --format='%an / %cn: %B'
git cherry-pick main 2>/dev/null; git status; cat core.py
echo 'v = 2.1' > core.py; git add core.py; git -c core.editor=true cherry-pick --continue
git cherry-pick -n main~3; git status -s

#### chinese file names
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir 文档; echo '第一行' > 文档/需求说明.md; echo '姓名,分数' > '成绩 表.csv'
git status -s; git add .
git commit -m "初始化：添加文档"
git config core.quotepath false
echo '第二行' >> 文档/需求说明.md; git mv '成绩 表.csv' 文档/成绩.csv; echo 草稿 > 草稿.txt
git status
git diff; git diff HEAD --stat
git commit -qam "更新需求"; git log --oneline --name-status --grep=需求
git grep -n 第二; git -c core.quotepath=true ls-files; git ls-files -z | tr '\0' '\n'

#### clean untracked
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir src; echo a > src/a.py; printf '*.pyc\ndist/\n' > .gitignore; git add .; git commit -qm init
mkdir -p dist scratch/deep empty; touch dist/app.js scratch/deep/x.txt src/a.pyc src/debug.py repro.py keep.me
git clean 2>/dev/null || echo "needs -f: $?"
echo "-- n"; git clean -n
echo "-- nd"; git clean -nd
echo "-- ignored only"; git clean -ndX
echo "-- do it"; git clean -fd -e keep.me
git clean -fdx src dist
find . -path ./.git -prune -o -type f -print | sort

#### diff binary and no newline
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
printf '\x89PNG\r\n\x1a\n\0\0\0\1' > logo.png; printf '{"a": 1}' > config.json; printf 'one\ntwo\n' > list.txt
git add . && git commit -qm init
printf '\0\2\3\4' >> logo.png; echo >> config.json; printf 'three' >> list.txt; touch empty.txt; git add -A
git diff --cached
git diff --cached --stat
git diff --cached --numstat
git diff --cached --binary > /tmp/all.patch; grep -c '^GIT binary patch' /tmp/all.patch
git reset -q --hard && git apply /tmp/all.patch && md5sum logo.png && git status -s

#### diff check and whitespace
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
printf 'def f(x):\n    y = x + 1\n    return y\n' > m.py; echo 'The quick brown fox jumps over the dog.' > doc.md
git add . && git commit -qm init
printf 'def f(x):\n    y = x + 1   \n \treturn y\n\n' > m.py
git diff --check; echo "check: $?"
git diff -w --ignore-blank-lines --quiet && echo "only whitespace changed"
git diff -b m.py
git checkout -q -- m.py; git diff --check && echo ok
sed -i 's/quick/slow/; s/the dog/the lazy dog/' doc.md
git diff --word-diff
git diff --color=always | cat -v

#### diff hunks and context
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
for f in load parse clean render save; do printf 'def %s(data):\n    """Step %s."""\n    result = []\n    for row in data:\n        result.append(row)\n    log("%s")\n    return result\n\n\n' $f $f $f; done > pipeline.py
git add . && git commit -qm init
sed -i 's/log("parse")/log("parse", len(result))/; /log("save")/d; 1i import logging\n' pipeline.py
git --no-pager diff
git diff -U0 -- pipeline.py
git diff -U1 --no-prefix --no-color HEAD | tail -n +3
git diff -R --shortstat

#### diff renames
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir -p src/utils; for i in $(seq 20); do echo "export const helper$i = () => $i;"; done > src/utils/helpers.js; seq 100 130 > data.csv
git add . && git commit -qm init
mkdir src/lib; mv src/utils/helpers.js src/lib/helpers.js; sed -i 's/=> 10;/=> 1000;/' src/lib/helpers.js; mv data.csv input.csv
git status --short
git add -A && git status --short
git diff --cached -M
git diff --cached --stat
git diff --cached --name-status
git diff --cached --no-renames --name-status
git commit -m "Reorganise files"

#### diff stat variants
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir -p src/components/dashboard/widgets/charts/legacy tests
seq 200 > src/big.js; seq 10 > tests/a.test.js; seq 5 > gone.txt; seq 8 > src/components/dashboard/widgets/charts/legacy/StackedRevenueChartContainer.jsx
git add . && git commit -qm init
seq 101 350 > src/big.js; echo 11 >> tests/a.test.js; rm gone.txt; echo hello > added.txt
sed -i 2d src/components/dashboard/widgets/charts/legacy/*.jsx
git add -A
git diff --cached --stat
git diff --staged --numstat
git diff --cached --shortstat
git diff --cached --name-status
git diff --cached --summary
git diff --cached --name-only --diff-filter=ACM -- '*.js'

#### format patch and am
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
echo 'a = 1' > m.py; git add .; git commit -qm init; git checkout -qb topic
echo 'b = 2' >> m.py; git commit -qam "Add b: the second value" -m "Needed by the report." --author='Robin <robin@example.com>'
echo '说明' > doc.md; git add .; git commit -qm "docs: 添加说明"
git format-patch main -o ../patches --no-signature
cat ../patches/0001-*.patch; grep '^Subject' ../patches/0002-*.patch
git checkout -q main; echo x > other.txt; git add .; git commit -qm other
git am ../patches/*.patch
git log --format='%h %an %s'
git format-patch -1 --stdout HEAD~1 | git am >/dev/null 2>&1 || { echo "already applied"; git am --abort; }
git status -sb

#### gc then read packs
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
seq -f 'record number %g' 400 > data.txt
for i in $(seq 8); do sed -i "$((i * 40))s/.*/edited in $i/" data.txt; git add .; git commit -qm "Edit $i"; done; git tag -a v1 -m v1 HEAD~4; git branch old HEAD~6
git count-objects -v | grep -E '^(count|in-pack|packs):'
git gc -q --prune=now
git count-objects -v | grep -E '^(count|in-pack|packs):'; grep -v '^#' .git/packed-refs
git log --oneline -3; git show v1:data.txt | grep -c edited; git diff old v1 -U0 | tail -n +5
git blame -s -L 120,120 data.txt
git branch -d old; echo more >> data.txt; git commit -qam "After gc"
git fsck --full && git clone -q . ../copy && git -C ../copy describe

#### git branch merge conflict
mkdir repo && cd repo && git init -q -b main
git config user.name Dev; git config user.email dev@example.com
echo 'version = 1' > v.txt; git add .; git commit -qm init
git checkout -qb feature; echo 'version = 2' > v.txt; git commit -qam two
git checkout -q main; echo 'version = 3' > v.txt; git commit -qam three
git merge feature >/dev/null 2>&1 || echo conflict
git diff --name-only --diff-filter=U; cat v.txt
git checkout --theirs v.txt 2>/dev/null; git add v.txt; git commit -qm merged
cat v.txt; git branch; git rev-list --count HEAD

#### git commit and patch
set -e
mkdir app && cd app && git init -q -b main
git config user.name Dev; git config user.email dev@example.com
printf 'def add(a, b):\n    return a - b\n' > calc.py
git add . && git commit -qm "Add calc"
sed -i 's/a - b/a + b/' calc.py
git status --short
git diff
git commit -qam "Fix add"
git log --format='%s (%an)'

#### git history blame
mkdir repo && cd repo && git init -q -b main
c() { GIT_AUTHOR_DATE="$2 12:00:00 +0000" GIT_COMMITTER_DATE="$2 12:00:00 +0000" git -c user.name="$1" -c user.email="$1@example.com" commit -qam "$3"; }
printf 'host=a\nport=80\n' > app.conf; git add .; c ann 2024-01-05 "feat: config"
sed -i s/80/8080/ app.conf; c bob 2024-02-10 "fix: port"
echo debug=1 >> app.conf; c ann 2024-03-01 "feat: debug"
git log --oneline
git log -S8080 --format='%an %ad %s' --date=short
git blame -L2,2 app.conf
git show HEAD~2:app.conf
git shortlog -sn HEAD

#### git undo bad edit
mkdir repo && cd repo && git init -q -b main
git config user.name Dev; git config user.email dev@example.com
seq 1 5 > a.txt; seq 6 9 > b.txt; git add . && git commit -qm init
sed -i '2,4d' a.txt; echo 10 >> b.txt; touch junk.tmp
git checkout a.txt 2>/dev/null
git stash -q; git status --porcelain; git stash pop -q
git clean -fdq; git diff --name-only; git restore b.txt; git status --porcelain | wc -l

#### gitignore rules
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
printf '%s\n' '# build output' '*.log' '!keep.log' '/build' 'node_modules/' 'docs/**/*.pdf' 'data/*' '!data/.gitkeep' '*.py[co]' > .gitignore
mkdir -p build src/build web/node_modules/x docs/a/b data; echo '*.gen.ts' > web/.gitignore; echo scratch.md > .git/info/exclude
touch a.log keep.log build/o src/build/o src/m.py src/m.pyc web/node_modules/x/i.js web/api.gen.ts web/app.ts docs/a/b/x.pdf docs/x.md data/.gitkeep data/raw.csv scratch.md
git status --short -uall
git status --short --ignored | grep '^!!'
git check-ignore -v a.log keep.log build/o web/api.gen.ts docs/a/b/x.pdf data/raw.csv scratch.md
git check-ignore -q src/build/o || echo "src/build/o is not ignored"
git add a.log 2>/dev/null || echo "refused: $?"
git add -f a.log; git add .; git commit -qm init; git ls-files -ci --exclude-standard
git rm -rq --cached . && git add . && git status -s

#### line endings and attributes
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
printf 'one\r\ntwo\r\n' > win.txt; printf 'echo hi\r\n' > run.sh; printf 'echo hi\n' > run.bat; echo '{"v":1}' > deps.lock
git add . && git commit -qm init; git ls-files --eol
printf 'three\r\n' >> win.txt; git diff | tail -4 | cat -A; git checkout -q win.txt
printf '* text=auto\n*.sh text eol=lf\n*.bat text eol=crlf\n*.lock -diff\n' > .gitattributes
git add .gitattributes 2>/dev/null; git add --renormalize . 2>/dev/null; git status -s; git commit -qm "Normalise line endings"
rm run.sh run.bat win.txt; git checkout -q -- .; git ls-files --eol; cat -A run.bat run.sh
git check-attr -a run.sh deps.lock
echo '{"v":2}' > deps.lock; git diff deps.lock | tail -1
git clone -q -c core.autocrlf=true . ../windows; cat -A ../windows/win.txt; git -C ../windows status -s | wc -l

#### log formats
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
c() { echo "$3" >> app.txt; git add .; GIT_AUTHOR_NAME=$1 GIT_AUTHOR_EMAIL=${1,,}@example.com GIT_AUTHOR_DATE=$2 GIT_COMMITTER_DATE=$2 git commit -qm "$3"; }
c Ann 2024-01-05T09:30:00+08:00 "feat: first"; c Bob 2024-02-10T18:05:00-05:00 "fix: a rather long subject that needs cutting"; git tag v0.1; c Ann 2024-03-01T00:00:10+01:00 "docs: third"
git log -2
git log --oneline --decorate
git log --pretty=format:'%h - %an, %ad : %s' --date=short; echo
git log --reverse --format='%H|%ae|%at|%aI|%ci|%p'
git log --format='%<(8)%an %<(20,trunc)%s%d'
git log -n 1 --skip=1 --date=format:'%Y/%m/%d %H:%M' --format='%ad%n%T'
git log -1 --date=iso --pretty=fuller --abbrev-commit
git log --format='{"hash":"%h","author":"%an"}' | jq -sc .

#### log graph
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
n=0; tick() { n=$((n+1)); export GIT_AUTHOR_DATE="2024-03-$((10+n))T12:00:00Z" GIT_COMMITTER_DATE="2024-03-$((10+n))T12:00:00Z"; }
c() { tick; echo "$1" > "$1.txt"; git add .; git commit -qm "$1"; }
c init; git tag v1.0
git switch -qc login; c form; c session
git switch -qc search main; c index
git switch -q main; c hotfix
tick; git merge -q --no-ff login -m "Merge login"
tick; git merge -q --no-edit search
git switch -qc wip login; c draft; git switch -q main
git log --oneline --graph --decorate --all
git log --first-parent --format=%s
git log --merges -1
git log --no-merges --oneline v1.0..

#### log patch and paths
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir src docs
printf 'def area(r):\n    return 3 * r * r\n\n\ndef name():\n    return "geo"\n' > src/geo.py; echo intro > docs/index.md; echo tmp > src/old.py; git add .; git commit -qm "Initial import"
sed -i 's/3 \*/3.14 */' src/geo.py; echo usage >> docs/index.md; git commit -qam "Better pi"
sed -i 's/"geo"/"geometry"/' src/geo.py; git rm -q src/old.py; git commit -qam "Rename and tidy"
git log -p -2 -- src/geo.py
git log --oneline --stat -- docs
git log --name-status --format='== %s'
git log --diff-filter=D --summary --oneline
git log -L 1,2:src/geo.py --oneline
git log --name-only --pretty=format: | sed '/^$/d' | sort | uniq -c | sort -rn

#### log pickaxe
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
printf 'TIMEOUT = 10\n' > conf.py; git add .; git commit -qm "Add conf"
printf 'def legacy_auth():\n    pass\n' > auth.py; git add .; git commit -qm "Add auth"
sed -i 's/10/30/' conf.py; git commit -qam "Raise timeout"
sed -i 's/legacy_auth/token_auth/' auth.py; echo 'DEBUG = False' >> conf.py; git commit -qam "Use tokens"
git log -S legacy_auth --oneline
echo "-- S"; git log -STIMEOUT --format=%s
echo "-- G"; git log -G'TIMEOUT = [0-9]+' --format=%s
git log -S token_auth -p --format='%h %s'

#### ls files inventory
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir -p src/lib build; seq 5 > src/a.py; seq 12 > src/lib/b.py; echo c > src/c.js; echo r > README.md; echo build/ > .gitignore
git add . && git commit -qm init
echo o > build/out.js; echo n > src/new.py; echo more >> src/a.py; rm src/c.js
git ls-files; git ls-files '*.py' | xargs wc -l
echo modified:; git ls-files -m; echo deleted:; git ls-files -d
echo untracked:; git ls-files --others --exclude-standard
echo ignored:; git ls-files -oi --exclude-standard
git ls-files -s src/lib; (cd src && git ls-files && git ls-files --full-name lib)
git ls-files --error-unmatch src/new.py 2>/dev/null || echo "not tracked"
git update-index --assume-unchanged src/a.py; git ls-files -v src; git status -s

#### merge abort and strategy
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
seq -f 'row %g' 10 > data.txt; git add .; git commit -qm init
git checkout -qb other; sed -i 's/row 2$/other 2/; s/row 9/other 9/' data.txt; git commit -qam "Edit rows"
git checkout -q main; git mv data.txt table.txt; sed -i 's/row 2$/main 2/' table.txt; git commit -qam "Rename and edit"
git -c merge.conflictStyle=diff3 merge other; head -9 table.txt
test -f .git/MERGE_HEAD && echo merging
git merge --abort; git status -sb
git merge -X theirs other -m "Merge other, preferring theirs"
paste -sd, table.txt; ls
git diff HEAD^2 HEAD --name-status

#### merge ff noff squash
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
seq 12 > n.txt; git add .; git commit -qm init
git checkout -qb ff; echo a > a.txt; git add .; git commit -qm "Add a"; git checkout -q main
git merge ff; git merge ff
git checkout -qb top; sed -i '1s/.*/one/' n.txt; git commit -qam "Spell one"
git checkout -q main; sed -i '12s/.*/twelve/' n.txt; git commit -qam "Spell twelve"
git merge --ff-only top 2>/dev/null || echo "cannot fast-forward: $?"
git merge --no-ff --no-edit top; paste -sd, n.txt
git checkout -qb sq; for i in 1 2; do echo $i >> s.txt; git add .; git commit -qm "s$i"; done; git checkout -q main
git merge --squash sq; git status -s; git commit -qm "Add s (squashed)"
git log --format='%h [%p] %s' --topo-order

#### rebase conflict continue
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
printf 'a\nlimit = 1\nz\n' > c.txt; git add .; git commit -qm init
git checkout -qb feature; sed -i 's/= 1/= 5/' c.txt; git commit -qam "Limit 5"; echo doc > doc.md; git add .; git commit -qm "Add doc"
git checkout -q main; sed -i 's/= 1/= 9/' c.txt; git commit -qam "Limit 9"; git checkout -q feature
git rebase main 2>/dev/null; echo "exit $?"
git status
cat c.txt
git rebase --abort; git status -sb; grep limit c.txt
git rebase main >/dev/null 2>&1
printf 'a\nlimit = 14\nz\n' > c.txt; git add c.txt
GIT_EDITOR=true git rebase --continue 2>/dev/null
git status -sb; git log --oneline; grep limit c.txt

#### rebase onto main
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
c() { echo "$1" > "$1.txt"; git add .; git commit -qm "Add $1"; }
c base; git checkout -qb feature; c f1; c shared; c f2
git checkout -q main; c m1; c shared; git checkout -q feature
git cherry -v main
echo uncommitted >> f1.txt
git rebase main 2>/dev/null || echo "dirty tree: $?"
git rebase --autostash main >/dev/null 2>&1; git status -sb
git log --oneline --graph --decorate --all
git checkout -q .; git rebase main
git checkout -q main; git merge --ff-only feature

#### reset modes and squash
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
echo base > f.txt; git add .; git commit -qm base
for i in 1 2 3; do echo "step $i" >> f.txt; echo $i > n$i.txt; git add .; git commit -qm "wip $i"; done
git reset --soft HEAD~3 && git status -s
git commit -m "Add feature in one commit"
git reset HEAD~1
git status -s
git add -A; git reset HEAD n3.txt; git commit -qm "Without n3"
echo oops >> f.txt; git reset --hard HEAD~1
ls; cat f.txt
git reset --hard ORIG_HEAD; git log --oneline

#### restore files
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir src; echo v1 > src/a.py; echo v1 > src/b.py; echo keep > notes.md; git add .; git commit -qm one
echo v2 > src/a.py; git rm -q notes.md; git commit -qam two
echo bad > src/a.py; echo bad > src/b.py; git add src/b.py; git status -s
git restore src/a.py; git restore --staged src/b.py; echo --; git status -s
git checkout -- .; cat src/*.py
git checkout "$(git rev-list -n 1 HEAD -- notes.md)^" -- notes.md; cat notes.md
git restore --source=HEAD~1 src/a.py; git status -s; cat src/a.py
git restore --staged --worktree . && git status -s && ls
rm -rf src; git checkout HEAD -- src; ls src

#### rev parse and rev list
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir -p pkg/sub; for i in 1 2 3; do echo $i > pkg/sub/f; git add .; git commit -qm "c$i"; done; git tag -a v1 -m v1 HEAD~1
git checkout -qb topic HEAD~1; for i in 4 5; do echo $i > g; git add .; git commit -qm "c$i"; done
git rev-parse HEAD main~2 'v1^{commit}' v1 'HEAD^{tree}' HEAD:g
git rev-parse --short HEAD; git rev-parse --short=10 @^; git rev-parse --abbrev-ref HEAD; git symbolic-ref HEAD
git rev-parse --git-dir; (cd pkg/sub; basename "$(git rev-parse --show-toplevel)"; git rev-parse --show-prefix --show-cdup)
git rev-parse --verify -q refs/heads/nope || echo "no such branch: $?"
git rev-list --count HEAD; git rev-list --left-right --count main...topic
git rev-list --reverse --abbrev-commit main..topic; git rev-list --max-parents=0 HEAD
git merge-base main topic; git merge-base --is-ancestor v1 main && echo "v1 is in main"
git merge-base --is-ancestor main topic || echo "topic needs a rebase"
git for-each-ref --format='%(refname) %(objecttype) %(subject)'

#### revert commit and merge
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
seq 10 > n.txt; git add .; git commit -qm init
sed -i 's/^2$/two/' n.txt; git commit -qam "Break row 2"; sed -i 's/^9$/nine/' n.txt; git commit -qam "Spell nine"
git revert --no-edit HEAD~1; paste -sd, n.txt
git log -1 --format=%B
git checkout -qb exp; echo x > exp.txt; git add .; git commit -qm Experiment; git checkout -q main; git merge -q --no-ff exp -m "Merge exp"
git revert --no-edit HEAD 2>/dev/null || echo "needs -m: $?"
git revert -m 1 --no-edit HEAD; ls
git revert --no-commit ':/Spell nine'; git diff --cached --stat; git revert --abort; git status -s | wc -l

#### rm and mv
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
mkdir -p cache/x lib; echo 1 > cache/x/a.tmp; echo 2 > cache/b.tmp; echo 'MODE=dev' > local.conf; seq 10 > lib/one.py; seq 20 40 > lib/two.py; echo r > readme.md; echo d > draft.txt
git add . && git commit -qm init
git rm -r cache; git rm --cached local.conf; echo local.conf > .gitignore
echo edit >> draft.txt; git rm draft.txt 2>&1 || git rm -f draft.txt
git mv lib src; git mv -v readme.md README.md
git mv src/one.py src/two.py 2>&1 || echo "exit $?"
git add .gitignore; git status -s
git commit -m "Tidy the tree"; ls

#### stash everyday
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
echo one > a.txt; echo two > b.txt; git add .; git commit -qm init
git stash
echo change >> a.txt; git stash
echo other >> b.txt; echo new > c.txt; git stash push -u -m "half-done b"
git stash list; ls
git stash show -p stash@{1}
git stash show --stat --include-untracked
git stash pop
git stash apply -q; git status -s
git stash drop; git stash list | wc -l

#### stash paths and conflict
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
printf 'port = 80\n' > app.conf; echo x > lib.py; git add .; git commit -qm init
echo y >> lib.py; git add lib.py; echo 'port = 8080' > app.conf
git stash push -q -m port -- app.conf; git status -s
git commit -qm "Extend lib"; echo 'port = 443' > app.conf; git commit -qam "Use TLS"
git stash pop; echo "exit $?"
cat app.conf; git status -s
git checkout -q --theirs app.conf; git reset -q; cat app.conf
git stash list; git stash clear; git status -s

#### switch and detached head
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
echo v1 > f.txt; git add .; git commit -qm one; echo v2 > f.txt; git commit -qam two
git switch -c feature/x 2>&1
echo v3 > f.txt; echo extra > extra.txt; git add .; git commit -qm three
git switch - 2>&1; ls
echo local > f.txt
git checkout feature/x 2>&1; echo "exit $?"
git checkout -f -q HEAD~1; cat f.txt
git status; git branch; git rev-parse --abbrev-ref HEAD
git checkout -b rescue 2>&1
git checkout nope 2>&1 || echo "exit $?"
git branch --show-current

#### worktree hotfix
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main
echo 'v1' > app.txt; git add .; git commit -qm init; echo 'unfinished' >> app.txt
git worktree add -b hotfix ../hotfix 2>/dev/null
(cd ../hotfix && cat app.txt && echo fix > fix.txt && git add . && git commit -qm "Hotfix" && git status -sb && test -f .git && echo ".git is a file")
git worktree list --porcelain | sed "s|$HOME/||"
git branch
git checkout hotfix 2>/dev/null || echo "in use elsewhere: $?"
git merge hotfix; git status -s
git worktree remove ../hotfix; git worktree prune; git worktree list | wc -l; git branch -d hotfix; ls ..
