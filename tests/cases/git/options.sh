#### log chooses commits
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
git log --oneline --children
git log --oneline --ancestry-path=topic~1 v1.0..
git log --oneline --sparse -- t.txt
git log --oneline --exclude-first-parent-only topic..main
git log --oneline --single-worktree --all
git log --oneline --bisect
git rev-list --children HEAD

#### log formats
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
git log --log-size -1
git log --show-signature -1
git log --clear-decorations --decorate --oneline -1
git log -1 --format='%(trailers)|%(trailers:unfold)|%(trailers:key=Fixes,valueonly)' main~2^
git log -1 --format='%(trailers:only,unfold,separator=%x2C)' topic~2
git log -1 --pretty=email
git log -1 --pretty=ful
git log --format='%h %G? %GT %gs %ch %(describe:tags) %(describe:abbrev=4)' -2
git log --color -L 4,6:app.py
git log --graph --oneline -L 4,6:app.py
git log --oneline --diff-merges=first-parent -1 light
git shortlog -sne HEAD; git shortlog --no-merges HEAD; git log | git shortlog -s; git shortlog -s --group=author --group=trailer:signed-off-by HEAD

#### name-rev and describe
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
git name-rev --all | sort
git log --format=%H -3 | git name-rev --annotate-stdin
git name-rev HEAD~1^2 v1.0 HEAD^{tree}
git describe --broken; git describe --all; git describe --long --tags; git describe HEAD:README.md; git describe --contains topic
git checkout -q --orphan new; git describe --match none 2>&1

#### small commands for scripts
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
git rev-parse --sq HEAD; git rev-parse --sq-quote a 'b c'
git rev-parse --resolve-git-dir .git; git rev-parse --disambiguate=$(git rev-parse --short HEAD)
git patch-id < <(git show HEAD); git log -p -3 | git patch-id --stable
git diff-tree --stdin --name-only -r < <(git rev-parse HEAD)
git diff-tree --no-commit-id --name-status -r HEAD; git diff-tree --always -s HEAD; git diff-tree -v -s HEAD; git diff-tree --pretty=oneline -p --stat HEAD | head
X=1 git --config-env=a.b=X config a.b
git stripspace <<< $'a  \n\n\nb'; git stripspace -s <<< $'#a\nb'; git stripspace -c <<< a
git verify-commit HEAD; git verify-tag v1.0; git tag -v v1.0
git mktag < <(printf 'object %s\ntype commit\ntag x\ntagger A <a@b> 1 +0000\n\nhi\n' $(git rev-parse HEAD))
git hook run --ignore-missing pre-commit
git check-mailmap 'A <a@b>'
printf 'Subj\n\nBody\n' | git interpret-trailers --trailer 'Acked-by: A' --trailer 'x=y'; git log -1 --format=%B topic~2 | git interpret-trailers --parse
git rev-list --header -1 HEAD | tr '\0' @; git var GIT_SEQUENCE_EDITOR; git maintenance run --quiet; ls .git/refs/heads
printf 'S\n\nA: 1\nB: 2\n---\npatch\n' | git interpret-trailers --if-exists replace --where after --trailer a=3 --where start --trailer C=
printf 'info HEAD\ncontents HEAD:README.md\n' | git cat-file --batch-command

#### range-diff and show-branch
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
base; for i in 1 2 3; do c f$i "line $i"; done; git branch old; git commit -q --amend -m 'Reworded'; echo more >> f3; seq 20 >> f3; git commit -qa --amend --no-edit; git branch mid; sed -i 's/^7$/seven/' f3; git commit -qa --amend -m 'Again'; c f4; git range-diff old~3 mid main; git range-diff old...main; git range-diff --creation-factor=200 -s old~2..old main~3..main; git show-branch; git show-branch --sha1-name --topics main old;  git show-branch --more=2 main

#### blame
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
git blame -c app.py | head -3
git blame --contents - app.py < <(sed 2d app.py; echo x) | cut -c1-20
git blame --reverse v1.0..HEAD app.py
git blame -C -C -C nums | head -2; git blame -p -L1,2 nums; git blame HEAD~1 -n -f nums | head -2
git -c blame.showEmail=true -c blame.showRoot=true blame README.md;  git -c blame.blankBoundary=true blame README.md
git blame --ignore-rev HEAD app.py;  git -c blame.markIgnoredLines=true blame -s --ignore-rev HEAD app.py
git blame --no-abbrev README.md; git blame --abbrev=12 README.md; git blame -L 99,100 app.py; git blame nope
git annotate README.md
head -6 app.py > part.py; c other; git blame -s -C -C part.py

#### grep
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
git grep -n -A1 -B1 --heading --break hello; git grep --count --full-name e -- ':!app.py'; git -c grep.patternType=perl grep '\d\d' | head -2; git -c grep.column=true grep -n hello
git grep -n --max-count 1 def; git grep -w -F 'f.read'; git grep '('; git grep -E '('; git grep --name-only -z hello | od -c | head -2; git grep hello HEAD:docs HEAD:README.md
git grep -p -n def

#### refs, notes and the index
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
git branch --with topic; git branch --without main
git for-each-ref --format='%(contents:signature)%(contents:trailers)|%(*objectname:short)|%(authoremail:trim,mailmap)|%(taggerdate:iso)|%(push:short)|%(refname:short) %(contents:body)'
git for-each-ref --sort=-creatordate:iso --sort=objecttype --format='%(refname)'; git for-each-ref --format='%(nope)'; git for-each-ref --format='%(refname'; git for-each-ref --no-sort
GIT_EDITOR='echo desc >' git branch --edit-description; git config branch.main.description
git branch --track=inherit t2 topic; git branch -vv; git branch -f --no-track t3 HEAD~1; git branch -m t3 t4; git branch -d t4 t2; git branch -a -v --no-abbrev; git branch --set-upstream x
printf 'create refs/heads/z HEAD\nupdate refs/heads/y HEAD~1\ndelete refs/tags/light\n' | git update-ref --stdin; git show-ref
git check-attr --source HEAD -a app.py
git notes add -m a; git notes copy HEAD HEAD~1; git notes --ref=x add -m b; git notes get-ref; git log -2 --notes=x; GIT_EDITOR='echo e >' git notes edit; git notes show
git ls-remote --sort=-v:refname --tags .
git tag -a v2 -m two --trailer 'Reviewed-by: X'; git cat-file -p v2; git for-each-ref --python --format='%(subject) %(describe)'
printf 'update refs/heads/y HEAD\ncreate refs/heads/z HEAD\n' | git update-ref --stdin; git rev-parse y
printf '100644 %s 0\tnew\n' $(git rev-parse HEAD:README.md) | git update-index --index-info; git rm -q nums; git ls-files --with-tree=HEAD

#### format-patch
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
git format-patch -1 --stdout --base=HEAD~1 --no-signature
git format-patch -1 --stdout --from='B <b@c>' --add-header='X-A: b' --in-reply-to='<a@b>'
git format-patch --ignore-if-in-upstream --stdout main~2..topic | grep Subj; git format-patch -1 --filename-max-length=15; git format-patch -1 --progress -q; git -c format.outputDirectory=o -c format.signature=s format-patch -1; tail -3 o/*
git format-patch -1 --stdout --base=HEAD~2 topic~0 --base=topic~2 | tail -5

#### diff options
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
printf 'a\nb  \n' >> README.md; sed -i '4,6d' app.py; printf 'def load(path):\n    f = open(path)\n    return f.read().strip()\n' >> app.py; echo u > u; git add -N u
git diff --output-indicator-new='>' --output-indicator-old='<' --output-indicator-context=. README.md
git diff --rotate-to=app.py --name-only; git diff --skip-to=app.py --name-only
echo '*.py' > ../o; git diff -O../o --name-only; git -c diff.orderFile=../o diff --name-only
GIT_EXTERNAL_DIFF='echo' git diff HEAD~1 HEAD | cut -d' ' -f1,3,4,6,7
git diff -W; git diff -W HEAD~1; git diff -W -U0 v1.0 HEAD app.py
git diff --check; git diff --color --check; git diff --quiet; git diff --raw; git diff --stat HEAD -- . ':!app.py'; git diff HEAD:app.py app.py | head -4; git diff HEAD~1:app.py HEAD:app.py --stat
git -c diff.interHunkContext=9 diff app.py; git -c diff.statGraphWidth=3 diff --stat; git -c diff.wordRegex=. diff --word-diff --oneline README.md

#### diff -W keeps touching functions apart
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
printf 'a()\n 1\n 2\n 3\nb()\n 4\n 5\n 6\n 7\nc()\n 8\n' > f; c g; sed -i 's/1/x/; s/7/y/' f; git diff -W -U0; git diff -W -U1; git diff -W

#### merge-tree with three trees
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
c both; c theirs; c gone; c ours; git switch -qc side; echo s >> theirs; git rm -q gone; echo n > new; c both s; git switch -q main; echo m >> ours; c both m
git merge-tree $(git merge-base main side) main side

#### commit and revert options
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
echo x >> README.md; git commit -v -am verbose; echo x >> README.md; GIT_EDITOR=cat git commit -av
echo y >> README.md; echo y | git commit -p -m part
echo y >> README.md; git commit -am x --trailer 'Co-authored-by: A <a@b>' --trailer 'Refs=#1' -s; git log -1 --format=%B
git revert --reference --no-edit HEAD~1; git log -1 --format=%B; git cherry-pick --cleanup=strip --no-rerere-autoupdate HEAD~2

#### sparse-checkout
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
hist() { printf 'import os\n\n\ndef load(path):\n    f = open(path)\n    return f.read()\n\n\nclass Store:\n    def get(self, key):\n        return self.d[key]\n\n    def put(self, key, v):\n        self.d[key] = v\n\n\ndef main():\n    print("hi there world")\n' > app.py; seq 30 > n; c README.md hello "Initial commit"; git tag -a v1.0 -m 'First release'; c src/a.js 'let a = 1;' $'feat: add a\n\nBody text here.\n\nSigned-off-by: Dev <dev@example.com>\nFixes: #12\n  continued'; git switch -qc topic; sed -i 's/f.read()/f.read().strip()/' app.py; GIT_AUTHOR_NAME=Ann c t.txt; c t.txt; git switch -q main; git mv n nums; c src/a.js; git merge -q --no-edit topic; git tag light; sed -i 's/self.d\[key\]$/self.d.get(key)/;s/hi there/hello/' app.py; c docs/x.md; }
hist
git sparse-checkout set src; ls; git sparse-checkout list; git sparse-checkout add docs; git status; cat .git/info/sparse-checkout; git sparse-checkout disable; ls
git sparse-checkout set --no-cone '*.md'; git ls-files -t; git sparse-checkout disable; echo x >> src/a.js; git sparse-checkout set docs; git status -s
git clone -q --sparse . ../c; ls ../c

#### worktrees that are orphans, moved by hand or missing
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
c a
git worktree add --orphan -b o ../o; git worktree add ../g; git worktree lock --reason why ../g; git worktree list -v
git worktree unlock ../g; mv ../g ../h; git worktree repair ../h; git worktree list; rm -rf ../h; git worktree add ../h; echo $?; git worktree add -f ../h; git worktree list

#### submodules
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
git init -q -b main ../lib; (cd ../lib; c l); c a; git config --global protocol.file.allow always; git submodule add ../lib lib; git config -f .gitmodules submodule.lib.update rebase; git commit -qam sub
git clone -q . ../c; git -C ../c submodule init; git -C ../c config -l --local | grep subm
echo x >> lib/l; git status -s; git diff; git diff --stat; git diff HEAD --name-only; git describe --always --dirty
(cd lib; c l); git diff --submodule=log; git diff --submodule=diff
(cd ../lib; c m); git submodule update --remote --checkout; git submodule status --cached; git submodule set-url lib ../lib2; git submodule set-branch -b main lib; cat .gitmodules; git submodule absorbgitdirs; git submodule deinit -f lib; git submodule; ls lib
git submodule set-url lib ../lib; git submodule update -q --init; git ls-files --recurse-submodules; git grep --recurse-submodules l -- lib

#### force-if-includes refuses to drop what was only fetched
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
c a; git init -q --bare -b main ../far; git remote add origin ../far; git push -qu origin main; git clone -q ../far ../other
(cd ../other; c b; git push -q); c d; git fetch -q; git push --force-with-lease --force-if-includes --porcelain; echo $?
git rebase -q; git commit -q --amend -m new; git reset -q --hard HEAD~2; git push --force-with-lease --force-if-includes; echo $?

#### a template for new repositories
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
mkdir -p ../t/hooks ../t/info; echo 'echo hook' > ../t/hooks/pre-commit; chmod +x ../t/hooks/*; echo '*.x' > ../t/info/exclude
git init -q --template=../t ../new; cd ../new; touch a.x b; git add .; git commit -qm one 2>&1; git ls-files

#### a directory that replaces a file is told of when renames are sought
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
seq 9 > a; seq 20 30 > m; c z; git switch -qc side; git rm -q a; git mv m n; c a/x; git switch -q main; c m 31
git merge side; git reset -q --hard HEAD~; git checkout -q side; git reset HEAD~

#### a rename against a change of type is a conflict
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
seq 9 > a; c z; git switch -qc side; rm a; ln -s z a; c y; git switch -q main; git mv a b; c x; git merge side; git ls-files -s

#### blame --ignore-rev pairs lines by their likeness
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo
for line in 'import sys' 'value=load(path,mode)' 'print(value)' 'total=value+1' 'import os'; do echo "$line" >> f; git add f; git commit -qm "$line"; done
printf '%s\n' 'import os' 'import sys' '' 'value = load(' '    path, mode' ')' 'print(value)' 'total = value + 1' zzz > f; git commit -qam format
git -c blame.markUnblamableLines=true blame -s -n --ignore-rev HEAD f

#### log with paths, merges, checks and binary patches
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo; seq 9 > n; printf 'a\0b' > bin; git add .; git commit -qm one
git switch -qc side; mkdir src; git mv n src; echo 'x ' > t; printf c >> bin; git add .; git commit -qm two
git switch -q main; git commit -q --allow-empty -m three; git merge -q --no-edit side
git log --oneline -m -- t; git log --oneline --follow -- src; git log --oneline --check; echo $?
git show --oneline --color-words side -- t; git diff --dirstat -p --binary HEAD~; git rev-list --oneline --parents --left-right side...main
git log --ancestry-path; echo $?; git checkout -; git checkout @{-9}; echo $?

#### diff --color-moved
git init -q repo; cd repo; seq -f 'this is line number %g' 14 > f; echo short > g; git add .
{ sed -n '9,10p' f; sed -n '6,7p' f; sed -n '1,5p;8p;11,13p' f; echo short; } > t; mv t f; echo 'this is line number 14 which stays' > g
git diff --color --color-moved; git diff --color --color-moved=plain; git diff --color --color-moved=blocks; git diff --color-moved --stat

#### merge tells of an autostash, and keeps its messages in order
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo; seq 9 > f; git add .; git commit -qm one; git switch -qc side; echo s >> f; git commit -qam side
git switch -q main; sed -i 1d f; git commit -qam two; git merge --squash side 2>&1; git reset -q --hard
echo m >> f; git commit -qam three; git merge --autostash side 2>&1; git rebase side 2>&1
