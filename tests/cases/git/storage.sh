#### a tree never names what is missing
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
t update-index --add --cacheinfo 100644,0000000000000000000000000000000000000000,n > /dev/null; git status -s
git update-index --add --cacheinfo 100644,1111111111111111111111111111111111111111,d/n
q write-tree; git write-tree 2>&1 | head -1; git commit -qm two 2>&1 | tail -1; git log --format=%s

#### .gitmodules is never a link
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
ln -s f .gitmodules; q add .gitmodules; git ls-files; rm .gitmodules
tree=$(printf '120000 blob %s\t.gitmodules\n' $(git rev-parse :f) | git mktree)
t read-tree $tree; q checkout $(git commit-tree -m link $tree); ls -A

#### malformed objects are not made
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
try() { printf "$2" | git hash-object -t $1 --stdin 2>&1 | head -1; }
tree=$(git write-tree)
for who in 'A <a> 1 +0000' '<a> 1 +0000' 'A 1 +0000' 'A> 1 +0000' 'A<a> 1 +0000' 'A <a 1 +0000' 'A <a>1 +0000' \
  'A <a> 01 +0000' 'A <a> x +0000' 'A <a> 99999999999999999999 +0000' 'A <a> 1 0000' 'A <a> 1 +000' 'A <a> 1'; do
  try commit "tree $tree\nauthor $who\ncommitter A <a> 1 +0000\n\nx\n"
done
try commit "tree x\n\n"; try commit "tree $tree\nparent x\n\n"; try commit "tree $tree\n\n"; try commit "tree $tree"
try commit "tree $tree\nauthor A <a> 1 +0000\n\n"; try tag "object $tree\ntype tree\n\n"; try tag "object $tree\ntype x\n\n"
try tag "object $tree\ntype tree\ntag t\ntagger A <a> 1 +0000\n\n"
for name in . .. .git a/b; do try tree "100644 $name\00012345678901234567890"; done

#### what we write of people and times is sound
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
for name in 'A <b>' $'A\nB' ' .A. ' 'A, Jr.' $'\xff'; do GIT_AUTHOR_NAME=$name git commit -q --allow-empty -m x 2> /dev/null; git log -1 --format=%an; done
for date in '@0 +0000' '1700000000 +1400' '1700000000 -0000' '1969-12-31T00:00:00Z'; do
  GIT_AUTHOR_DATE=$date git commit -q --allow-empty -m x 2> /dev/null; echo $?; git cat-file -p HEAD | grep ^author
done
git fsck --strict

#### refs name only what they may
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
t update-ref refs/heads/x $(git write-tree); t update-ref refs/tags/x 1111111111111111111111111111111111111111
t update-ref HEAD $(git rev-parse :f); git tag -a v -m v; t update-ref refs/heads/y $(git rev-parse v)
t symbolic-ref HEAD main; git for-each-ref

#### empty directories do not block a ref
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
git branch a/b/c; git pack-refs --all; mkdir -p .git/refs/heads/{a/b,x/y/z} .git/logs/refs/heads/x/y
t branch x; git reflog x; t branch a; t branch -D a/b/c; t branch a; git branch; ls .git | grep 'lock\|tmp'

#### a packed ref is deleted with what it peels to
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
git tag -a a -m a; git tag -a b -m b; git tag c; git pack-refs --all; c f 2; git tag -f b > /dev/null
git tag -d b; cat .git/packed-refs; git tag

#### refspecs are checked
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
git clone -q --bare . ../r.git; git remote add origin ../r.git
for spec in 'refs/heads/*' 'a..b' '^main:x' '*/*:*/*' 'main:a b' '++main' ':refs/x' '@:refs/y' 'refs/heads/m*n:refs/z/*'; do t fetch -q origin "$spec"; done
for spec in 'main:' 'main:a..b' 'refs/heads/*:x' 'HEAD~0:refs/heads/n' '@'; do t push -q origin "$spec"; done
git for-each-ref --format='%(refname)'; git -C ../r.git branch

#### numbers and truth in the configuration
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
for value in 0x10 010 -1k 2M +3 1g 1t 1.5 9223372036854775807 Yes oFF 00; do
  git -c a.b=$value config --int a.b 2> /dev/null || echo no number; git -c a.b=$value config --bool a.b 2> /dev/null || echo no truth
done | paste - - | grep -v 922337

#### attributes: malformed lines, case, and a file that is only staged
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
printf '%s\n' '*.a one' '*.a two b@d' '!*.a three' '"q r.a" four' '[attr]m five -six' '/top.a m' 'd/ seven' '\!x eight' '*.B nine' 'd/**/z ten' > .gitattributes
show() { git "$@" check-attr -a x.a 'q r.a' top.a d/top.a d d/ '!x' x.b d/z d/e/z 2> /dev/null; }
show; show -c core.ignorecase=true | grep nine
echo '*.txt text' > .gitattributes; git add .gitattributes; rm .gitattributes
printf 'a\r\n' > n.txt; git add n.txt 2> /dev/null; git cat-file -s :n.txt

#### working-tree-encoding
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
printf '%s\n' '*.gbk working-tree-encoding=GBK' '*.w text eol=crlf working-tree-encoding=UTF-16LE-BOM' \
  '*.le working-tree-encoding=UTF-16LE' '*.u working-tree-encoding=UTF-16' > .gitattributes
printf '\xd6\xd0\xce\xc4\n' > a.gbk; printf '\xff\xfea\0\r\0\n\0' > a.w; printf 'a\0' > a.le; : > e.u; printf '\xff\xfea\0' > a.u
git add .; git commit -qm two; git show :a.gbk :a.w :a.le :a.u; rm a.*; git checkout -q .; cat a.* | od -An -tx1; git status -s
printf '\xb0\xa1\n' >> a.gbk; git diff
printf '\xff\xfea\0' > b.le; printf 'a\0' > b.u; printf '\xff' > b.gbk; for name in b.*; do t add $name; done

#### writing an object again renews it
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
id=$(echo old | git hash-object -w --stdin); file=.git/objects/${id:0:2}/${id:2}; touch -d 2020-01-01 $file
echo old | git hash-object -w --stdin; git gc -q; git cat-file -t $id

#### gc keeps an old packed object that a new one names
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
git checkout -qb s; c old 1; blob=$(git rev-parse :old); c other 2; lost=$(git rev-parse :other); git gc -q
git checkout -q main; git branch -qD s; git reflog expire --expire=now --all; rm -f .git/ORIG_HEAD
printf '100644 blob %s\tnew\n' $blob | git mktree; touch -d 2020-01-01 .git/objects/pack/*
git gc -q; q cat-file -e $blob; q cat-file -e $lost; git fsck --no-dangling

#### a directory and a link change places
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
mkdir -p d/e; echo 1 > d/e/x; echo 1 > d/y; git add .; git commit -qm d; mv d real; ln -s real d
git status -s; git diff --stat; git checkout -q d; git status -s; ls -F real d; rm -r d; echo file > d; git status -s
t stash; git status -s; t stash pop; git status -s

#### work is not lost to a checkout
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
git checkout -qb s; mkdir d; c d/x 1; c n 1; git rm -q g; git commit -qm gone; git checkout -q main
echo mine > d; t checkout s; rm d; mkdir -p n/deep; echo mine > n/deep/x; t checkout s; rm -r n
git init -q n; git -C n commit -q --allow-empty -m inner; t checkout s; ls -A n; rm -rf n
echo mine > n; git add -N n; t checkout s; t merge s; cat n; git rm -qf n
rm g; mkdir g; echo mine > g/x; t checkout s; cat g/x; git status -s

#### work is not lost to a file as new as the index
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
for n in 2 3 4 5 6; do echo $n > f; git add f; echo 9 > f; git add g; git status -s; done
git update-index --assume-unchanged g; echo mine > g; git commit -qam two; git checkout -qb s HEAD~; c f 7; git checkout -q main; cat g

#### shallow and bare copies
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
for n in 2 3 4 5; do c f $n; done; git tag -a v -m v HEAD~3; git branch side HEAD~1
git clone -q --depth 2 file://$PWD ../s; cd ../s; git log --format=%s%d; git tag; cat .git/shallow; git gc -q --prune=now; git fsck
git clone -q . ../t 2> /dev/null; git -C ../t log --format=%s; git fetch -q --depth 1; git log --format=%s; git fetch -q --deepen 2; git log --format=%s%d
git fetch -q --unshallow; git log --format=%s%d; git fsck; ls .git | grep shallow
git clone -q --mirror ../repo ../m; git -C ../m for-each-ref; git clone -q --depth 1 --no-single-branch file://$PWD/../repo ../n; git -C ../n log --all --format=%s%d

#### linked work trees keep their objects and refs apart
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
git worktree add -q --detach ../w; cd ../w; c n 1; git update-ref refs/worktree/own HEAD; echo staged > s; git add s
cd ../repo; git reflog expire --expire=now --all; git gc -q --prune=now; git for-each-ref; git -C ../w fsck; git -C ../w show :s
t rev-parse worktrees/w/HEAD; t -C ../w rev-parse main-worktree/HEAD; git -C ../w for-each-ref; git -C ../w gc -q; git -C ../w for-each-ref; git for-each-ref

#### objects are borrowed from another repository
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
git clone -q --bare . ../lender; git init -q ../b; cd ../b; echo ../../../lender/objects > .git/objects/info/alternates
git fetch -q ../repo main; git reset -q --hard FETCH_HEAD; c n 1; git gc -q --prune=now; git fsck; git -C ../lender fsck; git log --format=%s

#### a file in the place of a tracked directory is not lost
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
q() { git "$@" > /dev/null 2>&1; echo "git $*: $?"; }
mkdir d; c d/x 1; c d/y 1; git checkout -qb change; c d/x 2; git checkout -qb gone main; git rm -q d/y; git commit -qm gone
git checkout -q main; rm -r d; echo mine > d
t checkout change; t checkout gone; q merge change; q reset --keep change; cat d
