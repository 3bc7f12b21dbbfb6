#### clean in an untracked directory
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
echo '*.env' > .git/info/exclude; mkdir -p new/deep; touch new/a new/key.env new/deep/b
(cd new; git clean -fq); find new -type f | sort

#### clean keeps a repository of another format
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git init -q inner; touch inner/work
printf '[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n' > inner/.git/config
git clean -fdq; ls inner

#### restore and rm keep skip-worktree files
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git update-index --skip-worktree f; echo mine > f
git restore --source=HEAD .; cat f; git checkout -q HEAD -- .; cat f
git rm -q f; echo "rm $?"; cat f; git rm -qr .; ls

#### hard reset keeps a changed skip-worktree file
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
echo two > f; git commit -qam two; git update-index --skip-worktree f; echo mine > f
git reset -q --hard HEAD~; echo "reset $?"; cat f

#### restore refuses a side with a source
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
echo mine > f; git restore --ours --source=HEAD f; echo $?; git restore --theirs -SW f; echo $?; cat f

#### worktree remove refusals
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git worktree add -q --detach ../a/w; git worktree add -q --detach ../b/w
git worktree remove w; echo "ambiguous $?"
git worktree remove --dry-run ../a/w; echo "dry run $?"
(cd ../b/w; echo staged > f; git add f; echo one > f); git worktree remove ../b/w; echo "staged $?"
(cd ../a/w; git init -q sub; git -C sub commit -q --allow-empty -m sub; git add sub; git commit -qm sub)
git worktree remove ../a/w; echo "submodule $?"; ls ../a ../b

#### reflog delete dry run
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git reflog delete -n 'HEAD@{0}'; git reflog | wc -l

#### gc follows the reflog settings
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git config gc.reflogExpire never; git config gc.reflogExpireUnreachable never
git commit -q --amend -m again; git gc -q; git reflog | wc -l
git reflog expire --expire=false --expire-unreachable=false --all; git reflog | wc -l

#### reflog expire keeps stashes and other branches
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
echo two > f; git stash -q; git switch -qc side; git commit -q --allow-empty -m side; git switch -q main
git config gc.reflogExpire never; git reflog expire --expire-unreachable=now HEAD; git reflog | grep -c 'commit: side'
git config --unset gc.reflogExpire; git reflog expire --expire-unreachable=never --all; git stash list | wc -l

#### prune keeps named heads and refuses bad input
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
id=$(git commit-tree -m loose 'HEAD^{tree}'); find .git/objects -type f -exec touch -d 2020-01-01 {} +
git prune $id; git cat-file -t $id
git prune --expire=nonsense; echo $?; git gc -q --prune=nonsense; echo $?; git prune --expire=false; git cat-file -t $id
echo broken > .git/refs/heads/side; git prune; echo $?; git cat-file -t $id

#### branch and tag refuse mixed actions
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git branch b; git tag v1
git branch -D --list b; echo $?; git branch -d --merged main b; echo $?; git branch -D -m b c; echo $?; git branch -a -D b; echo $?
git tag -d -l v1; echo $?; git tag -d --contains HEAD v1; echo $?; git for-each-ref --format='%(refname)'

#### branch in use by bisect or rebase
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git switch -qc b; for n in 1 2 3; do git commit -q --allow-empty -m $n; done
git bisect start b main > /dev/null; git branch -D b; echo $?; git branch -f b main; echo $?; git branch -m b c; echo $?
git bisect reset > /dev/null; git rebase -x false main > /dev/null; git branch -m b c; echo $?

#### push lease guards a deletion
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git init -q --bare -b main ../far; git remote add origin ../far; git branch b; git push -q origin main b
git commit -q --allow-empty -m two; git push -q ../far main:b
git push -q --force-with-lease origin :b; echo $?; git -C ../far branch
git push -q --force-with-lease=b:main --no-force-with-lease origin b; echo $?

#### push refuses mixed selections
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git init -q --bare -b main ../far; git remote add origin ../far; git branch b; git push -q origin main b
git branch -qD b
git push -q --mirror origin main; echo $?; git -c remote.origin.mirror=true push -q origin main; echo $?
git push -q --all --mirror origin; echo $?; git push -qf --all origin main; echo $?; git push -q --tags -d origin b; echo $?
git -C ../far branch

#### push refuses an ambiguous name
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git init -q --bare -b main ../far; git remote add origin ../far; git branch b; git push -q origin main b
git tag b; git push -q origin refs/tags/b
git push -q origin :b; echo $?; git push -qf origin b; echo $?; git -C ../far for-each-ref --format='%(refname)'

#### push does not send a negative refspec
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git init -q --bare -b main ../far; git remote add origin ../far; git branch b; git push -q origin main b
git commit -q --allow-empty -m two; git push -q ../far main:b
git push -qf origin main ^refs/heads/b; echo $?; git -C ../far log -1 --format=%s b

#### push updates the work tree that has the branch
export GIT_{AUTHOR,COMMITTER}_NAME=Dev GIT_{AUTHOR,COMMITTER}_EMAIL=dev@example.com GIT_{AUTHOR,COMMITTER}_DATE=2024-03-01T10:00:00Z
mkdir repo && cd repo && git init -q -b main; echo one > f; echo one > g; git add .; git commit -qm one
git config receive.denyCurrentBranch updateInstead; git worktree add -q -b b ../w; echo mine > ../w/f
git clone -q . ../copy; cd ../copy; echo two > f; git commit -qam two
git push -q origin main:b; echo $?; cat ../repo/f ../w/f
git -C ../w restore f; git push -q origin main:b; echo $?; cat ../repo/f ../w/f
