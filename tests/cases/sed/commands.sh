#### addresses
for address in 2 '$' 2,4 4,2 /3/,/5/ 0,/1/ 1,/1/ 2,+1 2,~2 3,~4 0~3 '2,5!' '\,6,I'; do seq 6 | sed -n "${address}p" | paste -s; done
#### substitution
echo 'baaac bac' >f
sed 's/a*/-/g' f; sed 's/a/X/2' f; sed 's/a/X/3g' f; sed -E 's/(\w+) (\w+)/\u\2 \U\1\E!/' f; sed 's|B|\||Ig' f; sed 's/ /\n\t\x26&/' f; sed '/c/s//[&]/' f
#### a delimiter within brackets
echo a/b | sed 's/[/]/-/'; echo 'a.b' | sed 's.a\.b.x.'
#### many lines in the pattern space
seq 4 | sed ':a;N;$!ba;s/\n/,/g'; seq 3 | sed 'N;s/^/>/Mg'; printf 'a\na\nb\n' | sed '$!N;/^\(.*\)\n\1$/!P;D'; seq 3 | sed -n '1!G;h;$p'
#### loops
echo 1234567 | sed -E ':a;s/([0-9])([0-9]{3})($|,)/\1,\2\3/;ta'; seq 2 | sed 's/1/x/;T;s/$/!/'
#### text
seq 3 | sed -e '1i one' -e '2a\  two' -e '3c\' -e 'three\' -e 'four'; seq 4 | sed '2,3c gone'; printf x | sed '$a\'
#### a last line without a newline
for script in p G 'H;g' x 'a b' q; do printf a | sed "$script" | od -c; done
#### y, l, = and F
echo 'aé\b' >f; sed 'y/aé\\/中e\n/' f; sed -n 'l;l 4;=;F' f; printf 'a\0' | sed -zn l | od -c
#### quitting
seq 3 | sed 2q5; echo $?; seq 3 | sed 2Q; seq 3 >f; { sed 1q; cat; } <f; seq 3 | { sed -u 1q; cat; }
#### files
seq 2 >a; printf 'x\ny\n' >b; sed '1r b' a; sed 'R b' a; sed '0r b' a; sed -n '/2/w out' a; cat out; sed -n 's/1/one/w /dev/stdout' a; sed -ns '$p' a b
#### running commands
echo 'echo hi' | sed e; echo 3 | sed 's/.*/seq &/e'; echo b | sed '1e echo a'
#### in place [stderr]
seq 2 >a; seq 3 4 >b; chmod 640 a; ln -s b link
sed -i.bak -e '1d' a missing b; echo $?; sed -i --follow-symlinks 's/4/four/' link; sed -i'old_*' p b; stat -c '%a %F' a link; head *
#### a script file
printf '#n\n/2/{\n  p # twice\n  p\n}\n' >script; seq 3 | sed -f script
#### wrong scripts [stderr]
for script in k '{p' 'p}' s/a/b 's/a/\1/' s/a/b/k y/a/bc/ 0p bx a 's/\(/x/' 's/[:space:]//'; do sed "$script"; echo $?; done; sed --sandbox 'w x'
#### --debug
echo a | sed --debug 'N;h;y/a/b/'; printf 'a\nb\n' | sed --debug 'N;h'
#### F names the file that links lead to
mkdir d; echo x > d/real; ln -s real d/link; ln -s d/link top; sed -n --follow-symlinks F top; sed -n F top
#### a pattern with groups is found after places that only begin like it
seq -f 'user userx user%g-a user7-b' 9000 | sed -E 's/user([0-9]+)-(a|b)/\2\1/g; s/(x) (a)/\2/' | sed -n '1p; $p'
#### y with a character twice
echo ab | sed y/aa/xy/; echo ab | LC_ALL=C sed y/aa/xy/
