#### indexed arrays [stderr]
a=(x 'y z' [5]=w v); a+=(u); a[1]+=!; a[-1]=U; declare -p a; echo ${#a[@]} ${!a[@]} ${#a[1]} $a ${a[-2]}
unset 'a[5]' 'a[-1]'; a+=(t); declare -p a; a=s; a+=s; echo ${a[0]}
s=str; s[2]=x; declare -p s; e=(); declare -a u; declare -p e u; unset 'a[@]'; declare -p a
b=(1 2); b=("${b[@]}" "${b[@]}"); echo ${b[*]} ${b[-9]}
b[-9]=x
b[0]=(1)
declare -a c='(1 "2 3")'; declare d='(1 2)'; declare -p c d
#### associative arrays [stderr]
declare -A m=([one]=1 [two]=2 ['a b']=3 [four]=4 ['*']=5); m[five]=5; m+=([six]=6 [one]+=1); k='$x]'; m[$k]=7
declare -p m; echo "${!m[@]}" "${m[@]}" ${#m[@]}; unset 'm[two]' 'm[$k]' "m[a b]"; declare -p m
[[ -v m[one] ]] && [[ ! -v m[two] ]] && echo yes
declare -A p=(k1 v1 k2 v2 k3); declare -p p; declare -a p; i=(1); declare -A i
m[]=x
#### order of a large associative array
declare -A m; for i in {1..3000}; do m[k$i]=; done; keys=("${!m[@]}"); echo "${keys[@]:0:12}" "${keys[@]: -12}"
sum=0; for k in "${keys[@]}"; do sum=$(( (sum * 31 + ${k#k}) % 1000003 )); done; echo $sum
#### attributes [stderr]
declare -l l=ABC; declare -u u=abc; u+=d; declare -rx r=1; declare n; declare -i +x i; declare -p l u r n i
declare r=2; unset r; declare +r r; export 1a; readonly z; declare -p z nope; declare -z; echo $?
t=$'a\tb' q='"$`\'; declare -p t q; set | grep -E '^(t|q|l)='
r=3; echo same line
r=4 echo runs
#### scopes [stderr]
x=global
show() { echo "${x-unset}"; }
f() { local x; show; x=f; show; g; show; unset x; show; declare -g x=new y=1; show; }
g() { x=g; }
f; echo $x $y
drop() { unset x; }; h() { local x=h; drop; show; }; h
l() { local a=1 b=(1 2); local -i c=1+1; local; }; l; local v
o() { local -; set -f; echo $-; }; o; echo $-
s() { local v=$(false); echo $?; local w=$1; echo "$w"; }; s 'a  *'
#### assignments before a command
x=0; f() { echo $x; x=9; printenv x; }; x=1 f; echo $x
x=2 y=$x printenv y; x=3 echo $x; x=4 eval 'echo $x'; x=5 :; echo $x; x=6 export x; echo $x
IFS=: read a b <<<'1:2'; echo $a $b "${#IFS}"; n=f; n=g echo hi >$n; ls
#### exports
export a=1 b; c=3; printenv a b c; b=2; export -n a; printenv a b; set -a; d=4; set +a; printenv d
f() { echo "f $1"; }; export -f f; bash -c 'f x'; echo y | xargs -I{} bash -c 'f {}'; declare -F; export -p | grep ' [bd]='
g() { local b=inner; printenv b; }; g; arr=(1); export arr; printenv arr; env 'odd-name=1' bash -c 'printenv odd-name'
#### namerefs [stderr]
x=1; declare -n r=x; r=2; echo $x $r ${!r}; declare -p r
fill() { local -n out=$1; out=(a b); out+=(c); out[5]=d; }; fill list; echo ${list[@]}
declare -n e='list[1]'; e=B; echo $e ${list[@]}; declare -A m; declare -n rm=m; rm[k]=v; echo ${!rm[@]} ${#rm[@]}
unset r; echo ${x-gone}; unset -n r; declare -p r
a=1 b=2; declare -n v; for v in a b; do v=$((v*10)); done; echo $a $b; [[ -R v ]] && echo ref
declare -n self=self; declare -n bad='a b'; declare -n p=q q=p; echo "[$p]"
#### special variables
echo ${BASH_VERSINFO[0]} $OSTYPE $UID $SHLVL $- $0 $# $BASH_SUBSHELL $(echo $BASH_SUBSHELL)
[[ $$ == $(echo $$) && $BASHPID != $(echo $BASHPID) && $EPOCHREALTIME == *.?????? ]] && echo pids
: a b; echo $_; true | false | (exit 3); echo ${PIPESTATUS[@]}; SECONDS=100; echo $((SECONDS / 10))
f() { echo ${FUNCNAME[@]}; g; }; g() { echo ${FUNCNAME[@]} ${#BASH_SOURCE[@]}; caller 0; }; f; echo "[$FUNCNAME]"
set -o pipefail; echo $SHELLOPTS; set -- 1 2 3 4 5 6 7 8 9 ten; echo ${10} $10
#### array literals among other operands
a=(1); declare a+=(2) a+=3 b=(x) c=y; declare -p a b c
f() { local p q=1 r=(2) s; declare -p p q r s; }; f
#### keys with quotes and brackets
declare -A m
for k in "it's" 'a"b' 'x]' '$(echo no)' 'a b'; do m[$k]=1; ((m[$k]++)); [[ -v m[$k] ]]; echo $? ${m[$k]}; unset 'm[$k]'; done
echo ${#m[@]}
#### locals over temporary bindings
drop() { unset v; }; v=global
f() { echo $v; local v; echo $v; drop; echo $v; }; v=temporary f
g() { local v=outer; v=temporary eval 'local v=inner; echo $v'; echo $v; }; g
