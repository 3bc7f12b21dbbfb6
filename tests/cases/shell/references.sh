#### turning -n on and off acts on the nameref, and other attributes on its target
declare -i n=3; declare -n n=x; declare -p n; x=1
declare +n -i n=2+2; declare -p n x
declare -n a=b b=c; declare +n a; declare -p a b
declare -rn fixed=x; declare +n fixed 2>/dev/null; echo $?; declare -p fixed
#### a nameref's target is checked whenever it is stored
declare -n r=ab; declare -n r+='[1]'; declare -p r
declare -n s=s1; declare -n s+=' ' 2>/dev/null; echo $?; declare -p s
declare -n t=u; readonly u2=1; declare -n u2=u 2>/dev/null; echo $?
#### an array cannot be a nameref
declare -n r; declare -a r; declare -p r
declare -n s=other; declare -a s[1]=one 2>/dev/null; declare -p s
declare -n e; (e[0]=1) 2>/dev/null; echo $?
v=1; declare -n el='v[0]'; readonly el 2>/dev/null; echo $?; declare -p v
#### declare -g follows a nameref to the global
f() { declare -gn r=x; local x=1; declare -g r=7; echo $x; }; f; echo $x
#### keys are expanded once in unset, arithmetic and [[ ]]
declare -A a; k='$(echo no) ],[' q="it's"
a[$k]=4 a[$q]=5 a['$k']=6
[[ a[$k] -lt a[$q] && -v a[$k] ]]; echo $? $((a['$k'])) $((a[$k]))
unset a["$k"] a["$q"]; declare -p a
#### assoc_expand_once protects the keys of builtins
declare -A a; k="it's" b=']'
read "a[$k]" <<<1 2>/dev/null; echo $?
shopt -s assoc_expand_once
read "a[$k]" <<<1; printf -v a[$b] 2; let "a[$k]++"; declare a[$k]+=0; declare -p a
#### the tables of programs and aliases list in bash's order
hash -p /x/one one; hash -p /x/two two; hash -p /x/three three; type two >/dev/null; hash; echo ${!BASH_CMDS[@]}
alias one=1 two=2 three=3; echo ${!BASH_ALIASES[@]}
#### command keeps a special builtin's error from ending a POSIX shell
sh_like() { bash -o posix -c "$1" 2>/dev/null; }
sh_like 'command . ./none; command eval "if"; command set -Z; echo went on'; sh_like '. ./none; echo no'; echo $?
#### continuations in backquotes, and a here-document that ends before a parenthesis
echo `echo 'a\
b'`
{ x=$(cat <<E
body
E ); } 2>/dev/null; echo $x
#### a program's redirections change no variable
i=0; cat <<<$((i++)) >${out:=file}; echo "$i [$out]"; : <<<$((i++)); echo $i
#### functions print substitutions and ANSI-C quotes as bash keeps them
f() { a=$(x;y   z|w) b=$'t\x41b' c="$( (p) )"; cat <(q&&r); }; declare -f f
#### a coprocess leaves nothing once it is waited for
coproc job { read -r; }; echo >&${job[1]}; wait; echo ${job-gone} ${job_PID-gone}
#### the search passes over a file that its owner may not run
mkdir a b; echo 'echo a' > a/p; echo 'echo b' > b/p; chmod 645 a/p; chmod 755 b/p; PATH=$PWD/a:$PWD/b:$PATH p
#### variables that stand for options and stacks
IGNOREEOF=2; shopt -o ignoreeof; set +o ignoreeof; echo ${IGNOREEOF-unset}
cd /; pushd -n /tmp; DIRSTACK[1]=/usr; dirs; declare -i n=2; n+=3 printenv n
