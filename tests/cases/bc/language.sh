#### control flow
bc <<'END'
for (i = 0; i < 5; i++) { if (i == 1) continue; if (i == 3) break; i }
while (i--) /* down
  to zero */ print i, " " # no newline
if (0) 1 else if (1) "two
"
print "a\tb\q\\\n"
halt
3
END
#### functions, autos and arrays
bc <<'END'
define f(n) {
  if (n < 2) return (1)
  return n * f(n - 1)
}
define inner() { return x }
define outer() { auto x, t[]; x = 5; t[0] = 1; return inner() }
define void change(a[], *b[]) { a[0] = 9; b[0] = 9; }
define none() { return }
f(25); x = 1; outer(); x; t[0]; change(p[], q[]); p[0]; q[0]; none()
END
#### an error ends only its line
printf '%s\n' '1/0; 5' 6 '1+*2' 7 'f(1)' 'sqrt(-1)' '2^1.5' 'a[-1]' '1%0' 8 | bc; echo $?
#### syntax errors [stderr]
printf '%s\n' 1 '1 +' '$' 4 | bc
bc missing; echo $?
#### files, read and quit
printf 'x = read(); x * 2\n' > twice.bc; printf '3\nquit\n4\n' > stop.bc
echo 21 | bc -q twice.bc
echo 5 | bc stop.bc
printf '1; quit\n' | bc
printf 'if (0) quit\n2\n' | bc
