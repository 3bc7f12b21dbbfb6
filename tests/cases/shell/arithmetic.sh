#### operators
echo $((1+2*3)) $((2**3**2)) $((-2**2)) $((7/-2)) $((-7%3)) $((1<<4>>1)) $((5&3|8^1)) $((~5)) $((!0)) $((1<2==1)) $((0?1:2?3:4)) $((1,2)) $[1+1] $(( ))
echo $((0x1F)) $((017)) $((2#101)) $((36#Z)) $((64#@_)) $((10#09)) $((9223372036854775807+1)) $((-9223372036854775808/-1)) $((1<<64)) $((- -1)) $((1--1))
x=5; echo $((x++)) $((++x)) $((x--)) $((x+=2)) $((x<<=1)) $((x%=5)) $((y=z=3)) $((0&&(x=9))) $((1||(x=9))) $x
#### text is expanded before it is parsed
e='1+2' op='*' n=i i=4 neg=-3 z=08 empty=
echo $((e*2)) $(($e*2)) $((2 $op 3)) $((n)) $(($n++)) $i $((1-$neg)) $((10#$z)) $((empty+1)) $(($empty+1)) $(("1"+2)) $(($i$i)) $(($(echo 2)*${#e}))
#### arrays
a=(1 2 3) i=0; declare -A m; k='a b]'
(( a[i++] += 10, a[5] = a[-1], m[x]++, m[$k] = 7, m[$k]++ )); echo ${a[@]} $i ${m[x]} ${m[$k]} $((a)) $((a[a[1]])) $((m[none]))
let 'a[1] = 9' "b = a[1] * 2" c=b+1; echo $b $c; let 0; echo $?
#### errors [stderr]
for e in '1/0' '5%0' '1+' '1 2' '08' '2#2' '99#1' '1.5' '(1' '1?2' '3=4' '@' "'1'"; do (( $e )); echo $?; done
let '1 +'; [[ 1+ -eq 1 ]]; r=r; (( r )); readonly k=1; (( k++ )); echo $?
echo $((1/0)); echo same line
echo next
#### integer variables
declare -i n=2+3; n+=1; echo $n; n='n*2'; echo $n; n=word; echo $n
declare -ai a=(1+1 2*3); a+=(4-1); a[0]+=5; echo ${a[@]}; read n <<<'6*7'; echo $n
#### loops
for ((i=0, j=5; i<j; i++, j--)); do echo $i $j; done
for ((;;)); do ((++k > 2)) && break; done; echo $k
for ((i=0; i<4; i++)); do ((i%2)) && continue; echo $i; done
#### a seeded RANDOM
RANDOM=42; echo $RANDOM $RANDOM $((RANDOM % 100))
