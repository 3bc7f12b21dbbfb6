#### the list of a rebase, as its editor sees it and as configured
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; GIT_SEQUENCE_EDITOR=cat git rebase -i base
GIT_SEQUENCE_EDITOR=cat git -c rebase.abbreviateCommands=true -c rebase.instructionFormat='%s [%an]' rebase -i base -x true | grep -v '^#'
ed '2s/pick/edit/' base; git status; GIT_SEQUENCE_EDITOR=cat git rebase --edit-todo; cat .git/rebase-merge/{done,git-rebase-todo,end,msgnum}
git rebase --continue; git reflog
git -c rebase.missingCommitsCheck=error -c sequence.editor='sed -i 3d' rebase -i base; git status; git rebase --abort
git -c rebase.missingCommitsCheck=warn -c sequence.editor='sed -i 3d' rebase -i base; L

#### the editor sees all the messages of a squash, and the status
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; GIT_EDITOR=cat ed '2s/pick/squash/;3s/pick/fixup/' base; L; git reflog

#### reword, with an editor that changes, and one that fails
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; GIT_EDITOR=cat ed '2s/pick/reword/' base; L; git reflog
GIT_EDITOR='sed -i 1s/^/X/' ed 's/^pick/r/' base; L
GIT_EDITOR=false ed '2s/pick/reword/' base; git status; git rebase --continue; L

#### fixup -C and -c, in chains, and a squash whose editor fails
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; ed '2s/pick/fixup -C/' base; L; git reset -q --hard ORIG_HEAD
GIT_EDITOR=cat ed '2s/pick/fixup -c/;3s/pick/fixup/' base; L; git reset -q --hard ORIG_HEAD
ed '3s/pick/fixup/;4s/pick/fixup/' base; L; git reset -q --hard ORIG_HEAD
ed '2s/pick/squash/;3s/pick/fixup -C/' base; L; git reset -q --hard ORIG_HEAD
GIT_EDITOR=false ed '2s/pick/squash/' base; git status; git rebase --continue; L

#### a list that cannot be used is mended or given up
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; ed '1s/pick/squash/' base; git status; git rebase --continue; GIT_SEQUENCE_EDITOR='sed -i 1s/squash/pick/' git rebase --edit-todo; git rebase --continue; L
ed '1s/pick/bogus/' base; git status; git rebase --abort; ed d base; ed '/^pick/d' base; git status; GIT_SEQUENCE_EDITOR=false git rebase -i base; git status

#### a conflict in a fixup
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; ed '2d;4s/pick/fixup/' base; git status; cat .git/rebase-merge/message
echo r > b; git add b; git rebase --continue; L

#### skipping the last squash of a chain
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; ed '2d;3s/pick/squash/;4s/pick/squash/' base; git status
git rebase --skip; L

#### a conflict in the middle of a chain
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; c e 1 F; ed '2d;4s/pick/fixup/;5s/pick/fixup/' base; echo r > b; git add b; git rebase --continue; L

#### a conflict in an edit
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
up() { git switch -q base; c ${1:-b} up Up; git switch -q main; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; up; ed '1s/pick/edit/;2s/pick/reword/' base; git status; echo 1 > b; git add b; GIT_EDITOR=cat git rebase --continue; L

#### a conflict that is committed by hand
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
up() { git switch -q base; c ${1:-b} up Up; git switch -q main; }
five; up; git rebase base; echo 1 > b; git add b; git commit -m mine; git status; git rebase --continue; L

#### splitting and amending at an edit
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; ed '2s/pick/edit/' base; git reset HEAD~; git status; git commit -am one; git commit --allow-empty -m two; git rebase --continue; L
ed '1s/pick/edit/' base; echo z > z; git add z; git rebase --continue; L
ed '1s/pick/edit/' base; echo y >> z; git rebase --continue; git commit -a --amend --no-edit; git rebase --continue; L

#### exec and break
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; git rebase -x 'git log -1 --format=%s; test ! -f d' base; git status; git rebase --continue; git rebase --continue; git reflog
git rebase --reschedule-failed-exec -x false base; git status; git rebase --abort
ed '2a break' base; git status; echo q > q; git add q; git rebase --continue; git commit -m q; git rebase --continue; L
git rebase -x 'git commit --amend --no-edit --reset-author -q' base; L;  git rebase -x '' base; git rebase -x nosuch base; git rebase --abort

#### autosquash of empty amend! commits
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
five; echo f >> d; git commit -qa --fixup HEAD~1; echo g > g; git add g; git commit -q --squash HEAD~4 -m extra; GIT_EDITOR='sed -i 3s/.*/New/' git commit --fixup=reword:HEAD~2
GIT_SEQUENCE_EDITOR='grep -v ^#' git rebase -i --autosquash base; L

#### update-refs holds its branches until the end
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
up() { git switch -q base; c ${1:-b} up Up; git switch -q main; }
five; git branch s1 HEAD~2; git branch s2 HEAD~1; git branch s3 HEAD~1; up z; GIT_SEQUENCE_EDITOR='grep -v ^#' git rebase -i --update-refs base; L --all
up y; ed '1s/pick/edit/' --update-refs base; cat .git/rebase-merge/update-refs; git branch -f s1 base; git status; git rebase --continue; L --all

#### onto and root
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
five; git rebase --onto base HEAD~2; git rebase --skip; L; git reflog -5
git rebase --root; L; ed '2s/pick/squash/' --root; L; git reflog -5
GIT_EDITOR='sed -i 1s/^/X/' ed '1s/pick/reword/' --root; L
git rebase -f --root; git rebase --root --onto base; L

#### reordering the root
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
ed() { GIT_SEQUENCE_EDITOR="sed -i '$1'" git rebase -i "${@:2}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
five; ed '1{h;d};2G' --root; L; ed '1s/pick/edit/' --root; git status; git commit --amend -m first; git rebase --continue; L;  ed 1d --root; L

#### options and settings of rebase
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
up() { git switch -q base; c ${1:-b} up Up; git switch -q main; }
five; up z; git -c rebase.stat=true rebase base; up x; git rebase --ignore-whitespace --allow-empty-message base
git rebase --empty=foo main; echo $?; git rebase a b c; echo $?; up b; git merge base; git rebase base

#### a pick that has become empty
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
five; git commit -q --allow-empty -m Empty; git switch -q base; echo 1 > d; c z 1 Z; git switch -q main; git rebase base; L; git reset -q --hard ORIG_HEAD
git rebase -i base; git status; git rebase --continue; L

#### rebase-merges
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
up() { git switch -q base; c ${1:-b} up Up; git switch -q main; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
five; git switch -qc side HEAD~2; c s 1 S; git switch -q main; git merge -q --no-edit side; c m 1 M; up z; GIT_SEQUENCE_EDITOR=cat git rebase -ir base | head -22; git log --graph --oneline; git reflog -12
up y; git rebase --rebase-merges=no-rebase-cousins base; up x; git -c rebase.rebaseMerges=true rebase base; git log --graph --oneline;  git rebase --no-rebase-merges -f base; git log --graph --oneline
GIT_SEQUENCE_EDITOR='grep -v ^#' git rebase -ir --root

#### sequences of cherry-pick and revert
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
L() { git log --format='%h %an%d%n%B' "$@" | grep .; git status; }
five() { c a 1 A; git branch base; c b 1 B; GIT_AUTHOR_NAME=Ann c b 2 $'C\n\nbody of C\n#hash line'; c d 1 D; c b 3 E; }
up() { git switch -q base; c ${1:-b} up Up; git switch -q main; }
five; up; git switch -q base; git cherry-pick base..main; git status; cat .git/sequencer/todo; git cherry-pick --continue; git cherry-pick main
echo 1 > b; git add b; git cherry-pick --continue; L; git reflog
git revert --no-edit HEAD~3..HEAD; git revert -n HEAD HEAD~1; git status; git revert --continue; L
git cherry-pick main~1 main~3; git cherry-pick --skip; git status; git cherry-pick --abort; git status
GIT_EDITOR=cat git revert -e HEAD; git cherry-pick -e -s -x main~1; git cherry-pick --abort; git cherry-pick nope; git cherry-pick -1 main~1;  git cherry-pick --author=Ann base..main; git cherry-pick --abort
git rev-list --reverse main~2..main~1 | git cherry-pick --stdin; git cherry-pick -m1 main~1; git cherry-pick --quit; git revert --abort

#### bisect skips as git does, and works without a checkout
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
for i in $(seq 40); do c f $i; done; git bisect start HEAD HEAD~39; git bisect run sh -c '! grep -qx 27 f'; git bisect log; git status; git bisect reset
git bisect start HEAD HEAD~39; git bisect run sh -c 'n=$(wc -l < f); [ $n -gt 15 -a $n -lt 23 ] && exit 125; [ $n -lt 30 ]'; git bisect reset
git bisect start HEAD HEAD~9; git bisect run sh -c 'n=$(wc -l < f); [ $n -gt 33 -a $n -lt 37 ] && exit 125; [ $n -lt 35 ]'; git bisect log; git bisect reset
git bisect start; git bisect bad; git bisect good HEAD~20; git bisect skip; git bisect skip; git bisect good; git bisect visualize --oneline; git bisect terms --term-good; git bisect view -1 --format=%s; git bisect reset
git bisect start --no-checkout HEAD HEAD~8; git rev-parse BISECT_HEAD HEAD; git bisect good; git bisect reset
git bisect start HEAD HEAD~8; git bisect run ./nope; git bisect reset

#### popping a stash that swaps a file and a directory
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
c a; git rm -q a; mkdir a; echo x > a/x; git add a; git stash; git status -s; git stash pop; git ls-files -s; git status -s; git reset -q --hard; git clean -fdq
c d/x; git rm -rq d; echo f > d; git add d; git stash; git stash pop; git ls-files -s; git reset -q --hard

#### filter-branch
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
base; for i in 1 2 3; do c f$i; done; git branch old
c secret.txt; c f1; git tag -a v1 -m one; git tag l; FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch --index-filter 'git rm --cached --ignore-unmatch secret.txt' --prune-empty --tag-name-filter cat -- --all | grep -a '^Ref\|->'; git log --all --oneline --decorate; git status -s; ls
export FILTER_BRANCH_SQUELCH_WARNING=1; git filter-branch --msg-filter cat; git filter-branch -f --env-filter 'GIT_AUTHOR_NAME=New' HEAD~2..HEAD | tail -1; git log -3 --format='%h %an'; git filter-branch -f --tree-filter 'sed -i s/Proj/X/ README.md; rm -f f1' | tail -1; git log --oneline --stat -2; git filter-branch -f --subdirectory-filter src | tail -1; git log --oneline; ls; git for-each-ref --format='delete %(refname)' refs/original | git update-ref --stdin; git reflog expire --expire=now --all; git gc --prune=now -q; git fsck --unreachable

#### hooks around merges and rebases
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
base; printf '#!/bin/sh\necho "$(basename $0) $*" | sed "s,/home.*/.git,.git,"; case $0 in *rewrite) cat;; esac\n' > ../h; chmod +x ../h; for h in pre-commit prepare-commit-msg commit-msg post-commit post-rewrite post-checkout post-merge pre-rebase pre-merge-commit; do cp ../h .git/hooks/$h; done; exec 2>&1
c a; c b; c a; git commit --amend -qm x; git checkout -q -b t HEAD~3; c z; git cherry-pick main~2; git revert --no-edit HEAD; git merge --no-edit main~1 >/dev/null; git checkout -q main
GIT_SEQUENCE_EDITOR='sed -i 1s/pick/reword/\;3s/pick/fixup/' git rebase -q -i HEAD~3
GIT_SEQUENCE_EDITOR='sed -i 2s/pick/squash/' git rebase -q -i HEAD~2

#### answers to --patch, and editing a hunk
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
seq 30 > n; c a; sed -i 's/^2$/two/;s/^7$/seven/;s/^25$/x/' n; printf 's\ny\nn\ny\n' | git add -p; git diff --cached --stat; git reset -q
printf 'j\ny\nn\n' | git add -p; git reset -q; printf 'n\nK\ny\nq\n' | git add -p;  git reset -q
printf 'e\nn\n' | GIT_EDITOR="sed -i s/^+two/+TWO/" git add -p; git diff --cached; git reset -q
GIT_EDITOR="sed -i s/^+two/+TWO/" git add -e; git diff --cached --stat; git reset -q
chmod +x n; printf 'y\nn\nn\n' | git add -p; git diff --cached; git reset -q;  printf 'y\ny\nn\n' | git stash -p; git diff --stat; printf 'y\n' | git checkout -p; git add -p

#### the text that an editor is given for a merge
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
base() { mkdir -p src/pkg tests; printf 'def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return a - b\n' > src/pkg/calc.py; echo 'import calc' > tests/test_calc.py; printf '*.pyc\n__pycache__/\n.env\n' > .gitignore; c README.md '# Proj' 'Initial commit'; }
base; git checkout -b feature/a; c a; git checkout main; git merge feature/a; git branch --merged; git branch -d feature/a; git checkout -b b; c README.md b; git checkout main; c README.md m; git merge b; git diff --name-only --diff-filter=U; git ls-files -u; git diff; git diff --ours; git diff --base --stat; git log --merge --oneline -p; git show :1:README.md :3:README.md; git diff --check; git status -s; git commit -m x; git checkout b; git stash; git pull; git merge b; git cherry-pick b; git rebase b; git rm README.md --cached -n
git checkout --conflict=diff3 README.md; cat README.md; git checkout --theirs README.md; git add .; git status; git diff --cached; GIT_EDITOR=cat git merge --continue; git show; git log --remerge-diff -1; git log -1 --format=%B; git revert HEAD; git revert -m 1 HEAD --no-edit; git branch -vv; git branch --contains HEAD~; git branch --no-merged

#### bisect among merges, with paths, a replay and a bad merge base
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
c a; for i in 1 2 3; do git switch -qc s$i; c s$i; c s$i; c s$i; git switch -q main; c m; c m; git merge -q --no-edit s$i; done; for t in s1 s2 s3 m; do git bisect start main $(git rev-list --max-parents=0 main); git bisect run sh -c "[ \$(cat $t 2>/dev/null | wc -l) -lt 2 ]"; git bisect reset; done
git bisect start --first-parent main main~8; git bisect run test ! -f s2; git bisect log > ../log; git bisect reset; git bisect replay ../log; git bisect reset; git bisect start main main~8 -- s2; git bisect bad; git bisect reset
git bisect start s2 main~4; git bisect bad; echo $?; git bisect reset

#### a subject that starts with a comment mark, or has two lines
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
c a 1 '#1 hash'; git cherry-pick -s --keep-redundant-commits HEAD; git log -1 --format=%B; c b 1 $'two\nlines'; git reset --hard
git commit -s --allow-empty -m '#2'; git log -1 --format=%B; echo x > u; git stash -u -q; git stash pop -q

#### prune lists what it would remove
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
n=0; c() { n=$((n+1)); export GIT_{AUTHOR,COMMITTER}_DATE="$((1709287200+n*3600)) +0000"; mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add -A; git commit -qm "${3:-Change $1 $n}"; }
c a; echo lost | git hash-object -w --stdin; git prune -n; git prune -v; git prune -n
git worktree add -q ../w; rm -r ../w; git worktree prune --expire=1.day.ago; git worktree list; git worktree prune --expire=now; git worktree list
