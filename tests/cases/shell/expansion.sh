#### defaults
p() { printf '<%s>' "$@"; echo; }
e= s='a b'
p ${u-d} ${e-d} ${e:-d} ${s:+y} ${u+y} "${u:-'q'}" ${u:-'q r'} ${u:-a b} "${u:-"a  b"}" ${u:-"$s" c} "${u:-\}}" ${u:-~} "${u:-~}"
p ${n:=1 2} "$n" "${u:-$'\t'}" "${u:-a\b}" ${u:-a\b} ${u:-""} "${e:+x}" ${u:-{a}} ${s:-{a}}
set -- 'a b' c
p ${u:-"$@"} "${u:-$@}" "${u:-$*}" ${1+"$@"} "${@:+x}"
set --
p "${@:-d}" "${@+x}" "${*-d}"
#### required parameters [stderr]
(: ${u?}); (: ${u:?no $HOME}); (e=; : ${e:?}); (: ${1?}); (: ${1:=x}); (: ${a[1]?}); echo $?
(set -u; echo $u); (set -u; echo $1); (set -u; echo ${a[0]}); (set -u; echo ${#u}); (set -u; echo "$@" "${a[@]}" ${u-} ok)
(set -u; echo $((u))); (set -u; echo ${u#x}); (set -u; echo $!); (set -u; r=u; echo ${!r})
: ${u?fatal}
echo unreachable
#### bad substitutions [stderr]
echo ${a b}; echo same line
echo ${}
echo ${a:}
echo ${#a:-x}
echo ${!u}
r='a b'; echo ${!r}
echo ${a[]}
s=abc; echo ${s:2:-5}
echo end
#### removing prefixes and suffixes
f=/a/b.c/d.tar.gz p='*.'
echo ${f#*/} ${f##*/} ${f%.*} ${f%%.*} ${f#$p} ${f#"$p"} ${f%[a-z]} "${f%'.gz'}" ${f#} ${f##*} ${f%\.gz}
a=(x.c y.c); set -- 1a 2a; echo ${a[@]%.c} "${@%a}" "${*#?}"
u=éàü; echo ${u#?} ${u%?}
#### replacing
s='a.b.c' amp='&' e=
echo ${s/./-} ${s//./-} ${s/#a/X} ${s/%c/X} ${s/#/^} ${s/%/$} ${s//[ab]} ${s/b*/} ${s//} ${s//?/<&>} ${s/b/\&} ${s/b/"&"} ${s/b/$amp$amp} ${s/b/"$amp"}
p=/x/y; echo ${p////_} ${p//\//_} "${p//'/'/\\}" ${p/x/~} "${e/#/a}" "${e//*/b}" "${u/#/c}" ${s//$e/z}
shopt -s extglob; t='  a   b '; echo "[${t//+( )/ }]" "[${t##*( )}]" ${s//?(.)/-}
shopt -s nocasematch; echo ${s/A/z} ${s#A}
shopt -u patsub_replacement; echo ${s/b/&}
#### substrings
s=abcdef u=añb中c i=1
echo ${s:2} ${s:2:2} ${s: -2} ${s:(-3):2} ${s:1:-1} ${s::2} "[${s:9}]" "[${s: -9}]" ${s:i:i+1} ${s:i>0?2:3:1} ${u:1:3} ${#u} "[${s:1:}]"
set -- a b c d; echo ${@:2} ${@:2:2} ${@: -1} ${@:0:2} "${*:3}" ${#} ${#@} ${#1}
a=([1]=x [5]=y [6]=z); echo ${a[@]:2} ${a[@]:0:2} ${a[@]: -2} ${a[5]:0:1}
LC_ALL=C; echo ${#u}
#### case and transformations
s='héllo World' a=(ab cd)
echo ${s^} ${s^^} ${s,,} ${s~~} ${s^^[lo]} ${a[@]^} ${s@U} ${s@u} ${s@L}
q="it's"; n=$'a\nb'; e='x\ty'; echo ${q@Q} ${n@Q} "${e@E}" ${a[@]@Q} "[${u@Q}]"
declare -ir r=1; declare -A m=([k]='v 1'); echo ${r@a} ${a@a} ${m@a} ${r@A} ${q@A} "${a[@]@A}" "${m[@]@A}" "${m[@]@K}" "${a[@]@K}" "${a[@]@k}" ${a@A}
p='\u@\h:\w \W \$ \\ \101 $((1+1))'; echo "${p@P}"
set -- 'a b' c; echo "${@@Q}" "${*@A}"
#### indirection
x=y y=z a=(p q) r='a[1]' all='a[@]' n=2 at=@
set -- one two
printf '<%s>' ${!x} ${!r} "${!all}" ${!n} ${!#} "${!at}" ${!x:-d} ${!x^^} "${!a[@]}"; echo
pre_b=1 pre_a=2; echo ${!pre_*} "${!pre_@}"
#### splitting
p() { printf '<%s>' "$@"; echo " $#"; }
s=' a  b '; p $s x${s}y "$s" $e "$e" $e""
IFS=:; s=':a::b:'; p $s x$s ${s}y
IFS=': '; s=' a : b  c: :d '; p $s
IFS=; p $s; set -- 'a b' '' c; p $* $@ "$*" "$@"
IFS=-; p $* "$*" x"$@"y; v=$* w=$@; p "$v" "$w"; p $((0-1)) $(echo 1-2)
unset IFS; p $* "$*"
IFS=é; s=aébéc; p $s "$*"
set --; p "$@" "$@$e" "$*" ''"$@"
#### braces
echo {a,b}{1,2} x{,y} {a,{b,c}d} {1..3} {3..1} {01..10..3} {a..e..2} {-1..1} {a} {} {a,b {1..a} "{a,b}" \{a,b} {a\,b,c} {'a b',c} {-02..2..2}
v=1 v1=x v2=y; echo $v{1,2} {$v,2} {1..$v} ${v}{a,b} {a,b}$(echo {c,d}) {~,~/x} {{a,b} {a,b}} {x{1..2}}
a={1,2}; echo $a; b=({1..3}); echo ${#b[@]}; set +B; echo {a,b}
#### tildes
cd /tmp; cd /usr
echo ~ ~/a a~ "~" \~ ~"/a" ~+ ~- ~root ~nobody-here x=~ x=a:~/b --x=~
a=~/x:~:b~; echo $a; HOME='/a *'; printf '<%s>' ~
#### globs [stderr]
mkdir -p d/e .h; touch a.c b.c B.h 'x y' .dot d/f.c d/e/g.c '[a]'
echo * ; echo *.c ?.h [ab].* [!a].c .* */ */*.c no* "*".c \* '['* [[:upper:]]* d//*.c ./*.h d/../a*
p='*.c'; echo $p "$p"; q='\*.c'; echo $q
(shopt -s nullglob; echo no* end); (shopt -s dotglob; echo *); (shopt -s nocaseglob; echo b*); (set -f; echo *)
(shopt -s globstar; echo **/*.c; echo d/**; echo **/; echo **)
(GLOBIGNORE='*.c:d'; echo *)
shopt -s extglob
echo !(*.c|d) @(a|b).c +([a-z]).c
shopt -s failglob; echo no*; echo same line
echo next
#### command substitution [stderr]
x=$(printf 'a\n\nb\n\n'); echo "[$x]"; y=$(exit 3); echo $?; echo $(exit 4) $?
echo text >f; echo $(<f) "$(< f)"; z=$(<missing); echo $?
v=1; w=$(v=2; cd /; echo $v); echo $v $w $PWD
n=$(printf 'a\0b'); echo $n
echo $(echo early; (sleep 0.05; echo late) &)
echo $(sleep 60 >/dev/null 2>&1 & echo $! >pid; echo quick); kill $(<pid)
$(exit 5); echo $?; $(echo echo) hi
#### process substitution
cat <(echo a) <(echo b); echo <(:) <(:)
while read -r l; do n=$l; done < <(seq 3); echo $n
echo hi > >(tr a-z A-Z); wait $!
head -1 <(yes); f() { cat "$1"; }; f <(echo arg); source <(echo v=1); echo $v
exec 3< <(echo kept); read -r -u3 k; echo $k
