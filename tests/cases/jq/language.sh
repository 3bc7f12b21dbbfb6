#### generators combine in jq's order
jq -nc '[(1,2)+(10,20)], ["\(1,2)\(3,4)"], [{("a","b"):(1,2), c:(3,4)}], [([1,2],[3,4])[0,1]], [pow(1,2;3,4)], [[1,2,3][(0,1):(2,3)]]'
jq -nc '[(true,false) and (true,false)], [(true,false) or (true,false)], [(null,1,false,2) // 3], [(null,false) // (3,4)], [range(0,1;3,4;1,2)]'

#### precedence
jq -nc '(1 + 2 as $x | $x * 3), [1, 2 as $x | $x * 3], (-1 as $x | $x), {a:1+2, b:1|.+1, c:null//2}, (try error("x") catch . + "y"), 10-2-3, -2*-3, 1 - -1'
jq -nc '{a:null} | .a // 1 | . as $x | def f: $x + 1; f, (null | .a = 1 // 2), ({} | .a = true and false), reduce 1+1 as $x (0; $x) + 1'

#### reduce and foreach with no or many updates
jq -nc 'reduce (1,2) as $x (0; empty), reduce (1,2) as $x (0,5; .+1,.+$x), [foreach (1,2) as $x (0; .+1,.+10)], [foreach (1,2,3) as $x (0; select($x != 2) + 1; [$x,.])]'

#### destructuring
jq -nc '{a:[1,{b:2}],k:"a",c:3} as {a:[$x,{$b}], $c, "k":$k, $a:[$first], ("c"):$d} | [$x,$b,$c,$k,$a,$first,$d]'
jq -nc '[[1],{a:2},3][] as [$x] ?// {a:$y} ?// $z | [$x,$y,$z]'
jq -nc '[1] as [$a] ?// $b | if $a then error("again") else [$a,$b] end'
jq -nc 'reduce ([1],{a:2}) as [$x] ?// {a:$x} (0; .+$x), (5 as $x | reduce ([1],[2]) as [$x] ($x; .+$x))'

#### closures and recursion
jq -nc 'def f(g): 1 as $x | g; 2 as $x | f($x), (def fib: if . < 2 then . else (.-1|fib) + (.-2|fib) end; 15|fib), (def p($a; $b): [$a,a,$b]; p(1,2;3))'
jq -nc 'def up($n): if . < $n then .+1 | up($n) end; 0 | up(20000), until(. >= 20000; .+1), last(while(. < 20000; .+1)), last(limit(20000; repeat(1)))'

#### labels and early exits
jq -nc '[label $a | 1, (label $b | 2, break $a), 3], first(1, error), [limit(2; 1,2,error)], isempty(1,error), any(true,error; .), [skip(1; 1,2)], nth(1; 5,6), [last(empty)]'

#### try does not catch what comes after it [stderr]
jq -nc '(1,2)? | if . == 1 then error("later") end'
jq -nc '{a:1} | .a.b?, (.a.b.c)?, try .a.b.c? catch "outer", [.[]?], [.a[]?]'

#### paths
jq -nc '{a:[1,{b:2}]} | [paths], [paths(numbers)], path(.a[1:]), path(first(.a[])), path(.x // .a), path(getpath(["q",0])), [path(..)], path(.a as $x | .a | $x[0]), pick(.a[1].b)'
jq -nc '{a:1} | try path(1) catch ., try path([.]|.[0]) catch ., try (map(.)[] = 1) catch .'

#### assignments
jq -nc '{a:1} | .a += (1,2), (.a |= (5,6)), (.b = .a), (.c.d[2] = 0), (.a //= 2), (.z //= 2), (.a |= empty), ((.a,.b) = 9)'
jq -nc '[range(6)] | (.[] |= select(. % 2 == 0)), (.[1:3] = ["x"]), (.[2:][0] += 10), del(.[0,-1], .[2:4]), (.[-1] = 0), (.[1:4] |= reverse), to_entries[1]'
jq -nc '[1] as $x | $x | .[0] = 2 | [., $x]'

#### large objects keep their order
jq -nc 'reduce range(60) as $i ({}; .["k\($i * 7 % 40)"] += $i) | del(.k7) | del(.k0, .k14) | .k7 = 1 | keys_unsorted, .k21, .k39, has("k0"), length'

#### number literals
echo '[1.0, 1.10, 1e2, 1E-7, 0.00001, 0.0001, 100000000000000000001, -0, -0.0, 12.5, 1e1000, 007]' | jq -c '., map(. + 0), map(-.), map(tostring), sort'
jq -nc '100000000000000000001 > 100000000000000000000, 1.0 == 1, 0.1 + 0.2, 1e15 * 10, 1234e15 + 0, 1/3, 5 % -2, 5.9 % 2, nan < nan, [nan], infinite, 3e-5 * 1'

#### runtime errors
jq -nc '(1,"a",[],{},null,true) as $a | (0,"b",[1],{x:1}) as $b | try ($a + $b, $a - $b) catch ., try ($a * $b) catch ., try ($a / $b) catch ., try $a[$b] catch .'
jq -nc 'try ([range(30)] | -.) catch ., try ("汉字" * 9 | -.) catch ., try {(1|.):2} catch ., try error(null) catch .'

#### compile errors [stderr]
for filter in '.a |' 'nope(1)' '$x' '{a b}' '1 2' '1 < 2 < 3' 'break $out' '{(1):2}' 'def f: 1;' $'1 |\n  oops'; do jq -n "$filter" 2>&1 | head -3; done

#### comments and locations
jq -nc '[1, # one \
2,
3, $__loc__.line] # done'

#### modules
mkdir -p lib/deep
echo 'module {v: 1}; import "deep" as d; def twice: d::one * 2; def plus($n): . + $n;' > lib/m.jq
echo 'def one: 1;' > lib/deep/deep.jq
echo '{"k": 1} 2' > lib/table.json
jq -nc -L lib 'import "m" as m; import "table" as $t; include "deep"; (m::twice | m::plus(one)), $t, $t::t, ("m" | modulemeta)'
jq -nc 'import "deep" as d {search: "./lib"}; 7 as $x | d::one'
jq -n 'import "absent" as a; 1'; echo $?
