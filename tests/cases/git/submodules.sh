#### foreach leaves the options of its command alone
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
t submodule foreach echo git push -q --all -f origin; t submodule -q foreach --recursive echo -- -q --recursive
echo j > s/junk; echo z > s/x; t submodule foreach git clean -f; t submodule foreach git checkout -- .; git -C s status -s
t submodule foreach -q git checkout -b topic; t submodule foreach git branch -d nope
t submodule foreach 'echo $name'; t submodule foreach sh -c 'echo "[$name]"'; t submodule foreach
for words in 'status -f' 'init --all' 'deinit --all s' 'foreach -f true'; do git submodule $words 2> /dev/null || echo refused; done
t submodule --quiet status; t submodule --cached

#### bisect run and filter-branch pass their words on
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
c b; c d; git bisect start HEAD HEAD~3 > /dev/null; t bisect run echo -q --no-checkout -- -h | head -3; git bisect reset
export FILTER_BRANCH_SQUELCH_WARNING=1; git rm -q b; git commit -qm rm
git filter-branch --msg-filter 'cat; echo more' HEAD -- b > /dev/null; git log --format=%s

#### add does not overwrite what is in its way
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
git rm -q s; git commit -qm rm; mkdir s; echo mine > s/x; t submodule add -f ../s s; cat s/x
mkdir empty; t submodule add ../s empty; t submodule add -f ../s a; git init -q unborn; t submodule add ../s unborn
c .gitignore hidden; t submodule add ../s hidden; t submodule add -q -f ../s hidden; git commit -qm hidden
t submodule add ../s hidden; t submodule add -f ../s hidden; t submodule add s bare; t submodule add ../nope n
git clone -q ../s there; t submodule add ../s there; rm .gitmodules; t submodule add ../s other
git config -l --local | grep ^submodule

#### deinit keeps a commit that HEAD does not record
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
(cd s; c z); t submodule deinit s; git add s; t submodule deinit s; ls s
git commit -qm z; echo mine > s/new; t submodule deinit s; rm s/new; t submodule deinit s; ls s

#### relative URLs
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
for url in git@host:top.git git@host:team/top.git https://host/top/ ../far/top top; do
  git config remote.origin.url $url; t submodule sync; git config submodule.s.url; git -C s remote get-url origin
done
git -C s remote rename origin up; t submodule set-url s /else/where; git -C s remote -v

#### a submodule in conflict
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
git checkout -qb t; (cd s; c p); git commit -qam p; git checkout -q main; git submodule -q update; (cd s; c q); git commit -qam q
git merge t > /dev/null 2>&1; t submodule status; t submodule update; t submodule foreach 'echo $name'

#### submodule.active chooses
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
git submodule -q add ../s lib/t; git commit -qm t; git submodule -q deinit --all; t submodule update s
git config submodule.active lib; (cd lib; t submodule update); t submodule init; t submodule status; t submodule sync
git config submodule.lib/t.active false; t submodule status; t submodule sync; t submodule init s
git config -l --local | grep ^submodule
git clone -q --recurse-submodules . ../copy; git -C ../copy config -l --local | grep ^submodule

#### recursing checks the submodules before it moves anything
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
git checkout -qb t; (cd s; c x new); git commit -qam new; echo mine > s/x
t checkout --recurse-submodules main; t reset --keep --recurse-submodules main; git log -1 --format=%s; cat s/x
git -C s add x; t switch --recurse-submodules main | sed -n '2p;$p'; git -C s reset -q --hard
echo mine > s/junk; t checkout -q --recurse-submodules main; cat s/x s/junk; rm s/junk
t checkout --recurse-submodules t; cat s/x
git branch same; (cd s; c own); t checkout -q --recurse-submodules same; git -C s log -1 --format=%s

#### a commit hook's index is not the submodule's
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
printf '#!/bin/sh\ngit submodule foreach git ls-files\ngit submodule update -f\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
echo more > a; t commit -qam more; git ls-tree --name-only HEAD; git status -s

#### a work tree with submodules is not moved
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
git worktree add -q ../w; git -C ../w submodule -q update --init; t worktree move ../w ../x; t worktree move -f ../w ../x
git -C ../w status -s

#### mv takes a submodule's links along
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
git init -q -b main ../deep; (cd ../deep; c z); git -C s submodule -q add ../deep in; git -C s commit -qm in; git commit -qam in
mkdir d; t mv s d/s; git status -s; cat .gitmodules; git -C d/s/in log --format=%s
mkdir e; t mv d e/d; git -C e/d/s status -s; git -C e/d/s/in rev-parse --show-toplevel; git show :.gitmodules
echo '# mine' >> .gitmodules; t mv e f; ls

#### a new work tree does not recurse
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=protocol.file.allow GIT_CONFIG_VALUE_0=always
git init -q -b main ../s; (cd ../s; c x; c y); c a; git submodule -q add ../s s; git commit -qm s
git config submodule.recurse true; t worktree add -q ../w; ls -A ../w/s
