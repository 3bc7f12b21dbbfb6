#### errors per hour from a CRLF log
printf '%s\r\n' '2024-05-01 09:01:02 ERROR db down' '2024-05-01 09:31:00 INFO ok' '2024-05-01 10:00:09 ERROR 超时' '2024-05-01 10:20:09 ERROR db down' > app.log
grep -c 'down$' app.log
tr -d '\r' < app.log | awk '$3=="ERROR" {split($2,t,":"); n[t[1]]++} END {for (h in n) print h":00", n[h]}' | sort
cut -d' ' -f4- app.log | sort | uniq -c | sort -rn | cat -A
#### latency percentiles
seq 1 200 | awk '{printf "GET /p/%d took=%dms\n", $1%7, ($1*37)%501}' > t.log
grep -oP 'took=\K\d+' t.log | sort -n | awk '{v[NR]=$1; s+=$1; q+=$1^2} END {printf "p50=%d p95=%d sd=%.3f\n", v[int(NR*.5)], v[int(NR*.95)], sqrt(q/NR-(s/NR)^2)}'
sort -t= -k2,2nr -s t.log | head -n 3
#### stack traces with context
printf '%s\n' 'INFO a' 'ERROR boom' '  at x.f(X.java:10)' '  at y.g(Y.java:2)' 'INFO b' 'INFO c' 'ERROR again' '  at z(Z.java:1)' > s.log
grep -n -A1 --group-separator='~~' ERROR s.log
sed -e ':a;N;$!ba;s/\n  at / <- /g' s.log | grep ERROR
grep -Pzo '(?m)^ERROR.*\n(\s+at .*\n)+' s.log | tr '\0' '#'
#### json lines with a broken line
printf '%s\n' '{"lvl":"error","ms":12.50,"u":"张三"}' 'oops {' '{"lvl":"info","ms":3}' '{"lvl":"error","ms":7}' > l.jsonl
jq -R 'fromjson? | select(.lvl=="error")' -c l.jsonl
jq -c . l.jsonl 2>/dev/null; echo "status $?"
grep '^{' l.jsonl | jq -s 'group_by(.lvl) | map({(.[0].lvl): (map(.ms) | add / length)}) | add'
#### failed logins
for i in 1 2 3 4 5 6 7; do echo "Mar  $i 10:0$i:00 h sshd[$i]: Failed password for $([ $((i%2)) = 0 ] && echo 'invalid user ')u$((i%3)) from 192.0.2.$((i%3*9+2)) port 22"; done > auth.log
grep -oE '([0-9]{1,3}\.){3}[0-9]{1,3}' auth.log | sort -t. -k1,1n -k4,4n | uniq -c | awk '$1>=2 {print "deny", $2";"}'
sed -nE 's/.*for (invalid user )?(\w+) from.*/\2/p' auth.log | sort -u | paste -sd,
#### a time window
for m in 05 15 25 35; do echo "[01/Feb/2024:08:$m:00 +0800] req$m"; done > a.log
awk -F'[][]' '$2>="01/Feb/2024:08:10" && $2<"01/Feb/2024:08:30"' a.log
while IFS='[]' read -r _ ts rest; do date -u -d "$(echo "$ts" | sed 's,/, ,g;s/:/ /')" "+%FT%TZ$rest"; done < a.log
#### merge rotated logs
printf '10:01 a\n10:05 b' > app.log.2; printf '10:02 c\n' > app.log.10; printf '10:03 d\n' > app.log.1
ls -v app.log.*; cat $(ls -vr app.log.*); echo
sort -m app.log.*; wc -l app.log.*; tail -n1 app.log.*
#### strip colours and progress lines
printf '\e[32mPASS\e[0m a\n10%%\r50%%\r100%%\n\e[1;31mFAIL\e[0m b\n' > ci.log
sed -r 's/\x1B\[[0-9;]*[mK]//g; s/.*\r//' ci.log
sed $'s/\033\\[[0-9;]*m//g' ci.log | tr '\r' '\n' | grep -vc '%$'
#### mask personal data
echo '张三 13812345678 zhang.san@example.com id=110101199001011234 token=abcDEF123' > u.log
sed -E 's/\b(1[3-9][0-9])[0-9]{4}([0-9]{4})\b/\1****\2/; s/([[:alnum:]])[[:alnum:]._]*@/\1***@/; s/(token=)[^ ]+/\1[hidden]/I' u.log
awk '{print gensub(/([0-9]{6})[0-9]{8}([0-9]{4})/, "\\1********\\2", "g", $4)}' u.log
#### a log with a NUL and bad bytes
printf 'ok 1\nerr \xff\xfe two\n\0\0err three\n' > b.log
grep err b.log 2>&1; grep -ac err b.log; grep -a err b.log | cat -v
strings b.log; tr -d '\000' < b.log | iconv -f utf-8 -t utf-8 -c
#### session lengths
printf '%s\n' 'ann in 2024-03-01T08:00:00' 'bo in 2024-03-01T08:10:00' 'ann out 2024-03-01T09:30:15' 'bo out 2024-03-02T00:00:00' > s
awk '{t=$3; gsub(/[-T:]/," ",t); t=mktime(t)} $2=="in"{s[$1]=t;next} {d=t-s[$1]; printf "%-4s %s %5.1fh\n",$1,strftime("%T",d,1),d/3600}' s
#### histogram of status codes
printf '%s\n' 200 200 404 500 200 404 301 > c
sort c | uniq -c | while read -r n code; do printf '%s %-6s %d\n' "$code" "$(printf '█%.0s' $(seq "$n"))" "$n"; done
awk '{c[$1]++} END {PROCINFO["sorted_in"]="@val_num_desc"; for (k in c) if (c[k]>1) {b=sprintf("%*s",c[k],""); gsub(/ /,"#",b); print k,b}}' c
#### split a log by day
printf '2024-01-0%s x\n' 1 1 2 3 3 3 > all.log; mkdir 按天
awk '{f="按天/" $1 ".log"; print >> f; close(f)}' all.log
wc -l 按天/*; grep -c x 按天/* | sort -t: -k2 -nr | head -1
#### decode query strings
echo 'GET /s?q=%E8%8C%B6+%E5%8F%B6&page=2&x= HTTP/1.1' > r
q=$(cut -d' ' -f2 r); IFS='&' read -ra kv <<< "${q#*\?}"
for p in "${kv[@]}"; do v=${p#*=}; v=${v//+/ }; printf '%s=[%b]\n' "${p%%=*}" "${v//%/\\x}"; done
jq -rn --arg s '茶 叶&' '$s|@uri'
#### wait for a line to appear
: > srv.log; (sleep 0.05; echo starting >> srv.log; echo 'listening on 8080' >> srv.log) &
timeout 10 bash -c 'until grep -q listening srv.log; do sleep 0.02; done'; echo $?
wait; tail -n +2 srv.log
#### gaps in sequence numbers
printf 'seq=%d\n' 1 2 3 7 8 10 10 > q
cut -d= -f2 q | awk 'NR>1 && $1>p+1 {print "missing " p+1 (($1-p>2) ? "-" $1-1 : "")} {p=$1}'
comm -13 <(cut -d= -f2 q | sort -u) <(seq 10 | sort) | xargs; uniq -d q
#### logfmt to a table
printf '%s\n' 'lvl=warn msg="disk 90% full" host=a' 'lvl=info msg="你好 世界" host=bb' > f
awk -v FPAT='[a-z]+=("[^"]*"|[^ ]*)' -v OFS='|' '{for(i=1;i<=NF;i++){sub(/^[a-z]+=/,"",$i); gsub(/"/,"",$i)} print}' f | column -t -s'|' -N LEVEL,MSG,HOST
#### the last run only
printf '%s\n' '== start' a '== start' b 'WARN c' > r.log
tac r.log | sed '/== start/q' | tac
n=$(grep -n start r.log | tail -1 | cut -d: -f1); tail -n "+$((n+1))" r.log | nl -ba -w2 -s': '
csplit -sz -f run- -b '%d.log' r.log '/== start/' '{*}'; head run-*
