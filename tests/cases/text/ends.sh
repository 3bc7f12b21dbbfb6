#### head and tail count lines and bytes from either end
seq 5 >f
for option in -n2 '-n -2' '-n +4' -c3 '-c -3' '-c +8' -2 -n0; do head $option f | paste -s; tail $option f | paste -s; done
#### a last line without a newline is kept as it is
printf 'a\nb' | head -n5; printf 'a\nb' | tail -n1; printf 'a\nb' | head -n-1
#### headers and missing files [stderr]
echo 1 >a; echo 2 >b; mkdir d
head a missing d b; echo $?; tail -q a b; tail -v - <a
#### tail reads a long file backwards, and a long pipe forwards
seq 60000 >f; tail -n 20000 f | sed -n '1p;$p'; cat f | tail -n 20000 | sed -n '1p;$p'; cat f | head -n -59998
#### head leaves the rest of a file to the next command
seq 4 >f; { head -n1 >/dev/null; cat; } <f
#### an endless producer ends with head
yes ab | head -n2; seq inf | head -n1; yes | tr y n | cut -c1 | head -n1
#### tail -f prints what is added, until the writer ends
echo first >log; (sleep 0.2; echo second >>log) &
tail -s 0.05 -f --pid=$! log; echo $?
#### tail -f ends when its reader has gone
echo ready >log; tail -f log | grep -m1 ready
#### tail -F waits for a file
(sleep 0.1; echo here >late) &
tail -F late 2>/dev/null | head -n1
#### wrong counts [stderr]
head -n x; tail -c 1x; head -1x; tail -1 a b; tail -f missing
#### tac
printf 'a\nb\nc' | tac; echo; printf 'a,b,' | tac -s,; echo; printf ',a,b' | tac -bs,; echo; printf a1b22c | tac -rs '[0-9]'
#### tee [stderr]
echo a | tee x y; echo b | tee -a x no/such; echo $?; cat x y

#### tail follows a name that goes and comes back [stderr]
echo old > a; touch b out; tail -q --follow=name a b > out 2> err & until grep -q old out; do sleep .01; done
rm a; until test -s err; do sleep .01; done; echo new > t; mv t a; until grep -q new out; do sleep .01; done; kill $!; cat out; tail -f . > /dev/null

#### a list of names may have bad ones [stderr]
echo x > f; printf 'f\0\0-\0' | wc -c --files0-from=-; echo $?; printf '\0f' | du -b --files0-from=-; wc --files0-from=.
