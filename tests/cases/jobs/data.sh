#### CSV to JSON with jq
printf 'name,age,city\nAnn,31,北京\nBo,,Oslo\n' > p.csv
jq -Rn '(input|split(",")) as $h | [inputs|split(",")|[$h,.]|transpose|map({key:.[0],value:(.[1]|tonumber? // .)})|from_entries]' p.csv
#### nested JSON to TSV
echo '{"o":[{"id":1,"i":[{"s":"a\tb","q":2,"p":1.5},{"s":"c","q":1,"p":0.1}]},{"id":2,"i":[]}]}' > o.json
jq -r '["id","sku","sum"], (.o[] | .id as $id | .i[] | [$id,.s,.q*.p]) | @tsv' o.json | column -t
jq -r 'paths(scalars) as $p | "\($p|map(tostring)|join("."))=\(getpath($p))"' o.json
#### merge settings
echo '{"a":{"x":1,"l":[1]},"b":2}' > base.json; echo '{"a":{"y":null,"l":[2]},"c":""}' > '本地 设置.json'
jq -S -s 'reduce .[] as $o ({}; . * $o) | walk(if type=="object" then with_entries(select(.value!=null and .value!="")) else . end)' --indent 4 *.json
#### bump a version
echo '{"name":"x","version":"1.9.9","scripts":{"t":"a && b"}}' > package.json
IFS=. read -r a b c < <(jq -r .version package.json); tmp=$(mktemp)
jq --arg v "$a.$((b+1)).0" --argjson p true '.version=$v | .private=$p | .scripts["b:x"]//="tsc"' package.json > "$tmp" && mv "$tmp" package.json
cat package.json; stat -c %a package.json
#### loop over JSON objects
echo '[{"n":"a b","t":["x","y"]},{"n":"it'\''s","t":[]}]' > d.json
for r in $(jq -r '.[]|@base64' d.json); do echo "$r" | base64 -d | jq -r '"\(.n): \(.t|length)"'; done
eval "a=($(jq -r '.[].n|@sh' d.json))"; declare -p a
jq -e 'any(.t==[])' d.json && ! jq -e '.[5]' d.json
#### pivot a table
printf '%s\n' 东,Q1,5 西,Q1,2 东,Q2,7 东,Q1,1 > s
awk -F, '{v[$1][$2]+=$3; q[$2]} END {n=asorti(q,c); m=asorti(v,r); for(i=1;i<=m;i++){printf "%s",r[i]; for(j=1;j<=n;j++) printf "\t%d",v[r[i]][c[j]]; print ""}}' s
#### left join with defaults
printf '1,ann\n2,bo\n10,cy\n' > u; printf '10,5\n1,7\n1,2\n4,9\n' > o
join -t, -a1 -e0 -o 0,1.2,2.2 <(sort -t, -k1,1 u) <(sort -t, -k1,1 o)
join -t, -v2 <(sort -t, -k1,1 u) <(sort -t, -k1,1 o)
#### split a CSV and keep its header
{ echo id,v; seq 7 | sed 's/.*/&,v&/'; } > big.csv
tail -n +2 big.csv | split -l 3 -d --additional-suffix=.csv --filter='{ head -1 big.csv; cat; } > "$FILE"' - part_
wc -l part_*; awk 'FNR>1 || NR==1' part_* | md5sum - big.csv
#### keep the newest row of each key
printf '%s\n' a@x,2024-01-02,1 B@x,2024-01-01,2 A@x,2024-03-01,3 b@x,2023-01-01,4 > r
sort -t, -k2,2r r | awk -F, '!s[tolower($1)]++'; sort -t, -k1,1f -k2,2r r | sort -t, -u -f -k1,1
#### transpose
printf 'a b c\n1 2 3\n4 5 6\n' > m
for i in $(seq "$(head -1 m | wc -w)"); do cut -d' ' -f"$i" m | paste -sd' '; done
tr ' ' '\n' < m | pr -3 -t -s,; xargs -n2 < m
#### money with bc
printf '%s\n' 19.99 0.01 -5.5 1200 > p
t=$(paste -sd+ p | bc); echo "$t"; printf '%.2f\n' "$(echo "scale=4; $t*1.13/3" | bc)"
(( $(echo "$t > 1000" | bc -l) )) && echo large; echo 'scale=2; 1/8' | bc; bc -l <<< '1000*e(10*l(1.05))'
#### SQL from a CSV
printf "1,O'Neil,\n2,李,3.5\n" > d
awk -F, -v q="'" '{gsub(q,q q,$2); printf "INSERT INTO t VALUES (%d, %s, %s);\n",$1,q $2 q,$3==""?"NULL":$3}' d
while IFS=, read -r i n v; do echo "($i, '${n//\'/\'\'}', ${v:-NULL})"; done < d | sed '$!s/$/,/;$s/$/;/'
#### build JSON from files
mkdir d; printf 'a"b\n' > 'd/x y.txt'; printf 中 > d/z.md
find d -type f -printf '%P\t%s\n' | sort | jq -Rsc 'split("\n")[:-1] | map(split("\t") | {name:.[0], size:(.[1]|tonumber)})'
jq -nc --rawfile t 'd/x y.txt' '{$t, a:$ARGS.positional}' --args 1 'b c'
#### compare two JSON lists
echo '[{"id":1,"v":1},{"id":2,"v":2}]' > a; echo '[{"id":2,"v":3},{"id":3,"v":1}]' > b
jq -nc --slurpfile a a --slurpfile b b '($a[0]|INDEX(.id)) as $x | ($b[0]|INDEX(.id)) as $y | {gone:(($x|keys)-($y|keys)), changed:[$y[]|select($x[.id|tostring] and $x[.id|tostring]!=.)]}'
#### read a token's claims
p=$(printf '{"sub":"用户?>","exp":1700000000}' | base64 -w0 | tr '+/' '-_' | tr -d =); t="h.$p.s"
cut -d. -f2 <<< "$t" | tr '_-' '/+' | base64 -d 2>/dev/null | jq -r '.sub, (.exp|todate), (.exp+28800|strftime("%F %R"))'
#### top words
printf 'The cat; the DOG.\nA dog'\''s life—the end\n' > t
tr '[:upper:]' '[:lower:]' < t | grep -oE "[[:alpha:]']+" | grep -vxFf <(printf 'a\nend\n') | sort | uniq -c | sort -k1,1nr -k2 | head -4
#### fixed-width records
printf '%-6s%05d%s\n' ann 1250 20240131 bobby 7 20231201 > f
awk -v FIELDWIDTHS='6 5 4 2 2' '{sub(/ +$/,"",$1); print $1, $2/100, $3"-"$4"-"$5}' f
cut --output-delimiter=, -c1-6,7-11 f; while IFS= read -r l; do echo $((10#${l:6:5}+1)); done < f
#### links from a page
echo '<ul><li><a href="/a?x=1&amp;y=2">甲</a></li><li><A HREF="https://example.com/b">B</A></li></ul>' > p.html
grep -oiP '(?<=href=")[^"]+' p.html | sed 's/&amp;/\&/g'; sed 's/<\/li>/\n/g; s/<[^>]*>//g' p.html | grep .
#### sum hexadecimal sizes
printf '0x1F a\n010 b\n09 c\n0.5 d\n' > h
awk -n '{s+=$1; printf "%d ", $1} END {print s}' h; awk '{s+=$1; t+=strtonum($1)} END {print s, t}' h
#### filter by a very long list of ids
export LC_ALL=C; seq -f 'Id%g' 5 3 90000 > ids; { seq -f 'x id%g y' 1 7 3000; seq -f 'Id%g_' 300; echo ID8; printf Id11; } > rows
for o in -c -ic -wc -iwc -ixc -vc; do grep $o -Ff ids rows; done
grep -oiFf ids rows | cksum; echo >> ids; grep -cFf ids rows
#### sizes for people
printf '%s\n' '1.5G a' '200K b' '12M c' '900 d' > s
sort -h s | numfmt --from=iec --padding=12; cut -d' ' -f1 s | numfmt --from=iec | awk '{s+=$1} END {print s}' | numfmt --to=iec-i --suffix=B --format=%.2f
