#### loops [stderr]
for i in 1 2 3; do for j in a b; do [ $j = b ] && continue 2; [ $i = 3 ] && break 2; echo $i$j; done; done
set -- x y; for a; do echo $a; done; n=0; until ((n++ == 2)); do false; done; echo $?
for i in; do :; done; echo $?; break; for i in 1; do break 0; done; echo $?; for 1 in a; do :; done
while break; do echo no; done; for i in 1 2; do (break); echo $i; done
#### case
for v in a b c '*' 'x y' ''; do case $v in a) echo A;& b) echo B;;& [bc]) echo BC;; \*) echo star;; *' '*|"") echo blank;; esac; done
p='a*'; case abc in "$p") echo no;; $p) echo yes;; esac; false; case x in y) ;; esac; echo $?
#### conditional expressions
t() { eval "[[ $1 ]]"; printf '%s ' $?; }; s='a b' p='a*'; touch f; mkdir d; ln -s f l
t '$s == a*'; t '$s == "a*"'; t '$s == $p'; t '$s != @(x|y)'; t 'a < b'; t '10 -gt 9'; t '1+1 -eq 2'; t '-z $u && -n $s'; t '! ( a || "" )'
t '-f f'; t '-d f'; t '-L l'; t '-s f'; t '-x d'; t 'f -ef l'; t 'f -nt none'; t '-v s'; t '-o errexit'; t '-t 1'; t '""'; echo
#### regular expressions
[[ 'ab 12' =~ ^([a-z]+)\ ([0-9]+)(x)?$ ]] && declare -p BASH_REMATCH
r='a.c'; [[ abc =~ $r ]]; echo $?; [[ abc =~ "$r" ]]; echo $? ${#BASH_REMATCH[@]}; [[ 'a b' =~ (a b|c) ]]; echo $?
r='('; [[ a =~ $r ]]; echo $?; [[ . =~ ["."] && '\' =~ [^"."] ]]; echo $?; [[ a1 =~ ^[[:alpha:]]"1"$ ]]; echo $?
shopt -s nocasematch; [[ ABC =~ b ]] && echo $BASH_REMATCH
#### test [stderr]
t() { test "$@"; printf '%s ' $?; }
t; t ''; t -n; t ! ''; t a = a; t a '<' b; t 1 -lt 2; t ' 1 ' -eq 1; t a -a ''; t '(' a ')'; t ! a = b; t a = b -o '(' 1 -eq 1 -a ! -z x ')'; t = = =; t -z -a -z
t a -eq 1; t a b; t a b c; t a = b c d; t '(' a = a; [ a; echo $?
#### errexit
t() { bash -ec "$1; echo on" 2>/dev/null; echo "$? $1"; }
t false; t 'false || true'; t 'false && true'; t '! true'; t 'if false; then :; fi'; t 'false | true'; t 'true | false'; t '(false; echo in)'
t 'x=$(false)'; t 'echo $(false; echo in)'; t 'f() { false; echo in; }; f || :'; t 'f() { false && :; }; f'; t '{ false && :; }'; t '((0))'
t 'f() { local x=$(false); }; f'; t 'set -o pipefail; false | true'; t '{ :; } <missing'; t 'shopt -s inherit_errexit; x=$(false; echo in)'; t 'eval false'
#### pipelines
x=1; echo 2 | read x; echo $x; ! false | false; echo $?; { echo out; echo err >&2; } |& sort
set -o pipefail; (exit 2) | (exit 3) | true; echo $?; yes | head -1; echo ${PIPESTATUS[@]}
while :; do echo y; done | head -1; shopt -s lastpipe; seq 3 | while read n; do x=$n; done; echo $x
#### redirections [stderr]
echo a >f; echo b >>f; cat <f; { echo o; echo e >&2; } >g 2>&1; cat g; echo c &>f; echo d &>>f; cat f; >empty; ls empty
exec 3>h 4<f; echo three >&3; read l <&4; echo $l; exec 3>&- 5<&4-; cat h - <&5; echo x >&3; cat <&4
exec {fd}>n; echo $fd >&$fd; exec {fd}>&-; cat n; echo abc >rw; echo -n X 1<>rw; cat rw; echo s >/dev/stderr
v='a b'; echo >$v; echo >$none; cat <missing; echo >no/dir; echo >.; set -C; echo >f; echo ok >|f; echo >/dev/null; cat f <<<"$v" -
echo closed >&-; echo $?
#### missing programs [stderr]
nope; echo $?; ./nope; echo $?; touch plain; ./plain; echo $?; /tmp; echo $?; ''; echo $?
printf '#!/no/such\n' >s; chmod +x s; ./s; echo $?
command_not_found_handle() { echo "handled $*"; return 9; }; nope a; echo $?
#### scripts [stderr]
printf '#!/usr/bin/env bash\necho "$0 $# ${BASH_SOURCE[0]}"\nf() { echo ${FUNCNAME[@]} ${BASH_LINENO[@]}; nope; }\nf\nexit 3\n' >s; chmod +x s
./s a b; echo $?; bash s; echo 'echo bare $1' >b; chmod +x b; PATH=$PWD:$PATH b 1; bash none; echo $?
bash -c 'echo $0 $1' n a; sh -c 'echo $0'; printf 'read x\ndata\necho $x $1\nif true\nthen echo y; fi\n' | bash -s arg; bash -n s; bash -eu -o pipefail -c 'echo $-'
echo 'echo in $1; v=1; return 4; echo no' >lib; . ./lib x; echo $? $v; source none; echo $?; return; (exec echo replaced; echo no); exec nope
#### traps
trap 'echo exit $?' EXIT; trap 'echo usr1' USR1; trap '' HUP; trap; kill -USR1 $$; kill -HUP $$; (trap 'echo sub' EXIT; :); (echo quiet); trap - USR1 HUP
trap 'echo "err $? $LINENO $BASH_COMMAND"' ERR; false
f() { false; true; }; f; set -E; f; trap - ERR
g() { trap 'echo return' RETURN; }; g; trap - RETURN
trap 'echo "+$BASH_COMMAND"' DEBUG; x=1; for i in a; do [[ $i ]]; done; trap - DEBUG
bash -c 'trap "echo cleanup" EXIT; kill $$; echo no'; echo $?; bash -c 'trap "exit 7" EXIT'; echo $?
exit 3
#### jobs
(exit 3) & wait $!; echo $?; sleep 5 & p=$!; jobs; kill $p; wait $p; echo $?
sleep 5 & (sleep 0.05; exit 4) & wait -n; echo $?; kill %1; wait; jobs; wait 99999 2>/dev/null; echo $?
for i in 1 2 3; do echo $i >f$i & done; wait; cat f?; mkfifo p; echo through >p & cat p
sleep 5 & p=$!; trap 'echo caught' TERM; (sleep 0.2; kill $$) & wait $p; echo $?; kill $p; kill -l 15 TERM 130
#### coprocesses
coproc up { while read -r l; do echo "${l^^}"; done; }
echo abc >&${up[1]}; read -r r <&${up[0]}; echo $r; pid=$up_PID; exec {up[1]}>&-; wait $pid; echo $?
#### select [stderr]
select v in one two; do echo "$v/$REPLY"; done <<<$'2\n\n9'; echo $?
PS3='> '; select v in {a..l}-choice; do break; done <<<1
#### tracing [stderr]
set -x; a=1 b='x y'; c=(1 "$b"); echo "$b" '' it\'s $(echo s) >/dev/null; d=2 true; [[ $a == 1* && -n $b ]]; (( a + $a ))
for i in 1; do :; done; case $a in 1) ;; esac; f() { local v=$1; }; f z; eval 'true'; PS4='$LINENO: '; :; set +x
#### time
TIMEFORMAT='%0R|%%'; { time true; } 2>&1; { time -p true | true; } 2>&1 | cut -d' ' -f1
