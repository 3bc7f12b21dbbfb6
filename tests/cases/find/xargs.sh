#### words are split and quoted [stderr]
printf '%s\n' 'a "b c"' "d\\ e ''" | xargs printf '[%s]'; echo; echo "it's" | xargs; echo $?

#### grouping
seq 5 | xargs -n2; printf 'a b\nc \nd\ne\n' | xargs -L1; printf ' x y\nz\n' | xargs -I% echo '<%>'; seq 9 | xargs -s 12

#### delimiters and empty input
printf 'a b\0\0c' | xargs -0 printf '[%s]'; printf a,b | xargs -d, -n1; xargs echo ran; xargs -r echo no; seq 5 | xargs -E 3

#### statuses [stderr]
echo 1 | xargs false; echo $?; seq 2 | xargs -n1 sh -c 'exit 255'; echo $?; echo 1 | xargs absent; echo $?; echo "a b" | xargs -tI{} true {}

#### -P runs commands at once
mkfifo pipe; printf '%s\0' 'cat pipe' 'echo met >pipe' | xargs -0 -n1 -P2 sh -c

#### long input is split into several commands
seq 40000 | xargs | wc -lw
