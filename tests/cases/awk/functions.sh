#### printf
awk 'BEGIN { printf "%5%|%z|%k|%ld|%-5", 1; printf "\n%2$s %1$s\n", "a", "b"; printf "%*d|%-*s|%.*f\n", 4, 1, 3, "é", 2, 1
  printf "%.3d|%5.2s|%+.0d|%#o|%5c|%c|%c|%05s|%x|%x|%d|%i|%u\n", 5, "éèa", 0, 8, "éa", 26085, 65, "a", 2^64, -1, 1e30, "3.9x", -1
  printf "%e|%G|%08.2f|% d|%\047d|%5s|%F|%s\n", 1234.5, 1e-10, -3.14159, 7, 1234567, 0.1 + 0.2, -log(0), 1e6; printf("%s %s\n", 1) }'
#### substr, index and length
awk 'BEGIN { s = "hello"; print substr(s, 0, 2), substr(s, -1), substr(s, 1.9, 2.9), substr(s, 9) "|" substr(s, 2, -1) "|", substr(12345, 2, 2), index(s, "lo"), index(s, ""), length(1 / 4)
  t = "añb日本c"; for (i = length(t); i; i--) printf "%s", substr(t, i, 1); t = t "é"; print "", length(t), index(t, "本"), substr(t, 4), toupper(t) }'
#### bytes instead of characters
echo 日本é | LC_ALL=C awk '{ print length(), toupper($0), index($0, "本"), gsub(/./, "x") }'
echo 日本 | awk -b '{ print length() }'
printf 'a\377b\n' | awk '{ print length(), substr($0, 3) }'
#### sub and gsub
awk 'function try(with,  s) { s = "abc"; sub(/b/, with, s); printf "%s ", s } BEGIN { try("[&]"); try("\\&"); try("\\\\&"); try("\\\\\\&"); try("\\\\\\\\"); try("\\q"); try("\\\\"); print ""
  s = "abc"; print gsub(/x*/, "-", s), s; s = "abc"; gsub(/b*/, "-", s); print s; a[1] = "aaa"; gsub(/^a/, "", a[1]); print a[1]; n = 5; sub(/x/, "", n); print typeof(n) }'
echo 'a  b' | awk '{ gsub(/z/, "", $1); print; gsub(/a/, "x", $1); print }'
#### gensub
echo 'ab ab ab' | awk '{ print gensub(/(a)(b)/, "\\2\\1\\0&\\&", "g"), gensub("b", "X", 2), gensub(/(z)?a/, "[\\1]", 1, "cab"), gensub(/a/, "", 9); print }'
#### match
awk 'BEGIN { print match("日本 k=12", /([a-z])(x)?=([0-9]+)/, m), RSTART, RLENGTH, m[0], m[3], m[3, "start"], m[3, "length"], (2 in m), length(m)
  print match("abc", "x", m), RLENGTH, length(m), match("abcd", /b|bc|bcd/), RLENGTH }'
#### split
awk 'BEGIN { print split(" a  b ", p, " ", s), "<" s[0] "|" s[1] "|" s[2] ">"; print split("a1b22", p, /[0-9]+/, s), s[2], length(s); print split("a.b", p, "."), split("a.b", p, /./), split(" a", p, / /)
  print split("añ", p, ""), p[2], split("", p), length(p); split("10 9", p); print (p[1] > p[2]); split(p[1], p, ""); print p[2] }'
#### IGNORECASE
echo 'FooXbar É' | awk -v IGNORECASE=1 '/foo/ { print ($2 == "é"), index($0, "BAR"), split($1, p, "x+"), split($1, p, "x"), gsub("O", "0"); IGNORECASE = 0; print /bar/, /BAR/ }'
#### arithmetic and bits
awk 'BEGIN { print int(-3.9), int("4x"), sqrt(2), exp(1), log(10), sin(1), cos(1), atan2(0, -1), strtonum("0x1F"), strtonum("017"), strtonum("1.5e1"), strtonum("08")
  print and(12, 10, 8), or(1, 2, 4), xor(5, 1), lshift(1, 40), rshift(256, 4), compl(0), compl(5), lshift(1, 60); print and(-1, 1) }'
#### rand follows gawk's sequence
awk 'BEGIN { print rand(), rand(); print srand(42); for (i = 0; i < 1000; i++) sum += rand(); print sum, srand(0), rand() }'
#### times
TZ=America/New_York awk 'BEGIN { t = mktime("2024 7 4 12 0 0"); print t, strftime("%F %T %Z %j", t), strftime("%c %Z", t, 1); print mktime("2024 14 0 25 -1 0"), mktime("2024 7 4 12 0 0 0"), mktime("2024 1 1 0 0 0", 1), mktime("2024 1")
  print (systime() > t); ENVIRON["TZ"] = "Asia/Shanghai"; print strftime("%H", 0) }'
#### numeric escapes in a regex
echo 'aab*' | awk '{ print /^a\52b/, /b\\52/, /\141\x62/, /[\52]$/; printf "%lld %ld\n", 1 }'
#### positions for a width and a precision
awk -v 'tail=a\' 'BEGIN { printf "%1$*2$.*3$f|%4$-3s|\n", 1, 7, 2, tail }'
