#### quoting
p() { printf '<%s>' "$@"; echo; }
p a\ b 'c"d' "e'f" "\$x \` \" \\ \a" $'t\tn\n\x41\101\u00e9\cA\'' $"loc" '' "" a''b \\ "a\
b" c\
d
p $ "$" a$ $% "$'x'" \# a#b #comment
#### reserved words are words elsewhere
echo if then fi { } [[ ]] ! time do done
for do in for in; do echo $do; done
case esac in (esac) echo yes; esac
x=1; { echo a; }; {(echo b)}
if (true) then echo c; fi
for i in 1; { echo d; }
for ((i=0;i<1;i++)) { echo e; }
#### case inside a substitution
echo $(case x in x) echo one;; esac) $(case y in (y) echo two; esac)
echo "$(echo ")" # )
)"
echo $( (echo sub) ) $((echo a); (echo b)) $(( (1+2)*3 ))
((echo x); (echo y))
#### backquotes
x=1
echo `echo a \`echo b\`` "`echo \"q\"`" `echo \$x` `echo '\\'` `echo \\\\`
#### here-documents
x=v
cat <<A; cat <<'B'; cat <<-"C" | tr a-z A-Z
$x \$x \" $(echo s) `echo t` $((1+1)) a\
b
A
$x \
B
		$x tab
	C
f() { cat; } <<E
in function $1
E
f 1; f 2
y=$(cat <<E
it's ) here
E
); echo "$y"
cat <<E &&
one
E
echo two
cat <<\E 3<<F <&3
no
E
yes
F
#### here-document ended by the input [stderr]
cat <<E
abc
#### unexpected tokens [stderr]
for s in 'fi' 'echo (' 'if true; fi' 'a | | b' '{ echo }' 'echo "a' "echo 'a" 'echo ${a' 'echo `a' 'for' 'case a in b c' \
  'echo > ' ';' 'a && ' 'f() echo' 'while true; do done' 'a;;' 'echo a; )' '( )' 'echo $((1'; do
  bash -c "$s"; echo "$? $s"
done
#### errors in conditional expressions
for s in '[[ a b ]]' '[[ -f ]]' '[[ a == ]]' '[[ ( a ]]' '[[ a'; do (eval "$s") 2>/dev/null; echo "$? $s"; done
#### commands before a syntax error run [stderr]
echo first
echo second; if
then
#### aliases [stderr]
alias a='echo A'
a 2>/dev/null || echo off
shopt -s expand_aliases
alias s='echo S ' w=word loop='loop x' open='{' e='' two='echo 1; echo 2' echo='echo -'
a; s w w; \a 2>/dev/null; open a; }
e a
two
x=1 a
loop
unalias echo
alias; alias nope; type a; unalias -a; alias
#### function definitions
function f { echo f; }; function g() { echo g; }; h() ( echo h ); i() if true; then echo i; fi
a-b.c:d() { echo odd; }; j() [[ $1 ]]; k() (( $1 ))
function l
{
  echo l
}
f; g; h; i; a-b.c:d; j ''; echo $?; k 1; echo $?; l
#### printing functions
f() {
  local a=(1 "2 3"
    [5]=x) b
  if a; then b; elif c; then d; else e; fi >f 2>&1
  for i in 1 2; do :; done; for j; do :; done
  for ((i=0;i<3;i++)); do continue; done
  while read -r x; do echo "$x" & done <in
  until a || b && ! c; do (x; y); done
  case $1 in a|b) x;; c) ;& *) y; z;;& esac
  [[ -n $a && ( $b == c* || ! $d =~ ^e ) ]]
  (( x += 1 ))
  { a; b; } | c |& d
  g() { echo inner; }
  cat <<E >out
body $x
E
  echo <<<x >>a <>b >|c &>d 3<&- 4>&2 {fd}>e >&2
  time -p a
  select s in a; do break; done
  a & b
}
declare -f f
h() ( echo sub ); type h
k() { cat <<'X'
$y
X
} >&2; declare -f k
#### a printed function reads back
f() { if [[ $1 ]]; then cat <<E
got $1
E
else echo none; fi; for i in a b; do echo $i & wait; done; }
text=$(declare -f f); unset -f f; eval "$text"; f x; f
#### line numbers
echo $LINENO
f() {
  echo $LINENO ${BASH_LINENO[0]}
}
f
echo "a
b" $LINENO
eval 'echo $LINENO
echo $LINENO'
x=$(echo $LINENO); echo $x
for i in $LINENO; do
  (( y = LINENO )); [[ $LINENO == 12 ]] && echo $i $y
done
