#### dialects
printf '%s\n' 'a+b' aab 'a{2}' 'x|y' '(z)' >f
grep 'a+b' f; grep 'a\+b' f; grep -E 'a{2}' f; grep -F 'a{2}' f; egrep 'x\||z\)' f 2>/dev/null; fgrep '(' f 2>/dev/null; grep -c '' f
#### the longest alternative wins, except with -P
echo abcd | grep -oE 'a|abc|ab'; echo abcd | grep -oP 'a|abc'; echo abcd | grep -oF -e ab -e abc -e cd
#### words and whole lines
printf '%s\n' 'foobar foo' foo_1 éfoo foo >f; grep -wn foo f; grep -xn -e foo -e 'foo_.' f; grep -o '\<f\w*' f
#### case and classes beyond ASCII
printf '%s\n' École 中文 plain >f; grep -i 'éc' f; grep -c '^[[:alpha:]]*$' f; grep -x .. f; LC_ALL=C grep -c '^.\{6\}$' f
#### backreferences
printf '%s\n' abab abba 'the the' | grep -oE -e '(ab)\1' -e '\b(\w+) \1'
#### Perl syntax
echo 'id=42; name="a b"; f(g(x))' >f
grep -oP 'id=\K\d+' f; grep -oP '(?<=").*?(?=")' f; grep -oP '\((?:[^()]|(?R))*\)' f; grep -cP '(?i)^ID(?!x)' f; echo a中b | grep -oP '\p{Han}|[\x{4e00}-\x{9fff}]'
#### relative backreferences
printf 'abb\naba\n' >f; grep -P '(a)(b)\g-1' f; grep -P '(a)(b)\g-2' f; grep -P '(a)\g-2' f; echo $?
#### across lines with -z
printf 'a\nb\nc\n' | grep -Pzo '(?s)a.b\n' | od -c
#### a long list of words
seq 100 5 2000 >list; printf '%s\n' 105 x105 'a 1100 b' 101 >f
grep -Ff list f; grep -xf list f; grep -wof list f; grep -of list f; grep -vxiFf list f
#### a large input gives the same answers as a small one
seq 40000 >f; grep -cE '^(12|123)+$' f; grep -n '\(.\)\1\1\1\1' f; grep -oE '1|12|123' f | sort | uniq -c; grep -cw '3.*7' f; grep -vc 5 f
#### wrong patterns [stderr]
grep '[' f; grep 'a\{1' f; grep -E '(a' f; grep '[:digit:]' f; grep '\1' f; grep '[z-a]' f; grep -P '(a' f; grep -EF a; grep
