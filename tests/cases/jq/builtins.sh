#### the list of builtins
jq -nc 'builtins | sort'

#### every builtin without arguments on every type
jq -nc '(null, true, -1.5, "a b", [], [2,1,2], [[1],["x"]], {b:1,a:[2]}) | [try length catch ., try utf8bytelength catch ., try keys catch ., try add catch ., try any catch ., try all catch .,
  try flatten catch ., try floor catch ., try abs catch ., try tonumber catch ., tostring, tojson, try fromjson catch ., try sort catch ., try unique catch ., try min catch ., try max catch .,
  try reverse catch ., try explode catch ., try implode catch ., try ascii_upcase catch ., try trim catch ., try to_entries catch ., try from_entries catch ., try transpose catch .,
  [try combinations catch .], [tostream], try first catch ., try toboolean catch ., try join("-") catch ., try has(0) catch ., try contains(.) catch ., try indices(2) catch ., [scalars], isnan, isfinite]'

#### sorting is stable
jq -nc '[range(20) | {k: (. % 3), i: .}] | (sort_by(.k) | map(.i)), (sort_by(.k, -.i) | map(.i)), (group_by(.k) | map(length)), unique_by(.k), min_by(.k), max_by(.k), INDEX(.k)'
jq -nc '[{b:1}, {a:2}, {a:1,b:0}, [0], [], "é", "z", 1, true, false, null] | sort, (sort | bsearch("z"))'

#### strings
jq -nc '"汉a汉a汉" | .[1:3], .[-2:], indices("汉a"), index("a"), rindex("a"), split("a"), split(""), ltrimstr("汉"), trimstr("汉"), length, . * 2, . * 0'

#### formats
jq -nr '["a\tb\\", "it'\''s \"x\" <&>", null, 1.50, true] | @csv, @tsv, @sh, @html, @json, @uri, @base64, (@base64 | @base64d), (@uri | @urid), @sh "echo \(.[1])"'

#### regular expressions
jq -nc '"Foo 汉 bar 12" | test("foo"), test("foo"; "i"), match("(汉) (x)?(?<w>\\w+)"), [match("[a-z]+"; "g").offset], capture("(?<n>\\d+)"), [scan("\\w+")], [scan("(\\w)(\\w)")], split(" +"; null), [splits("o")]'
jq -nc '"a1b2" | sub("\\d"; "#"), gsub("(?<d>\\d)"; "<\(.d)>"), [gsub("\\d"; "x", "y")], gsub(""; "-"), gsub("z"; "-"), gsub("^"; ">"), test("a 1 # c"; "x"), test(["A", "i"]), try test("a"; "q") catch .'

#### streams
jq -nc '{a:[1,{b:[]}],c:null} | [tostream], fromstream(tostream), [1 | truncate_stream([[0],1], [[1,0],2], [[1,0]], [[1]])], walk(if type == "number" then . + 1 end), getpath(["x","y"])'

#### dates
jq -nc '1700000000.25 | gmtime, todate, (todate | fromdate), strftime("%A %e %B %Y %j %Z"), ([2024,13,0,25] | mktime)'
TZ=EST5EDT jq -nc '1720000000 | localtime, strflocaltime("%F %T %Z %z")'
jq -nc '("5 mar 24 3:04 PM" | strptime("%d %b %y %I:%M %p")), ("10:00" | strptime("%R")), ("2024-01-02T03:04:05+08:00" | strptime("%FT%T%z")), ("2024 60" | strptime("%Y %j")), try ("x" | fromdate) catch .'

#### math
jq -nc '[2.5, -2.5 | round, rint, trunc, ceil, fabs], [8 | log2, sqrt, cbrt, frexp, significand, logb], pow(2; 10), ldexp(3; 2), fma(2; 3; 4), drem(5; 2), (2 | exp10), (1.5 | modf)'
