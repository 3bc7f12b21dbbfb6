#### a BOM hides the first header
printf '\xef\xbb\xbfid,name\r\n1,甲\r\n2,乙\r\n' > 名单.csv
file 名单.csv; head -c3 名单.csv | xxd -p; grep -c '^id' 名单.csv
awk -F, 'NR==1 {print length($1), ($1=="id")}' 名单.csv
sed -i '1s/^\xEF\xBB\xBF//; s/\r$//' 名单.csv; file -bi 名单.csv; od -c 名单.csv | head -2
#### a GBK export
printf '姓名,金额\r\n张三,12.5\r\n李四,30\r\n' | iconv -t GBK > '销售 表.csv'
file '销售 表.csv'; grep -c 张三 '销售 表.csv'
iconv -f utf-8 -t utf-8 '销售 表.csv' >/dev/null 2>&1 || echo 'not UTF-8'
iconv -f GB18030 -t UTF-8 '销售 表.csv' | awk -F, 'NR>1 {s+=$2} END {print s}'
cut -d, -f2 '销售 表.csv' | tail -2 | cat -A; wc '销售 表.csv'
#### Unicode text from a spreadsheet
{ printf '\xff\xfe'; printf '城市\t人口\r\n北京\t2189\r\n上海\t2487\r\n' | iconv -t UTF-16LE; } > u.txt
file u.txt; file --mime-encoding u.txt; grep -c 2189 u.txt
iconv -f UTF-16 -t UTF-8 u.txt | dos2unix | tail -n +2 | sort -t$'\t' -k2,2nr
dos2unix -q u.txt; cat -T u.txt
#### the last line has no newline
printf 'a\nb\nc' > l
while read -r x; do echo "1:$x"; done < l
while IFS= read -r x || [[ -n $x ]]; do echo "2:$x"; done < l
wc -l < l; grep -c '' l; sed -n '$=' l; tac l; echo; rev l; echo
[ -n "$(tail -c1 l)" ] && echo >> l; sed -i -e '$a\' l; xxd l
#### semicolons and decimal commas
printf 'Artikel;Preis\r\nKäse;1.234,50\r\nÄpfel;2,25\r\n' | iconv -t CP1252 > p.csv
iconv -f WINDOWS-1252 -t UTF-8 p.csv | awk -F';' -v RS='\r\n' 'NR>1 {gsub(/\./,"",$2); sub(/,/,".",$2); s+=$2; printf "%-8s%10.2f\n", toupper($1), $2} END {print s}'
LC_ALL=C sed 's/[\x80-\xff]/?/g' p.csv | tr -d '\r'
#### title rows and a total row
printf '2024年报表,,\n制表人：王,,\n,,\n部门,人数,预算\n研发,12,300\n市场,5,120\n,,\n合计,17,420\n' > r.csv
sed -n '/^部门/,$p' r.csv | grep -v -e '^,*$' -e '^合计' > clean.csv
column -s, -t clean.csv; (head -1 clean.csv; tail -n +2 clean.csv | sort -t, -k2n) | tr , '\t' | expand -t 10
#### old Mac line ends
printf 'a,1\rb,2\rc,3\r' > m.csv
wc -l m.csv; file m.csv; awk -v RS='\r' -F, '{s+=$2} END {print NR, s}' m.csv
mac2unix -q m.csv 2>/dev/null || tr '\r' '\n' < m.csv > t; cat t m.csv 2>/dev/null | head -3
#### a CRLF env file
printf 'HOST=db\r\nPORT=5432\r\n' > .env
source .env; printf '%q\n' "$HOST:$PORT"; echo "${#PORT}"
[[ $PORT =~ ^[0-9]+$ ]] || echo 'not a number'
set -a; . <(tr -d '\r' < .env); set +a; echo '$HOST:${PORT}' | envsubst
#### a script saved on Windows
printf 'echo hi\r\nif true; then\r\n echo x\r\nfi\r\n' > run.sh
bash run.sh 2>/dev/null | od -An -c; bash -n run.sh 2>/dev/null; echo $?
sed -i 's/\r$//' run.sh; bash run.sh
#### find the files with CRLF or a BOM
mkdir -p 'src/子 目录'; printf 'a\r\n' > src/a.txt; printf '\xef\xbb\xbfb\n' > 'src/子 目录/b.txt'; echo c > src/c.txt; printf '\0\r\n' > src/d.bin
grep -rlI $'\r$' src; grep -rl $'^\xEF\xBB\xBF' src; LC_ALL=C grep -rlP '^\xEF\xBB\xBF' src
find src -name '*.txt' -print0 | sort -z | xargs -0 file
dos2unix -i src/a.txt src/c.txt
#### JSON with a BOM and CRLF
printf '\xef\xbb\xbf{\r\n "名称": "茶",\r\n "id": 12345678901234567890, "p": 1.10\r\n}' > a.json
jq -r '.["名称"], .id, .p' a.json; jq -ac . a.json; jq '."名称" |= . + "叶"' a.json
#### no-break and full-width spaces
printf 'a\xc2\xa0b\n　缩进　\n１２３，４５\nzero\xe2\x80\x8bwidth\n' > t
awk '{print NF}' t | xargs; wc -w < t; grep -nP '[\x{00A0}\x{200B}\x{3000}]' t | cut -d: -f1 | xargs
sed 's/^[[:space:]]*//; s/[[:space:]]*$//; y/１２３４５，/12345,/; s/\xc2\xa0/ /g' t | cat -A
#### convert a folder to UTF-8
mkdir d; echo 你好世界 | iconv -t gbk > 'd/旧 1.txt'; echo 已经 > d/新.txt; echo plain > d/p.txt
for f in d/*.txt; do
  if iconv -f utf8 -t utf8 "$f" &>/dev/null; then echo "keep $f"; else iconv -f gbk -t utf8 "$f" -o "$f.tmp" && mv -v "$f.tmp" "$f"; fi
done; cat d/*
#### write a CSV for Excel
{ printf '\357\273\277'; jq -rn '["名","注"],["甲","a,\"b\""],[1,null] | @csv'; } | unix2dos > o.csv
xxd o.csv; file o.csv
#### joining on keys that end in CR
printf '1\r\n3\r\n' > ids; printf '1,a\n2,b\n3,c\n' > d
grep -Ff ids d | wc -l; awk -F, 'NR==FNR{k[$1];next} $1 in k' ids d | wc -l
join -t, <(tr -d '\r' < ids) d; paste -d, ids ids | cat -v
#### quoted fields with commas and newlines
printf 'id,note,n\r\n1,"a, b",5\r\n2,"two\nlines ""q""",7\r\n' > q.csv
awk '{n+=gsub(/"/,"&"); printf "%s%s", $0, n%2 ? " " : "\n"}' q.csv | tr -d '\r'
awk -v RS='\r\n' -v FPAT='([^,]*)|("([^"]|"")*")' 'NR>1 {s+=$3; print NF} END {print s}' q.csv
#### odd file names in messages [stderr]
touch 'a b' "it's"; ls; ls -Q
cat 'no such' 文件 2>&1; wc -l 'no such'; head 'no such'; nl 'no such'; fold 'no such'; cut -f1 'no such'; md5sum 'no such'; expand 'no such'; sort 'no such'
rm -v -- *
#### cutting Chinese text to a width
s='沙盒是给智能体用的电脑abc'
echo "${s:0:5}|${#s}|$(echo -n "$s" | wc -c)|$(echo "$s" | wc -L)"
echo "$s" | cut -c1-6; echo "$s" | head -c 7 | iconv -c -f utf8 -t utf8 2>/dev/null; echo
echo "$s" | grep -o '.\{1,4\}'; printf '[%-10s]\n' 沙盒; awk -v s=沙盒 'BEGIN {printf "[%-10s][%.1s]\n", s, s}'
#### subtitles shifted by two seconds
printf '\xef\xbb\xbf1\r\n00:00:59,500 --> 00:01:01,000\r\n你好\r\n\r\n2\r\n00:01:02,000 --> 00:01:03,250\r\n再见\r\n' > a.srt
tr -d '\r' < a.srt | awk 'function sh(t, p,s){split(t,p,/[:,]/); s=p[1]*3600+p[2]*60+p[3]+2; return sprintf("%02d:%02d:%02d,%s",s/3600,s%3600/60,s%60,p[4])} /-->/{$1=sh($1);$3=sh($3)} 1' | awk -v RS= -F'\n' '{print $2, $3}'
#### Big5 and Shift_JIS with backslash bytes
echo '許功蓋' | iconv -t big5 > b; echo '表示' | iconv -t sjis > s
LC_ALL=C grep -c '\\' b s; read x < b; printf %s "$x" | xxd -p; read -r x < s; echo "$x" | iconv -f CP932
echo 'café “x” €' | iconv -t ascii//TRANSLIT; echo '😀a' | iconv -t gbk 2>/dev/null; echo $?
#### YAML saved on Windows
printf '\xef\xbb\xbf# 配置\r\nport: 80\r\nnames:\r\n  - 甲\r\n  - "乙"\r\n' > c.yml
yq '.port' c.yml; yq -o=json -I0 . c.yml; yq '.names | join("、")' c.yml
#### ragged and blank rows
printf 'a,b,c\n1,2,3\n\n4,5\n 6 , 7 ,8,9\n,,\n' > r.csv
awk -F, 'NR==1{n=NF} NF!=n {printf "%s:%d: %d fields\n", FILENAME, FNR, NF}' r.csv
cut -d, -f3 r.csv | cat -E; awk -F' *, *' -v OFS=, 'NF{NF=3; print}' r.csv; column -s, -t r.csv
