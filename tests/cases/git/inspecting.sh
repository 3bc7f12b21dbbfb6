#### exclusions alone, from a subfolder
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo; mkdir -p d/e; echo x > top; echo x > d/a; echo x > d/e/b; git add .; git commit -qm one
echo y >> top; git commit -qam two; cd d; echo z | tee -a ../top a e/b
git log --format=%s -- ':!a'; git diff --name-only -- ':!a'; git status -s -- ':!a'
git grep x -- ':!a'; git ls-files -- ':!a'

#### rev-parse selects refs by pattern
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo; mkdir -p d/e; echo x > top; echo x > d/a; echo x > d/e/b; git add .; git commit -qm one
git branch t; git tag v1
git rev-parse --symbolic --exclude=t --branches --branches
git rev-parse --symbolic --glob='heads/*'
git rev-parse --local-env-vars

#### shortlog groups by a format
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo; mkdir -p d/e; echo x > top; echo x > d/a; echo x > d/e/b; git add .; git commit -qm one
git commit -q --allow-empty -m two
git shortlog -s --group=format:%as HEAD; git shortlog --group=%ae HEAD

#### sizes in for-each-ref
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo; mkdir -p d/e; echo x > top; echo x > d/a; echo x > d/e/b; git add .; git commit -qm one
git for-each-ref --format='%(contents:size) %(raw:size)'

#### short names for dirstat
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo; mkdir -p d/e; echo x > top; echo x > d/a; echo x > d/e/b; git add .; git commit -qm one
echo y | tee -a top d/a d/e/b
git diff --dirstat-by-file; git diff --dirstat-by-file --cumulative; git diff --submodule=short --name-only

#### simplify-merges drops a merge that brings nothing to the path
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo; mkdir -p d/e; echo x > top; echo x > d/a; echo x > d/e/b; git add .; git commit -qm one
git checkout -qb t; echo y >> d/a; git commit -qam side; git checkout -q main; echo y >> top; git commit -qam two
git merge -q t -m merge > /dev/null; echo z >> top; git commit -qam three
git log --format=%s --full-history top; git log --graph --format=%s --simplify-merges top

#### line ends in the format of ls-files
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z}
git init -q -b main repo; cd repo; mkdir -p d/e; echo x > top; echo x > d/a; echo x > d/e/b; git add .; git commit -qm one
printf 'x\r\n' > top; echo 'd/a text' > .gitattributes
git ls-files --format='%(path) %(eolinfo:index) %(eolinfo:worktree) [%(eolattr)]'
