#### am -3: contents conflict in two files
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 9 > a; seq 9 > b; seq 9 > c' 'sed -i 5s/$/t/ a b; sed -i 4s/$/t/ c' 'sed -i 5s/$/o/ a b; sed -i 6s/$/o/ c'

#### am -3: added on both sides
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail : 'echo theirs > a; echo same > b' 'echo ours > a; echo same > b'

#### am -3: modified and deleted
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 9 > a; seq 20 29 > b; seq 30 39 > c' 'rm a c; echo t >> b' 'echo o >> a; rm b'

#### am -3: renamed and deleted
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 19 > a; seq 20 39 > b' 'mv a a2; echo t >> a2; rm b' 'rm a; mv b b2'

#### am -3: renamed on both sides
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 19 > a' 'mv a t; echo t >> t' 'mv a o; sed -i 1s/$/o/ o'

#### am -3: renamed here and changed there
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 19 > a; seq 20 49 > b; seq 50 79 > c' 'echo t >> a; echo t >> b; echo t >> c' 'mv a a2; mv b b2; echo o >> b2; mv c c2; sed -i 1s/$/o/ c2'

#### am -3: changed here and renamed there
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 19 > a; seq 20 49 > b' 'mv a a2; echo t >> a2; mv b b2' 'echo o >> a; echo o >> b'

#### am -3: renamed onto an added file
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 19 > a' 'mv a b; echo t >> b' 'echo o > b'

#### am -3: two files renamed to one
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 9 > a; seq 20 29 > b' 'mv a c; echo t >> b' 'mv b c'

#### am -3: a file meets a directory
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail : 'echo t > d; echo 2 > f' 'mkdir d; echo o > d/x; echo 3 > f'

#### am -3: a directory meets a file
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail : 'mkdir d; echo t > d/x' 'echo o > d'

#### am -3: directories are not followed
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'mkdir d; seq 19 > d/a' 'echo t >> d/a; echo new > d/b' 'mv d e'

#### am -3: binary files and modes
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'printf "a\0" > bin; seq 9 > x' 'printf "t\0" > bin; chmod +x x' 'printf "o\0" > bin; echo o >> x' | grep -av '^bin'

#### am -3: a link meets a file
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail : 'rm f; ln -s t f; ln -s t l' 'echo o > f; ln -s o l' 2> /dev/null

#### am -3: a clean merge that also removes
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 9 > a' 'sed -i 4s/$/t/ a; rm g; echo n > n' 'sed -i 6s/$/o/ a'

#### am -3: the style and the alignment of conflicts
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
git config merge.conflictStyle diff3
mail 'printf "%s\n" a b c a b b a > a' 'printf "%s\n" c b a b a c > a' 'printf "%s\n" b a a c b x a > a'; cat a

#### am -3: local changes, untracked files and missing blobs
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
seq 9 > a; git add a; git commit -qm a; git checkout -qb side; sed -i 4s/$/t/ a; echo n > n; git add .; git commit -qm Theirs
git format-patch -1 --stdout > ../mail; git checkout -q main; sed -i 6s/$/o/ a; git commit -qam ours
echo mine >> a; t am -3 ../mail; git am --abort; tail -1 a; git checkout -q a
echo mine > n; t am -3 ../mail; git am --abort; cat n; rm n
sed 's/^index [0-9a-f]*\.\.\([0-9a-f]*\) /index 1234567..\1 /' ../mail > ../other; t am -3 ../other; git am --abort
sed 's/^ 3$/ three/' ../mail > ../other; t am -3 ../other; git am --abort; git status -s

#### apply -3: empty, new and deleted files
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
c() { echo $2 > $1; git add $1; git commit -qm "${3:-$1$2}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
: > e; git add e; git commit -qm empty; echo theirs > e; git diff > ../fill; git checkout -q e
: > f; git diff > ../drain; git checkout -q f
echo theirs > n; : > z; git add n z; git diff --cached > ../new; git reset -q --hard
git rm -q g e; git diff --cached > ../gone; git reset -q --hard
show() { t apply -3 ../$1; git ls-files -s; git status -s; tail -n 9 *; git reset -q --hard; }
for patch in fill drain new gone; do show $patch; done
c e ours; c f 2; c n ours; c g 2
for patch in fill drain new gone; do show $patch; done

#### apply -3: modes, renames and the index alone
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
seq 19 > a; git add a; git commit -qm a; chmod +x f; git diff > ../mode; git checkout -q f
git mv a b; echo t >> b; git add b; git diff --cached > ../move; git reset -q --hard
t apply -3 ../mode; git status -s; git reset -q --hard; echo o >> a; git commit -qam ours
t apply -3 --check ../move; t apply -3 --cached ../move; git ls-files -s; git reset -q --hard
t apply -3 ../move; git status -s; tail -6 b

#### apply: names and headers
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
printf '%s\n' '--- "a/\344\270\255"' '+++ "b/\344\270\255"' '@@ -0,0 +1 @@' +2 > ../p; t apply ../p; ls
for range in '-1 +1' '-1,1 +1,1 @' '-x +1 @@' '-1 1 @@' '-1,2 +1 @@' '-99999999999 +1 @@'; do
  printf '%s\n' '--- a/g' '+++ b/g' "@@ $range" -1 +2 > ../p; t apply --check ../p
done
ln -s f .gitmodules; git diff --no-index /dev/null .gitmodules > ../p; rm .gitmodules; t apply --index ../p; ls -A

#### apply: without additions, and with hunks that overlap
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
seq 9 > a; printf '%s\n' '--- a/a' '+++ b/a' '@@ -2,3 +2,3 @@' ' 2' -3 +x ' 4' '@@ -4,3 +4,3 @@' ' 4' -5 +y ' 6' > ../p
t apply ../p; t apply --allow-overlap ../p; cat a; seq 9 > a; t apply --allow-overlap --no-add ../p; cat a

#### am: empty patches, another try, and dates
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
git checkout -qb side; git commit -q --allow-empty -m Nothing; seq 9 > a; git add a; git commit -qm Something
{ git log -1 --format=email HEAD~; echo; git format-patch -1 --stdout; } > ../mail
am() { git "$@" 2> ../errors; echo "[$?]"; cat ../errors; git log --format=%s; }
for how in drop keep other stop; do git checkout -q --detach main; am am --empty=$how ../mail | grep -v '^usage\|^  \|^$'; done
am am --continue; am am --allow-empty
sed -i 4s/$/t/ a; git commit -qam Theirs; git format-patch -1 --stdout > ../mail; git reset -q --hard HEAD~; sed -i 6s/$/o/ a; git commit -qam ours
am am ../mail; am am --retry; am am --retry -3
git reset -q --hard HEAD~2; git am -q --ignore-date ../mail; git log -1 --format=%as | grep -c 2024-03

#### am -3: a file has become a link here
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo; echo 1 > f; echo 1 > g; git add .; git commit -qm one
# Commits $1 as the base, mails $2 from a branch, commits $3 here, and applies the mail.
mail() {
  eval "$1"; git add -A; git commit -q --allow-empty -m base; git checkout -qb side
  eval "$2"; git add -A; git commit -qm Theirs; git format-patch -1 --stdout > ../mail; git checkout -q main
  eval "$3"; git add -A; git commit -qm ours
  git -c advice.mergeConflict=false am -3 ../mail 2> ../errors; echo "[$?]"; cat ../errors
  git ls-files -s; git status -s; grep -r '[^0-9]' * | sort; ls .git | grep -v 'branches\|COMMIT'
}
mail 'seq 9 > a' 'rm g; sed -i 4s/$/t/ a' 'rm g; ln -s f g; sed -i 6s/$/o/ a'
