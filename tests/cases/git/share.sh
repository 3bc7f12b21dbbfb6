#### between directories
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
c() { echo "$1" > "${2:-$1}"; git add -A; git commit -qm "$1"; }; c one; git tag -a v1 -m v1; git push; git pull; git fetch; git init -q --bare -b main ../hub.git; git clone ../hub.git ../empty
git remote add origin ../hub.git; git remote add origin x; git remote -v; git push; git push -u origin main; git push; git push --tags; git push origin nope; git push origin HEAD:topic; git ls-remote
git clone ../hub.git ../b; git clone ../hub.git ../b; git clone ../nope; cd ../b; cat .git/config .git/packed-refs; git branch -avv; git status; git reflog; git checkout topic; c t; git push; git checkout main; c two; git tag v2; git push origin main v2
cd ../repo; c three; git push; git fetch; cat .git/FETCH_HEAD; git status; git push; git pull; git pull --ff-only; git pull --no-rebase; git log -1 --format=%s; git reset -q --hard HEAD~; git pull --rebase; git reflog -4; git push --dry-run; git push --porcelain
git commit -q --amend -m changed; git push --force-with-lease; git push origin --delete topic; git push origin :nope; git remote show origin
cd ../b; git push --force-with-lease; git fetch -p; git branch -vv; git pull --rebase; git fetch origin main; git fetch origin nope; git fetch origin main:copy; git fetch -v --all; git pull origin main; git checkout -q topic; git pull; git status
git remote rename origin up; git branch -r; git remote set-head up -a; git remote set-url up ../repo; git remote get-url up; git checkout -q main; c four; git push 2> /tmp/said; grep -e rejected -e refusing /tmp/said; git push up main:other; git remote remove up; cat .git/config; git fetch nope
cd ..; git clone --depth 1 file://$PWD/hub.git s; cd s; git log --oneline --decorate; git rev-parse --is-shallow-repository; git fetch --deepen 1; git log --oneline; git fetch --unshallow; git log --oneline; git fsck
cd ..; git clone -b v1 hub.git t; git clone --mirror hub.git m; cat m/config; git -C m show-ref; git clone --bare -q repo n; git -C n branch
printf '#!/bin/sh\necho no; exit 1\n' > hub.git/hooks/pre-receive; chmod +x hub.git/hooks/pre-receive; cd repo; c five; git push
git bundle create -q ../x.bundle HEAD~..main; git bundle verify ../x.bundle; git -C ../s pull ../x.bundle main; git -C ../empty fetch ../x.bundle main
git reflog expire --expire=now --all; git gc -q --prune=now; git count-objects -v | grep -v size; git fsck; git log --oneline --all

#### submodules
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
git() { echo "\$ git $*" >&4; command git "$@" || echo "[$?]" >&4; }
exec 2>&1 4>&1
git config --global protocol.file.allow always; git init -q -b main ../lib; (cd ../lib; echo 1 > f; git add f; git commit -qm lib); git submodule; git submodule update --init --recursive
git submodule add ../lib vendor/lib; git status -s; git commit -m sub; cat .gitmodules vendor/lib/.git; git submodule status; git submodule foreach 'echo $name'
echo 2 >> vendor/lib/f; touch vendor/lib/u; git status; git status -s; git -C vendor/lib commit -qam more; rm vendor/lib/u; git status --porcelain=v2; git diff; git submodule update; git status -s
git clone -q . ../plain; git -C ../plain submodule; git clone --recurse-submodules $PWD ../whole; cat ../whole/vendor/lib/f
