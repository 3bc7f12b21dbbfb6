#### stash refuses surplus operands
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
for n in 2 3; do echo $n > f; git stash -q; done
t stash clear 'stash@{1}'
for verb in drop pop apply show 'branch b'; do t stash $verb 0 1; done
t stash store stash stash; t stash store; t stash branch
git stash list; git status -s; git branch

#### skip and abort after the user has committed
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git checkout -qb s; c f 2; c a 1; git checkout -q main; c f 3
q cherry-pick main..s; t revert --skip; c f 4; echo mine > new; git add new
t cherry-pick --skip; t revert --skip; t cherry-pick --abort; git status -s; git log --format=%s
git commit -qm new; c f 5; q revert HEAD~2 HEAD~1; t cherry-pick --skip; c f 6; echo more > new; git add new
t revert --skip; t revert --abort; git status -s; git log --format=%s

#### a merge that fails gives the autostash back
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git checkout -qb s; c a 1; git checkout -qb ahead; c b 1; git checkout -q s; echo mine > g
q merge --autostash -s bogus ahead; git log -1 --format=%s; git checkout -q main; c f 3
q merge --autostash -s bogus s; q pull --no-rebase --autostash -s bogus . s; q merge --autostash -F nowhere s
git status -s; git stash list; test -e .git/MERGE_AUTOSTASH; echo $?

#### leaving a merge keeps its autostash
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git checkout -qb s; c f 2; git checkout -q main; c f 3
echo first > g; q merge --autostash s; q checkout -f; git stash list; git show stash:g
echo second > g; q merge --autostash s; q cherry-pick --quit; git stash list; git show stash:g

#### update-refs with autosquash
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git checkout -qb topic; c a 1 A; git branch early; c b 1 B; c a 2 'fixup! A'; git checkout -qb top; c c 1 C
q rebase -i --autosquash --update-refs main
for name in early topic top; do echo $name $(git log --format=%s $name) $(git show $name:a); done

#### prune spares what a negative refspec excludes
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
git branch keep; git branch gone; git branch wip/a; git clone -q . ../copy; git branch -qD keep gone wip/a; cd ../copy
git config --add remote.origin.fetch ^refs/heads/keep; git config --add remote.origin.fetch '^refs/heads/wip/*'
git fetch -q --prune; git for-each-ref --format='%(refname)' refs/remotes

#### counted weekdays
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
at() { git commit -q --allow-empty -m x --date="$1 12:00"; git log -1 --format=%at; }
last=$(at 'last friday')
for date in '1 friday ago' '2 fridays ago' 'three Fridays ago'; do echo $(((last - $(at "$date") + 43200) / 86400)); done
