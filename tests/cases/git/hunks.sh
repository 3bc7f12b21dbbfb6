#### undoing hunks keeps what is staged
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
seq 30 > f; git add f; git commit -qm one
start() { git reset -q --hard; sed -i '30s/.*/STAGED/' f; git add f; seq 30 | sed '1s/.*/A/;15s/.*/B/' > f; }
for answers in 'y n y' 'y n n' 'y n what Y' 'y n'; do
  start; printf '%s\n' $answers | git restore -p -SW f 2> errors | tail -n +19; cat errors; git diff --cached -U0; git diff -U0
done

#### chosen hunks apply to the index's own version
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
seq 30 > f; git add f; git commit -qm one
sed -i '1s/.*/A/;3s/.*/C/;30s/.*/STAGED/' f; sed -i '8a extra' f; git add f; sed -i '8,9d;20s/.*/B/;30,31s/STAGED/30/' f
printf '%s\n' s y y n n | git checkout -p HEAD > /dev/null; git diff --cached -U0; git diff -U0
git reset -q --hard; sed -i '1s/.*/A/;3s/.*/C/;20s/.*/B/' f; chmod +x f; git add f; sed -i '28s/.*/D/' f
printf '%s\n' y s n y y n | git checkout -p HEAD > /dev/null; git diff --cached -U0; git diff -U0

#### undoing whole files
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
c gone; c cached; echo 1 > new; echo 1 > same; git add new same; echo 2 > new; rm gone
printf '%s\n' y n y n y | git checkout -p HEAD 2> errors > /dev/null; cat errors; git status -s
git rm -q --cached cached; echo mine > cached; echo y | git restore -p -s HEAD cached > /dev/null; cat cached

#### answers in upper case, and editing a new file
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
c f; c g; for key in A D Q; do git reset -q; echo 2 >> f; echo 2 >> g; printf '%s\nY\n' $key | git add -p > /dev/null; git status -s; done
git reset -q --hard; seq 3 > new; git add -N new; echo e | GIT_EDITOR='sed -i /^+2/d' git add -p; git show :new

#### dates on the header lines
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
try() { echo a > f; printf -- "--- a/f$1\n+++ b/f$2\n@@ -1 +${3:-1 @@\n-a\n+b}\n" | git apply 2>&1; echo $? $(cat f 2> /dev/null); }
try '\t1970-01-01 00:00:01.000000000 +0000' '\t1970-01-01 00:00:01.000000000 +0000'
for date in '1970-01-01 00:00:00 +0100' '1970-01-01 00:00:00.5 +0000' '1969-12-31 12:00:00 -0500'; do try '' "\t$date"; done
for date in '1970-01-01 00:00:00.000 +0000' '1970-01-01 05:30:00 +05:30' '1969-12-31 19:00:00 -0500'; do
  try '' "\t$date" '0,0 @@\n-a'; ls
done
for date in ' 2020-01-01 00:00:01.000000000 +0000' '    2020-01-01 10:00:00' ' 20-01-01' ' 2020'; do try "$date" "$date"; done

#### hunks of another commit are applied, not discarded
export GIT_{AUTHOR,COMMITTER}_{NAME=Dev,EMAIL=dev@example.com,DATE=2024-03-01T10:00:00Z} GIT_EDITOR=true
git init -q -b main repo; cd repo
c() { echo "${2:-$1}" > $1; git add $1; git commit -qm "${2:-$1}"; }
t() { echo "\$ git $*"; git "$@" 2>&1 || echo "[$?]"; }
seq 20 > f; git add f; c old; git rm -q old; sed -i '1s/.*/A/;20s/.*/B/' f; git add f; c new
for command in 'reset -p HEAD~' 'checkout -p HEAD~' 'restore -p -s HEAD~' 'restore -p -SW -s @'; do
  git reset -q --hard; sed -i '10s/.*/C/' f; printf '%s\n' y n n y y | t $command; git diff --cached -U0; git diff -U0
done
