#### field separators
printf ' a  b\tc \n' | awk '{ print NF, $1, $3 }'
for fs in , '|' . '\t' '[,|]+' '' ', *' '[ ]' '\\|' t; do printf ',a, b|c.d\te||t\n\n' | awk -F "$fs" '{ print NF, $2, $NF }'; done
#### a new FS applies from the next record
printf 'a:b c\nd:e f\n' | awk '{ FS = ":"; print $1; $0 = $0; print $1 }'
#### assigning to fields and NF
echo 'a  b c' | awk -v OFS=- '{ print; $1 = $1; print; $5 = 0.1 + 0.2; print; NF = 2; print; NF++; print; $0 = "x y"; print NF; $1 = ""; OFS = "+"; print; sub(/y/, "p q"); print NF }'
#### FPAT and patsplit
printf '1,"a,b",,x\n,\n' | awk -v FPAT='([^,]*)|("[^"]+")' '{ printf "%d", NF; for (i = 1; i <= NF; i++) printf " <%s>", $i; print "" }'
awk 'BEGIN { print patsplit("a12b345", f, /[0-9]+/, s); for (i in s) print i, f[i], s[i] }'
#### FIELDWIDTHS
printf '日本語abcdef\nab\n\n' | awk -v FIELDWIDTHS='2 1:3 *' '{ print NF, $1, $2, $3, PROCINFO["FS"] }'
#### paragraphs
printf '\n\na:b\nc\n\n\n\nd\n' | awk -v RS= -F: '{ print NR, NF, $NF, length(RT) }'
#### record separators
printf 'a1b22c' | awk -v RS='[0-9]+' '{ print $0, RT }'
printf 'a\r\nb\r\n' | awk -v RS='\r\n' -v ORS='|' 1
printf 'a\0b\0' | awk -v RS='\0' '{ print NR, $0 }'
printf 'xxa\nb' | awk -v RS='^x' '{ print NR, $0 }'
seq 5000 | awk -v RS='^$' '{ print length(), NF }'
seq 5000 | awk -v RS='0+\n' '{ n += length(RT) } END { print NR, n }'
#### files and assignments among the operands
printf '1\n2\n' > a; printf '3\n' > b; mkdir d
echo in | awk 'FNR == 1 { print FILENAME, ARGIND, NR, v } END { print v }' a v='x\ty' - d '' b v=last
awk 'BEGIN { ARGV[1] = "b"; ARGV[ARGC++] = "a" } { print; nextfile }' missing
awk 1 a missing b; echo $?
#### BEGINFILE and ENDFILE
echo 1 > a; : > empty
awk 'BEGINFILE { if (ERRNO) { print ERRNO; nextfile } print "begin", FILENAME } ENDFILE { print "end", FNR }' a missing empty
#### getline
printf 'p q\nr\n' > f
seq 5 | awk 'NR == 1 { getline; print $0, NR; getline v; print v, $0, NR; getline < "f"; print NF, NR; getline a[1] < "f"; print a[1], (getline < "f")
  close("f"); getline $2 < "f"; print; print (getline v < "missing"), v, ERRNO } END { print getline }'
#### reading from commands
awk 'BEGIN { while (("seq " 2 | getline n) > 0) print n, NR; "echo a b; exit 3" | getline; print $2, close("echo a b; exit 3"), close("never") }'
#### writing to files and commands
seq 3 | awk '{ print > "out"; printf "%s;", $0 >> "log" $1 % 2; print | "sort -r" } END { close("out"); print "again" >> "out"; close("sort -r"); print "done" }'
cat out log0 log1
#### system and ENVIRON
X=1 awk 'BEGIN { printf "a"; ENVIRON["X"] = "two"; print system("echo $X; exit 2"); print "x" > "f"; system("cat f") }'
#### coprocesses
awk 'BEGIN { c = "sort"; print "b" |& c; print "a" |& c; close(c, "to"); while ((c |& getline) > 0) print; print close(c) }'
#### standard streams by name [stderr]
echo in | awk 'BEGIN { getline v < "/dev/stdin"; print v > "/dev/stderr"; print 1 > "/dev/stdout"; print 2; print 3 > "/dev/null"; print fflush("/dev/stdout") }'
#### editing in place
seq 2 > a; seq 3 > b
awk -i inplace -v inplace::suffix=.bak '{ print $1 * 2 } ENDFILE { print "tail" } END { print "end" }' a inplace::enable=0 b
cat a a.bak b
#### options
echo '{ print $2, v }' > p.awk; echo 'BEGIN { print ARGV[1], ARGV[2] }' > q.awk
echo a:b | awk --field-separator=: -vv='a\nb' -f p.awk -- -
awk -E q.awk -v x=1; awk -f q.awk -z y; awk 'BEGIN { print ARGV[1] }' -F
awk -S 'BEGIN { system("true") }'; echo $?; awk -f missing; echo $?; awk; echo $?
