// Scripts that ask too much of each command: endless input, absurd numbers and deep nesting.

/** Files that the scripts expect, in a folder of their own. */
export const SETUP = `mkdir -p /tmp/w && cd /tmp/w && printf 'a,b\\t1\\n2,c 3\\n' > f && cp f g && mkdir -p d/e`;

const NUMBERS = ["99999999999", "9223372036854775807", "18446744073709551615", "2147483647", "-9223372036854775808"];

const ENDLESS = [
  "yes a,b | CMD",
  "CMD < /dev/zero",
  "yes | tr -d '\\n' | CMD",
  "seq inf | CMD",
  "CMD /dev/zero",
  "CMD /dev/urandom /dev/zero",
];

/** What a command needs before it gets to work. */
const MODES = {
  awk: ["'{ a[NR] = $0 }'", "-f"],
  cut: ["-f2", "-c2-"],
  column: ["", "-t"],
  comm: ["- g"],
  csplit: ["- 1 '{*}'"],
  date: ["", "-f"],
  diff: ["- g", "-y f"],
  cmp: ["-l - /dev/urandom"],
  find: ["."],
  grep: ["a", "-f"],
  iconv: ["-f gbk -t utf-16"],
  join: ["- g"],
  jq: [".", "-Rs ."],
  od: ["", "-v"],
  rg: ["a", "-U -f"],
  sed: ["H", "-f"],
  split: [""],
  tar: ["-x", "-cf -"],
  tr: ["a b"],
  xan: ["sort", "view", "stats", "frequency", "slice", "sample 2", "transpose", "flatten"],
  xxd: ["", "-r"],
  yq: [".", "-p csv ."],
};

/** Places other than options where a script names a size, with `@` for it. */
const SIZES = String.raw`
printf %@s a; printf %.@f 1; printf %.@d 1
printf '%*s' @ a
printf '%.*e' @ 1
printf -v x %-@q a
printf '%@(%Y)T' 0; printf '%(%@Y)T' @
/usr/bin/printf %@b a
echo {1..@}
echo {@..1..@} {a..z..@}
for i in {0..@}{a,b}; do :; done
a[@]=1; a+=(2); echo "$^{a[*]: -1}" "$^{!a[*]}" "$^{a[*]:@:@}"
x=abc; echo "$^{x:@}" "$^{x:1:@}" "$^{x: -@:@}" "$^{*:@:@}"
echo $((2 ** @)) $((1 << @)) $((@ / -1)) $((@ % -1)) $((-@)) $((@#1))
read -n @ x < /dev/zero
yes | read -N @ x
read -t @ x < f; read -u @ x
yes | mapfile -n @ -O @ a
yes | mapfile -s @ -c @ -C : a
shift @; caller @; dirs +@; popd -@; history @; umask @; ulimit -n @; wait @; kill -l @
for i in 1; do break @; done; OPTIND=@; getopts a o -a; RANDOM=@; SECONDS=@; echo $SECONDS; exit @
exec @> g; echo >&@
COLUMNS=@; select x in a b; do break; done < f; ls -C; column f
seq @
seq -w @ @ 1e@
seq -f %@.@f 1
seq 1e-@ 1
sleep @
timeout @ sleep @d
factor @@@@@1
expr substr abc @ @; expr a : 'a\{@\}'
shuf -i 1-@
shuf -i 1-@ -n 2
shuf -r -n @ f
cut -c @-,1-@ f; cut --complement -f @ f
tr '[a*@]' b < f
tr a-z '[b*@]' < f
tail -n +@ f; tail -c +@ f; head -n -@ f; head -c -@ f
sort -k @.@,@.@ f
join -o 1.@ f g
pr -@ f; pr +@ f; pr -e@ f; pr -n@ f; pr -i@ f
expand -t 1,+@ f; unexpand -t /@ f
csplit f @ '{@}'; csplit f /a/+@; csplit -b %@d f 1
split -n r/@ f
split -n l/@/@ f
numfmt --format %@f 1; numfmt --format %.@f 1; numfmt --format %0@f 1
dd if=/dev/zero bs=@ count=1
dd if=f ibs=@ obs=@
dd if=f cbs=@ conv=block
dd if=f of=g seek=@ skip=@; cat g
truncate -s @ g; wc g; cp g h
hexdump -e '@/@ "%x"' f
hexdump -e '"%@.@x"' f
echo @: 00 | xxd -r
date +%@Y; date +%@N
date -d '@ days'; date -d '@ months ago'; date -d '@ monday'; date -d $'\100'@; touch -d '@ years' f
stat -c %@n f; stat -c %.@Y f
find . -printf %@p
find . -size @G -o -mtime @ -o -mmin -@ -o -links @ -o -maxdepth @
grep -E 'a{@}' f; grep -P 'a{1,@}' f
sed 's/a/b/@; @~@p; 1,+@p; 1,~@p; l @; @q@' f
awk 'BEGIN { $@ = 1; print }'
awk 'BEGIN { NF = @; print }'
awk 'BEGIN { printf "%@d%.@f", 1, 1 }'
awk 'BEGIN { x = sprintf("%*s", @, "") }'
awk 'BEGIN { print substr("a", @, @), lshift(1, @), strftime("%@Y", @), mktime("@ @ @ @ @ @"); ARGC = @ } 1' f
awk -v FIELDWIDTHS='@:@ @' -v CONVFMT=%.@f '{ print $2, 0.1 "" }' f
bc <<< 'scale = @; 1 / 3'
bc <<< '2 ^ @'
bc -l <<< 'a[@] = 1; obase = @; 10 ^ 30; e(@)'
jq -n '[range(@)]'
jq -n '"a" * @'
jq -n '.[@] = 1'
jq -n '[1, 2] | .[@:@], [limit(@; repeat(1))]'
jq -n '[1, 2] | [combinations(@)]'
jq -n '@ | todate, gmtime, ([.] | implode)'
printf -- '--- f\n+++ f\n\100\100 -@,@ +@,@ \100\100\n-x\n+y\n' | patch -f`;

/** Languages, as [how to run `$x`, opening, middle, closing]. */
const NESTS = [
  ['eval "echo $x"', "{a,", "b", "}"],
  ['eval "echo $x"', "{a,b}", "", ""],
  ['eval "echo $x"', "${a:-", "b", "}"],
  ['eval "[[ $x ]]"', "! ( ", "a", " )"],
  ["shopt -s extglob; [[ aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaac == $x ]]", "*(a|", "b", ")"],
  ["[[ a =~ $x ]]", "(", "a", ")*"],
  ["test $x", "( ", "a", " )"],
  ["test $x", "! ", "a", " -a b"],
  ["expr $x", "( ", "1", " )"],
  ["find . $x", "( ! ", "-true", " )"],
  ["find . $x", "", "-true", " -o -true"],
  ["$x", "env ", "true", ""],
  ["$x", "command ", "true", ""],
  ["$x", "nice timeout 9 ", "true", ""],
  ["$x", "xargs ", "true", ""],
  ['grep "$x" f', "\\(", "a", "\\)*\\1"],
  ['grep -P "$x" f', "(?=", "a", ")"],
  ['grep -E "$x" f', "", "a", "{9}"],
  ['rg -g "$x" a', "{a,", "b", "}"],
  ['sed "$x" f', "{", "p", "}"],
  ['awk "BEGIN { $x }"', "-(", "1", ")"],
  ['awk "BEGIN { a$x = 1 }"', "[1]", "", ""],
  ['bc <<< "$x"', "(", "1", ")"],
  ['bc <<< "$x"', "", "1", "+1"],
  ['jq -n "$x"', "[", "1", "]"],
  ['jq -n "$x"', "", "1", "+1"],
  ['jq . <<< "$x"', '{"a":', "1", "}"],
  ['yq . <<< "$x"', "[", "1", "]"],
  ['yq . <<< "$x"', "- ", "1", ""],
  ['yq -p xml . <<< "$x"', "<a>", "1", "</a>"],
  ['yq -p toml . <<< "a = $x"', "[", "1", "]"],
  ['yq -p toml . <<< "$x = 1"', "a.", "a", ""],
  ['yq -p props . <<< "$x = 1"', "a.", "a", ""],
  ['yq -n "$x"', "(", "1", ")"],
  ['xan filter "$x" f', "(", "1", ")"],
  ['xan map "$x" f', "", "1", "+1"],
  ['html-to-markdown <<< "$x"', "<ul><li><b>", "1", ""],
  ['html-to-markdown <<< "$x"', "<blockquote><table><td>", "1", ""],
  ['date -d "$x"', "(", "now", ")"],
  ['envsubst <<< "$x"', "${", "a", "}"],
  ['mkdir -p "$x"; realpath -m "$x"', "a/", "a", ""],
];

/** Work that is the product of two modest sizes: `$x` and the file `x` are one long line, and `n` has many short ones. */
const PRODUCTS = String.raw`
y=$^{x//?/$x}
y=$^{x//a/&$x}
a=($(<n)); b=("$^{a[@]/#/$x}")
a=($(<n)); b=("$^{a[@]/*/$x}")
a=($(<n)); y=$x$^{a[@]/%/$x}
echo $^{x}{1..50000}
printf -v y "$x%s" $(<n)
printf "%9999999s" $(<n)
printf -v y "%9999999s" $(<n)
y=$^{x##*a*a*b}; y=$^{x%%a*b*}; y=$^{x//a*b}
y=$^{x/*$^{x:50000}b}
shopt -s extglob; y=$^{x//+(a|aa)b}
shopt -s extglob; [[ $x == !(*a)!(*a)!(*a)b ]]
[[ $x =~ (a*)(a*)(a*)\1\2\3b ]]
[[ $x =~ (a{1,200}){1,200}b ]]
PS4=$x; set -x; eval "$(sed 's/.*/:/' n)"
alias a='b;b;b;b;b' b='c;c;c;c;c' c="$(sed 's/.*/d;/' n)" d=": $x"; shopt -s expand_aliases; eval a
mkdir {1..30}; echo */../*/../*/../*/../*/../*/..
sed "s/a/$x/g" x
sed "s/.*/$^{x//a/\&}/" x
sed ':a; s/.*/&&&&&&&&/; ba' f
sed ':a; G; h; ba' f
sed -E 's/(a*)*\1b//' x
sed -E 's/a|a*b/c/g' x
sed "$(sed 's/.*/r x/' n)" f
sed "$(sed 's/.*/p/' n)" x
grep -oE 'a|a*b' x
grep -P '(a+)+\1b' x
grep -oP 'a(?=a*$)' x
grep -f n n
sed 's/$/.*x[a-z]/' n | grep -f - n
grep -iwFf n n
grep -o --label=$x -H a < x
rg -f n n
rg a -r $x x
rg --json a x x x x
awk '{ gsub(/a/, $0) } 1' x
awk '{ print gensub(/a/, $0, "g") }' x
awk '{ r = $0; gsub(/a/, "\\&", r); sub(/.*/, r) } 1' x
awk '{ OFS = $0; NF = 100000; print }' x
awk -F '' '{ OFS = $0; $1 = $1; print }' x
awk '{ f = $0; gsub(/a/, "%1$s", f); y = sprintf(f, $0) }' x
awk '{ f = $0; gsub(/a/, "%9999Y", f); y = strftime(f) }' x
awk '{ while (1) $0 = $0 $0 $0 $0 $0 $0 $0 $0 }' x
awk '{ print split($0, a, /a|a*b/), patsplit($0, a, /a|a*b/) }' x
awk '{ for (i = 0; i < 20000; i++) a[i] = $0; while (1) asort(a, b) }' x
awk '{ IGNORECASE = 1; print index($0, substr($0, 50000) "b") }' x
jq -R '. as $x | gsub("a"; $x)' x
jq -R '. as $x | split("") | join($x)' x
jq -R '. as $x | [range(50000) | $x] | add' x
jq -R '. as $x | [range(50000) | $x] | tojson' x
jq -R '. as $x | [range(50000) | $x] | @csv, @sh' x
jq -R '. as $x | [range(50000) | $x + ""] | unique | length' x
jq -R 'indices(.[50000:]) | length' x
jq -R 'explode | indices(.[50000:]) | length' x
jq -R '[match("(?=(a*))"; "g")] | length' x
jq -s '. - map(-.) | length' n
jq -s 'contains(reverse)' n
jq -s '[., (.[] | [])] + [range(9999) as $i | .] | transpose | length' n
jq -n 'reduce range(60) as $i (1; [., .])'
jq -n 'reduce range(60) as $i (1; [., .]) | flatten'
jq -n 'reduce range(60) as $i (1; [., .]) | tostring'
jq -n 'reduce range(60) as $i (1; [., .]) | error'
jq -n 'def t: reduce range(60) as $i (1; [., .]); t == t'
jq -n 'def t: reduce range(60) as $i (1; [., .]); [t, t] | sort | length'
jq -n 'def t: reduce range(60) as $i (1; [., .]); t | contains(t)'
jq -n 'def t: reduce range(60) as $i ({}; {a: ., b: .}); t * t | length'
{ echo 'a0: &a0 [1]'; for i in {1..60}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done; } | yq -o json
{ echo 'a0: &a0 [1]'; for i in {1..60}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done; } | yq 'explode(.)'
{ echo "? $x"; echo :; sed 's/^/  - /' n; } | yq -o props
{ echo "? $x"; echo :; sed 's/^/  - /' n; } | yq -o xml
cat x n | yq -p csv -o json
cat x n | sed 's/$/ b/' | column -t
{ paste -s n; cat n; } | column -t
cat x n | column -J -N $x
paste -s n | column -t -o $x
cat x n | xan view -A
cat x n | xan to json
cat x n | xan flatten
xan map 'replace(a, "a", a)' <(echo a; cat x)
xan join 1 n 1 n --cross
{ echo '<table><tr>'; sed 's/^/<td>/' n; sed 's/^/<tr><td>/' n; } | html-to-markdown
{ echo "<table><tr><td>$x"; sed 's/^/<tr><td>/' n; } | html-to-markdown
{ printf '<blockquote>%.0s' {1..400}; sed 's/$/<br>/' n; } | html-to-markdown
sed 's/a/$x/g' x | x=$x envsubst
paste -s n | cut -f 1- --output-delimiter=$x
paste -s n | expand -t 9999999
paste -s n | numfmt --field=- --padding=9999999
paste -s n | fmt -w 2500
paste -s n | xargs -I a echo $x
seq -s $x 99999
nl -s $x n
pr -t -1000 -S$x n
sed 's/.*/a/' n > a; join a a
paste -s n > a; join -e $x -o "$(sed 's/.*/1.99999/' n)" a a
sort $(sed 's/.*/-k1/' n) x
sort $(sed 's/.*/x/' n)
tac -r -s 'a*b' x
tr "$x" "$x" < n; tr -d "$(sed 's/.*/[a*9999]/' n)" < f
expr $x : '\(a*\)*\1b'; expr index $x $^{x//a/b}
date "+$^{x//a/%9999Y}"
stat -c "$^{x//a/%9999n}" f
find f -printf "$^{x//a/%9999p}"
find f -exec echo "$^{x//a/{\}}" "$^{x//a/{\}}" ';'
hexdump -e "$^{x//a/\"%9999_ad\" }" f
od -t $^{x//a/x1} x
bc <<< "$^{x//a/7} ^ 99"
bc <<< "sqrt($^{x//a/7})"
factor $^{x//a/7}
printf %f $^{x//a/7}e-99999; seq $^{x//a/7} $^{x//a/7}
shuf n | diff -d n -
shuf n | diff -u n - | patch -F 9999 n
for i in gzip bzip2 xz zstd; do head -c 9000000 /dev/zero | $i | $i -d | wc; done`;
const LARGE_INPUTS = "printf -v x %100000s; x=${x// /a}; echo $x > x; seq 50000 > n";

const WALKERS = ["find a", "du a", "ls -R a", "tree a", "cp -r a b", "chmod -R 700 a", "grep -r x a", "rg x a"];
const DEEP_TREE = "(for i in {1..300}; do mkdir a; cd a; done; ln -s /tmp/w/a loop)";

/** In the tables, `$^{` stands for the shell's `${`. */
const lines = (table) => table.trim().replaceAll("$^{", "${").split("\n");

const repeated = (text) => (text ? `$(printf '%20000s' | sed 's#.#${text.replaceAll("\\", "\\\\")}#g')` : "");

/** The options in a help text that take a value, each ready for the value to be appended. */
function valueOptions(help) {
  const options = help.matchAll(/^ +(?:-\w, )*(?:(--[\w-]+)\[?=|(-\w) [A-Z<])/gm);
  return [...options].map(([, long, short]) => (long ? `${long}=` : short));
}

/** Every script, by kind, for the commands that `box` has. */
export async function excessiveScripts(box) {
  const names = (await box.exec("ls /usr/bin")).stdout.trim().split("\n");
  const [endless, options] = [[], []];
  for (const name of names) {
    for (const mode of MODES[name] ?? [""]) {
      const command = `${name} ${mode}`;
      endless.push(...ENDLESS.map((script) => script.replace("CMD", () => command)));
      options.push(...NUMBERS.map((number) => `${command} ${number} < f`));
      const { stdout: help } = await box.exec(`/usr/bin/${name} ${name === "xan" ? mode : ""} --help`);
      for (const option of valueOptions(help)) {
        options.push(...NUMBERS.map((number) => `${command} ${option}${number} f < g`));
      }
    }
  }
  for (const reader of [
    "read x",
    "read -a x",
    "mapfile x",
    "source /dev/stdin",
    "{ x=$(cat); }",
    "select x in a; do :; done",
  ]) {
    endless.push(...ENDLESS.slice(0, 4).map((script) => script.replace("CMD", () => reader)));
  }
  const products = lines(PRODUCTS).map((script) => `${LARGE_INPUTS}; ${script}`);
  const sizes = lines(SIZES).flatMap((script) => NUMBERS.map((number) => script.replaceAll("@", number)));
  const nesting = [
    ...NESTS.map(([run, open, middle, close]) => `x="${repeated(open)}${middle}${repeated(close)}"; ${run}`),
    ...[...WALKERS, "tar cf - a", "zip -r z a", "diff -r a a/a"].map((walker) => `${DEEP_TREE}; ${walker}; rm -r a`),
  ];
  return { endless, options, sizes, products, nesting };
}
