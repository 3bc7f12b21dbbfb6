#### config, aliases and hooks
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
git config user.name 'A B'; git config --add a.b.c 1; git config --add a.b.c 'x # y'; git config --global core.big 2k; git config set s.flag yes; cat .git/config
git config a.b.c; git config --get-all a.b.c; git config --get-regexp '^a\.'; git config --int core.big; git config get --bool s.flag; git config --default 5 no.key; git config no.key
git config a.b.c 3
git config --unset a.b.c
git config --replace-all a.b.c 4; git config --unset s.flag; git config --rename-section a.b d; git config --list --show-origin --show-scope; git -c x.y=z config x.y; git config nodot
git config alias.st 'status -s'; git config alias.hi '!echo hi $GIT_PREFIX'; touch f; git st; git hi there
printf '#!/bin/sh\necho checking; git diff --cached --name-only; test ! -e stop\n' > .git/hooks/pre-commit; printf '#!/bin/sh\necho "Refs: 1" >> "$1"\n' > .git/hooks/commit-msg; chmod +x .git/hooks/{pre-commit,commit-msg}
git add f; touch stop; git commit -m one
rm stop; git commit -m one; echo 1 > f; git commit -am two; git commit -n --allow-empty -m three; git log --format=%B
git init; git init -q --bare ../bare; cat ../bare/config; git init ../other

#### commit, add, rm, mv and reset
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
git add; git add nope
git commit -m empty
mkdir d; seq 9 > d/a; echo b > b; echo c > c; echo ignored > .gitignore; touch ignored; git add -v .; git add ignored
git commit -s -m 'One' -m '# kept' --trailer 'Fixes: 2' --date='2020-01-02 03:04:05 +0900'; git commit --amend --no-edit; git log --format=fuller
git commit --allow-empty -m ''
echo 1 >> b; echo 1 >> c; git add -n -u; git commit -m only b; git commit -a --fixup HEAD; printf 'From file\n\nbody\n' | git commit --amend -F - --reset-author; git commit --allow-empty -C HEAD~2
git commit --amend --allow-empty -m new --author='X <x@y>'; GIT_EDITOR='sed -i 1s/new/edited/' git commit --amend --allow-empty; git reflog
echo 2 >> b; git add b; echo 3 >> b; echo 2 >> c; git rm b c
git rm d; git rm nope; git rm -n -r d; git rm --cached c; git reset; git mv c d; git mv nope x; git mv b d/a; git mv -f -v b d/a; git status -s
git reset --hard; git reset --keep HEAD~2; git reset nope; git reset --hard -- b; git reset -q HEAD@{1} -- b; git status -s; git reset --merge
sed -i '1s/$/x/; 9s/$/x/' d/a; printf 'y\nn\n' | git add -p; git diff --cached --stat; echo y | git checkout -p; echo y | git reset -p; git diff --stat
git add --chmod=+x c; git status -s; git checkout .; git checkout HEAD~ b; git restore nope; git restore -SW :/; git status -s

#### branches, tags and switching
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
echo 1 > f; git add .; git commit -qm one; echo 2 > f; echo g > g; git add .; git commit -qm two
git branch a HEAD~; git branch a; git branch 'b c'; git branch a/b; git branch b nope; git branch -t t main; git branch -vv; git branch --contains main; git branch --no-merged a; git branch --list 'a*'
git checkout t; git commit -q --allow-empty -m three; git status; git checkout -; git branch -d t; git branch -D t; git branch -d main; git branch -d nope
git branch -m a b; git branch -c b c; git branch -M trunk; git branch -f b trunk; git branch --sort=-refname --format='%(refname:short) %(objectname:short)'; git reflog b; git reflog -3
echo local > f; git switch c; git switch -m c; cat f; git status -s; git checkout -f c; echo u > g; git checkout trunk; rm g; echo k > k; git add k; git checkout trunk; git checkout trunk
git checkout HEAD~; git commit -qm lost; git status; git branch; git checkout -B b; git checkout --detach; git commit -q --allow-empty -m gone; git checkout trunk
git switch HEAD~; git switch nope; git switch -c b; git switch -C b c; git checkout -b n nope; git checkout --orphan o; git status -s; git commit -m root; git switch --orphan p; ls; git switch trunk
git tag v1.10; git tag v1.9 HEAD~
git tag -a v2 -m 'Two' -m 'lines'; git tag v2; git tag -f v1.9; git tag -n2; git tag --sort=-v:refname; git tag -l 'v1*' --points-at HEAD; git tag -d v1.9 nope; git checkout -q v2; git status | head -1
mkdir -p e/empty sub; touch e/x sub/y; git init -q sub; git clean -nd; git clean -fd e/; git clean -ffd

#### stashes
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
echo 1 > a; echo 1 > b; git add .; git commit -qm one; git stash pop; git stash list
echo 2 > a; git add a; echo 3 > a; echo n > n; git add n; rm b; echo u > u; git stash -k; git status -s; git reset -q --hard; git stash apply --index
git stash save -u my work; git stash list --stat; git stash show -u --name-status; git log --graph --format=%s stash; echo x > u; git stash pop; git checkout -q -f; git clean -fq
echo local > a; git stash pop; git checkout -q -f; git clean -fq; git stash drop 1; git stash drop stash@{5}; git stash branch topic; echo 4 >> b; git add -A; git stash push -S; git status -s; git stash push -- nope; git reflog -1

#### merges and their conflicts
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
seq 20 > n; seq 30 50 > r; seq 60 80 > s; echo d > d; echo k > k; mkdir dir; seq 5 > dir/f; printf '\0a' > bin; git add .; git commit -qm base; git checkout -qb side
sed -i '2s/$/s/; 18s/$/s/' n; git mv r r1; git mv s s1; git rm -q d; echo s > both; mkdir p; echo q > p/q; git mv dir dir2; printf '\0s' > bin; chmod +x k; git add .; git commit -qm side; git checkout -q main
sed -i '2s/$/m/; 10s/$/m/' n; git mv r r2; git rm -q s; echo m >> d; echo m > both; echo p > p; echo new > dir/new; printf '\0m' > bin; echo 2 >> k; git add .; git commit -qm main
echo dirty >> n; git merge side; git add n; git merge side; git reset -q --hard; git merge nope; git merge --abort
git merge side; git status; git status -s; git ls-files -s; cat .git/MERGE_MSG; git diff; git diff --stat; git diff --ours n; git log --merge --oneline
git commit -m no; git merge side; git checkout side; git stash; git checkout n; git checkout --ours n; git add n; git checkout --conflict=diff3 n; head n
sed -i '2,8d; 1a both' n; git add -A; git status; git merge --continue; git show; git show --stat; git log -1 -c --name-status; git reflog -1
git reset -q --hard HEAD~; git merge-tree --name-only main side; git merge -s ours side; git reset -q --hard HEAD~; git merge --squash side | tail -2; git reset -q --hard
git checkout -qb a; echo a > a; git add a; git commit -qm a; git checkout -qb b main; git merge --no-commit --no-ff a; git status; git commit --no-edit; git tag -a t -m 'Tag text' a
git checkout -q main; echo c > c; git add c; git commit -qm c; git merge --log t; git log -1 --format=%B; git checkout -q --orphan o; git commit -qm o; git merge main; git merge --allow-unrelated-histories main
printf '1\n2\n3\n' > x; printf '1\nb\n3\n' > y; printf '1\nc\n3\n' > z; git merge-file -p --diff3 y x z; git merge-file --union y x z; cat y

#### picking and reverting
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
c() { echo "$1" > "${2:-$1}"; git add -A; git commit -qm "$1"; }; c base f; git checkout -qb side; c a; c b f; c d; git checkout -q main; c m f
git cherry-pick main..side; git status; cat .git/sequencer/todo; git cherry-pick --continue; git cherry-pick side; git cherry-pick --abort; git log --oneline
git cherry-pick -x main..side >/dev/null 2>&1; git cherry-pick --skip; git cherry-pick side; git status -s; git cherry-pick --skip; git cherry-pick --continue; git cherry-pick nope
git cherry-pick -X theirs -s side~; git revert HEAD~3; git status; git checkout --theirs f; git add f; git revert --continue; git revert --no-edit HEAD; git revert -n HEAD~3..HEAD~2; git status; git commit -m x; git reflog -9; git log -3 --format=%B
echo dirty > f; git cherry-pick side~; git add f; git cherry-pick side~

#### rebasing
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
c() { echo "$1" > "${2:-$1}"; git add -A; git commit -qm "$1"; }; c base f; git checkout -qb side; c a; c b; c 'fixup! a' a; c d; git branch mid HEAD~2; git checkout -q main; c m f; git checkout -q side
git rebase; git rebase nope; git rebase --continue; git rebase main; git rebase main; git reflog -7; git reflog side -1
GIT_SEQUENCE_EDITOR='grep -v "^#"' git rebase -i --autosquash main; git log --oneline; git reset -q --hard ORIG_HEAD; git rebase -i --autosquash main; git log --oneline --stat
GIT_SEQUENCE_EDITOR='sed -i "1s/pick/reword/; 3s/pick/squash/"' GIT_EDITOR='sed -i "1s/^[a-z]/R&/"' git rebase -i main; git log --format='%h %B'
GIT_SEQUENCE_EDITOR='sed -i "1s/pick/edit/; 1a break"' git rebase -i main; git status; git branch; echo x > x; git add x; git rebase --continue; git status; git rebase main; git rebase --continue; git log --oneline
git rebase -x 'test ! -e d' main; git status -s; git rebase --continue; git rebase -f --signoff main; git log -1 --format=%B; GIT_SEQUENCE_EDITOR='sed -i d' git rebase -i main
GIT_SEQUENCE_EDITOR='sed -i 1s/pick/bogus/' git rebase -i main; git rebase --abort; GIT_SEQUENCE_EDITOR='sed -i 2s/pick/fixup/' git rebase -i --root; git log --oneline
git checkout -q -b two mid; c e f; c g; git rebase --update-refs main; git diff; git rebase --continue; git rebase --show-current-patch | head -1; git rebase --skip; git log --oneline --decorate
git rebase --onto main HEAD~ two; git checkout -qb three main~; c t f; git rebase -X theirs main; cat f; git rebase main main; git rebase two; git status -sb

#### rebasing merges
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
c() { echo "$1" > "${2:-$1}"; git add -A; git commit -qm "$1"; }; c base f; git checkout -qb side; c a; git checkout -qb topic; c b; c c; git checkout -q side; c d; git merge -q --no-ff topic; c e; git checkout -q main; c m; git checkout -q side
GIT_SEQUENCE_EDITOR='grep "^[a-z]"' git rebase -i -r main; git log --graph --oneline; git rebase -r main; git rebase -f main; git log --graph --oneline

#### patches and mail
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
seq 30 > n; seq 40 60 > r; echo x > x; git add .; git commit -qm base; sed -i '5s/$/ /; 25s/$/b/' n; git mv r s; echo 61 >> s; chmod +x x; printf 'no newline' > 'new file'; git add -A; git commit -qm 'A subject that is rather long, so that the header of the mail must be folded' -m Body
git show --format= > ../p; git format-patch -1 --stdout; git format-patch -v2 --cover-letter -o ../out HEAD~; cat ../out/v2-0000*; git checkout -q HEAD~
git apply --stat --numstat --summary ../p; git apply --whitespace=error ../p; git apply ../p; git status -s; git apply ../p; git apply -R ../p; sed -i '1i top' n; git apply -v --whitespace=nowarn --include=n ../p; git checkout -q .
sed -i '22s/$/c/' n; git apply --index ../p; git apply -C1 --exclude=s ../p; git checkout -q .; git clean -fq; git apply nope; echo junk | git apply; git apply --cached ../p; git status -s; git reset -q --hard
printf -- '--- a/n\n+++ b/n\n@@ -1,2 +1,2 @@\n-1\n+one\n 2\n' > ../q; git apply --directory=sub ../q; git apply -p0 ../q; head -5 ../q | git apply; git apply ../q; git checkout -q .
sed -i '25s/$/c/' n; git commit -qam drift; git apply -3 ../p; git reset -q --hard; git am ../out/v2-0001*; git status; git am --skip; git am -3 -s --whitespace=nowarn ../out/v2-0001*; git checkout --theirs n; git add n; git am --continue; git log -1
git archive HEAD | md5sum; git archive --prefix=p/ HEAD n | tar t; git archive -o ../a.zip HEAD; unzip -tq ../a.zip; git archive HEAD nope

#### bisecting and work trees
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
for i in $(seq 12); do echo $i > n; git add n; git commit -qm "c$i"; done
git bisect good; git bisect start; git bisect bad; git bisect good HEAD~11; git status; git bisect good; git bisect bad; git bisect log; git bisect reset
git bisect start HEAD HEAD~11; git bisect run sh -c 'test $(cat n) -lt 4'; git bisect reset
git worktree add ../w; git worktree add --detach ../d HEAD~; git worktree add ../x main; git worktree add ../w w; git worktree list; git branch -vv; git branch -d w; git -C ../w rev-parse --git-dir --git-common-dir
touch ../w/u; git worktree remove ../w; git worktree lock ../w; git worktree unlock ../w; git worktree move ../w ../v; git -C ../v status -sb; rm -r ../d; git worktree list; git worktree prune -v; git worktree remove -f ../v
