#### string keys come in gawk's order
awk 'BEGIN { split("apple banana cherry date egg fig grape 日本 é 12 -3", w); for (i in w) a[w[i]]; for (k in a) printf "%s ", k; print "" }'
awk 'BEGIN { for (i = 0; i < 500; i++) a["k" i * 7]; for (k in a) sum = (sum * 31 + substr(k, 2)) % 1000003; print sum }'
#### integer keys come in gawk's order
show='function show(a,  k, sum) { for (k in a) sum = (sum * 31 + k) % 1000003; print length(a), sum }'
awk 'BEGIN { a[10]; a[2]; a["x"]; a[-1]; a[1000000]; a[0]; a[1.5]; for (k in a) printf "%s ", k; print "" }'
awk "$show"' BEGIN { for (i = 1; i < 300; i++) { a[-i * 13]; b[i * 7919 % 100003]; c[1700000000 + i * 86400]; d[i * 1e10] } show(a); show(b); show(c); show(d) }'
#### keys that only look alike
awk 'BEGIN { a[1] = "x"; a["01"]; a["+1"]; a["1.0"]; a["-0"]; a[0]; a[1e15]; print length(a), a["1"], a[1.0], ("1000000000000000" in a), (-0 in a) }'
#### a queue, with holes
awk 'BEGIN { for (i = 1; i <= 9; i++) q[i] = i; delete q[1]; delete q[5]; delete q[9]; q[11]; q[9]; q[10]; q[5] = "again"; q[1]
  for (k in q) printf "%s=%s ", k, q[k]; print length(q); for (k in q) delete q[k]; print length(q); q["s"]; delete q; print length(q) }'
#### several subscripts
awk 'BEGIN { a[1, "b"] = 3; print ((1, "b") in a); for (k in a) { split(k, p, SUBSEP); print p[2] } SUBSEP = ":"; b[1, 2]; for (k in b) print k }'
#### arrays of arrays
awk 'BEGIN { a["x"]["p"] = 1; a["x"]["q"]++; a["y"] = 2; split("u v", a["z"]); for (k in a) if (isarray(a[k])) for (j in a[k]) print k, j, a[k][j]
  delete a["x"]["p"]; print length(a["x"]), ("q" in a["x"]); delete a["x"]; print length(a) }'
#### sorted_in
for order in ind_str ind_num val_str val_num val_type; do for way in asc desc; do
  awk -v order="@${order}_$way" 'BEGIN { a["b"] = 10; a["a"] = 9; a[10] = "x"; a[9] = 10; a["C"] = "Y"; a["d"] = 9; a[-1] = "3"
    PROCINFO["sorted_in"] = order; for (k in a) printf "%s ", k; print "" }'
done; done
#### asort and asorti
awk 'function longer(i, v, j, w) { return length(w) - length(v) } function show(a, n,  i) { for (i = 1; i <= n; i++) printf "%s ", a[i]; print "" }
  BEGIN { split("pear 100 9 Apples banana77", a); show(b, asort(a, b)); show(b, asorti(a, b, "@val_str_desc")); show(b, asort(a, b, "longer"))
  IGNORECASE = 1; show(a, asort(a)); m[1][1] = "s"; m[2] = 5; asort(m, c); c[2][1] = "t"; print c[1], m[1][1] }'
#### the type of a key
echo 10.5 | awk '{ a[10]; b["x"]; b[10]; c[$1]; d[10.5]; e[0]
  for (k in a) print (k < 9), typeof(k); for (k in b) print (k < 9); for (k in c) print (k < 9); for (k in d) print (k < 9); for (k in e) if (k) print "true" }'
