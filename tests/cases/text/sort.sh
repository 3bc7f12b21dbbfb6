#### numbers
printf '%s\n' 10 9 -1 -1.5 .5 abc -0 0010 1e2 123456789012345678901234567890 >f
for option in -n -nr -nu -ns -g; do sort $option f | paste -s; done
#### sizes, months and versions
printf '%s\n' 1G 2K 900 1.5M -1K 0M | sort -h | paste -s
printf '%s\n' Dec ' feb' x JANUARY | sort -M | paste -s
printf '%s\n' v1.10 v1.2 v1.2~rc1 v1.2.tar.gz .x v01.2 | sort -V | paste -s
#### keys
printf '%s\n' 'b,2,x' 'a,10,y' 'c,2,a' 'A,,z' 'd' >f
sort -t, -k2,2nr -k3 f; sort -t, -k2,2 -s f; sort -t, -uk2,2n f; sort -f -k1.1,1.1 -r f; sort -t, +1 -2 f
#### blanks belong to the field after them
printf 'a  z\nb y\n' >f; sort -k2 f; sort -k2b f; sort -k2.2b,2.2b --debug f 2>/dev/null
#### long lines with a shared beginning
for n in $(seq 40); do echo "2026-01-01T00:00:00 $((n * 7 % 11))"; done | sort -r | uniq -c
#### control bytes in keys
printf 'a\001,1\na,2\na\000,3\n' | sort -t, -k1,1 | cut -d, -f2
#### check, merge and output [stderr]
printf 'a\nc\n' >x; printf 'b\nc' >y
sort -m x y; sort -mu -o x x y; cat x; sort -r x | sort -c; sort -C y; echo $?
#### random order keeps equal lines together
printf 'a\nb\na\nc\nb\n' | sort -R | uniq | sort
#### wrong options [stderr]
sort -k0; sort -k1x; sort -nM; sort -t ab; sort missing
#### uniq
printf '%s\n' 'a 1' 'a 1' 'A 1' 'b 1' 'c 2' >f
for option in -c -d -u -D -ic '-f1 -c' -w1 -s2 --group=both --all-repeated=prepend; do uniq $option f | paste -sd'|'; done
#### comm [stderr]
printf 'a\nb\nd\n' >x; printf 'b\nc\n' >y; comm x y; comm -12 --total x y; tac x | comm -3 - y
#### join [stderr]
printf 'id,n\n1,a\n2,b\n2,c\n' >x; printf 'id,m\n2,x\n3,y\n' >y
join -t, --header x y; join -t, --header -a1 -a2 -e- -o auto x y; join -t, --header -v2 -o 2.2,0 x y; join -t, x <(tac y)
#### shuf follows a given random source
yes 3141592653589793 | head -c 200 >r
shuf --random-source=r -i 1-9 | paste -s; seq 20 | shuf --random-source=r -n3; shuf --random-source=r -rn4 -e a b c
shuf --random-source=r -i 1-1000000000000 -n2; seq 5 | shuf | sort | paste -s
#### tsort [stderr]
echo a b b c d b e e | tsort; echo d c d e a d d a | tsort; echo a | tsort

#### an abbreviation that fits --version or --help too is ambiguous [stderr]
echo 1 | sort --vers; echo $?; echo 1 | sort --version-; rm --ver x; echo $?; echo 1 | nl --he; echo $?
