#### push leaves out what a negative refspec names
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git init -q --bare -b main ../far; git branch a; git branch b; git commit -q --allow-empty -m two
far() { git -C ../far for-each-ref --format="%(refname) %(subject)"; }
q push ../far 'refs/heads/*' ^refs/heads/b; far
q push ../far 'refs/heads/*:refs/heads/x/*' ^refs/heads/x/a '^refs/heads/x/m*'; far

#### push refuses two sources for one destination
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git init -q --bare -b main ../far; git branch a; git branch b; git commit -q --allow-empty -m two
far() { git -C ../far for-each-ref --format="%(refname) %(subject)"; }
q push ../far b; q push ../far main:refs/heads/x a:refs/heads/x; far
q push ../far 'refs/heads/*' main:refs/heads/a; far
q push ../far main:b :b; q push ../far main main; far

#### an atomic push changes nothing when the remote refuses one ref
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git init -q --bare -b main ../far; git branch a; git branch b; git commit -q --allow-empty -m two
far() { git -C ../far for-each-ref --format="%(refname) %(subject)"; }
q push ../far a b main; git -C ../far config receive.denyDeletes true
git push --atomic ../far main:a :b 2>&1 | grep rejected; far
q push --atomic ../far main:a main:refs/heads/b/c; far
q push --atomic ../far main:a main:b; far

#### submodule update follows the configured method
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git config --global protocol.file.allow always; git clone -q . ../lib; git -C ../lib commit -q --allow-empty -m two
q submodule add ../lib lib; git commit -qm lib
at() { git -C lib log -1 --format=%s; git -C lib branch --show-current; }
git -C lib reset -q --hard HEAD~
for method in none nonsense '!false' merge; do git config submodule.lib.update "$method"; q submodule update; at; done
git -C lib reset -q --hard HEAD~; git config submodule.lib.update rebase; q submodule update; at
git -C lib reset -q --hard HEAD~; q submodule update --checkout; at
echo 2 > lib/f; q submodule update --checkout -f; cat lib/f

#### submodule add reuses an old git directory only by force
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git config --global protocol.file.allow always; git clone -q . ../lib; git -C ../lib commit -q --allow-empty -m two
q submodule add ../lib lib; git commit -qm lib
git rm -q lib; rm -rf lib; git commit -qm gone
q submodule add ../lib lib; ls; q submodule add -f ../lib lib; ls lib

#### pack-refs leaves the refs of one work tree loose
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
for kind in worktree rewritten bisect; do git update-ref refs/$kind/x HEAD; done
git pack-refs --all; grep -o 'refs/.*' .git/packed-refs

#### add takes --ignore-missing only in a dry run
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
echo 2 > f; q add --ignore-missing f missing; git status -s

#### commit refuses options that contradict each other
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
echo 2 > f; git add f
for options in '-m x -C HEAD' '-m x -c HEAD' '-F f -C HEAD' '-F f --fixup HEAD' '-C HEAD -c HEAD' '--squash HEAD --fixup HEAD' \
  '-m x --fixup amend:HEAD' '--fixup reword:HEAD f' '-a --fixup reword:HEAD' '-m x -i' '-m x -o' '-m x -i -o f' '-m x -a -o' \
  '-m x --reset-author' '--amend --reset-author --author Dev'; do q commit $options; done
git log --format=%s; git status -s

#### config refuses two files, actions or types
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git config a.b 1
q config --global --local a.b 2; q config --get --unset a.b; q config --bool --int a.b; q config --remove-section a b
q config --default 3 a.b 2; q config set --append --value=1 a.b 2
git worktree add -q ../other; q config --worktree a.b 2; git config --get-all a.b

#### checkout and switch refuse options that contradict each other
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git branch a; echo mine > f
q checkout -f -m a; q checkout -b x -B y; q checkout -b x --detach; q checkout -b x --orphan y
q switch -c x -C y; q switch -c x --detach; q switch --orphan x a; git branch; cat f

#### checkout guesses a remote branch only when it may
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git branch a; git branch f; git clone -q . ../copy; cd ../copy
q -c checkout.guess=false checkout a; q -c checkout.guess=false switch a; q checkout f; git branch
q checkout f --; q -c checkout.guess=false switch --guess a; git branch

#### config follows the includes of one file when asked
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; git add .; git commit -qm one
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git config -f .git/more a.b 1; git config include.path more
q config --local a.b; git config --local --includes a.b; git config -f .git/config --includes a.b
#### lone exclusions in a subfolder
git init -qb main; git config user.name A; git config user.email a@example.com
mkdir d; touch a d/b d/x; git add .; git commit -qm one; cd d
edit() { git reset -q --hard; for f in ../a b x; do echo more >>$f; done; }
edit; git add ':!x'; git status -s; git reset -q -- ':!b'; git status -s
edit; git restore ':!x'; git status -s
edit; git stash push -q ':!x'; git status -s
edit; git commit -qm two ':!x'; git status -s
git rm -qr ':!x'; git status -s

#### rm of a submodule takes its folder and its section
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main lib; (cd lib; echo 1 > f; git add .; git commit -qm one)
git init -q -b main repo; cd repo
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
q -c protocol.file.allow=always submodule add ../lib sub; git commit -qm one
q submodule status nothing; q submodule update nothing; q submodule status sub
echo 2 > sub/f; q rm sub; echo 1 > sub/f
touch sub/new; q rm sub; rm sub/new
echo >> .gitmodules; q rm sub; git checkout -q .gitmodules
q rm sub; ls; cat .gitmodules; git status -s; ls .git/modules

#### config leaves includes out when asked
git init -q -b main repo; cd repo
git config -f .git/more a.b 1; git config include.path more
git config a.b; git config --no-includes a.b; echo $?; git config --no-includes include.path
