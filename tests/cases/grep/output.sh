#### prefixes
printf 'ab\nc\nb\n' >f; grep -nbH b f; grep -ob b f f; grep -hT -n b f f; grep -Z b f f | tr '\0' @; grep -H --label=in c <f
#### counts, names and status [stderr]
echo a >x; echo b >y
grep -c a x y; grep -l a x y; grep -L a x y; grep -q a missing x; echo $?; grep -s a missing x; echo $?; grep c x; echo $?
#### context
seq 20 >f; grep -n -C1 -e '^5' -e '^7' -e 15 f; grep -A2 -m1 1 f; grep -B1 --group-separator=~ 0 f f; grep -1 --no-group-separator 9 f
#### context across blocks
seq 70000 | grep -nb -B30000 -A2 '^60000$' | sed -n '1p;$p;$='
#### -m leaves the rest of standard input
seq 5 >f; { grep -m1 2; cat; } <f
#### binary files [stderr]
printf 'a\0b\na\n' >nul; printf 'a\na\377\n' >latin
grep a nul latin; grep -c a nul; grep -I a nul; grep -a a nul latin | od -c
#### colours
printf 'ab\nc\n' >f; grep --color=always -nH -A1 a f; GREP_COLORS='mt=4:sl=1:ne' grep --color=always a f
#### directories [stderr]
mkdir -p d/sub d/skip; echo a >d/x.c; echo a >d/sub/y.h; echo a >d/skip/z.c; ln -s x.c d/link
grep a d; grep -r a | sort; grep -Rl a d/ | sort; grep -r --include='*.c' --exclude-dir=skip a .; grep -r --exclude='*.c' a d; grep -r a d/x.c
#### the output is not searched [stderr]
echo a >f; grep a f >>f; cat f
