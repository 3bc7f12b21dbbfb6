#### precedence
awk 'BEGIN { print -2^2, 2^3^2, 2^-1, 1 - 1 "" 2, !0 + 1, 1 " " -1, 7 % 4 * 2, 2 ** 3; x = 2; x **= 3; x ^= 2; print x }'
awk 'BEGIN { a[1]; print 1 in a == 1, !(2 in a), (1 < 2) (2 < 1), 1 ? 2 ? "a" : "b" : "c"; 1 && y = 5; print y }'
echo '3 1 7' | awk '{ i = 1; print $i++, i, $++i, $NF-1, -$1, $$2, $(1)^2; print }'
#### order of evaluation
awk 'BEGIN { x = 2; x += x++; a = 1; print x, a + a++, a a++; i = 1; b[i++] = i++; for (k in b) print k, b[k]
  s = "a"; s = s (s = "b"); print s; s = s s s; print s; t = s; s = s "!"; print t, s }'
#### appending to an element leaves its copies alone
printf 'a 1\nb 2\na 3\n' | awk '{ old = m[$1]; m[$1] = m[$1] "," $2; n[$1] = ($1 in n) ? n[$1] "+" $2 : $2; print old }
  END { print m["a"], n["a"], n["b"]; z[1] = z[1] (1 in z); print z[1] }'
#### numbers and strings compare by where they came from
echo '10 9 1e1 0x1A +5 .5. 010' | awk -v v=10 '{ print ($1 > $2), ($1 == $3), ($4 == 26), ($5 == 5), ($6 == .5), ($7 == 10), (v < 9), ($1 "" < 9), ($9 == 0), (u == 0), (u == "") }'
awk 'BEGIN { n = log(-1); print (n == n), (n != n), (n < 1); a[10]; for (k in a) print (k < 9) }' 2>/dev/null
#### number formats
awk 'BEGIN { print 1e6, 1e15, 2^53, 2^63, 1e30, 0.1 + 0.2, 1/3, -0, 1e-7, 011, 0x1f, 08, 100000.5, 1234567.5, -log(0), "+inf" + 0, "inf" + 0
  CONVFMT = "%.2f"; OFMT = "<%.1f>"; x = 3.14159; a[x]; print x, x "", 17 ""; for (k in a) print k; print 7 % -3, -7 % 3, 5.5 % 2, 1.1 ^ 50 }'
#### loops and switch
awk 'BEGIN { do { if (++i == 2) continue; printf "%d ", i } while (i < 4); for (;;) if (j++ > 2) break; print j
  n = split("1 b cc -2 x", w); for (i = 1; i <= n; i++) { switch (w[i]) { case 1: printf "one "; case "b": print "falls"; break
  case /^c+$/: print "regex"; continue; case -2: print "negative"; break; default: print "other" } print i } }'
#### ranges
seq 9 | awk '$1 == 2, $1 == 4 { print "a" $0 } /6/, /6/ { print "b" $0 } $1 == 8, 0'
#### functions
awk 'function fill(a) { pass(a) } function pass(b) { b["k"] = 1 } function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
  function own(  t) { fill(t); return length(t) } function deep(n) { return n ? deep(n - 1) + 1 : 0 } function first(a,  k) { for (k in a) return k }
  BEGIN { fill(g); fill(m[1]); print length(g), m[1]["k"], own(), fib(15), deep(20000); for (i in m) print first(g) }'
#### next and exit inside functions
seq 5 | awk 'function skip() { next } function stop() { exit 3 } NR == 2 { skip() } NR == 4 { stop() } 1; END { print "end", NR, $0 }'
#### indirect calls
awk 'function twice(x) { return 2 * x } BEGIN { f = "twice"; g = "toupper"; print @f(4), @g("a"); h = "none"; @h() }'
#### namespaces and includes
echo '@namespace "lib"; function hi() { return "hi" ++count }' > lib.awk
awk '@include "lib"
@include "lib.awk"
BEGIN { print lib::hi(), lib::count, count + 0 }'
awk -i lib -e 'BEGIN { print lib::hi() }' -e 'BEGIN { print 2 }'
#### types
echo '1 a' | awk '{ r = @/a+/; a[1][2]; print typeof(1), typeof(""), typeof($1), typeof($2), typeof($3), typeof(u), typeof(r), typeof(a), typeof(a[1]), isarray(a[1]), isarray(u), ($2 ~ r) }'
#### newlines, comments and continuations
awk 'BEGIN { if (1 &&
  2) # why
    print "a",
      "b"; else
    print "c"
  x = 1 + \
    2; print x, length; print (1)(2); print (1, 2) }
  /[/]/; /=/' /dev/null
#### programs that are refused
for program in 'BEGIN { print 1 +* 2 }' 'BEGIN { print "a }' '/(/' 'BEGIN { substr("a") }' 'BEGIN { next }' '{ break }' 'BEGIN' \
  'function f(a, a) {}' 'function f() {} BEGIN { f = 1 }' 'BEGIN { print 1 / 0 }' 'BEGIN { print (1 < 2 < 3) }' 'BEGIN { return }'; do
  awk "$program" </dev/null; echo $?
done
#### fatal errors [stderr]
for program in 'BEGIN { x = 0; print 1 / x }' 'BEGIN { f() }' 'BEGIN { a[1]; a = 2 }' 'BEGIN { a = 1; a[1] }' '{ print $(-1) }' \
  'BEGIN { a[1][2]; print a[1] }' 'BEGIN { print "a" ~ "(" }' 'BEGIN { print > "/no/such" }' 'BEGIN { NF = -1 }' 'BEGIN { print 1 +* 2 }'; do
  echo x | awk "$program"; echo $?
done
#### warnings about escapes [stderr]
echo 1d | awk '/\d/'; awk 'BEGIN { print "\q" }'
