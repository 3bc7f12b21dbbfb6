#### status in its formats
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
git status; git status -sb; git log
git status --porcelain=v2 -b
mkdir -p d/e n/m; seq 20 > a; echo b > 'b c'; echo e > d/e/f; ln -s a l; echo '*.log' > .gitignore; touch x.log n/m/y.log n/z; git add a; git status
git add 'b c' d l .gitignore; git commit -m one
git mv a d/a; echo 21 >> d/a; rm 'b c' l; echo x > l; chmod +x d/e/f; echo n > new; git add -N new; git status
git status -s --ignored; git status --porcelain=v2 --branch --ignored; git status -z | tr '\0' '|'
git status -uno; git status -s -uall --ignored; git status -s --ignored=matching
(cd d/e; git status; git status -s; git status --porcelain; git status -s .; git diff --stat; git diff --relative --name-only)
git status -s -- n d; git status -s ':!d'; git status -v
git diff; git diff --raw d l; git diff HEAD --stat --summary; git diff HEAD --compact-summary
git commit --dry-run; git commit --short; git commit -m two -- d; git status -s
git commit -m nothing
git stash
git zzz

#### diff options
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
printf 'int a()\n{\n  return 1;\n}\n\nint b()\n{\n  int x;\n  x = 1;\n  x++;\n  x++;\n  return x;\n}\n' > m.c; seq 30 > n; mkdir -p s/t; seq 5 > s/t/u; git add .; git commit -qm one
sed -i 's/return x/return x + 1/; 5a int c()\n{\n  return 3;\n}\n' m.c; sed -i '3d; 20s/$/ /; 27a\\' n; echo 6 >> s/t/u
git diff; git diff -W m.c; git diff -U1 --inter-hunk-context=6 n; git diff --patience m.c; git diff --histogram m.c
git diff -w n; git diff --ignore-space-at-eol --stat; git diff --ignore-blank-lines -w n; git diff -I'^3$' n
git diff --word-diff=porcelain m.c; git diff --color-words m.c | cat -v; git diff --word-diff-regex=. --word-diff n
git diff --stat=40; git diff --stat -p s; git diff --numstat -z | tr '\0' '|'; git diff --dirstat; git diff --dirstat=files,0
git diff --exit-code --name-only; git diff --quiet; git diff --check
git diff --src-prefix=x/ --dst-prefix=y/ --full-index s; git diff -R s; git diff --output=../out s; cat ../out
git commit -qam two; cp n copy; git add copy; git diff --cached -C --find-copies-harder --summary; git reset -q --hard
git diff HEAD~ HEAD --stat; git diff HEAD~..HEAD --name-only; git diff HEAD~...HEAD --shortstat; git diff HEAD^! --stat; git diff HEAD~:n HEAD:n
git diff nope
git diff HEAD nope
git diff HEAD -- nope; git diff HEAD:nope HEAD:n
git diff --no-index --shortstat n s/t/u; git diff --no-index /dev/null s/t/u; cp -r s s2; echo 7 >> s2/t/u; echo v > s2/v; git diff --no-index --stat s s2
git diff-tree HEAD; git diff-tree -r HEAD~ HEAD; git diff-tree -p HEAD -- s; echo 8 >> s/t/u; git diff-files; git diff-index HEAD; git diff-index --quiet HEAD --
git rm -q n; git diff --cached -D; git diff 4b825dc642cb6eb9a060e54bf8d69288fbee4904 HEAD --stat

#### log, its filters and its graph
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
c() { n=$((n+1)); echo "$1" >> "${2:-$1}"; git add -A; GIT_COMMITTER_DATE="2024-04-$((10+n))T10:00:00+0200" git commit -qm "$1" "${@:3}"; }
m() { n=$((n+1)); GIT_COMMITTER_DATE="2024-04-$((10+n))T10:00:00+0200" git merge -q "$@"; }
seq 30 > long; c a; git tag -a v1 -m 'Version 1'; for b in x y z; do git checkout -qb $b main; c ${b}1; c ${b}2 ${b}1; done; git checkout -q main; c b a -m 'Body line.' -m 'Signed-off-by: A <a@b>' --author='Zoë <z@e>'
m x y; git checkout -q z; m main~; c z3; git checkout -q main; git mv long moved; c c; m z; git tag v2
git log --graph --oneline --all --decorate; git log --graph --date-order --format=%s; git log --graph -3; git log --graph --stat --format='%h %s' -4
git log --oneline -- x1; git log --oneline --full-history -- a; git log --graph --oneline -- a x1; git log --oneline --follow moved; git log --oneline --simplify-by-decoration
git log --oneline --author=Zo; git log --oneline --grep=BODY -i; git log --oneline --invert-grep --grep='[xyz]'; git log --oneline --since=2024-04-18T00:00:00Z --until='2024-04-21 00:00'
git log --oneline --left-right x...z; git log --oneline --boundary x..z; git log --oneline --ancestry-path x..main; git log --oneline --no-walk v1 z; git log --oneline main --not x y
git log -1 --format='%h|%t|%p|%an|%ae|%al|%aD|%ai|%as|%cn|%cI|%ct|%D|%f|%b|%(trailers:key=Signed-off-by,valueonly)|%x41%%|%q' main~2^
for f in short full fuller raw reference oneline; do git log -1 --pretty=$f main~2^; done
for d in iso iso-strict rfc short raw unix default local format:%d.%m.%y; do git log -1 --date=$d --format=%cd; done
git log -2 --format='%>(10)%s|%><(9)%h|%<(6,ltrunc)%H|%<(8,mtrunc)%H|%<|(50)%an|%+b'; git log -1 --format='%w(12,1,2)%B' main~2^; git log -2 --color --format='%C(auto)%h%d %Cred%s%Creset %C(bold blue)%an'| cat -v
git log --color --graph --oneline --decorate -6 | cat -v; git log -2 --pretty=format:%s --stat; git log -3 --pretty=format:%s --name-only --first-parent; git log -z -2 --format=%s | tr '\0' '|'
git log -m -1 --stat; git log --oneline --parents -3; git log --reverse -3 --oneline; git log --oneline --branches='x*' --source; git log --merges --oneline; git whatchanged --oneline -2
git show v1; git show --stat; git show -s --format=%s x y; git show HEAD:a HEAD^{tree}; git show --name-status HEAD~; git show --oneline HEAD~2
git show HEAD:nope
git log nope
git shortlog HEAD; git shortlog -sne --all; command git log | git shortlog -s
git describe; git describe --tags; git describe --tags --long HEAD~; git describe --abbrev=0; git describe --contains x; git describe --all z; git name-rev x~ y; echo >> a; git describe --dirty --always
git rev-list --count --all; git rev-list --parents -2 HEAD; git rev-list --format=%s -2 HEAD; git rev-list --objects x~..x; git rev-list --oneline --graph x y
git reflog -5; git reflog show x; git log -g -1; git rev-parse @{1} HEAD@{2} @{-1} HEAD^2 HEAD~2^3 ':/z3' 'main^{/x1}' x...y x..y HEAD^@
git notes add -m 'A note'; git log -1; git notes show; git notes list; git notes remove

#### blame and grep
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
mkdir src; printf 'import os\n\ndef alpha():\n    return "Alpha one"\n\ndef beta():\n    x = 1\n    return x + alpha()\n' > src/a.py; echo 'alpha beta' > t; printf 'alpha\0' > bin; git add .; git commit -qm one
git mv src/a.py src/b.py; sed -i 's/x = 1/x = 2/' src/b.py; git commit -qam two --author='Someone Else <s@e>'; echo alphabet > u
git blame src/b.py; git blame -s -n -L :beta src/b.py; git blame -l -t -L /alpha/,+2 src/b.py; git blame --root -e -L 7,8 -L 1,1 src/b.py; git blame HEAD~ -- src/a.py | head -2; git blame -p -L6,7 src/b.py
git blame -L 50,60 t
git blame u
echo more >> t; git blame -s t; git log -L :beta:src/b.py --format=%s
git grep alpha; git grep -n -i -w alpha -- '*.py'; git grep -c alpha; git grep -l alpha; git grep -L beta; git grep -h -o -E 'a[a-z]+a' t; git grep -I alpha HEAD~
git grep -n -C1 -e import -e 'x ='; git grep -p 'x ='; git grep -W 'x ='; git grep -e alpha --and --not -e def; git grep --all-match -l -e import -e beta; git grep -v a t
git grep --untracked alphabet; git grep --cached more; git grep --heading --break -n beta; git grep -F 'alpha()' -- ':!t'; git grep -P '\d' ; git grep --color=always --column beta t | cat -v
(cd src; git grep -n beta; git grep --full-name -l beta; git grep beta -- ..; git ls-tree HEAD; git ls-files ..; git show HEAD:./b.py | head -1; git rev-parse --git-dir --git-common-dir --show-toplevel)
git grep nothing

#### plumbing
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
mkdir -p a/b; echo 1 > a/b/c; echo 2 > d; git add .; git commit -qm one; git tag -a v1 -m tag; git branch topic
git ls-tree -r -t HEAD; git ls-tree HEAD a; git ls-tree HEAD a/b/c; git ls-tree -d -r --name-only HEAD; git ls-tree --abbrev -l HEAD:a/b
git cat-file -p v1; git cat-file commit v1; printf 'HEAD:d\nnope\n' | git cat-file --batch; git cat-file --batch-all-objects --batch-check; git cat-file -t nope
git show-ref; git show-ref --tags -d; git show-ref --verify -q refs/heads/no; git show-ref -s topic
git for-each-ref; git for-each-ref --sort=-refname --count=2 --format='%(HEAD) %(refname:short) %(objectname:short) %(*objectname) %(creatordate:short) %(authoremail) %(if)%(taggername)%(then)T%(else)C%(end) %(align:8,right)%(subject)%(end)'
c=$(git commit-tree -p HEAD -m made $(git write-tree)); git update-ref -m why refs/heads/topic $c; git reflog topic; git update-ref -d refs/heads/topic; git symbolic-ref --short HEAD
git update-index --add --cacheinfo 100755,$(echo x | command git hash-object -w --stdin),x; git update-index --chmod=+x d; git ls-files -s -t; git update-index --refresh
git read-tree HEAD; git checkout-index -a --prefix=../copy/; find ../copy -type f | sort; command git ls-tree HEAD | git mktree; git fsck; git count-objects | cut -d, -f1
git rev-parse --is-inside-work-tree --is-bare-repository --git-path hooks --symbolic-full-name HEAD v1; git rev-parse --verify nope
git rev-parse nope
git rev-parse --abbrev-ref @{u}
git check-ref-format --branch a..b; git check-ref-format refs/heads/ok; git var GIT_AUTHOR_IDENT; (cd ..; git status)
