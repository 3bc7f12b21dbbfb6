#### worktree add does not move a branch that is in use
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
c a; git branch t; c b; t worktree add -f -B main ../w HEAD~; t worktree add -B main ../w HEAD~; git log --format=%s
t worktree add -B t ../w; t worktree add -f ../again t
git checkout -qb u; git checkout -q main; t worktree add ../u -; t worktree add -b v ../v -; git branch

#### a rename that fails keeps the log
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
c a; git branch x/y; git branch x/z; git branch q; t branch -m x/y x; t branch -m q x; t branch -c q x; git reflog x/y
git branch -d x/z; t branch -m x/y x; git reflog x
git symbolic-ref refs/heads/alias refs/heads/q; t branch -m alias b; t branch -c alias b; t branch -d alias; git branch

#### a copy takes only the settings of its branch
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
c a; git branch v1; git branch v1.2; git config branch.v1.2.remote far; git config branch.v1.remote near
git -c branch.v1.rebase=true branch -c v1 n; git branch -C v1 v1; git config -l | grep ^branch

#### notes follow a commit that is rewritten
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
c a; git checkout -qb t; c b; git notes add -m first; git notes --ref other add -m other; c d; git notes add -m second
git commit -q --amend -m lost; t notes show; git reset -q --hard @{1}
git config notes.rewriteRef 'refs/notes/*'; git commit -q --amend -m kept; t notes show
git checkout -q main; c e; git checkout -q t; git rebase -q main; git log --format='%s %N'; git notes --ref other show HEAD~
for mode in concatenate overwrite ignore cat_sort_uniq; do
  git checkout -qb $mode t; git config notes.rewriteMode $mode
  GIT_SEQUENCE_EDITOR="sed -i '2s/pick/fixup/'" GIT_COMMITTER_NAME=$mode git rebase -qi main; t notes show
done
git -c notes.rewrite.amend=false commit -q --amend -m off; t notes show; git log --format=%s notes/commits

#### the variables of an env-filter reach the later filters
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export FILTER_BRANCH_SQUELCH_WARNING=1 GONE=here; c a; c b
git filter-branch --env-filter 'export FOO=1; seen=$((seen + 1)); unset GONE; GIT_AUTHOR_NAME=Other' \
  --tree-filter 'echo $seen > number' --msg-filter 'cat; echo "$FOO $seen [$GONE]"' > /dev/null
git log --format='%an %B'; cat number

#### the settings of format-patch
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
c a; c b; c d; heads() { echo "$*"; git "$@" --stdout | grep -E '^(Sub|To|Cc|Signed|From:|X-|  +[a-z]@)'; }
git config format.signoff true; git config format.to x@y; git config --add format.to y@y; git config format.cc c@y
git config format.headers 'X-Team: one'; git config format.numbered true; git config format.coverLetter true
heads format-patch -1 --to z@y; heads format-patch -1 --no-to --no-cc --cc d@y --no-signoff -N --no-cover-letter
git config --remove-section format
for count in -1 -2; do heads -c format.coverLetter=auto -c format.numbered=auto format-patch $count; done
heads -c format.numbered=false -c format.from='Other <o@y>' format-patch -2
echo bye > sig; git -c format.signatureFile=sig format-patch -1 -p --stdout

#### rebase keeps untracked files when it gives up
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
c a; git checkout -qb t; c a 1; c n; git checkout -q main; c a 2; c m; git checkout -q t; git rebase main > /dev/null 2>&1
echo mine > n; t rebase --abort; cat n; rm n; mkdir n; echo mine > n/x; t rebase --abort; rm -r n
git rm -q --cached m; echo mine > m; t rebase --skip; cat m; git add m; t rebase --abort; git status -sb
