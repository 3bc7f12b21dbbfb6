#### getopts with usage [stderr]
cat > t.sh <<'EOF'
#!/bin/bash
set -euo pipefail
usage() { echo "usage: ${0##*/} [-v] [-n N] file" >&2; exit 2; }
v=0; while getopts ':vn:' o; do case $o in v) v=$((v+1));; n) n=$OPTARG;; :) echo "-$OPTARG needs a value" >&2; usage;; \?) usage;; esac; done
shift $((OPTIND-1)); echo "$v ${n:-1} ${1:?file missing}"
EOF
chmod +x t.sh; ./t.sh -vvn3 -- -f; ./t.sh -n; ./t.sh -x; ./t.sh -v; echo $?
#### long options by hand
p() { local -a rest=(); local out=; while (($#)); do case $1 in --out=*) out=${1#*=};; -o|--out) out=$2; shift;; --) shift; rest+=("$@"); break;; -*) echo "bad $1"; return 64;; *) rest+=("$1");; esac; shift; done; declare -p out rest; }
p a --out='x y' -- -b ''; p --no; echo $?
#### long options with getopt
o=$(getopt -o vo: --long verbose,out: -n t -- a --verb -o 'x y' --out=z) || exit
echo "$o"; eval set -- "$o"; while [ "$1" != -- ]; do echo "[$1]"; shift; done
#### getopt meets bad arguments [stderr]
getopt -o ab:c:: -l all,also,be:,color:: -n tool -- -axcq -c --al --all=1 --color --col=no "it's" --zz - -b; echo $?
getopt ab: -ab x y; getopt -o +a -- -a x -a; getopt -o -a -- x -a -- -y; getopt -qo '' -l be: -- --be; getopt -T; echo $?
#### retry with backoff
flaky() { echo x >> n; [ "$(wc -l < n)" -ge 3 ]; }
retry() { local m=$1 i=1 d=1; shift; until "$@"; do s=$?; ((i>=m)) && return $s; echo "try $i failed ($s), waiting ${d}0ms"; sleep "0.0$d"; ((i++, d*=2)); done; }
retry 5 flaky && echo ok; retry 2 bash -c 'exit 7'; echo $?
#### clean up on failure
( set -Eeuo pipefail; t=$(mktemp -d); echo "$t" > where
  trap 'rc=$?; rm -rf "$t"; echo "exit $rc"' EXIT
  trap 'echo "failed: $BASH_COMMAND in ${FUNCNAME[0]:-main}"' ERR
  step() { grep -q x /dev/null; echo unreachable; }; step )
[ -d "$(cat where)" ] || echo removed
#### stop a worker politely
bash -c 'trap "echo bye; exit 0" TERM; touch up; while :; do sleep 0.02; done' & p=$!
until [ -e up ]; do sleep 0.01; done; kill -0 $p && kill $p; wait $p; echo $?
timeout 0.05 sleep 5; echo $?
#### parallel xargs with an exported function
work() { echo "$1:$(printf %s "$1" | sha1sum | cut -c1-6)"; [ "$1" != 'c d' ]; }; export -f work
printf '%s\0' a b 'c d' 戊 | xargs -0 -P4 -I{} bash -c 'work "$1"' _ {} | sort; echo "${PIPESTATUS[@]}"
#### a pool of jobs
declare -A pid; for n in 1 2 3 4; do (echo $((n*n)) > o$n; exit $((n%2))) & pid[$n]=$!; done
for n in 1 2 3 4; do wait "${pid[$n]}" && echo "$n ok" || echo "$n failed"; done
for n in 1 2 3 4; do while (( $(jobs -rp | wc -l) >= 2 )); do wait -n; done; sleep 0.01 & done; wait; cat o?
#### a lock folder and noclobber
lock() { mkdir .lock 2>/dev/null; }; lock && echo got; lock || echo busy; rmdir .lock
(set -C; echo 1 > pid; { echo 2 > pid; } 2>/dev/null || echo held); cat pid
#### a lock with flock
exec 9> job.lock; flock -n 9 && echo got
flock -n job.lock echo second || echo busy
flock -u 9; flock job.lock -c 'echo third'
flock -s 9; flock -sn job.lock echo shared; flock -w 0.02 -E 9 job.lock true; echo $?; exec 9>&-
echo 0 > n; for i in 1 2 3 4; do ( flock 200; v=$(<n); sleep 0.01; echo $((v+1)) > n ) 200> job.lock & done; wait; cat n
flock -n . echo folder; flock new.lock false; echo $? *.lock; flock 7; echo $?
#### log to a file and the screen
log() { printf '[%-5s] %s\n' "${1^^}" "${*:2}"; }
{ log info 开始 now; log warn careful >&2; } 2>&1 | tee -a run.log
exec 3>&1 >>run.log; log info hidden; exec >&3 3>&-; wc -l < run.log
#### a small test runner
test_a() { [ 1 -eq 1 ]; }; test_b() { [[ abc == b* ]]; }; f=0
for t in $(declare -F | awk '$3~/^test_/{print $3}'); do if out=$($t 2>&1); then r=ok; else r=FAIL; ((++f)); fi; printf '%s %s %s\n' $t "$(printf '.%.0s' {1..8})" $r; done; exit $f
#### compare versions
ge() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -1)" = "$2" ]; }
for v in 1.10.0 1.9 v2.0.1-rc.1; do ge "${v#v}" 1.9.5 && echo "$v new"; [[ $v =~ ^v?([0-9]+)\.([0-9]+)(\.([0-9]+))?(-(.+))?$ ]] && echo "${BASH_REMATCH[@]:1}"; done
#### subnet arithmetic
IFS=./ read a b c d m <<< 192.0.2.77/27; ip=$((a<<24|b<<16|c<<8|d)); k=$((0xFFFFFFFF<<(32-m)&0xFFFFFFFF))
s() { echo $(($1>>24)).$(($1>>16&255)).$(($1>>8&255)).$(($1&255)); }; s $((ip&k)); s $((ip|~k&0xFFFFFFFF)); printf '%#x\n' $k; bc <<< "obase=2;$d"
#### a Markdown report
printf '%s\n' 茶:3:4.5 coffee:12:10 > i
{ echo '| item | sum |'; echo '|---|--:|'; while IFS=: read -r n q p; do printf '| %s | %.2f |\n' "$n" "$(bc <<< "$q*$p")"; done < i; } | tee r.md | column -t -s'|' -o'|'
printf '%*s\n' 20 '' | tr ' ' =; column -t -s: -R2,3 i; echo 1234567 | sed ':a;s/\B[0-9]\{3\}\>/,&/;ta'
#### month boundaries
for d in 2024-01-31 2024-02-10 2023-12-31; do f=$(date -d "$d" +%Y-%m-01); echo "$f $(date -d "$f +1 month -1 day" '+%F %a') $(date -d "$d +1 month" +%F) $(date -d "$d" +%G-W%V/%j/Q%q)"; done
#### working days
d=2024-09-27; n=0; while [[ $d < 2024-10-09 ]]; do (( $(date -d $d +%u) < 6 )) && ((n++)); d=$(date -I -d "$d + 1 day"); done; echo $n
echo $(( ($(date -d 2025-01-29 +%s) - $(date -d '2024/2/10' +%s)) / 86400 )); date -d 20240305 '+%Y年%-m月%-d日'
#### dates as people type them
for d in '3/4/2024' '4 Mar 2024 5pm' 'March 4, 2024' '2024.03.04' '2024-02-30' '2024年3月4日' $'2024-03-04\r' '2024-03-04T01:02:03.5+08:00' @1709500000; do date -d "$d" '+%F %T' 2>/dev/null || echo invalid; done
#### a meeting in three zones
for z in Asia/Shanghai America/New_York Europe/London; do TZ=$z date -d '2024-03-10 07:30 UTC' "+$z %F %R %Z %:z"; done | column -t
date -u -d 'TZ="Asia/Tokyo" 2024-01-01 09:00' -R; TZ=UTC-8 printf '%(%F %T)T\n' 0
#### keep the newest backups
for i in 1 2 3 4 5; do touch -d "2024-01-0$i" "备份 $i.bak"; done; touch new.bak
ls -t *.bak | tail -n +5 | xargs -d '\n' rm -v --
find . -name '*.bak' -mtime +30 -newermt 2024-01-03T12:00 -printf '%TF %f\n' | sort
echo a > c; cp --backup=numbered c new.bak; cp --backup=numbered c new.bak; ls -A
#### duplicates by checksum
mkdir -p a b; echo x | tee a/1 'b/副本 1' > /dev/null; echo y > a/2
find . -type f -exec md5sum {} + | sort | uniq -w32 --all-repeated=separate
find a b -type f -print0 | sort -z | xargs -0 sha256sum > SUMS; echo z >> a/2; rm a/1; sha256sum -c SUMS 2>/dev/null; echo $?
#### sort files into folders
touch a.TXT b.tar.gz README .hid '报告 终.docx'
for f in *; do [[ $f == *.* ]] && e=${f##*.} || e=other; mkdir -p "by/${e,,}"; mv "$f" "$_/"; done
shopt -s globstar; printf '%s\n' by/**/*.*; mkdir out; cp --parents -a by/txt/* out; find out | sort
#### switch a release link
mkdir -p rel/{1,2}; echo one > rel/1/v; echo two > rel/2/v; ln -s rel/1 cur
ln -sfn rel/2 next && mv -T next cur; cat cur/v; realpath --relative-to=. cur; rm -r rel/2; find . -xtype l
install -Dm600 rel/1/v etc/app/v; stat -c '%a %s %n' etc/app/v
#### a menu fed from a pipe
printf '9\n2\ny\n' | { PS3='? '; select o in build 'run all'; do [ -n "$o" ] && break; echo "bad $REPLY"; done; read -rp 'sure? ' -n1 a; case ${a,} in y) echo "doing $o";; esac; } 2>/dev/null
#### trace a script [stderr]
f() { local x="a b"; echo "$x" $1 > /dev/null; }
set -x; a=(1 '2 3'); f "${a[1]}"; [[ -n $a && 1 -lt 2 ]]; (( n = 1 + 2 )); set +x
#### help from the script's own comments
printf '%s\n' '#!/bin/bash' '## tool: does things' '##   -h  help' 'here=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)' 'main() { sed -n "s/^## \?//p" "$0"; echo "${here/#$HOME/\~}"; }' '[[ ${BASH_SOURCE[0]} != "$0" ]] || main' > t.sh
mkdir 'my bin'; mv t.sh 'my bin'; bash 'my bin/t.sh'; . 'my bin/t.sh'; type -t main
#### encode and convert with the usual small tools
printf '你好?' | basenc --base64url; printf ab | basenc --base16
echo 6869 | basenc -d --base16 | basenc --base2msbf; printf hello | basenc --base32hex -w4
