#### sed gives a large file the result of one pass
seq 400000 >f; printf end >>f
for script in 's/([0-9])0/<\1>/g' '/7$/d;y/12/ab/' '/^99/{i x
p}' ':a;s/00/0/;ta' '/5$/!c gone' 's/.*/&&&&&&&&&&&&/' '$!N;s/\n/ /' '1~1000!d' '/^2$/,/^399999$/d' '/1/s//x/' 'H;$!d;x'; do
  sed -E "$script" f f | cksum
done
sed -n '/^3.*77$/p' <f | cksum; tr '\n' '\0' <f >z; sed -z 's/^1/x/' z | cksum
{ read -r first; sed 's/1/x/'; } <f | cksum; sed -i 's/9/nine/' f; cksum f; sed p f | head -n 3
#### sed and a line longer than a part
{ seq 100000; head -c 600000 /dev/zero | tr '\0' a; echo; seq 100000; } >f; sed 's/a$/b/;s/^1/x/' f | cksum
#### jq gives a large file the result of one pass
seq 60000 | sed 's/.*/{"id":&,"tags":["a","b&"]}/' >f
for filter in . 'select(.id % 7 == 0) | .tags[1]' '[., input] | map(.id)' '[input_line_number, input_filename]' \
  'if .id == 30000 then halt else .id end' '[range(40) as $n | .]|select(.[0].id < 9000)' 'try input catch "none"'; do
  jq -c "$filter" f | cksum
done
jq -R length <f | cksum; jq . f >pretty; jq -c .id pretty | cksum; jq -c --stream . f | cksum
{ printf '\xef\xbb\xbf'; cat f; } >marked; jq .id marked | cksum; jq -e '.id < 60000' f >/dev/null; echo $?
#### jq names the line of an error in a large file [stderr]
seq 60000 | sed 's/.*/{"id":&,"tags":["a","b&"]}/' >f
jq 'if .id % 25000 == 0 then error("at \(.id)") else empty end' f
jq 'select(.id % 25000 == 0) | .id | debug | empty' f
sed '45000s/,/,,/' f >broken; jq .id broken | wc -l
#### sort orders a large input
seq 200000 | awk '{ print ($1 * 7919) % 1009, "w" ($1 * 31) % 5003, $1 }' >f
for options in '' -r -u -n '-k2,2' '-s -k2,2' '-k2,2 -u' '-k1,1nr -k2,2' '-r -k2,2'; do LC_ALL=C sort $options f | cksum; done
cut -d' ' -f2 f | LC_ALL=C sort | cksum; yes same | head -n 100000 | sort | uniq -c
#### grep gives a large file the result of one pass [stderr]
seq 400000 >f; printf 77 >>f; tr '\n' '\0' <f >z
for options in '' -c -v -vc -n -vn -bo -H '--color=always -n' -C1 -m30000 -l -L -x; do grep $options 77 f f | cksum; done
grep -z '^77' z | cksum; grep -c '' f; grep -c '^$' f; grep -E '(.)\1\1\1' f | cksum; { read -r first; grep -nb 99999; } <f
{ seq 200000; printf '\xff123456\n'; seq 200000; } >invalid; grep -n 123456 invalid; grep -an 123456 invalid | cksum
{ seq 300000; printf '\0\n'; seq 300000; } >binary; grep -n 123456 binary; grep -c 123456 binary; grep -anx 123456 binary
#### awk and cut split lines of every length
awk 'BEGIN { for (n = 0; n < 300; n++) { s = ""; for (i = 0; i < n; i++) s = s substr("ab  c,\t,é", (i * i + n) % 9 + 1, 1); print s } }' >f
awk '{ print $3, $30, NF, $NF }' f | cksum; awk -F, '{ print $2, $19, NF, $NF }' f | cksum; cut -d, -f2,9-11,40- f | cksum
#### grep finds the few among many files [stderr]
mkdir d; for i in $(seq 100 700); do seq "$i" $((i + 300)) >d/$i; done
printf 'x\0\n1000\n' >d/binary; printf 1000 >d/unended; : >d/empty; ln -s missing d/link
for options in -l -n -c -L -vc '-A1 -h' '-m1 -x'; do grep -r $options 1000 d | LC_ALL=C sort | cksum; done
grep -R '^1000' d/* | cksum; grep -rq 1000 d; echo $?; grep -r absent d; echo $?; grep -rvl . d; grep -rl '^$' d
#### rg finds the few among many files
mkdir d; for i in $(seq 100 700); do seq "$i" $((i + 300)) >d/$i; done
printf '\xef\xbb\xbf1000\n' >d/marked; printf '\xff\xfe1\x000\x000\x000\x00\n\x00' >d/wide; printf 'x\0\n1000\n' >d/binary
for options in -l -n -c '-c --include-zero' --files-without-match -vc -A1 -P -a -U; do rg --sort path $options '^1000$' d d/binary | cksum; done
rg -q 1000 d; echo $?; rg absent d; echo $?
#### cut gives a large file the result of one pass
seq 300000 | sed 's/..../&,/' >f; printf 'a,b' >>f
for options in -f2 -sf1 '-f2,1 --output-delimiter=--' '-f1 --complement'; do cut -d, $options f f | cksum; done; cut -c2-3 <f | cksum
