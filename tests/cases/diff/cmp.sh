#### first difference, and all of them [stderr]
printf 'ab\ncd\n\351f' >x; printf 'ab\ncD\n\tfg' >y
for option in '' -b -l -lb -s '-n 4' '-i 5' '-i 7:7' '-i 1K'; do cmp $option x y; echo "$option: $?"; done; cmp x y 3 0
#### one file ends first [stderr]
printf 'a\nb\n' >x; cmp x /dev/null; printf 'a\n' | cmp x; printf 'a\nb' | cmp - x; echo $?
#### trouble [stderr]
echo >x; cmp x none; echo $?; cmp -s x none; echo $?; cmp x .; echo $?
