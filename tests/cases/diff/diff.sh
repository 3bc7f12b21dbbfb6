#### every style of output
printf 'a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\n' >old; printf 'x\na\nb\nC\nd\ne\nf\ng\nh\ni\nj\nl\n.\n' >new
for style in --normal -u -U0 -c -C1 -e -f -n -y '-y -W30 --left-column' '-yt --suppress-common-lines' -DX -q; do
  diff $style -L old -L new old new; echo "$style: $?"
done
#### headers carry times and quoted names
echo a >'a b'; echo b >中; touch -d '2020-01-02 03:04:05.5' 'a b' 中
diff -u 'a b' 中; TZ=Asia/Shanghai diff -c 'a b' 中; LC_ALL=C diff -c 'a b' 中
#### a missing last newline [stderr]
printf 'a\nb' >old; printf 'a\nb\n' >new
diff old new; diff -u -L o -L n new old; diff -y old new; diff -b old new; echo $?; diff -e old new; echo $?
#### what can be ignored
printf 'a b\nc\td\nE\nf\n# one\ng\r\n' >old; printf 'a  b \nc       d\ne\n\nf\n# two\ng\n' >new
for option in -i -b -w -Z -E -B '-I^#' --strip-trailing-cr '-iwB -I^#'; do diff $option old new; echo "$option: $?"; done
#### changes slide to where GNU puts them
printf '%s\n' 'f() {' one '}' '' 'h() {' three '}' >old
printf '%s\n' 'f() {' one '}' '' 'g() {' two '}' '' 'h() {' 3 '}' >new
diff old new; diff -U1 -p -L o -L n new old; diff -U0 -F '^h' -L o -L n old new
#### directories [stderr]
mkdir -p a/sub a/only b/sub a/kind; echo 1 >a/sub/f; echo 2 >b/sub/f; echo 3 >a/only/g; echo 4 >b/kind; echo 5 | tee a/same b/same >b/x.log
touch -d 2020-01-01 a/sub/f b/sub/f a/only/g
diff a b; diff -rqs a b/; diff -ruN -x '*.log' a b; echo 'k*' >skip; diff -r a -X skip b -S only; diff a/same b; echo $?
diff --from-file=a/same b/same b/kind; diff -N a/same none; diff a/same none; echo $?
#### links [stderr]
mkdir a b; ln -s x a/l; ln -s y b/l; diff -r a b; echo $?; diff -r --no-dereference a b; echo $?
#### binary files and standard input
printf 'a\0b\n' >x; printf 'a\0c\n' >y; diff x y; diff -q x y; diff -a x y | tr '\0' @; diff - x <x; echo $?
diff <(echo a) <(echo b); echo a | diff - /dev/null
#### line and group formats
printf 'a\nb\nc\n' >old; printf 'a\nB\nc\nd\ne\n' >new
diff --unchanged-line-format= --old-line-format='-%03dn %L' --new-line-format='+%l%%
' old new
diff --unchanged-group-format= --changed-group-format='%dN line%(N=1?:s) at %dF: %>' old new
#### color and tabs
printf 'a\n\tb\n' >old; printf 'a\nc\td\n\n' >new
for style in --normal -u -c -y -t -uT '-u --suppress-blank-empty'; do diff --color=always $style -L o -L n old new; done
#### wrong command lines [stderr]
for line in '' a 'a b c' '-u -c a b' '-U x a b' '-W0 a b' '--color=x a b'; do diff $line; done; diff; echo $?
#### large files with little in common
seq 30000 >old; seq 20000 2 60000 >new; diff old new | cksum
#### the obsolete -NUM beside another length
seq 20 >old; sed s/10/x/ old >new
for options in '-U5 -1' '-1 -U5' '-U1 -5' '-u -1' '-u -U1 -2'; do diff $options old new | grep @@; done
#### trees with loops, a starting file and names in either case [stderr]
mkdir -p a/d/e b/d/e a/only/x; echo 1 >a/d/e/f; echo 2 >b/d/e/f; echo 1 >a/Name; echo 2 >b/name; echo 1 >a/only/x/y; echo 3 >b/z
diff -r a/ b; diff -rN a b | grep -v '^[-+*]\{3\}'; diff -r -S name a b; diff -rq --ignore-file-name-case -x z a b; diff a b
ln -s .. a/d/up; diff -rq a b; diff -rqN a b; ln -s .. b/d/up; diff -rq a b; echo $?; diff -rq --from-file=a/d b/d b/d/e
